#include "cmd/gil-trace/analyse/analyse.h"

#include <string.h>

#include "cmd/gil-trace/analyse/charge.h"
#include "cmd/gil-trace/analyse/transitions.h"
#include "lib/base/clock.h"

static void lose_events(struct gil_stats *stats, int64_t count)
{
	stats->lost += count;
	for (struct process_stats *p = stats->running; p; p = p->next_running) {
		p->lost_events = true;
		for (size_t i = 0; i < p->gil_count; i++)
			gil_reset(&p->gils[i]);
	}
}

static void start_process(struct gil_stats *stats,
			  const struct gil_event *event)
{
	struct process_stats *process =
		gil_stats_add_process(stats, event->pid);

	if (process) {
		process->info = *event->info;
		process->started = event->time;
	}
}

static void add_gil(struct process_stats *process, int64_t since)
{
	if (process->gil_count < GILS_MAX)
		process->gils[process->gil_count++] = (struct gil){
			.known = process->lost_events,
			.since = since ? since : process->started,
			.serial = 1,
		};
}

static void end_thread(struct thread_stats *thread, int64_t time)
{
	struct process_stats *process = thread->process;
	char fallback[32];

	for (size_t i = 0; i < process->gil_count; i++)
		transition_leave(&(struct transition){ &process->gils[i],
						       thread, time });
	charge_finish_thread(thread);
	thread->ended = true;
	snprintf(fallback, sizeof fallback, "thread %d", thread->tid);
	timeline_add_name(process->stats->timeline, TRACE_THREAD_NAME,
			  process->timeline_pid, thread->tid,
			  thread->name[0] ? thread->name : fallback);
}

static void update_thread(const struct process_stats *process,
			  const struct gil_event *event)
{
	struct thread_stats *thread =
		gil_stats_find_thread(process, event->tid);

	if (!thread || thread->ended)
		return;
	if (event->kind == GIL_THREAD_END) {
		end_thread(thread, event->time);
	} else {
		snprintf(thread->name, sizeof thread->name, "%s", event->name);
		thread->has_python_name |= event->is_python_name;
	}
}

/*
 * A subprocess between its fork and its exec, for one, is not worth a report.
 */
static bool is_worth_reporting(const struct process_stats *process)
{
	const bool attached = process->info.attached;

	if (process->threads || process->totals.gil_off ||
	    (attached && process->totals.outlived_trace))
		return true;
	/* A sample between a fork and its exec shows the parent's GIL. */
	return process->gils[0].known && (attached || !process->stats->sampled);
}

static void end_process(struct process_stats *process,
			const struct gil_event *event)
{
	const struct process_info *info = &process->info;

	process->totals = *event->totals;
	/* If memory cannot tell us, an unused GIL is taken to be off. */
	process->totals.gil_off |= info->free_threaded && !process->threads &&
				   (info->unreadable || info->unknown_layout);
	if (!is_worth_reporting(process)) {
		table_remove(&process->stats->processes, process);
		return;
	}
	/* End the holders first, while their victims are still waiting. */
	for (size_t i = 0; i < process->gil_count; i++)
		if (process->gils[i].holder)
			end_thread(process->gils[i].holder, event->time);
	for (struct thread_stats *t = process->threads; t; t = t->next)
		if (!t->ended)
			end_thread(t, event->time);
	process->ended = event->time;
	charge_finish_process(process);
	gil_stats_retire(process);
	timeline_add_name(process->stats->timeline, TRACE_PROCESS_NAME,
			  process->timeline_pid, process->pid,
			  gil_stats_title(process).text);
}

static int64_t sample_weight(const struct gil_event *event)
{
	return earlier_of(event->sample.interval, SAMPLE_INTERVAL_MAX);
}

/* A hold lasts for as long as samples show the same holder and no switch. */
static void apply_sample(struct process_stats *process, struct gil *gil,
			 const struct gil_event *event)
{
	const int64_t interval = event->sample.interval;
	const uint64_t switches =
		event->sample.switches - gil->sampled_switches;
	const bool switched =
		gil->known && event->sample.switches > gil->sampled_switches;
	struct thread_stats *thread;

	/*
	 * More than one switch a nanosecond is a misread, and could overflow.
	 */
	if (switched &&
	    switches <= (uint64_t)later_of(interval, SAMPLE_INTERVAL_MAX))
		gil->switches += (int64_t)switches;
	gil->sampled_switches = event->sample.switches;
	if (gil->holder && (switched || gil->holder->tid != event->tid))
		transition_drop(&(struct transition){
			gil, gil->holder,
			event->time - interval + sample_weight(event) });
	if (!gil->known)
		process->started = event->time;
	gil->known = true;
	if (event->tid && !gil->holder &&
	    (thread = gil_stats_get_thread(process, event->tid)))
		transition_take(
			&(struct transition){ gil, thread, event->time });
}

