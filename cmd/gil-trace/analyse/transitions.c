#include "cmd/gil-trace/analyse/transitions.h"

#include <string.h>

#include "cmd/gil-trace/analyse/charge.h"
#include "lib/base/clock.h"

enum {
	/* A forced drop looks the same as a drop for I/O. A thread that was
	 * forced out waits again at once; one that takes more nanoseconds than
	 * this was doing something else.
	 */
	RETURN_MAX = 2000000,
	/* A thread with two sets of probes reports each call twice, within this
	 * many nanoseconds. A timed wait lasts the timer's slack of 50 us at
	 * least.
	 */
	DUPLICATE_MAX = 25000,
};

static void halve_columns(int64_t *columns)
{
	for (size_t i = 0; i < COLUMNS; i++)
		columns[i] = i < COLUMNS / 2
				     ? columns[2 * i] + columns[2 * i + 1]
				     : 0;
}

/* Columns double in width whenever the trace outgrows them. */
static void add_to_columns(struct gil_stats *stats, int64_t *columns,
			   int64_t start, int64_t end)
{
	start = later_of(start - stats->start, 0);
	end -= stats->start;
	while (end > COLUMNS * stats->column_width) {
		for (size_t i = 0; i < stats->threads.rows.count; i++) {
			struct thread_stats *thread =
				stats->threads.rows.list[i];

			halve_columns(thread->held);
			halve_columns(thread->waited);
		}
		stats->column_width *= 2;
	}
	for (int64_t column = start / stats->column_width; start < end;
	     column++) {
		const int64_t edge =
			earlier_of(end, (column + 1) * stats->column_width);

		columns[column] += edge - start;
		start = edge;
	}
}

static int64_t weigh_share(const void *slot)
{
	return ((const struct share *)slot)->time;
}

static void add_share(struct share *shares, size_t count, pid_t tid,
		      int64_t time)
{
	for (size_t i = 0; i < count; i++) {
		if (shares[i].tid == tid) {
			shares[i].time += time;
			return;
		}
	}

	struct share *slot = table_find_lighter(shares, count, sizeof *shares,
						weigh_share, time);

	if (slot)
		*slot = (struct share){ tid, time };
}

static int64_t weigh_hold(const void *slot)
{
	return ((const struct hold *)slot)->length;
}

/* `ranked` is the hold's place among the longest ones, or NULL. */
static void blame_holder(const struct transition *step, struct hold *ranked)
{
	struct gil *gil = step->gil;
	int64_t contended = 0;

	for (struct thread_stats *waiter = gil->waiters; waiter;
	     waiter = waiter->next_waiter) {
		const int64_t time =
			step->time -
			later_of(gil->since, waiter->waiting_since);

		if (waiter == step->thread || time < 0)
			continue;
		add_share(waiter->blockers, BLOCKERS_MAX, step->thread->tid,
			  time);
		if (ranked)
			add_share(ranked->victims, VICTIMS_MAX, waiter->tid,
				  time);
		contended = later_of(contended, time);
	}
	if (!step->thread->process->stats->sampled)
		gil->contended += contended;
}

static void write_hold(const struct transition *step)
{
	struct gil *gil = step->gil;
	const struct process_stats *process = step->thread->process;

	if (gil->is_in_timeline)
		return;
	gil->is_in_timeline = true;
	timeline_add_span(process->stats->timeline, "hold_gil",
			  process->timeline_pid, step->thread->tid, gil->since,
			  gil->interrupted ? gil->interrupted : step->time,
			  gil->function ? gil->function->name.text : NULL);
}

static void end_hold(const struct transition *step)
{
	struct gil *gil = step->gil;
	struct thread_stats *thread = step->thread;
	struct process_stats *process = thread->process;
	const int64_t length = later_of(step->time - gil->since, 0);

	charge_hold(gil, step->time);

	struct hold *ranked =
		table_find_lighter(process->longest, LONGEST_HOLDS,
				   sizeof *ranked, weigh_hold, length);

	if (ranked) {
		*ranked = (struct hold){ thread->tid, gil->since, length,
					 gil->function };
		memcpy(ranked->victims, gil->victims, sizeof gil->victims);
	}
	blame_holder(step, ranked);
	gil->held += length;
	histogram_add(&thread->holds, length);
	add_to_columns(process->stats, thread->held, gil->since, step->time);
	write_hold(step);
}

static void leave_queue(struct thread_stats *thread)
{
	if (!thread->waits_for)
		return;

	struct thread_stats **link = &thread->waits_for->waiters;

	while (*link != thread)
		link = &(*link)->next_waiter;
	*link = thread->next_waiter;
	thread->waits_for = NULL;
}

