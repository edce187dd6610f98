#include "cmd/d8-perf/needs.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/attach/procfs.h"
#include "cmd/profbox/applets.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/ring.h"

static const char *remedy_for_perf(void)
{
	return platform_detect() == PLATFORM_ANDROID
		       ? "push a static perf and put it on PATH"
		       : "install it (Debian: linux-perf; Ubuntu: linux-tools-$(uname -r))";
}

bool find_perf(char path[PATH_MAX], struct problem *problem)
{
	return program_find(path, "perf", NULL) ||
	       problem_set(problem, remedy_for_perf(), "perf was not found");
}

/* The event stays disabled, so it takes no sample. */
static bool can_open(struct perf_event_attr attr)
{
	attr.size = PERF_ATTR_SIZE_VER0;
	attr.disabled = 1;

	const int fd = perf_event_open(&attr, 0, -1);

	return fd >= 0 && !close(fd);
}

static bool can_open_clock(bool with_kernel)
{
	return can_open((struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.exclude_kernel = !with_kernel,
	});
}

bool can_sample_cycles(void)
{
	/* Set a period, because some counters can count but not sample. */
	return can_open((struct perf_event_attr){
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = 1000000,
		.exclude_kernel = 1,
	});
}

bool may_sample(struct problem *problem)
{
	if (can_open_clock(false))
		return true;

	const int error = errno;

	return problem_set(problem, remedy_for_perf_events(error),
			   "perf_event_open fails: %s", strerror(error));
}

bool may_sample_user_only(void)
{
	return !can_open_clock(true) && can_open_clock(false);
}

static bool has_perf(struct supervisor *sv, struct problem *problem)
{
	char perf[PATH_MAX];
	const bool runs =
		find_perf(perf, problem) &&
		need_tool_to_run(sv, STRINGS(perf, "--version"), 0, problem);

	/* Ubuntu's perf is a wrapper, whose real perf may be missing. */
	problem->remedy = remedy_for_perf();
	return runs;
}

/* Test perf by recording "perf --version" to a pipe, which leaves no file. */
static bool perf_records(struct supervisor *sv)
{
	char perf[PATH_MAX];
	struct problem ignored;

	return find_perf(perf, &ignored) &&
	       need_tool_to_run(sv,
				STRINGS(perf, "record", "--no-buildid",
					"--freq=99", "--output", "-", "--",
					perf, "--version"),
				0, &ignored);
}

bool may_sample_at_all(struct supervisor *sv, struct problem *problem)
{
	return may_sample(problem) || perf_records(sv);
}

static bool can_sample_builtin(struct supervisor *sv, struct problem *problem)
{
	(void)sv;
	return may_sample(problem);
}

static bool can_sample_kernel(struct supervisor *sv, struct problem *problem)
{
	(void)sv;
	return !may_sample_user_only() ||
	       problem_set(
		       problem,
		       platform_detect() == PLATFORM_CONTAINER
			       ? "on the host, run as root: sysctl kernel.perf_event_paranoid=1"
			       : "run as root: sysctl kernel.perf_event_paranoid=1",
		       "time in the kernel will not be sampled");
}

static bool has_engine(struct supervisor *sv, struct problem *problem)
{
	char path[PATH_MAX];

	(void)sv;
	return program_find(path, "node", NULL) ||
	       program_find(path, "d8", NULL) ||
	       problem_set(problem,
			   "give the engine's path on the command line",
			   "neither node nor d8 is on PATH");
}

static bool has_capability(int capability)
{
	const struct status_value value =
		proc_read_status(getpid(), "\nCapEff:\t");
	const char *digits = value.text;
	uint64_t mask;

	return scan_hex(&digits, &mask) && mask >> capability & 1;
}

/* --pid reads a node's memory to see whether it has a SIGUSR1 listener. */
static bool can_read_memory(struct supervisor *sv, struct problem *problem)
{
	const int64_t scope = sysctl_read("kernel/yama/ptrace_scope", 0);

	(void)sv;
	return !scope || (scope < 3 && has_capability(CAP_SYS_PTRACE)) ||
	       problem_set(
		       problem,
		       "run as root with CAP_SYS_PTRACE, or add --no-listener-check if the program has no such listener",
		       "kernel.yama.ptrace_scope hides whether a node has its own SIGUSR1 listener");
}

static bool can_enter_containers(struct supervisor *sv, struct problem *problem)
{
	(void)sv;
	return has_capability(CAP_SYS_ADMIN) ||
	       problem_set(
		       problem,
		       "run as root on the host, or run d8-perf inside that container",
		       "a node in another user's container cannot be reached");
}

const struct need d8_perf_needs[] = {
	{ "perf", "perf", has_perf },
	{ "perf", "sampling", may_sample_at_all },
	{ "perf", "kernel samples", can_sample_kernel, .optional = true },
	{ "builtin", "sampling", can_sample_builtin },
	{ "builtin", "kernel samples", can_sample_kernel, .optional = true },
	{ "engine", "node or d8", has_engine, .optional = true },
	{ "--pid", "/proc", has_own_proc },
	{ "--pid", "listener check", can_read_memory, .optional = true },
	{ "--pid", "other containers", can_enter_containers, .optional = true },
	{ 0 },
};
