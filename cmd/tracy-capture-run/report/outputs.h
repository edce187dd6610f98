/*
 * All that is made from one or more recordings: their reports, the comparison
 * with a baseline, the page, the folded stacks, the CSV and the Markdown.
 */
#ifndef TRACY_OUTPUTS_H
#define TRACY_OUTPUTS_H

#include "cmd/tracy-capture-run/report/comparison.h"
#include "cmd/tracy-capture-run/settings.h"
#include "lib/base/strvec.h"

/* A zeroed struct is closed. */
struct outputs {
	const struct output_settings *settings;
	struct task *task;
	struct outfile page, folded, csv;
	struct side old, new;
	struct tracy_comparison comparison;
	struct verdict verdict; /* the caller finishes it */
};

/* Whether the settings ask for more than a report. */
bool outputs_are_wanted(const struct output_settings *settings);

/*
 * List the recordings that a file or a folder stands for, and refuse any that
 * an output would replace.
 */
int outputs_find(struct strvec *paths, const char *path,
		 const struct output_settings *settings);

/* Create the output files, and read the baseline. */
int outputs_open(struct outputs *outputs,
		 const struct output_settings *settings, struct task *task);

enum recording_use {
	USE_NEW_RUN,
	USE_SAME_RUN, /* a further program that the last run's command ran */
	USE_REPORT_ONLY,
};

/*
 * Read a recording, and write its member "report" to the JSON. The last one is
 * printed to out, unless that is NULL or there is a baseline, and gives the
 * CSV and the Markdown.
 */
int outputs_add(struct outputs *outputs, const char *path,
		enum recording_use use, bool is_last, FILE *out,
		struct json *json);

/* The same for what outputs_find() listed. Only the last gets a report. */
int outputs_add_all(struct outputs *outputs, const struct strvec *paths,
		    FILE *out, struct json *json);

/* Compare, save the files, and write the JSON members about them. */
int outputs_finish(struct outputs *outputs, FILE *out, struct json *json);

/* How many of the outputs are "-". */
int outputs_count_stdout(const struct output_settings *settings);

/* Where the text goes: stdout, unless an output file is written there. */
FILE *outputs_text_stream(const struct output_settings *settings);

void outputs_close(struct outputs *outputs);

#endif
