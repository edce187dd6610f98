#include "cmd/d8-perf/report/results.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cmd/d8-perf/report/sources.h"
#include "cmd/d8-perf/report/tables.h"
#include "cmd/d8-perf/report/warnings.h"
#include "cmd/d8-perf/sourcemap/apply.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/profile/diff-report.h"
#include "lib/profile/folded.h"
#include "lib/profile/page.h"
#include "lib/profile/pprof.h"
#include "lib/profile/threads.h"

int results_count_stdout(const struct output_settings *settings)
{
	return means_stdout(settings->json) + means_stdout(settings->folded) +
	       means_stdout(settings->html) +
	       means_stdout(settings->verdict.markdown);
}

int results_open(struct results *results,
		 const struct output_settings *settings, FILE *out)
{
	results->settings = settings;
	results->out = results_count_stdout(settings) ? stderr : out;
	return json_open(&results->json, settings->json) ||
	       outfile_offer(&results->folded, settings->folded) ||
	       outfile_offer(&results->page, settings->html) ||
	       verdict_open(&results->verdict, &settings->verdict);
}

int results_protect(const struct output_settings *settings,
		    const char *const *inputs)
{
	const char *const outputs[] = { settings->json, settings->folded,
					settings->html,
					settings->verdict.markdown };

	for (; inputs && *inputs; inputs++)
		for (size_t i = 0; i < LENGTH(outputs); i++)
			if (outputs[i] && path_is_same(outputs[i], *inputs))
				return fail(
					"%s is the recording; name another file for the output",
					outputs[i]);
	return 0;
}

void results_close(struct results *results)
{
	json_discard(&results->json);
	outfile_discard(&results->folded);
	outfile_discard(&results->page);
	verdict_close(&results->verdict);
	free(results->blocked.list);
	diff_free(&results->diff);
	totals_free(&results->totals);
	totals_free(&results->baseline_totals);
}

static int commit(struct outfile *file, int status)
{
	if (!status && !outfile_commit(file))
		return 0;
	outfile_discard(file);
	file->path[0] = '\0';
	return STATUS_FAILURE;
}

static int write_page(struct results *results,
		      const struct results_subject *subject)
{
	struct analysis *analysis = subject->analysis;
	struct profile *profile = &analysis->profile;
	const size_t modified = sources_add(analysis, &results->totals);
	struct strvec notes = { 0 };

	tables_describe_sampling(&notes, analysis, &results->totals);
	if (modified)
		strvec_add(
			&notes,
			"Scripts whose source is not shown, because they were modified after the recording began: %zu",
			modified);
	if (results->is_compared && !results->diff.noise_is_known)
		strvec_add(
			&notes,
			"With only one run on a side, the noise between runs is unknown.");

	const struct page page = { subject->title,
				   &(struct page_profile){ profile }, 1,
				   message_partial_reasons(), notes.list };
	const int status = strvec_check(&notes) || profile_check(profile) ||
			   (results->is_compared &&
			    diff_annotate(&results->diff, profile)) ||
			   page_write(results->page.stream, &page);

	strvec_free(&notes);
	return status;
}

/* The page comes last, because it adds the baseline's functions to the profile.
 */
static int write_files(struct results *results,
		       const struct results_subject *subject)
{
	struct outfile *page = &results->page, *pprof = &results->pprof;
	int status = 0;

	progress("writing the report");
	if (results->folded.stream)
		status |= commit(
			&results->folded,
			folded_write(results->folded.stream, &results->totals));
	if (subject->stem)
		status |= commit(
			pprof,
			outfile_create_new(pprof, subject->stem, ".pb") ||
				pprof_write(pprof->stream, &results->totals));
	if (page->stream || subject->stem)
		status |= commit(page, (!page->stream &&
					outfile_create_new(page, subject->stem,
							   ".html")) ||
					       write_page(results, subject));
	return status;
}

