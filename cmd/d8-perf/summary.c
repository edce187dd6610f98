#include "cmd/d8-perf/summary.h"

#include <inttypes.h>
#include <math.h>

#include "cmd/d8-perf/dumps.h"
#include "lib/message.h"
#include "lib/outcome.h"
#include "lib/path.h"

static void print_counts(const struct summary *summary,
			 const struct d8_run *run)
{
	const struct perfdata *data = &summary->data;

	if (data->opaque) {
		warning("the samples are compressed or a hardware trace, in which perf inject may name no JavaScript");
		return;
	}
	note("%" PRIu64 " samples, %" PRIu64 " lost", data->samples,
	     data->lost);
	if (data->lost > data->samples / 20)
		warning("over 5%% of the samples were lost; try a lower --freq");
	if (!data->samples && run->settings.scoped)
		warning("there are no samples; did the program call performance.mark()?");
	else if (!data->samples)
		warning("there are no samples");
	if (!data->dumps)
		warning("%s wrote no jitdump; JavaScript has names only as long as its perf-PID.map, if any, is in " PERF_MAP_FOLDER,
			run->workload.name);
	if (summary->recovered)
		note("the jitdump was cut short; %" PRIu64
		     " names come from the "
		     "perf map, without machine code",
		     summary->recovered);
}

static void print_next_steps(const char *profile)
{
	char path[PATH_MAX];

	words_show(WORDS("perf", "report", "--input", profile));
	/* pprof reads perf.data only through this converter. */
	if (program_find(path, "pprof", NULL) &&
	    program_find(path, "perf_to_profile", NULL))
		words_show(WORDS("pprof", profile));
}

void summary_print(const struct summary *summary, const struct d8_run *run)
{
	if (run->workload.timed_out)
		note("%s %s", run->workload.name,
		     child_ending(&run->workload).text);
	if (!summary->recorded)
		return;
	print_counts(summary, run);
	if (!summary->named) {
		result("samples without JavaScript names: %s", run->data.path);
		return;
	}
	result("profile: %s", summary->jitted.path);
	if (!run->settings.quiet)
		print_next_steps(summary->jitted.path);
}

void summary_write_json(struct json *json, const struct summary *summary,
			const struct d8_run *run)
{
	const struct perfdata *data = &summary->data;
	bool counted = summary->recorded && !data->opaque;

	json_string(json, "backend", "perf");
	json_string(json, "engine", summary->engine);
	json_string(json, "folder", run->folder);
	json_string(json, "perf_data",
		    summary->recorded ? run->data.path : NULL);
	json_string(json, "profile",
		    summary->named ? summary->jitted.path : NULL);
	json_number(json, "samples", counted ? (double)data->samples : NAN);
	json_number(json, "lost_samples", counted ? (double)data->lost : NAN);
	json_integer(json, "recovered_names", (int64_t)summary->recovered);
	json_string(json, "url",
		    summary->upload.url[0] ? summary->upload.url : NULL);
	outcome_write_json(json, run->argv.list, &run->workload);
}
