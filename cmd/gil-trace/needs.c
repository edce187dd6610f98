#include "cmd/gil-trace/needs.h"

#include <unistd.h>

#include "cmd/applets.h"
#include "lib/path.h"

bool is_root(struct supervisor *sv, struct lack *lack)
{
	static const char *const remedies[] = {
		[PLATFORM_PLAIN] = "run gil-trace with sudo",
		[PLATFORM_ANDROID] = "run: adb root",
		[PLATFORM_CONTAINER] = "enter the container with --user root",
	};

	(void)sv;
	return !geteuid() || lack_set(lack, remedies[platform_detect()],
				      "sysTrace needs root");
}

bool find_systrace(char path[PATH_MAX], struct lack *lack)
{
	return program_find(path, "sysTrace_cli", NULL) ||
	       lack_set(lack, "install openEuler's sysTrace and put it on PATH",
			"sysTrace_cli was not found");
}

/* It is not run: any command that we know of would change what is traced. */
static bool has_tool(struct supervisor *sv, struct lack *lack)
{
	char path[PATH_MAX];

	(void)sv;
	return find_systrace(path, lack);
}

const struct need gil_trace_needs[] = {
	{ "systrace", "sysTrace_cli", has_tool },
	{ "systrace", "root", is_root },
	{ 0 },
};
