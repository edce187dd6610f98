#include "cmd/d8-perf/report/results.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cmd/d8-perf/report/exports.h"
#include "cmd/d8-perf/report/tables.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

/* Less unknown code than this is usual, and gets no warning. */
#define NOTABLE_SHARE 0.02

int results_open(struct results *results, const struct d8_settings *settings)
{
	const char *folded = settings->folded;

	results->out = settings->report && !means_stdout(folded) &&
				       !means_stdout(settings->json)
			       ? stdout
			       : stderr;
	return json_open(&results->json, settings->json) ||
	       outfile_offer(&results->folded, folded);
}

void results_close(struct results *results)
{
	json_discard(&results->json);
	outfile_discard(&results->folded);
	profile_free(&results->profile);
	perfdata_free(&results->survey);
}

/* After a recording, the first request was the one to stop and save. */
static bool may_go_on(void *context, double done)
{
	struct d8_run *run = context;
	const struct event ev = supervisor_next(&run->sv, 0);

	progress("reading the samples: %.0f%%", 100 * done);
	if (ev.kind != EVENT_STOP_REQUEST)
		return true;
	run->in_a_hurry = ev.repeated || run->settings.report;
	if (!run->in_a_hurry)
		note("finishing the report; interrupt again to skip it");
	return !run->in_a_hurry;
}

static int commit(struct outfile *file, int status)
{
	if (!status && !outfile_commit(file))
		return 0;
	outfile_discard(file);
	file->path[0] = '\0';
	return STATUS_FAILURE;
}

static int write_files(struct results *results, const struct d8_run *run,
		       const char *title)
{
	const struct profile *profile = &results->profile;
	struct outfile *flame = &results->flame, *pprof = &results->pprof;

	if (results->folded.stream) {
		progress("writing the folded stacks");
		write_folded(results->folded.stream, profile);
	}

	int status = results->folded.stream ? commit(&results->folded, 0) : 0;

	if (commit(flame,
		   outfile_create_new(flame, run->stem, ".html") ||
			   write_flame_graph(flame->stream, profile, title)))
		return STATUS_FAILURE;
	if (outfile_create_new(pprof, run->stem, ".pb"))
		return commit(pprof, STATUS_FAILURE);
	write_pprof(pprof->stream, profile);
	return commit(pprof, 0) || status;
}

static void warn_of_unknown_code(const struct results *results)
{
	const struct profile *profile = &results->profile;
	const double in_children = profile_share(
		profile,
		(struct tally){
			.weight = results->analysis.unknown_in_children });
	const double elsewhere =
		profile_share(profile, profile->kinds[KIND_UNKNOWN]) -
		in_children;

	if (in_children > NOTABLE_SHARE)
		warning_partial(
			"%.0f%% of the profile is [unknown] code in child processes that wrote no jitdump; a node that the program spawns needs NODE_OPTIONS=--perf-prof",
			100 * in_children);
	if (elsewhere > NOTABLE_SHARE)
		warning_partial(
			"%.0f%% of the profile is [unknown]: generated code that no jitdump or perf map lists",
			100 * elsewhere);
}

static void print_doubts(const struct results *results,
			 const struct d8_run *run)
{
	const struct perfdata *survey = &results->survey;
	const struct profile *profile = &results->profile;

	if (survey->lost > survey->samples / 20)
		warning_partial(
			"over 5%% of the samples were lost; try a lower --freq");
	if (survey->throttled > survey->samples / 100)
		warning_partial(
			"the kernel held sampling back %" PRIu64
			" times, so times are too low; try a lower --freq",
			survey->throttled);
	if (!survey->samples && run->settings.scoped)
		warning("there are no samples; did the program call performance.mark()?");
	else if (!survey->samples)
		warning("there are no samples%s",
			profile->lacks_kernel
				? " outside the kernel, which was not sampled"
				: "");
	warn_of_unknown_code(results);
	if (results->analysis.recovered)
		note("the jitdump is cut short or missing; %" PRIu64
		     " names come from the perf map",
		     results->analysis.recovered);
}

int results_make(struct results *results, struct d8_run *run, const char *title)
{
	struct analysis *analysis = &results->analysis;

	analysis->survey = &results->survey;
	analysis->split_tiers = run->settings.split_tiers;
	analysis->cancel = (struct cancel){ may_go_on, run };
	if (analyse(analysis, &results->profile))
		return STATUS_FAILURE;
	results->analysed = true;

	int status = write_files(results, run, title);

	if (!run->settings.quiet && results->profile.all.samples)
		status |= tables_print(results->out, &results->profile,
				       &results->survey);
	print_doubts(results, run);
	if (results->flame.path[0])
		result("flame graph: %s", results->flame.path);
	if (results->pprof.path[0])
		note("for pprof: %s", results->pprof.path);
	return status;
}

static void write_path(struct results *results, const char *key,
		       const struct outfile *file)
{
	json_string(&results->json, key,
		    results->analysed && file->path[0] ? file->path : NULL);
}

int results_write_json(struct results *results)
{
	const struct perfdata *survey = &results->survey;
	const bool counted = survey->readable && !survey->opaque;
	struct json *json = &results->json;

	write_path(results, "flame_graph", &results->flame);
	write_path(results, "pprof", &results->pprof);
	write_path(results, "folded", &results->folded);
	json_number(json, "samples", counted ? (double)survey->samples : NAN);
	json_number(json, "lost_samples", counted ? (double)survey->lost : NAN);
	json_number(json, "late_ticks",
		    counted ? (double)survey->late_ticks : NAN);
	json_number(json, "throttles",
		    counted ? (double)survey->throttled : NAN);
	json_integer(json, "recovered_names",
		     (int64_t)results->analysis.recovered);
	if (results->analysed && json->out)
		return tables_write_json(json, &results->profile);
	json_string(json, "report", NULL);
	return 0;
}
