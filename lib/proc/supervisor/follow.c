/* Waiting for the exit of a process that we did not fork. */
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/proc/supervisor/internal.h"

/* Seconds between checks of a process for which there is no pidfd. */
#define POLL_INTERVAL 0.1

/* A seccomp filter may kill us for a call that it does not know. */
static int open_pidfd(pid_t pid)
{
	if (prctl(PR_GET_SECCOMP) > 0)
		return -1;
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

int child_follow(struct supervisor *sv, struct child *child, const char *name,
		 pid_t pid)
{
	child_init(child, name);
	if (reserve_poll_slot(sv))
		return STATUS_FAILURE;
	child_enlist(sv, child, pid);
	child->foreign = child->spared = true;
	child->pidfd = open_pidfd(pid);
	child->start_time = process_start_time(pid);
	if (child->start_time < 0)
		child_mark_ended(child);
	return 0;
}

void child_unfollow(struct supervisor *sv, struct child *child)
{
	if (child->running)
		child_delist(sv, child);
}

int child_adopt(struct supervisor *sv, struct child *child, const char *name,
		pid_t pid)
{
	if (!sv->subreaper) {
		int status = child_follow(sv, child, name, pid);

		child->spared = false;
		return status;
	}
	child_init(child, name);
	if (reserve_poll_slot(sv))
		return STATUS_FAILURE;
	child_enlist(sv, child, pid);
	/* It would be our child, had we not already reaped it as a stray. */
	if (!process_is_child(pid))
		child_mark_ended(child);
	return 0;
}

static bool needs_polling(const struct child *child)
{
	return child->foreign && child->pidfd < 0 &&
	       child->stage != CHILD_ENDED;
}

void follow_poll(struct child *child)
{
	/* Another start time means that the pid has been reused. */
	if (needs_polling(child) &&
	    process_start_time(child->pid) != child->start_time)
		child_mark_ended(child);
}

int64_t follow_deadline(const struct child *child)
{
	return needs_polling(child) ? deadline_in(POLL_INTERVAL) : NO_DEADLINE;
}
