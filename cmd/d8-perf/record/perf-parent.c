#include "cmd/d8-perf/record/perf-parent.h"

#include <string.h>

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

/*
 * perf saves only after the engine has ended. So a timeout or stop request
 * first signals perf. The next request, or the end of the grace period, kills
 * the engine, and only a third kills perf.
 */
static void wait_for_parent(struct workload *workload)
{
	struct child *perf = &workload->child;
	const double timeout = workload->timeout;
	int64_t deadline = timeout > 0 ? deadline_in(timeout) : NO_DEADLINE;
	int attempts = 0;

	while (perf->running) {
		struct event ev = supervisor_next(workload->sv, deadline);

		if (ev.kind != EVENT_DEADLINE && ev.kind != EVENT_STOP_REQUEST)
			continue;
		deadline = NO_DEADLINE;
		if (++attempts == 1) {
			perf->timed_out = ev.kind == EVENT_DEADLINE;
			perf->timeout = timeout;
			if (!ev.from_terminal)
				child_signal(perf, ev.signal == SIGINT
							   ? SIGINT
							   : SIGTERM);
			deadline = deadline_in(GRACE);
		} else if (attempts == 2) {
			kill_children_of(perf->pid);
		} else {
			child_kill(perf);
		}
	}
}

/* perf forwards a stop to the engine as SIGTERM, and exits with its status. */
int perf_run_as_parent(const struct perf_request *request,
		       struct workload *workload, bool is_old)
{
	const struct control *control = &workload->control;
	struct command command = { .name = path_base(workload->argv[0]),
				   .env = workload->env };
	struct strvec argv = { 0 };

	perf_options_add_record(&argv, request, is_old);
	if (workload->is_scoped) {
		perf_options_add_control(&argv, control);
		memcpy(command.pass, control->command, sizeof control->command);
		memcpy(command.pass + 2, control->ack, sizeof control->ack);
	}
	strvec_add(&argv, "--");
	strvec_add_all(&argv, workload->argv);
	command.argv = argv.list;

	int status = strvec_check(&argv);

	if (!status) {
		argv_note(argv.list);
		status = child_start(workload->sv, &workload->child, &command);
	}
	wait_for_parent(workload);
	outcome_tidy_up(workload->sv, &workload->child);
	strvec_free(&argv);
	return status;
}
