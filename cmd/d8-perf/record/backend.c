#include "cmd/d8-perf/record/backend.h"

#include <string.h>
#include <sys/stat.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/record/perf.h"
#include "cmd/d8-perf/record/sampler.h"
#include "lib/base/message.h"

int backend_check(const char *name, const struct sampling_settings *sampling)
{
	char option[256];

	if (!strcmp(name, "builtin") &&
	    sampler_find_unsupported(sampling, option, sizeof option))
		return fail_usage("%s needs --backend perf", option);
	return 0;
}

/*
 * Ubuntu's perf is a wrapper script whose real perf may be missing, and a perf
 * before 5.9 lacks the --control option that scoped sampling needs.
 */
static bool perf_is_usable(struct supervisor *sv, const char *perf,
			   bool is_scoped)
{
	struct problem ignored;

	return need_tool_to_run(sv,
				is_scoped ? STRINGS(perf, "record", "--dry-run",
						    "--control=fd:0,1")
					  : STRINGS(perf, "--version"),
				0, &ignored);
}

int backend_choose(struct backend *backend, struct supervisor *sv,
		   const char *name, const struct sampling_settings *sampling)
{
	char option[256];
	struct problem problem = { .remedy = "" };
	const bool needs_perf =
		sampler_find_unsupported(sampling, option, sizeof option);
	const bool has_perf = strcmp(name, "builtin") != 0 &&
			      find_perf(backend->perf, &problem);

	if (!strcmp(name, "perf"))
		return has_perf ? 0 : problem_fail(&problem);
	if (needs_perf)
		return has_perf ? 0
				: fail("%s needs perf, which was not found; %s",
				       option, problem.remedy);
	if (!has_perf || !perf_is_usable(sv, backend->perf, sampling->scoped))
		backend->perf[0] = '\0';
	return !!sv->stop_signal;
}

int backend_record(const struct backend *backend,
		   const struct sampling_settings *sampling,
		   struct workload *workload, struct outfile *data)
{
	/* Samples can hold secrets, so keep the file private, as perf does. */
	fchmod(fileno(data->stream), S_IRUSR | S_IWUSR);
	if (!backend_is_perf(backend)) {
		note("backend: builtin");
		return sampler_record(sampling, workload, data);
	}
	note("backend: perf (%s)", backend->perf);
	return perf_run(
		&(struct perf_request){ backend->perf, sampling, data->part },
		workload);
}
