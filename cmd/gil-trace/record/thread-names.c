#include "cmd/gil-trace/record/thread-names.h"

#include <string.h>

#include "cmd/gil-trace/cpython/remote-threads.h"

/* Seconds between tries. Each try that leaves a thread unnamed doubles this. */
#define FIRST_PAUSE 0.01

/*
 * Reading the names of thousands of threads is slow, so it may use a tenth of a
 * processor. It may run some seconds ahead of that budget, because a
 * short-lived thread would be gone by the next try.
 */
#define BUDGET_FACTOR 10
#define BUDGET_AHEAD 5

enum {
	TRIES_MAX = 8,
};

struct naming {
	const struct targets *targets;
	pid_t pid;
};

static void emit_python_name(void *context, pid_t tid, const char *name)
{
	const struct naming *naming = context;

	targets_emit(naming->targets,
		     &(struct gil_event){ GIL_THREAD_NAME, .pid = naming->pid,
					  .tid = tid, .name = name,
					  .is_python_name = true });
}

/* Python 3.14 and some libraries give the kernel a name, cut to 15 bytes. */
static void emit_kernel_name(const struct targets *targets, pid_t pid,
			     pid_t tid)
{
	char file[48], inherited[32], name[32];

	snprintf(file, sizeof file, "task/%d/comm", tid);
	if (!process_read(pid, file, name, sizeof name) ||
	    !process_read(pid, "comm", inherited, sizeof inherited) ||
	    !strcmp(name, inherited))
		return;
	name[strcspn(name, "\n")] = '\0';
	targets_emit(targets, &(struct gil_event){ GIL_THREAD_NAME, .pid = pid,
						   .tid = tid, .name = name });
}

void thread_names_read(const struct targets *targets, struct target *target)
{
	bool all_named = true;

	remote_thread_names(&target->remote, emit_python_name,
			    &(struct naming){ targets, target->pid });
	for (const struct thread_stats *t = target->stats->threads; t;
	     t = t->next) {
		if (!t->ended && !t->has_python_name) {
			emit_kernel_name(targets, target->pid, t->tid);
			all_named = false;
		}
	}
	target->naming.tries = all_named ? TRIES_MAX : target->naming.tries + 1;
}

void thread_names_update(const struct targets *targets, struct target *target)
{
	if (target->naming.threads_seen != target->stats->threads_seen &&
	    target->naming.tries) {
		target->naming.tries = 0;
		target->naming.next = earlier_of(target->naming.next,
						 deadline_in(FIRST_PAUSE));
	}
	target->naming.threads_seen = target->stats->threads_seen;

	const int64_t start = clock_now();

	if (target->naming.tries == TRIES_MAX || start < target->naming.next ||
	    deadline_in(BUDGET_AHEAD) < target->naming.budget_until)
		return;

	const int64_t used = clock_read(CLOCK_THREAD_CPUTIME_ID);

	thread_names_read(targets, target);
	if (target->naming.budget_until < start)
		target->naming.budget_until = start;
	target->naming.budget_until +=
		BUDGET_FACTOR * (clock_read(CLOCK_THREAD_CPUTIME_ID) - used);
	target->naming.next =
		deadline_in(FIRST_PAUSE * (target->naming.tries < TRIES_MAX
						   ? 1 << target->naming.tries
						   : 0));
}
