/* The list of children, their reaping, and what their statuses mean. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/proc/supervisor/internal.h"

/* More than a pipe holds. Whatever comes later is from a grandchild. */
enum {
	LAST_OUTPUT_MAX = 1 << 20,
};

void child_init(struct child *child, const char *name)
{
	*child = (struct child){
		.name = name,
		.output.fd = -1,
		.deadline = NO_DEADLINE,
		.gate = -1,
		.pidfd = -1,
	};
}

void child_enlist(struct supervisor *sv, struct child *child, pid_t pid)
{
	child->pid = pid;
	child->running = true;
	child->started = clock_now();
	child->next = sv->children;
	sv->children = child;
}

void child_delist(struct supervisor *sv, struct child *child)
{
	struct child **link = &sv->children;

	while (*link != child)
		link = &(*link)->next;
	*link = child->next;
	child->running = false;
	child_output_close(&child->output);
	if (child->gate >= 0)
		close(child->gate);
	if (child->pidfd >= 0)
		close(child->pidfd);
	child->gate = child->pidfd = -1;
}

void child_mark_ended(struct child *child)
{
	child->stage = CHILD_ENDED;
	child->ended = clock_now();
	child->deadline = NO_DEADLINE;
	child->read_limit = child->output.total + LAST_OUTPUT_MAX;
}

struct child *find_child(const struct supervisor *sv, pid_t pid)
{
	for (struct child *child = sv->children; child; child = child->next)
		if (child->pid == pid && child->stage != CHILD_ENDED)
			return child;
	return NULL;
}

static void reap_child(struct child *child)
{
	/* Until the leader is reaped, no other group can take its number. */
	if (child->tool)
		kill(-child->pid, SIGKILL);
	wait4(child->pid, &child->status, 0, &child->usage);
	child_mark_ended(child);
}

/* Signals merge, so one SIGCHLD may stand for any number of exits. */
void reap_children(struct supervisor *sv)
{
	for (;;) {
		siginfo_t info = { 0 };

		if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) ||
		    !info.si_pid)
			return;

		struct child *child = find_child(sv, info.si_pid);

		if (child) {
			reap_child(child);
		} else {
			waitpid(info.si_pid, NULL, 0);
			pids_remove(&sv->ignored, info.si_pid);
			sv->stray_exited = true;
		}
	}
}

int child_exit_code(const struct child *child)
{
	if (WIFSIGNALED(child->status))
		return STATUS_SIGNAL + WTERMSIG(child->status);
	return WEXITSTATUS(child->status);
}

bool child_failed(const struct child *child)
{
	return child->status || child->timed_out;
}

bool child_died_of(const struct child *child, int signal)
{
	return WIFSIGNALED(child->status) && WTERMSIG(child->status) == signal;
}

struct ending child_ending(const struct child *child)
{
	struct ending ending;

	if (child->timed_out)
		snprintf(ending.text, sizeof ending.text,
			 "timed out after %g s", child->timeout);
	else if (WIFSIGNALED(child->status))
		snprintf(ending.text, sizeof ending.text,
			 "was killed by signal %d (%s)",
			 WTERMSIG(child->status),
			 strsignal(WTERMSIG(child->status)));
	else
		snprintf(ending.text, sizeof ending.text,
			 "exited with status %d", WEXITSTATUS(child->status));
	return ending;
}

int child_fail(const struct child *child, const char *when)
{
	fail("%s %s %s", child->name, child_ending(child).text, when);
	child_output_print_tail(&child->output);
	return STATUS_FAILURE;
}
