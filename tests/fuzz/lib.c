/* What every applet reads: the output of a tool. */
#include "lib/base/path.h"
#include "lib/proc/child-output.h"
#include "tests/fuzz/fuzz.h"

void fuzz_tool_output(const struct input *in)
{
	struct child_output output = { open_plain(in->path) };

	while (output.fd >= 0) {
		child_output_read(&output);
		for (const char *line;
		     (line = child_output_next_line(&output));)
			fputs(line, in->sink);
	}
	fputs(child_output_last_line(&output), in->sink);
	child_output_print_tail(&output);
}
