#include "lib/need.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/message.h"

/* Seconds. */
#define PATIENCE 60

bool lack_set(struct lack *lack, const char *remedy, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(lack->problem, sizeof lack->problem, format, args);
	va_end(args);
	lack->remedy = remedy;
	return false;
}

int lack_fail(const struct lack *lack)
{
	return fail("%s; %s", lack->problem, lack->remedy);
}

void lack_warn(const struct lack *lack)
{
	warning("%s; %s", lack->problem, lack->remedy);
}

bool need_tool_to_run(struct supervisor *sv, const char *const *argv,
		      int worst_status, struct lack *lack)
{
	static const char remedy[] =
		"install a build of it that suits this machine";
	const struct command command = { .argv = argv,
					 .tool = true,
					 .timeout = PATIENCE };
	struct child tool;

	if (child_start(sv, &tool, &command))
		return lack_set(lack, remedy, "%s cannot be run", argv[0]);
	child_wait(sv, &tool);
	return (!tool.timed_out && child_exit_code(&tool) <= worst_status) ||
	       lack_set(lack, remedy, "%s %s: %s", argv[0],
			child_ending(&tool).text,
			output_last_line(&tool.output));
}

enum platform platform_detect(void)
{
	if (getenv("ANDROID_ROOT") || !access("/system/build.prop", F_OK))
		return PLATFORM_ANDROID;
	/* Other runtimes leave no such file, but most set a filter. */
	if (!access("/.dockerenv", F_OK) ||
	    !access("/run/.containerenv", F_OK) || prctl(PR_GET_SECCOMP) > 0)
		return PLATFORM_CONTAINER;
	return PLATFORM_PLAIN;
}
