#include "cmd/d8-perf/needs.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cmd/applets.h"
#include "lib/path.h"

enum {
	PARANOID_USER_ONLY = 2, /* above this, Debian and Android refuse all */
};

bool find_perf(char path[PATH_MAX], struct lack *lack)
{
	return program_find(path, "perf", NULL) ||
	       lack_set(
		       lack,
		       platform_detect() == PLATFORM_ANDROID
			       ? "push a static perf and put it on PATH"
			       : "install it (Debian: linux-perf; Ubuntu: linux-tools-$(uname -r))",
		       "perf was not found");
}

static bool open_event(bool with_kernel)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER0,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.disabled = 1,
		.exclude_kernel = !with_kernel,
	};
	long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	return fd >= 0 && !close((int)fd);
}

/* Without /proc, as if it were the likeliest cause. */
static long read_paranoid(void)
{
	FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
	char text[16] = "";

	if (file) {
		text[fread(text, 1, sizeof text - 1, file)] = '\0';
		fclose(file);
	}
	return text[0] ? strtol(text, NULL, 10) : LONG_MAX;
}

/* The sysctl answers EACCES. Docker's filter answers EPERM, and does so first.
 */
static const char *find_remedy(int error)
{
	const enum platform platform = platform_detect();

	if (error != EACCES && error != EPERM)
		return "use a kernel with CONFIG_PERF_EVENTS, and no emulator or sandbox that hides it";
	if (platform == PLATFORM_ANDROID)
		return "run: adb shell setprop security.perf_harden 0";
	if (platform == PLATFORM_CONTAINER && error == EPERM)
		return "start the container with --cap-add PERFMON (before Linux 5.8, SYS_ADMIN)";
	if (read_paranoid() <= PARANOID_USER_ONLY)
		return "a security module refuses it; see the audit log for SELinux or AppArmor";
	if (platform == PLATFORM_CONTAINER)
		return "on the host, run as root: sysctl kernel.perf_event_paranoid=2";
	return "run as root: sysctl kernel.perf_event_paranoid=2";
}

bool may_sample(struct lack *lack)
{
	if (open_event(false))
		return true;

	const int error = errno;

	return lack_set(lack, find_remedy(error), "perf_event_open fails: %s",
			strerror(error));
}

bool is_kept_from_kernel(void)
{
	return !open_event(true) && open_event(false);
}

static bool has_perf(struct supervisor *sv, struct lack *lack)
{
	char perf[PATH_MAX];

	return find_perf(perf, lack) &&
	       need_tool_to_run(sv, WORDS(perf, "--version"), 0, lack);
}

/* With itself for a workload, and a pipe for a file. */
static bool perf_records(struct supervisor *sv)
{
	char perf[PATH_MAX];
	struct lack ignored;

	return find_perf(perf, &ignored) &&
	       need_tool_to_run(sv,
				WORDS(perf, "record", "--no-buildid",
				      "--output", "-", "--", perf, "--version"),
				0, &ignored);
}

static bool can_sample(struct supervisor *sv, struct lack *lack)
{
	return may_sample(lack) || perf_records(sv);
}

static bool can_sample_kernel(struct supervisor *sv, struct lack *lack)
{
	(void)sv;
	return !is_kept_from_kernel() ||
	       lack_set(lack,
			"run as root: sysctl kernel.perf_event_paranoid=1",
			"time in the kernel will not be sampled");
}

const struct need d8_perf_needs[] = {
	{ "perf", "perf", has_perf },
	{ "perf", "sampling", can_sample },
	{ "perf", "kernel samples", can_sample_kernel, .optional = true },
	{ 0 },
};
