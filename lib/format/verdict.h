/*
 * The verdict of a comparison, which reads the same in every applet: the
 * headline, the JSON object "comparison", --markdown and the exit status.
 *
 * An applet adds the figures that --fail-over applies to, and the worst of them
 * decides. A zeroed struct is closed.
 */
#ifndef VERDICT_H
#define VERDICT_H

#include "lib/base/array.h"
#include "lib/format/figure.h"
#include "lib/format/markdown.h"

struct verdict_settings {
	const char *markdown;
	double fail_over; /* a percentage, or NaN */
	bool strict;
};

struct verdict {
	const struct verdict_settings *settings;
	struct markdown markdown; /* the applet adds its details to the body */
	ARRAY(struct ranked_figure) figures;
	bool has_gaps; /* the applet sets this if it could not judge a part */
	bool failed;   /* memory ran out */
};

/* Refuse --fail-over and --strict without a baseline. */
int verdict_check_settings(const struct verdict_settings *settings,
			   bool has_baseline);

/* Claim the Markdown file. The settings must outlive the verdict. */
int verdict_open(struct verdict *verdict,
		 const struct verdict_settings *settings);

/*
 * Add a figure, the main one first; the format gives its name. One that is past
 * --fail-over but within the noise becomes inconclusive, with a warning.
 */
void verdict_add(struct verdict *verdict, struct figure figure,
		 const char *format, ...) PRINTF(3, 4);

/* A program that ended early looks faster, so this rules out that verdict. */
void verdict_add_failed_run(struct verdict *verdict);

/*
 * Call this once, after the last figure. It prints the headline, unless out is
 * NULL, and starts the Markdown with the headline and the figures.
 */
void verdict_print(FILE *out, struct verdict *verdict);

/* Open the object "comparison", for the applet to add to and end. */
void verdict_begin_json(struct json *json, const struct verdict *verdict);

/*
 * Apply --fail-over and --strict, and save the Markdown, with or without a
 * comparison. Their status takes the place only of an outcome of 0.
 */
int verdict_finish(struct verdict *verdict, int outcome);

void verdict_close(struct verdict *verdict);

#endif
