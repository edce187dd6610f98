/* Stopping a child with TERM and then KILL, and waiting for its exit. */
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/proc/supervisor/internal.h"

void child_signal(const struct child *child, int signal)
{
	if (!child->running || child->stage == CHILD_ENDED)
		return;

	pid_t target = child->tool ? -child->pid : child->pid;

	kill(target, signal);
	if (signal != SIGKILL)
		kill(target, SIGCONT);
}

void child_limit(struct child *child, double timeout)
{
	child->timeout = timeout;
	if (child->stage == CHILD_LEFT_ALONE)
		child->deadline =
			timeout > 0 ? deadline_in(timeout) : NO_DEADLINE;
}

static void advance(struct child *child, enum child_stage stage)
{
	if (child->stage >= stage)
		return;
	child->stage = stage;
	child->deadline = deadline_in(GRACE);
}

void child_start_grace(struct child *child)
{
	advance(child, CHILD_STOPPING);
}

void child_stop(struct child *child, int signal)
{
	child_signal(child, signal);
	child_start_grace(child);
}

void child_kill(struct child *child)
{
	child_signal(child, SIGKILL);
	advance(child, CHILD_KILLED);
}

/* A child that survives KILL is stuck in a driver or has changed its user. */
static void give_up_on(struct supervisor *sv, struct child *child)
{
	warning("%s (pid %d) survives SIGKILL; leaving it", child->name,
		child->pid);
	pids_add(&sv->ignored, child->pid);
	child->status = SIGKILL;
	child_mark_ended(child);
}

void child_escalate(struct supervisor *sv, struct child *child)
{
	if (child->stage == CHILD_LEFT_ALONE) {
		child->timed_out = true;
		child_stop(child, SIGTERM);
	} else if (child->stage == CHILD_STOPPING) {
		child_kill(child);
	} else {
		give_up_on(sv, child);
	}
}

void child_pass_on(struct child *child, const struct event *request)
{
	if (request->repeated)
		child_kill(child);
	else if (request->signal != SIGINT)
		child_stop(child, request->signal);
	else if (!request->from_terminal || getpgid(child->pid) != getpgrp())
		child_signal(child, SIGINT);
	else
		child_signal(child, SIGCONT);
}

static void wait_for_exit(struct supervisor *sv, struct child *child,
			  bool pass_first_request)
{
	while (child->running) {
		struct event ev = next_event(sv, NO_DEADLINE, false);

		if (ev.kind == EVENT_STOP_REQUEST &&
		    (ev.repeated || pass_first_request))
			child_pass_on(child, &ev);
	}
}

void child_wait(struct supervisor *sv, struct child *child)
{
	wait_for_exit(sv, child, true);
}

void child_wait_saving(struct supervisor *sv, struct child *child)
{
	wait_for_exit(sv, child, false);
}

const char *child_next_line(struct supervisor *sv, struct child *child,
			    bool must_finish)
{
	while (child->running) {
		const struct event ev = next_event(sv, NO_DEADLINE, false);

		if (ev.kind == EVENT_LINE && ev.child == child)
			return ev.line;
		if (ev.kind == EVENT_STOP_REQUEST &&
		    (ev.repeated || !must_finish))
			child_kill(child);
	}
	return NULL;
}

void child_end(struct supervisor *sv, struct child *child)
{
	if (child->stage == CHILD_LEFT_ALONE)
		child_stop(child, SIGTERM);
	child_wait_saving(sv, child);
}

void child_call_off(struct supervisor *sv, struct child *child)
{
	child->called_off = child->stage == CHILD_LEFT_ALONE;
	child_end(sv, child);
}