static void apply_stack(const struct process_stats *process, struct gil *gil,
			const struct gil_event *event)
{
	struct thread_stats *thread =
		gil_stats_find_thread(process, event->tid);

	process->stats->paths.flaws[event->flaw]++;
	if (thread && !thread->ended)
		charge_note_stack(gil, thread, event);
}

static void apply_transition(struct process_stats *process, struct gil *gil,
			     const struct gil_event *event)
{
	const struct transition step = {
		gil,
		event->kind == GIL_WAIT_END
			? gil_stats_find_thread(process, event->tid)
			: gil_stats_get_thread(process, event->tid),
		event->time
	};

	if (!step.thread)
		return;
	gil->requested |= event->is_forced;
	if (event->kind == GIL_TAKE)
		transition_take(&step);
	else if (event->kind == GIL_DROP)
		transition_drop(&step);
	else if (event->kind == GIL_WAIT_END)
		transition_end_wait(&step);
	else if (process->stats->sampled)
		transition_begin_wait(&step);
	else
		transition_wait(&step);
}

static void update_gil(struct process_stats *process, struct gil *gil,
		       const struct gil_event *event)
{
	if (event->kind == GIL_SAMPLE)
		apply_sample(process, gil, event);
	else if (event->kind == GIL_HOLDER_STACK ||
		 event->kind == GIL_WAITER_STACK)
		apply_stack(process, gil, event);
	else if (event->kind != GIL_HOLDER)
		apply_transition(process, gil, event);
	else if (!gil->known)
		gil_assume_holder(gil, event->tid ? gil_stats_get_thread(
							    process, event->tid)
						  : NULL);
}

static void update_process(struct process_stats *process,
			   const struct gil_event *event)
{
	switch (event->kind) {
	case GIL_PROBES_READY:
		process->started = process->gils[0].since = event->time;
		break;
	case GIL_PROCESS_END:
		end_process(process, event);
		break;
	case GIL_THREAD_NAME:
	case GIL_THREAD_END:
		update_thread(process, event);
		break;
	case GIL_FOUND:
		add_gil(process, event->time);
		break;
	default:
		if (event->gil < process->gil_count)
			update_gil(process, &process->gils[event->gil], event);
	}
}

void analyse_event(struct gil_stats *stats, const struct gil_event *event)
{
	struct process_stats *process;

	if (event->kind == GIL_EVENTS_LOST)
		lose_events(stats, event->count);
	else if (event->kind == GIL_PROCESS_START)
		start_process(stats, event);
	else if ((process = gil_stats_find_running(stats, event->pid)))
		update_process(process, event);
}

/* Whether the event would leave the statistics of this GIL as they are. */
static bool is_repetition(const struct gil *gil,
			  const struct thread_stats *thread,
			  const struct gil_event *event)
{
	switch (event->kind) {
	case GIL_WAIT:
		return thread && thread->waits_for == gil &&
		       gil->holder != thread;
	case GIL_SAMPLE:
		return gil->known &&
		       event->sample.switches == gil->sampled_switches &&
		       event->tid == (gil->holder ? gil->holder->tid : 0);
	case GIL_HOLDER_STACK:
		return !event->flaw && thread &&
		       event->stack == thread->hold_stack &&
		       (gil->holder != thread || gil->hold_is_sampled);
	default:
		return false;
	}
}

bool analyse_condense(const struct gil_stats *stats, struct gil_event *event)
{
	const struct process_stats *process =
		gil_stats_find_running(stats, event->pid);

	if (!process)
		return true;

	const struct thread_stats *thread =
		gil_stats_find_thread(process, event->tid);
	const struct gil *gil = &process->gils[event->gil];

	if (event->kind == GIL_THREAD_END)
		return thread;
	if (event->kind == GIL_THREAD_NAME)
		return thread && strcmp(thread->name, event->name) != 0;
	event->is_forced = event->kind == GIL_DROP && gil->holder == thread &&
			   gil->requested;
	return !is_repetition(gil, thread, event);
}
