#include "cmd/d8-perf/record/backend.h"

#include <string.h>
#include <sys/stat.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/record/perf.h"
#include "cmd/d8-perf/record/sampler.h"
#include "cmd/d8-perf/record/ticks.h"
#include "lib/base/message.h"

int backend_check(const struct d8_settings *settings)
{
	char option[256];

	if (!strcmp(settings->backend, "builtin") &&
	    sampler_find_unsupported(&settings->sampling, option,
				     sizeof option))
		return fail_usage("%s needs --backend perf", option);
	if (!strcmp(settings->backend, "engine") &&
	    ticks_find_unsupported(&settings->sampling, &settings->engine,
				   option, sizeof option))
		return fail_usage(
			"%s needs the kernel's sampler, so it cannot be used with --backend engine",
			option);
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

static int choose_kernel_sampler(struct backend *backend, struct supervisor *sv,
				 const char *name,
				 const struct sampling_settings *sampling)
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
		backend->kind = BACKEND_BUILTIN;
	return !!sv->stop_signal;
}

int backend_choose(struct backend *backend, struct supervisor *sv,
		   const struct d8_settings *settings, bool may_run_v8)
{
	char option[256];

	*backend = (struct backend){ BACKEND_PERF };
	if (!strcmp(settings->backend, "engine") ||
	    (!strcmp(settings->backend, "auto") && may_run_v8 &&
	     !ticks_find_unsupported(&settings->sampling, &settings->engine,
				     option, sizeof option) &&
	     !may_sample_at_all(sv, &backend->refusal))) {
		backend->kind = BACKEND_ENGINE;
		return !!sv->stop_signal;
	}
	return choose_kernel_sampler(backend, sv, settings->backend,
				     &settings->sampling);
}

const char *backend_name(const struct backend *backend)
{
	static const char *const names[] = { "perf", "builtin", "engine" };

	return names[backend->kind];
}

int backend_record(const struct backend *backend,
		   const struct sampling_settings *sampling,
		   struct workload *workload, struct outfile *data)
{
	/* Samples can hold secrets, so keep the file private, as perf does. */
	fchmod(fileno(data->stream), S_IRUSR | S_IWUSR);
	if (backend->kind == BACKEND_PERF) {
		note("backend: perf (%s)", backend->perf);
		return perf_run(&(struct perf_request){ backend->perf, sampling,
							data->part },
				workload);
	}
	if (backend->kind == BACKEND_ENGINE && backend->refusal.remedy)
		note("backend: engine, without kernel and native frames, because %s; to get them, %s",
		     backend->refusal.text, backend->refusal.remedy);
	else
		note("backend: %s", backend_name(backend));
	return (backend->kind == BACKEND_ENGINE
			? ticks_record
			: sampler_record)(sampling, workload, data);
}
