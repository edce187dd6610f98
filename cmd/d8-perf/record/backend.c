#include "cmd/d8-perf/record/backend.h"

#include <string.h>
#include <sys/stat.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/record/perf.h"
#include "cmd/d8-perf/record/sampler.h"
#include "lib/base/message.h"

static bool is_named(const struct d8_run *run, const char *backend)
{
	return !strcmp(run->settings.backend, backend);
}

int backend_check(const struct d8_run *run)
{
	char option[256];

	if (is_named(run, "builtin") &&
	    sampler_find_obstacle(run, option, sizeof option))
		return fail_usage("%s needs --backend perf", option);
	return 0;
}

/* Ubuntu's perf may be a wrapper around nothing; an old one cannot scope. */
static bool perf_will_do(struct d8_run *run)
{
	struct problem ignored;

	return need_tool_to_run(
		&run->sv,
		run->settings.scoped ? STRINGS(run->perf, "record", "--dry-run",
					       "--control=fd:0,1")
				     : STRINGS(run->perf, "--version"),
		0, &ignored);
}

int backend_choose(struct d8_run *run)
{
	char option[256];
	struct problem problem = { .remedy = "" };
	const bool needs_perf =
		sampler_find_obstacle(run, option, sizeof option);
	const bool has_perf =
		!is_named(run, "builtin") && find_perf(run->perf, &problem);

	if (is_named(run, "perf"))
		return has_perf ? 0 : problem_fail(&problem);
	if (needs_perf)
		return has_perf ? 0
				: fail("%s needs perf, which was not found; %s",
				       option, problem.remedy);
	if (!has_perf || !perf_will_do(run))
		run->perf[0] = '\0';
	return !!run->sv.stop_signal;
}

int backend_record(struct d8_run *run)
{
	/* As perf would have it: samples can hold secrets. */
	fchmod(fileno(run->data.stream), S_IRUSR | S_IWUSR);
	if (!run->perf[0]) {
		note("backend: builtin");
		return sampler_record(run);
	}
	note("backend: perf (%s)", run->perf);
	return perf_record(run);
}
