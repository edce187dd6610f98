/*
 * As a subreaper we inherit each descendant whose parent ends, whatever group
 * or session it has moved to. Ending our own children, again and again, thus
 * ends the whole tree, and never signals a pid that could have been reused.
 */
#include "lib/base/message.h"
#include "lib/proc/supervisor/internal.h"

/* The first step is only for a run that was interrupted. */
static const struct step {
	int signal;
	double timeout;
} steps[] = {
	{ SIGINT, 1 },
	{ SIGTERM, GRACE },
	{ SIGKILL, GRACE },
};

static struct pids list_strays(struct supervisor *sv)
{
	struct pids strays = { 0 };

	reap_children(sv);
	sv->stray_exited = false;
	process_list_children(&strays);
	for (size_t i = strays.count; i--;) {
		pid_t pid = strays.list[i];

		if (find_child(sv, pid) || pids_contain(&sv->ignored, pid))
			pids_remove(&strays, pid);
	}
	return strays;
}

bool supervisor_has_strays(struct supervisor *sv)
{
	struct pids strays = list_strays(sv);
	bool any = strays.count;

	pids_free(&strays);
	return any;
}

/* Signal each stray that has not had this signal. False if there are no strays.
 */
static bool tell_strays(struct supervisor *sv, int signal, struct pids *told)
{
	struct pids strays = list_strays(sv);
	bool any = strays.count;

	for (size_t i = 0; i < strays.count; i++) {
		pid_t pid = strays.list[i];

		if (signal != SIGKILL && pids_contain(told, pid))
			continue;
		if (signal != SIGINT || !sv->last_request.from_terminal)
			kill(pid, signal);
		kill(pid, SIGCONT);
		if (!pids_contain(told, pid))
			pids_add(told, pid);
	}
	pids_free(&strays);
	return any;
}

/* Returns false at the deadline, or on a repeated stop request. */
static bool await_stray_exit(struct supervisor *sv, int64_t deadline)
{
	for (;;) {
		struct event ev = next_event(sv, deadline, false);

		if (ev.kind == EVENT_DEADLINE || ev.repeated)
			return false;
		if (ev.kind == EVENT_STRAY_EXIT)
			return true;
	}
}

/* True if no stray is left. */
static bool take_step(struct supervisor *sv, const struct step *step,
		      size_t *count)
{
	int64_t deadline = deadline_in(step->timeout);
	struct pids told = { 0 };
	bool any;

	do
		any = tell_strays(sv, step->signal, &told);
	while (any && await_stray_exit(sv, deadline));
	if (told.count > *count)
		*count = told.count;
	pids_free(&told);
	return !any;
}

static void give_up_on_strays(struct supervisor *sv)
{
	struct pids strays = list_strays(sv);

	for (size_t i = 0; i < strays.count; i++) {
		warning("pid %d survives SIGKILL; leaving it", strays.list[i]);
		pids_add(&sv->ignored, strays.list[i]);
	}
	pids_free(&strays);
}

size_t supervisor_end_strays(struct supervisor *sv)
{
	size_t count = 0;

	for (size_t i = 0; i < LENGTH(steps); i++) {
		int signal = steps[i].signal;

		if ((signal == SIGINT && sv->stop_signal != SIGINT) ||
		    (signal != SIGKILL && sv->last_request.repeated))
			continue;
		if (take_step(sv, &steps[i], &count))
			return count;
	}
	give_up_on_strays(sv);
	return count;
}
