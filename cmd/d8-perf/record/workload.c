#include "cmd/d8-perf/record/workload.h"

#include "lib/base/strvec.h"
#include "lib/proc/outcome.h"

int workload_hold(struct workload *workload)
{
	struct command command = {
		.argv = workload->argv,
		.env = workload->env,
		.held = true,
		.takes_descriptors = workload->takes_descriptors,
		.timeout = workload->timeout,
	};

	if (workload->is_scoped) {
		command.pass[0] = workload->control.command[1];
		command.pass[1] = workload->control.ack[0];
	}
	return child_start(workload->sv, &workload->child, &command);
}

int workload_release(struct workload *workload)
{
	dump_files_link(workload->dumps, workload->child.pid);
	dump_files_hold_map(workload->dumps, workload->child.pid);
	argv_note(workload->argv);
	return child_release(workload->sv, &workload->child);
}

void workload_finish(struct workload *workload)
{
	supervisor_unwatch(workload->sv, workload->control.command[0]);
	child_call_off(workload->sv, &workload->child);
	outcome_tidy_up(workload->sv, &workload->child);
	dump_files_unlink(workload->dumps, workload->child.pid);
}

int workload_cancel(struct workload *workload)
{
	child_kill(&workload->child);
	child_wait(workload->sv, &workload->child);
	/* The engine never ran, so its exit status must not be reported. */
	workload->child = (struct child){ 0 };
	return STATUS_FAILURE;
}
