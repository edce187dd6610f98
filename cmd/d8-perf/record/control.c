#include "cmd/d8-perf/record/control.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"

int control_open(struct control *control)
{
	if (pipe2(control->command, O_CLOEXEC) ||
	    pipe2(control->ack, O_CLOEXEC))
		return fail("cannot create a pipe: %m");
	return 0;
}

static void close_pipe(const int ends[2])
{
	if (ends[0] >= 0) {
		close(ends[0]);
		close(ends[1]);
	}
}

void control_close(struct control *control)
{
	close_pipe(control->command);
	close_pipe(control->ack);
	*control = CONTROL_CLOSED;
}

/*
 * d8 writes no newline after a command, and several threads may write at once.
 * So count the "able" that ends both commands.
 */
struct control_commands control_read(const struct control *control)
{
	struct control_commands commands = { 0 };
	char text[4096] = "";

	if (read(control->command[0], text + 1, sizeof text - 2) <= 0)
		return commands;
	for (const char *at = text; (at = strstr(at + 1, "able"));) {
		commands.enable = at[-1] == 'n';
		commands.count++;
	}
	return commands;
}

void control_acknowledge(const struct control *control,
			 struct control_commands commands)
{
	while (commands.count--)
		dprintf(control->ack[1], "ack\n%c", '\0');
}
