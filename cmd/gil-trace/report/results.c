#include "cmd/gil-trace/report/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/gil-trace/report/compare.h"
#include "cmd/gil-trace/report/culprits.h"
#include "cmd/gil-trace/report/graphs.h"
#include "cmd/gil-trace/report/ranks.h"
#include "cmd/gil-trace/report/text.h"
#include "cmd/gil-trace/report/warnings.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/profile/diff-report.h"

/* A baseline whose length is further from the trace's than this is scaled. */
#define LENGTH_TOLERANCE 0.02
#define SCALE_MAX 1e6

int gil_results_protect(const struct strvec *recordings, const char *output)
{
	for (size_t i = 0; output && i < recordings->count; i++)
		if (path_is_same(output, recordings->list[i]))
			return fail(
				"%s is a recording that is being read; name another file for the output",
				output);
	return 0;
}

int gil_results_open(struct results *results,
		     const struct gil_settings *settings, struct supervisor *sv)
{
	results->settings = settings;
	return outfile_offer(&results->folded, settings->folded) ||
	       outfile_offer(&results->page, settings->html) ||
	       verdict_open(&results->verdict, &settings->verdict) ||
	       (settings->baselines.count &&
		(gil_replay_find(&results->baseline, &settings->baselines) ||
		 gil_results_check_outputs(settings,
					   &results->baseline.paths) ||
		 gil_replay_run(&results->baseline, sv, false)));
}

int gil_results_check_outputs(const struct gil_settings *settings,
			      const struct strvec *recordings)
{
	const char *const outputs[] = { settings->json, settings->output,
					settings->folded, settings->html,
					settings->verdict.markdown };

	for (size_t i = 0; i < LENGTH(outputs); i++)
		if (gil_results_protect(recordings, outputs[i]))
			return STATUS_FAILURE;
	return 0;
}

void gil_results_close(struct results *results)
{
	outfile_discard(&results->folded);
	outfile_discard(&results->page);
	verdict_close(&results->verdict);
	gil_replay_free(&results->baseline);
}

static bool saw_exit(const char *stopped_by)
{
	return stopped_by && !strcmp(stopped_by, "exit");
}

/*
 * Two whole runs did the same work, however long they took. Two stretches of a
 * program that ran on can only be compared second for second.
 */
static double choose_scale(const struct gilrec_end *old,
			   const struct trace_summary *new)
{
	const double scale = new->wall_s / seconds_between(0, old->wall);

	if ((saw_exit(old->stopped_by) && saw_exit(new->stopped_by)) ||
	    !(scale < SCALE_MAX) || fabs(scale - 1) < LENGTH_TOLERANCE)
		return 1;
	result("the baseline's %s are scaled to the %s of this trace",
	       stamp_nanoseconds((double)old->wall).text,
	       stamp_nanoseconds(1e9 * new->wall_s).text);
	return scale;
}

static int compare(struct comparison *comparison, struct results *results,
		   const struct results_subject *subject, FILE *out)
{
	const struct replay *baseline = &results->baseline;

	if (strcmp(baseline->header.method, subject->findings.method) != 0)
		warning("the baseline was traced with method %s, and this with %s; the methods' own costs and errors differ",
			baseline->header.method, subject->findings.method);
	if (gil_comparison_make(comparison, &baseline->stats.paths,
				choose_scale(&baseline->end, subject->summary),
				&subject->stats->paths))
		return STATUS_FAILURE;
	diff_add_whole(&results->verdict, &comparison->diff,
		       "waiting for the GIL");
	diff_print(out, &comparison->diff, &results->verdict);
	return 0;
}

static int commit(struct outfile *file, int status)
{
	if (!status && !outfile_commit(file))
		return 0;
	outfile_discard(file);
	file->path[0] = '\0';
	return STATUS_FAILURE;
}

static void list_file(FILE *out, struct json *json, const char *key,
		      const char *label, const char *path)
{
	json_string(json, key, path && *path ? path : NULL);
	if (path && *path && !means_stdout(path))
		report(out, "%s: %s", label, path);
}

/* The page comes last, because it changes the table that the diff reads. */
static int write_files(struct results *results,
		       const struct results_subject *subject,
		       const struct diff *diff)
{
	struct outfile *folded = &results->folded, *page = &results->page;
	int status = 0;

	if (folded->stream)
		status |= commit(folded,
				 graphs_write_folded(folded->stream,
						     &subject->stats->paths));
	if (page->stream)
		status |= commit(page,
				 graphs_write_page(page->stream, subject->stats,
						   diff, subject->date));
	return status;
}

/* A report on many recordings has the details of one rank only. */
static int print_report(FILE *out, const struct results_subject *subject,
			const struct ranks *ranks)
{
	struct findings findings = subject->findings;

	if (ranks->rows.count > 1 && subject->stats->timeline->source > 1)
		findings.only_rank =
			(struct rank){ true, ranks->rows.list->number };
	ranks_print(out, ranks);
	if (culprits_print(out, &subject->stats->paths))
		return STATUS_FAILURE;
	gil_report_print(out, &findings);
	return 0;
}

static int write_findings(struct results *results,
			  const struct results_subject *subject,
			  struct json *json, FILE *out)
{
	struct markdown *markdown = &results->verdict.markdown;
	struct comparison comparison = { 0 };
	const struct diff *diff = NULL;
	struct ranks ranks;
	int status = ranks_sum(&ranks, &subject->stats->paths);

	if (results->baseline.paths.count) {
		if (compare(&comparison, results, subject, out))
			status = STATUS_FAILURE;
		else
			diff = &comparison.diff;
	} else if (markdown->body) {
		status |= print_report(markdown_plain_body(markdown), subject,
				       &ranks);
	}
	status |= print_report(out, subject, &ranks);
	ranks_write_json(json, &ranks);
	if (diff) {
		diff_begin_json(json, diff, &results->verdict);
		json_end(json);
	} else {
		json_string(json, "comparison", NULL);
	}
	status |= write_files(results, subject, diff);
	gil_comparison_free(&comparison);
	free(ranks.rows.list);
	return status;
}

int gil_results_write(struct results *results,
		      const struct results_subject *subject, struct json *json)
{
	const struct gil_settings *settings = results->settings;
	const struct strvec *files = &subject->summary->files;
	FILE *out = settings->command || means_stdout(settings->folded) ||
				    means_stdout(settings->html) ||
				    means_stdout(settings->verdict.markdown)
			    ? stderr
			    : json_report_stream(json);
	const bool has_findings =
		subject->stats->processes.rows.count &&
		!profile_check(&subject->stats->paths.table.profile);

	gil_report_warn_if_partial(&subject->findings);
	gil_json_begin(json, "builtin", subject->pids, subject->summary);
	gil_json_write_findings(json, &subject->findings);

	const int status =
		!has_findings || write_findings(results, subject, json, out);

	if (files->count)
		report(out, "trace: %s", files->list[0]);
	list_file(out, json, "recording", "recording", subject->recording);
	list_file(out, json, "folded", "folded stacks",
		  has_findings ? results->folded.path : NULL);
	list_file(out, json, "flame_graph", "flame graph",
		  has_findings ? results->page.path : NULL);
	return status;
}

int gil_results_finish(struct results *results, struct json *json, int outcome)
{
	return json_finish(json, verdict_finish(&results->verdict, outcome));
}
