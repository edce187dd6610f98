#include "cmd/gil-trace/record/sleeps.h"

/*
 * One wait may be several sleeps: a waiter wakes after each switch interval to
 * ask for the GIL, and a thread that obeys such a request first sleeps until
 * the GIL has been taken. After a sleep of these kinds, the wait goes on if the
 * thread sleeps on the GIL again within this many nanoseconds.
 */
enum {
	AWAKE_MAX = 200000,
};

static void end_wait(const struct targets *targets, struct target *target,
		     struct sleeper *sleeper)
{
	targets_emit(targets, &(struct gil_event){ GIL_WAIT_END, sleeper->woke,
						   target->pid, sleeper->tid });
	*sleeper = target->sleepers.list[--target->sleepers.count];
}

void sleeps_settle(const struct targets *targets, struct target *target,
		   int64_t time)
{
	for (size_t i = target->sleepers.count; i--;) {
		struct sleeper *sleeper = &target->sleepers.list[i];

		if (sleeper->woke && time - sleeper->woke > AWAKE_MAX)
			end_wait(targets, target, sleeper);
	}
}

static struct sleeper *find_sleeper(const struct target *target, pid_t tid)
{
	for (size_t i = 0; i < target->sleepers.count; i++)
		if (target->sleepers.list[i].tid == tid)
			return &target->sleepers.list[i];
	return NULL;
}

static void switch_in(const struct targets *targets, struct target *target,
		      const struct record *record)
{
	struct sleeper *sleeper = find_sleeper(target, record->tid);

	if (!sleeper || sleeper->woke)
		return;
	sleeper->woke = record->time;
	if (record->time < sleeper->timeout)
		end_wait(targets, target, sleeper);
}

static void switch_out(const struct targets *targets, struct target *target,
		       const struct record *record)
{
	const enum gil_part part = target_find_gil_part(target, record->number);
	struct sleeper *sleeper = find_sleeper(target, record->tid);
	const struct sleeper asleep = {
		record->tid,
		.timeout = part == PART_COND
				   ? record->time + target->switch_interval
				   : 0,
	};

	if (sleeper && part != PART_NONE) {
		*sleeper = asleep;
	} else if (sleeper) {
		/* If the record of its waking was lost, it woke by now. */
		sleeper->woke = sleeper->woke ? sleeper->woke : record->time;
		end_wait(targets, target, sleeper);
	} else if (part >= PART_COND && array_push(&target->sleepers, asleep)) {
		targets_emit(targets,
			     &(struct gil_event){ GIL_WAIT, record->time,
						  target->pid, record->tid });
	}
}

void sleeps_handle(const struct targets *targets, struct target *target,
		   const struct record *record)
{
	/* Measuring starts at the first sample of the GIL. */
	if (!target->stats || !target->stats->gils[0].known ||
	    record->time < target->stats->started)
		return;
	sleeps_settle(targets, target, record->time);
	if (record->kind == RECORD_SWITCH_IN) {
		switch_in(targets, target, record);
	} else {
		target->totals.calls++;
		switch_out(targets, target, record);
	}
}
