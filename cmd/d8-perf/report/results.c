#include "cmd/d8-perf/report/results.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cmd/d8-perf/report/exports.h"
#include "cmd/d8-perf/report/tables.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

/* A share of unknown code up to this is usual, and gets no warning. */
#define NOTABLE_SHARE 0.02

int results_open(struct results *results,
		 const struct output_settings *settings, FILE *out)
{
	results->out =
		means_stdout(settings->folded) || means_stdout(settings->json)
			? stderr
			: out;
	results->is_quiet = settings->quiet;
	return json_open(&results->json, settings->json) ||
	       outfile_offer(&results->folded, settings->folded);
}

void results_close(struct results *results)
{
	json_discard(&results->json);
	outfile_discard(&results->folded);
}

static int commit(struct outfile *file, int status)
{
	if (!status && !outfile_commit(file))
		return 0;
	outfile_discard(file);
	file->path[0] = '\0';
	return STATUS_FAILURE;
}

static int write_files(struct results *results,
		       const struct results_subject *subject)
{
	const struct profile *profile = &subject->analysis->profile;
	struct outfile *flame = &results->flame, *pprof = &results->pprof;

	if (results->folded.stream) {
		progress("writing the folded stacks");
		write_folded(results->folded.stream, profile);
	}

	int status = results->folded.stream ? commit(&results->folded, 0) : 0;

	if (commit(flame, outfile_create_new(flame, subject->stem, ".html") ||
				  write_flame_graph(flame->stream, profile,
						    subject->title)))
		return STATUS_FAILURE;
	if (outfile_create_new(pprof, subject->stem, ".pb"))
		return commit(pprof, STATUS_FAILURE);
	write_pprof(pprof->stream, profile);
	return commit(pprof, 0) || status;
}

static void warn_of_unknown_code(const struct analysis *analysis)
{
	const struct profile *profile = &analysis->profile;
	const double in_children = profile_share(
		profile,
		(struct tally){ .weight = analysis->unknown_in_children });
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

static void print_warnings(const struct results_subject *subject)
{
	const struct analysis *analysis = subject->analysis;
	const struct perf_summary *summary = subject->summary;
	const struct profile *profile = &analysis->profile;
	const uint64_t recovered = summary->repaired + analysis->recovered;

	if (summary->lost > summary->samples / 20)
		warning_partial(
			"over 5%% of the samples were lost; try a lower --freq");
	if (summary->throttled > summary->samples / 100)
		warning_partial(
			"the kernel throttled sampling %" PRIu64
			" times, so the reported times are too low; try a lower --freq",
			summary->throttled);
	if (!summary->samples && subject->is_scoped)
		warning("there are no samples; did the program call performance.mark()?");
	else if (!summary->samples)
		warning("there are no samples%s",
			profile->lacks_kernel
				? " outside the kernel, which was not sampled"
				: "");
	warn_of_unknown_code(analysis);
	if (recovered)
		note("the jitdump is cut short or missing; %" PRIu64
		     " names come from the perf map",
		     recovered);
}

int results_write(struct results *results,
		  const struct results_subject *subject)
{
	const struct profile *profile = &subject->analysis->profile;
	int status = write_files(results, subject);

	if (!results->is_quiet && profile->all.samples)
		status |= tables_print(results->out, profile, subject->summary);
	print_warnings(subject);
	if (results->flame.path[0])
		result("flame graph: %s", results->flame.path);
	if (results->pprof.path[0])
		note("for pprof: %s", results->pprof.path);
	return status;
}

static void write_path(struct json *json, const char *key,
		       const struct outfile *file, bool was_written)
{
	json_string(json, key,
		    was_written && file->path[0] ? file->path : NULL);
}

int results_write_json(struct results *results, const struct analysis *analysis,
		       const struct perf_summary *summary)
{
	const bool counted = summary->readable && !summary->opaque;
	struct json *json = &results->json;

	write_path(json, "flame_graph", &results->flame, analysis->is_complete);
	write_path(json, "pprof", &results->pprof, analysis->is_complete);
	write_path(json, "folded", &results->folded, analysis->is_complete);
	json_number(json, "samples", counted ? (double)summary->samples : NAN);
	json_number(json, "lost_samples",
		    counted ? (double)summary->lost : NAN);
	json_number(json, "late_ticks",
		    counted ? (double)summary->late_ticks : NAN);
	json_number(json, "throttles",
		    counted ? (double)summary->throttled : NAN);
	json_integer(json, "recovered_names",
		     (int64_t)(summary->repaired + analysis->recovered));
	if (analysis->is_complete && json->out)
		return tables_write_json(json, &analysis->profile);
	json_string(json, "report", NULL);
	return 0;
}
