#include "cmd/d8-perf/record/perf.h"

#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/record/perf-args.h"
#include "cmd/d8-perf/record/perf-parent.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

/* Seconds for perf to start sampling. */
#define START_TIMEOUT 60

enum {
	ACK_SIZE = sizeof "ack\n",
};

struct recorder {
	const struct perf_request *request;
	struct workload *workload;
	struct child perf;
	bool lacks_control; /* perf is older than 5.9 */
};

static struct event next_perf_event(struct recorder *r, int64_t deadline)
{
	struct event ev = supervisor_next(r->workload->sv, deadline);

	if (ev.kind == EVENT_LINE && strstr(ev.line, "unknown option `control"))
		r->lacks_control = true;
	if (ev.kind == EVENT_LINE && starts_with(ev.line, "warning: "))
		warning("perf: %s", ev.line + strlen("warning: "));
	return ev;
}

static int start_perf(struct recorder *r)
{
	struct workload *workload = r->workload;
	struct strvec argv = { 0 };

	perf_options_add_record(&argv, r->request, false);
	perf_options_add_control(&argv, &workload->control);
	strvec_add(&argv, "--pid=%d", workload->child.pid);

	const struct command command = {
		.name = "perf record",
		.argv = argv.list,
		.tool = true,
		.pass = { workload->control.command[0],
			  workload->control.ack[1] },
	};
	int status = strvec_check(&argv) ||
		     child_start(workload->sv, &r->perf, &command);

	strvec_free(&argv);
	return status;
}

/*
 * Print our remedy after perf's output, because perf's advice does not cover
 * Android or Docker.
 */
static int fail_to_start(const struct child *perf)
{
	struct problem problem;

	if (may_sample(&problem))
		return child_fail(perf, "before the program started");
	child_output_print_tail(&perf->output);
	return problem_fail(&problem);
}

/*
 * Wait until perf is ready. It acknowledges a command only once its events are
 * open.
 */
static int await_sampling(struct recorder *r)
{
	struct workload *workload = r->workload;
	const int ack_fd = workload->control.ack[0];
	const int64_t deadline = deadline_in(START_TIMEOUT);
	struct event ev = { .kind = EVENT_OUTPUT };
	char ack[ACK_SIZE];

	dprintf(workload->control.command[1], "%sable\n",
		workload->is_scoped ? "dis" : "en");
	if (supervisor_watch(workload->sv, ack_fd))
		return STATUS_FAILURE;
	while (r->perf.running && !workload->sv->stop_signal &&
	       ev.kind != EVENT_READABLE && ev.kind != EVENT_DEADLINE)
		ev = next_perf_event(r, deadline);
	supervisor_unwatch(workload->sv, ack_fd);

	if (workload->sv->stop_signal || r->lacks_control)
		return STATUS_FAILURE;
	if (!r->perf.running)
		return fail_to_start(&r->perf);
	if (ev.kind == EVENT_DEADLINE || read(ack_fd, ack, sizeof ack) <= 0)
		return fail("perf record did not start sampling within %d s",
			    START_TIMEOUT);
	return 0;
}

static int wait_for_workload(struct recorder *r)
{
	struct workload *workload = r->workload;

	while (workload->child.running) {
		struct event ev = next_perf_event(r, NO_DEADLINE);

		if (ev.kind == EVENT_STOP_REQUEST) {
			child_pass_on(&workload->child, &ev);
		} else if (ev.kind == EVENT_READABLE) {
			/*
			 * perf has exited early, as with --max-size. Answer in
			 * its place, or the engine would wait for ever.
			 */
			control_acknowledge(&workload->control,
					    control_read(&workload->control));
		} else if (ev.kind == EVENT_EXIT && ev.child == &r->perf) {
			if (child_failed(&r->perf))
				return child_fail(&r->perf,
						  "while the program ran");
			if (supervisor_watch(workload->sv,
					     workload->control.command[0]))
				return STATUS_FAILURE;
		}
	}
	return 0;
}

/* On SIGINT, perf saves its data and then dies of that signal. */
static int stop_perf(struct recorder *r)
{
	progress("saving the samples");
	child_signal(&r->perf, SIGINT);
	child_wait_saving(r->workload->sv, &r->perf);
	if (child_failed(&r->perf) && !child_died_of(&r->perf, SIGINT))
		return child_fail(&r->perf, "while saving");
	return 0;
}

static int record_attached(struct recorder *r)
{
	struct workload *workload = r->workload;

	if (workload_hold(workload))
		return STATUS_FAILURE;
	if (start_perf(r) || await_sampling(r))
		return workload_cancel(workload);

	const int status = workload_release(workload) || wait_for_workload(r);

	workload_finish(workload);
	return status || stop_perf(r);
}

int perf_run(const struct perf_request *request, struct workload *workload)
{
	struct recorder r = { request, workload };

	if (perf_args_traits(request->sampling->perf_args.list) &
	    PERF_NEEDS_PARENT)
		return perf_run_as_parent(request, workload, false);

	int status = record_attached(&r);

	child_kill(&r.perf);
	child_wait(workload->sv, &r.perf);
	if (!r.lacks_control || workload->sv->stop_signal)
		return status;
	if (workload->is_scoped)
		return fail(
			"--scope-to-mark-measure needs perf 5.9 or later, for its --control");
	return perf_run_as_parent(request, workload, true);
}
