/* Where attaching cannot serve, perf is the workload and starts the engine. */
#include <string.h>

#include "cmd/d8-perf/record/perf-internal.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

static void kill_children_of(pid_t parent)
{
	struct pids all = { 0 };

	process_list(&all);
	for (size_t i = 0; i < all.count; i++)
		if (process_parent(all.list[i]) == parent)
			kill(all.list[i], SIGKILL);
	pids_free(&all);
}

/* perf saves once the engine has ended, so that is who we have to insist with.
 */
static void wait_for_parent(struct d8_run *run)
{
	struct child *perf = &run->workload;
	const double timeout = run->settings.timeout;
	int64_t deadline = timeout > 0 ? deadline_in(timeout) : NO_DEADLINE;
	int pushes = 0;

	while (perf->running) {
		struct event ev = supervisor_next(&run->sv, deadline);

		if (ev.kind != EVENT_DEADLINE && ev.kind != EVENT_STOP_REQUEST)
			continue;
		deadline = NO_DEADLINE;
		if (++pushes == 1) {
			perf->timed_out = ev.kind == EVENT_DEADLINE;
			perf->timeout = timeout;
			if (!ev.from_terminal)
				child_signal(perf, ev.signal == SIGINT
							   ? SIGINT
							   : SIGTERM);
			deadline = deadline_in(GRACE);
		} else if (pushes == 2) {
			kill_children_of(perf->pid);
		} else {
			child_kill(perf);
		}
	}
}

/* perf passes a stop on to the engine as TERM, and its status back to us. */
int record_as_parent(struct d8_run *run, bool is_old)
{
	const struct control *control = &run->control;
	struct command command = { .name = path_base(run->argv.list[0]) };
	struct strvec argv = { 0 };

	add_record_options(&argv, run, is_old);
	if (run->settings.scoped) {
		add_control_options(&argv, control);
		memcpy(command.pass, control->command, sizeof control->command);
		memcpy(command.pass + 2, control->ack, sizeof control->ack);
	}
	strvec_add(&argv, "--");
	strvec_add_all(&argv, run->argv.list);
	command.argv = argv.list;

	int status = strvec_check(&argv);

	if (!status) {
		argv_note(argv.list);
		status = child_start(&run->sv, &run->workload, &command);
	}
	wait_for_parent(run);
	outcome_tidy_up(&run->sv, &run->workload);
	strvec_free(&argv);
	return status;
}
