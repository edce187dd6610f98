#include "cmd/gil-trace/analyse/charge.h"

#include "lib/base/clock.h"

/* The thread's index in the profile, to which it is added when first charged.
 */
static uint32_t index_of(struct thread_stats *thread)
{
	struct process_stats *process = thread->process;
	struct gil_stats *stats = process->stats;

	if (!process->profile_number)
		process->profile_number =
			1 + paths_add_process(&stats->paths, process->pid,
					      gil_stats_title(process).text,
					      (struct process_summary){
						      process->info.rank,
						      process->host });
	if (!thread->profile_number)
		thread->profile_number =
			1 + paths_add_thread(&stats->paths,
					     process->profile_number - 1,
					     thread->tid);
	return thread->profile_number - 1;
}

static void add_span(struct thread_stats *thread, enum measure measure,
		     int64_t start, int64_t end)
{
	if (start < end)
		paths_add_span(&thread->process->stats->paths, measure,
			       (struct profile_sample){
				       start, (uint64_t)(end - start),
				       index_of(thread),
				       measure == WAITING
					       ? thread->wait_stack
					       : thread->hold_stack });
}

static struct function_stats *
running_function(const struct thread_stats *thread)
{
	const struct profile *profile =
		&thread->process->stats->paths.table.profile;

	return thread->hold_stack
		       ? gil_stats_get_function(
				 thread->process,
				 profile_leaf_function(profile,
						       thread->hold_stack))
		       : NULL;
}

/* A hold is named after most of its sampled time (Boyer-Moore voting). */
static void vote(struct gil *gil, int64_t length)
{
	const struct function_stats *function = running_function(gil->holder);

	gil->votes += gil->function == function ? length : -length;
	if (gil->votes <= 0) {
		gil->function = function;
		gil->votes = -gil->votes;
	}
}

void charge_hold(struct gil *gil, int64_t time)
{
	struct thread_stats *holder = gil->holder;
	const int64_t start = later_of(gil->since, gil->charged_until);

	time = later_of(time, start);
	gil->charged_until = time;
	holder->held_in_stack += time - start;
	add_span(holder, HOLDING, start, time);
	if (gil->hold_is_sampled)
		vote(gil, time - start);
	for (const struct thread_stats *t = gil->waiters; t;
	     t = t->next_waiter) {
		const int64_t since = later_of(start, t->waiting_since);

		if (t == holder)
			continue;
		add_span(holder, BLOCKING, since, time);
		if (since < time && holder->hold_stack && t->wait_stack)
			paths_add_conflict(
				&holder->process->stats->paths,
				(struct conflict){ holder->hold_stack,
						   t->wait_stack,
						   (uint64_t)(time - since) });
	}
}

void charge_wait(struct thread_stats *thread, int64_t time)
{
	add_span(thread, WAITING, thread->waiting_since, time);
}

static void credit_function(struct thread_stats *thread)
{
	struct function_stats *function = running_function(thread);

	if (function)
		function->time += thread->held_in_stack;
	thread->held_in_stack = 0;
}

/*
 * The start of a hold goes to the sample before it, even if that sample was in
 * an earlier hold. Giving a sampled hold to its own samples alone would favour
 * long holds, which also get the time of the short ones that no sample saw.
 */
static void note_holder(struct gil *gil, struct thread_stats *thread,
			const struct gil_event *event)
{
	if (gil->holder == thread && gil->hold_is_sampled &&
	    event->stack == thread->hold_stack)
		return;
	if (gil->holder == thread && thread->hold_stack)
		charge_hold(gil, event->time);
	credit_function(thread);
	thread->hold_stack = event->stack;
	gil->hold_is_sampled |= gil->holder == thread;
}

void charge_note_stack(struct gil *gil, struct thread_stats *thread,
		       const struct gil_event *event)
{
	if (event->kind == GIL_WAITER_STACK) {
		thread->wait_is_sampled = true;
		if (event->stack)
			thread->wait_stack = event->stack;
	} else if (event->stack) {
		note_holder(gil, thread, event);
	}
}

void charge_finish_thread(struct thread_stats *thread)
{
	struct profile *profile = &thread->process->stats->paths.table.profile;

	credit_function(thread);
	if (!thread->profile_number || profile->failed)
		return;

	struct profile_thread *entry =
		&profile->threads.list[thread->profile_number - 1];

	if (entry->tid)
		entry->name = profile_intern_string(profile, thread->name);
}

void charge_finish_process(const struct process_stats *process)
{
	const struct paths *paths = &process->stats->paths;

	if (process->profile_number && !paths->table.profile.failed)
		paths->processes.list[process->profile_number - 1].wall =
			process->ended - process->started;
}
