/* The search for tracy-capture. */
#include <stdlib.h>

#include "cmd/tracy-capture-run/capture.h"
#include "lib/message.h"
#include "lib/path.h"

int capture_find_tool(char path[PATH_MAX], const char *named)
{
	const char *variable = getenv("IREE_TRACY_CAPTURE");

	if (named)
		return program_find_here_first(path, named)
			       ? 0
			       : fail("cannot use --capture-tool %s: %m",
				      named);
	if (variable && *variable) {
		if (program_find_here_first(path, variable))
			return 0;
		warning("passing over IREE_TRACY_CAPTURE=%s: %m", variable);
	}
	if (program_find(path, "iree-tracy-capture", NULL) ||
	    program_find(path, "tracy-capture", NULL))
		return 0;
	return fail("tracy-capture was not found; put it on PATH, or name it "
		    "with --capture-tool or IREE_TRACY_CAPTURE");
}
