/* perf record, attached to a workload that we hold until it is sampling. */
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/record/perf-args.h"
#include "cmd/d8-perf/record/perf-internal.h"
#include "cmd/d8-perf/record/workload.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

/* Seconds for perf to start sampling. */
#define PATIENCE 60

enum {
	ACK_SIZE = sizeof "ack\n",
};

struct recorder {
	struct d8_run *run;
	struct child perf;
	bool lacks_control; /* it is older than 5.9 */
};

static struct event next_perf_event(struct recorder *r, int64_t deadline)
{
	struct event ev = supervisor_next(&r->run->sv, deadline);

	if (ev.kind == EVENT_LINE && strstr(ev.line, "unknown option `control"))
		r->lacks_control = true;
	if (ev.kind == EVENT_LINE && starts_with(ev.line, "warning: "))
		warning("perf: %s", ev.line + strlen("warning: "));
	return ev;
}

static int start_perf(struct recorder *r)
{
	struct d8_run *run = r->run;
	struct strvec argv = { 0 };

	add_record_options(&argv, run, false);
	add_control_options(&argv, &run->control);
	strvec_add(&argv, "--pid=%d", run->workload.pid);

	const struct command command = {
		.name = "perf record",
		.argv = argv.list,
		.tool = true,
		.pass = { run->control.command[0], run->control.ack[1] },
	};
	int status = strvec_check(&argv) ||
		     child_start(&run->sv, &r->perf, &command);

	strvec_free(&argv);
	return status;
}

/* Our remedy comes last: perf's knows nothing of Android or Docker. */
static int fail_to_start(const struct child *perf)
{
	struct problem problem;

	if (may_sample(&problem))
		return child_fail(perf, "before the program started");
	child_output_print_tail(&perf->output);
	return problem_fail(&problem);
}

/* perf answers a command only once its events are open. */
static int await_sampling(struct recorder *r)
{
	struct d8_run *run = r->run;
	const int ack_fd = run->control.ack[0];
	const int64_t deadline = deadline_in(PATIENCE);
	struct event ev = { .kind = EVENT_OUTPUT };
	char ack[ACK_SIZE];

	dprintf(run->control.command[1], "%sable\n",
		run->settings.scoped ? "dis" : "en");
	if (supervisor_watch(&run->sv, ack_fd))
		return STATUS_FAILURE;
	while (r->perf.running && !run->sv.stop_signal &&
	       ev.kind != EVENT_READABLE && ev.kind != EVENT_DEADLINE)
		ev = next_perf_event(r, deadline);
	supervisor_unwatch(&run->sv, ack_fd);

	if (run->sv.stop_signal || r->lacks_control)
		return STATUS_FAILURE;
	if (!r->perf.running)
		return fail_to_start(&r->perf);
	if (ev.kind == EVENT_DEADLINE || read(ack_fd, ack, sizeof ack) <= 0)
		return fail("perf record did not start sampling within %d s",
			    PATIENCE);
	return 0;
}

static int wait_for_workload(struct recorder *r)
{
	struct d8_run *run = r->run;

	while (run->workload.running) {
		struct event ev = next_perf_event(r, NO_DEADLINE);

		if (ev.kind == EVENT_STOP_REQUEST) {
			child_pass_on(&run->workload, &ev);
		} else if (ev.kind == EVENT_READABLE) {
			/* perf has ended by request, as with --max-size. */
			control_acknowledge(&run->control,
					    control_read(&run->control));
		} else if (ev.kind == EVENT_EXIT && ev.child == &r->perf) {
			if (child_failed(&r->perf))
				return child_fail(&r->perf,
						  "while the program ran");
			if (supervisor_watch(&run->sv, run->control.command[0]))
				return STATUS_FAILURE;
		}
	}
	return 0;
}

/* On SIGINT perf saves, and then dies of it. */
static int stop_perf(struct recorder *r)
{
	progress("saving the samples");
	child_signal(&r->perf, SIGINT);
	child_wait_saving(&r->run->sv, &r->perf);
	if (child_failed(&r->perf) && !child_died_of(&r->perf, SIGINT))
		return child_fail(&r->perf, "while saving");
	return 0;
}

static int record_attached(struct recorder *r)
{
	struct d8_run *run = r->run;

	if (workload_hold(run))
		return STATUS_FAILURE;
	if (start_perf(r) || await_sampling(r))
		return workload_cancel(run);

	const int status = workload_release(run) || wait_for_workload(r);

	workload_finish(run);
	return status || stop_perf(r);
}

int perf_record(struct d8_run *run)
{
	struct recorder r = { .run = run };

	if (cmdline_traits(run->perf_args.list) & PERF_NEEDS_PARENT)
		return record_as_parent(run, false);

	int status = record_attached(&r);

	child_kill(&r.perf);
	child_wait(&run->sv, &r.perf);
	if (!r.lacks_control || run->sv.stop_signal)
		return status;
	if (run->settings.scoped)
		return fail(
			"--scope-to-mark-measure needs perf 5.9 or later, for its --control");
	return record_as_parent(run, true);
}
