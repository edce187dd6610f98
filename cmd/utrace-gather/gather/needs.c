#include "cmd/utrace-gather/gather/needs.h"

#include <string.h>

#include "cmd/profbox/applets.h"

bool need_kernel_log(const struct kmsg *kmsg, struct problem *problem)
{
	static const char *const remedies[] = {
		[PLATFORM_PLAIN] =
			"run as root, or set: sysctl kernel.dmesg_restrict=0",
		[PLATFORM_ANDROID] = "run: adb root",
		[PLATFORM_CONTAINER] =
			"start the container with --cap-add SYSLOG and --user root",
	};

	return kmsg->source != KMSG_NONE ||
	       problem_set(
		       problem, remedies[platform_detect()],
		       "cannot read the kernel log (%s), so GPU faults will go unnoticed",
		       strerror(kmsg->error));
}

static bool can_read_log(struct supervisor *sv, struct problem *problem)
{
	struct kmsg kmsg;

	(void)sv;
	kmsg_open(&kmsg, NULL);

	bool open = need_kernel_log(&kmsg, problem);

	kmsg_close(&kmsg);
	return open;
}

const struct need utrace_gather_needs[] = {
	{ NULL, "kernel log", can_read_log, .optional = true },
	{ 0 },
};