static int sum(struct totals *totals, struct analysis *analysis,
	       const struct output_settings *settings, bool is_fresh)
{
	const enum map_use use = settings->no_source_maps ? MAPS_IGNORE
				 : is_fresh		  ? MAPS_SAVE
							  : MAPS_READ;

	/* The maps come first, so that what is saved covers every thread. */
	return source_maps_apply(analysis, use) ||
	       threads_select(&analysis->profile, settings->threads.list) ||
	       totals_compute(totals, &analysis->profile);
}

static int compare(struct results *results, struct analysis *baseline,
		   const struct analysis *analysis)
{
	if (baseline->format != analysis->format)
		return fail(
			"cannot compare a profile of %s with a baseline of %s; record both in the same way",
			profile_string(&analysis->profile,
				       analysis->profile.label),
			profile_string(&baseline->profile,
				       baseline->profile.label));
	if (sum(&results->baseline_totals, baseline, results->settings, false))
		return fail(
			"cannot use the baseline%s",
			results->settings->threads.count
				? "; thread ids differ between runs, so give --thread a name that both sides have"
				: "");
	if (diff_make(&results->diff, &results->baseline_totals,
		      &results->totals))
		return STATUS_FAILURE;
	warn_of_unlike_sampling(baseline, analysis);
	results->is_compared = true;
	diff_add_whole(
		&results->verdict, &results->diff,
		profile_string(&analysis->profile, analysis->profile.label));
	diff_print(results->out, &results->diff, &results->verdict);
	return 0;
}

static int print_tables(struct results *results,
			const struct analysis *analysis)
{
	struct markdown *markdown = &results->verdict.markdown;

	return results->totals.all.samples &&
	       ((!results->settings->quiet &&
		 tables_print(results->out, analysis, &results->totals,
			      &results->blocked)) ||
		(markdown->body &&
		 tables_print(markdown_plain_body(markdown), analysis,
			      &results->totals, &results->blocked)));
}

int results_write(struct results *results,
		  const struct results_subject *subject)
{
	const struct output_settings *settings = results->settings;
	const struct analysis *analysis = subject->analysis;

	if (sum(&results->totals, subject->analysis, settings,
		settings->is_fresh) ||
	    blocked_find(&results->blocked, subject->analysis))
		return STATUS_FAILURE;
	results->is_summed = true;

	int status = subject->baseline
			     ? compare(results, subject->baseline, analysis)
			     : print_tables(results, analysis);

	warn_of_gaps(analysis, &results->totals, subject->is_scoped);
	status |= write_files(results, subject);
	if (results->page.path[0] && !means_stdout(results->page.path))
		result("flame graph: %s", results->page.path);
	if (results->pprof.path[0])
		note("for pprof: %s", results->pprof.path);
	return status;
}

static void write_path(struct results *results, const char *key,
		       const struct outfile *file)
{
	json_string(&results->json, key,
		    results->is_summed && file->path[0] ? file->path : NULL);
}

static void write_count(struct json *json, const char *key,
			const struct sample_counts *counts, uint64_t count)
{
	json_number(json, key, counts->is_known ? (double)count : NAN);
}

int results_write_json(struct results *results, const struct analysis *analysis)
{
	const struct sample_counts *counts = &analysis->counts;
	struct json *json = &results->json;

	if (!json->out)
		return 0;
	write_path(results, "flame_graph", &results->page);
	write_path(results, "pprof", &results->pprof);
	write_path(results, "folded", &results->folded);
	write_count(json, "samples", counts, counts->samples);
	write_count(json, "lost_samples", counts, counts->lost);
	write_count(json, "late_ticks", counts, counts->late_ticks);
	write_count(json, "throttles", counts, counts->throttled);
	json_integer(json, "recovered_names", (int64_t)counts->recovered);
	if (results->is_compared) {
		diff_begin_json(json, &results->diff, &results->verdict);
		json_end(json);
	} else {
		json_string(json, "comparison", NULL);
	}
	if (results->is_summed)
		return tables_write_json(json, analysis, &results->totals,
					 &results->blocked);
	json_string(json, "report", NULL);
	return 0;
}

int results_finish(struct results *results, int outcome)
{
	return json_finish(&results->json,
			   verdict_finish(&results->verdict, outcome));
}
