#include "cmd/d8-perf/record/workload.h"

#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/record/dump-files.h"
#include "lib/proc/outcome.h"

int workload_hold(struct d8_run *run)
{
	struct command command = {
		.argv = run->argv.list,
		.held = true,
		.takes_descriptors = true,
		.timeout = run->settings.timeout,
	};

	if (run->settings.scoped) {
		command.pass[0] = run->control.command[1];
		command.pass[1] = run->control.ack[0];
	}
	return child_start(&run->sv, &run->workload, &command);
}

int workload_release(struct d8_run *run)
{
	dumps_link(run);
	dumps_hold_map(run);
	argv_note(run->argv.list);
	return child_release(&run->sv, &run->workload);
}

void workload_finish(struct d8_run *run)
{
	supervisor_unwatch(&run->sv, run->control.command[0]);
	child_call_off(&run->sv, &run->workload);
	outcome_tidy_up(&run->sv, &run->workload);
	dumps_unlink(run);
}

int workload_cancel(struct d8_run *run)
{
	child_kill(&run->workload);
	child_wait(&run->sv, &run->workload);
	/* It never ran, so it has no status to speak of. */
	run->workload = (struct child){ 0 };
	return STATUS_FAILURE;
}

/* d8 ends a command with nothing, and several threads may be asking. */
struct commands control_read(const struct control *control)
{
	struct commands commands = { 0 };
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
			 struct commands commands)
{
	while (commands.count--)
		dprintf(control->ack[1], "ack\n%c", '\0');
}