static void end_wait(const struct transition *step)
{
	struct thread_stats *thread = step->thread;
	const struct process_stats *process = thread->process;

	if (thread->waits_for != step->gil)
		return;
	/* A wait can end within a hold that is only sampled. */
	if (process->stats->sampled && step->gil->holder)
		charge_hold(step->gil, step->time);
	leave_queue(thread);
	charge_wait(thread, step->time);
	if (process->stats->sampled && !step->gil->waiters)
		step->gil->contended +=
			later_of(step->time - step->gil->contended_since, 0);
	histogram_add(&thread->waits,
		      later_of(step->time - thread->waiting_since, 0));
	add_to_columns(process->stats, thread->waited, thread->waiting_since,
		       step->time);
	/* A .pftrace must have the hold before the wait that cut it short. */
	if (step->gil->holder == thread && step->gil->interrupted)
		write_hold(step);
	timeline_add_span(process->stats->timeline, "take_gil",
			  process->timeline_pid, thread->tid,
			  thread->waiting_since, step->time, NULL);
}

/* A thread that comes straight back has been waiting since its forced drop. */
static bool was_forced_out(const struct transition *step)
{
	return step->thread->forced_out &&
	       step->time - step->thread->forced_out < RETURN_MAX;
}

static void join_queue(const struct transition *step)
{
	struct thread_stats *thread = step->thread;

	leave_queue(thread);
	thread->waiting_since =
		was_forced_out(step) ? thread->forced_out : step->time;
	thread->forced_out = 0;
	thread->wait_is_sampled = false;
	thread->waits_for = step->gil;
	thread->next_waiter = step->gil->waiters;
	step->gil->waiters = thread;
}

static void set_holder(struct gil *gil, struct thread_stats *thread,
		       int64_t time)
{
	gil->known = true;
	gil->holder = thread;
	gil->since = time;
	gil->interrupted = thread && thread->waits_for ? time : 0;
	if (gil->victims[0].tid)
		memset(gil->victims, 0, sizeof gil->victims);
	gil->serial++;
	gil->requested = false;
	gil->function = NULL;
	gil->is_in_timeline = false;
	gil->votes = gil->charged_until = 0;
	gil->hold_is_sampled = false;
}

void transition_take(const struct transition *step)
{
	struct gil *gil = step->gil;
	struct thread_stats *thread = step->thread;

	if (!thread->process->stats->sampled) {
		end_wait(step);
		gil->switches += gil->last_tid && gil->last_tid != thread->tid;
	}
	thread->forced_out = 0;
	gil->last_tid = thread->tid;
	set_holder(gil, thread, step->time);
}

/*
 * Only the holder can drop the GIL, but a waiter can appear to. When a wait
 * times out just as it is signalled, glibc passes the signal on by calling
 * pthread_cond_signal from inside pthread_cond_timedwait. That wait goes on.
 */
void transition_drop(const struct transition *step)
{
	struct gil *gil = step->gil;

	if (!gil->known && step->thread->waits_for != gil)
		gil_assume_holder(gil, step->thread);
	if (gil->holder != step->thread)
		return;
	end_hold(step);
	step->thread->forced_out = gil->requested ? step->time : 0;
	set_holder(gil, NULL, step->time);
}

void transition_wait(const struct transition *step)
{
	struct gil *gil = step->gil;
	struct thread_stats *thread = step->thread;

	if (gil->holder == thread)
		set_holder(gil, NULL, step->time);
	if (thread->waits_for != gil)
		join_queue(step);
	else if (thread->last_wait == gil->serial &&
		 step->time - thread->last_wait_time > DUPLICATE_MAX)
		gil->requested = true;
	thread->last_wait = gil->serial;
	thread->last_wait_time = step->time;
}

/*
 * A sampled hold counts until the next sample even if its thread begins to wait
 * before that, because it also began before the sample that first showed it.
 * Only the timeline, where the two must not overlap, shows it cut short.
 */
void transition_begin_wait(const struct transition *step)
{
	struct gil *gil = step->gil;

	if (step->thread->waits_for == gil)
		return;
	if (gil->holder == step->thread && !gil->interrupted)
		gil->interrupted = later_of(step->time, gil->since);
	if (!gil->waiters)
		gil->contended_since = step->time;
	join_queue(step);
}

void transition_end_wait(const struct transition *step)
{
	struct gil *gil = step->gil;
	struct thread_stats *thread = step->thread;
	const int64_t time =
		step->time - later_of(gil->since, thread->waiting_since);

	if (thread->waits_for == gil && gil->holder && gil->holder != thread &&
	    time > 0) {
		add_share(gil->victims, VICTIMS_MAX, thread->tid, time);
		add_share(thread->blockers, BLOCKERS_MAX, gil->holder->tid,
			  time);
	}
	end_wait(step);
}

void transition_leave(const struct transition *step)
{
	if (step->gil->holder == step->thread)
		transition_drop(step);
	end_wait(step);
}

void gil_assume_holder(struct gil *gil, struct thread_stats *thread)
{
	gil->known = true;
	gil->holder = thread;
	if (thread) {
		leave_queue(thread);
		gil->last_tid = thread->tid;
	}
}

void gil_reset(struct gil *gil)
{
	set_holder(gil, NULL, 0);
	while (gil->waiters)
		leave_queue(gil->waiters);
}
