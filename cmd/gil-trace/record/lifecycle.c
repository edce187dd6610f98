/* Following forks, execs and exits: from perf's records, or else from /proc. */
#include "cmd/gil-trace/cpython/procfs.h"
#include "cmd/gil-trace/record/tracer.h"

/* Seconds between readings of /proc, when sampling. */
#define SCAN_PAUSE 0.02

/* And when records may have been lost. */
#define ROLL_CALL_PAUSE 0.5

static void share_events(struct target *heir, struct events *events)
{
	heir->events = events;
	if (events)
		events->users++;
}

static void take_fork(struct tracer *tracer, const struct record *record)
{
	const struct target *parent = tracer_find(tracer, record->parent);
	struct target *child;

	probes_note_task(&tracer->probes, record->tid, true);
	if (record->pid == record->parent || tracer_find(tracer, record->pid) ||
	    !parent || !(child = tracer_add(tracer, record->pid)))
		return;
	child->image = parent->image;
	child->image.is_fork = true;
	if (!parent->events || parent->events->since > record->time)
		return;
	share_events(child, parent->events);
	child->settled = parent->settled;
	if (parent->account)
		target_begin(tracer, child, record->time);
}

static void take_exec(struct tracer *tracer, struct target *old, int64_t time)
{
	struct target *heir = tracer_add(tracer, old->pid);

	if (heir) {
		heir->attached = old->attached;
		if (tracer->method == METHOD_UPROBE)
			share_events(heir, old->events);
	}
	target_end(tracer, old, time, true);
}

static void take_map(struct tracer *tracer, struct target *target,
		     const struct record *record)
{
	const struct python *python = &target->image.python;

	image_add_mapping(&target->image, target->pid, record->mapping);
	target->next_libc_search = 0;
	/* With inherited probes, we have it from its first instruction. */
	if (python->found && !python->obstacle && target->events &&
	    !target->account && !target->settled)
		target_begin(tracer, target, record->time);
}

static void take_exit(struct tracer *tracer, struct target *target,
		      const struct record *record)
{
	probes_note_task(&tracer->probes, record->tid, false);
	if (record->tid == record->pid)
		target_end(tracer, target, record->time, true);
	else if (target->account)
		ledger_end_thread(&tracer->ledger, target->account, record->tid,
				  record->time);
}

/* When another thread calls exec, the first one's exit is reported before it.
 */
static void take_stranger(struct tracer *tracer, const struct record *record)
{
	struct target *target = record->kind == RECORD_EXEC
					? tracer_add(tracer, record->pid)
					: NULL;

	if (target)
		target->attached = true;
	if (record->kind == RECORD_EXIT)
		probes_note_task(&tracer->probes, record->tid, false);
}

static void take_record(void *context, const struct record *record)
{
	struct tracer *tracer = context;
	struct target *target;

	if (record->kind == RECORD_LOST)
		ledger_lose(&tracer->ledger, (int64_t)record->number);
	else if (record->kind == RECORD_FORK)
		take_fork(tracer, record);
	else if (!(target = tracer_find(tracer, record->pid)))
		take_stranger(tracer, record);
	else if (record->kind == RECORD_CALL)
		target_take_call(tracer, target, record);
	else if (record->kind == RECORD_EXEC)
		take_exec(tracer, target, record->time);
	else if (record->kind == RECORD_MAP)
		take_map(tracer, target, record);
	else
		take_exit(tracer, target, record);
}

void tracer_drain(struct tracer *tracer, int64_t until)
{
	rings_drain(&tracer->probes.rings, until, take_record, tracer);
}

static void end_missing_threads(struct tracer *tracer, struct target *target)
{
	struct pids tids = { 0 };

	process_list_threads(target->pid, &tids);
	target->account->has_threads |= tids.count > 1;
	for (struct thread *t = target->account->threads; t; t = t->next)
		if (!t->ended && !pids_contain(&tids, t->tid))
			ledger_end_thread(&tracer->ledger, target->account,
					  t->tid, target->last_look);
	pids_free(&tids);
}

/*
 * The memory that we had open is then gone, unless a vfork only borrowed it.
 * Once a thread of its own has held the GIL there, it was not borrowed.
 */
static bool has_execed(const struct target *target)
{
	const struct image *image = &target->image;
	const struct account *account = target->account;
	uint64_t word;

	if (account && !account->blind && !account->unknown_layout &&
	    !peek_bytes(&target->peek, image->python.runtime, &word,
			sizeof word))
		return true;
	return target->settled && !(account && account->threads) &&
	       image->is_fork && !process_is_fork(target->pid);
}

static void review(struct tracer *tracer, struct target *target)
{
	const bool ended = process_start_time(target->pid) < 0;

	if (ended || has_execed(target)) {
		target_end(tracer, target,
			   target->account ? target->last_look : 0, true);
		struct target *heir =
			ended ? NULL : tracer_add(tracer, target->pid);

		if (heir)
			heir->attached = target->attached;
	} else if (target->account) {
		end_missing_threads(tracer, target);
	} else if (!target->settled) {
		image_read(&target->image, target->pid);
	}
}

/* Add the children of targets that are new since the last list, which this one
 * replaces. */
static void add_new_children(struct tracer *tracer, struct pids all)
{
	/* Both are in rising order, which puts most parents first. */
	for (size_t i = 0, old = 0; tracer->seen.count && i < all.count; i++) {
		const pid_t pid = all.list[i];

		while (old < tracer->seen.count && tracer->seen.list[old] < pid)
			old++;
		if ((old == tracer->seen.count ||
		     tracer->seen.list[old] != pid) &&
		    !tracer_find(tracer, pid) &&
		    tracer_find(tracer, process_parent(pid)) &&
		    process_start_time(pid) >= 0)
			tracer_add(tracer, pid);
	}
	pids_free(&tracer->seen);
	tracer->seen = all;
}

void tracer_scan(struct tracer *tracer)
{
	if (clock_now() < tracer->next_scan)
		return;

	/* Not the time that passes: being preempted is no reason to rest. */
	const int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
	struct pids all = { 0 };

	process_list(&all);
	add_new_children(tracer, all);
	for (struct target *target = tracer->targets; target;
	     target = target->next)
		if (!target->gone)
			review(tracer, target);
	tracer->next_scan = deadline_in(SCAN_PAUSE) +
			    20 * (clock_read(CLOCK_THREAD_CPUTIME_ID) - start);
}

/*
 * Each of these looks at /proc first and drains the rings afterwards, so that
 * an event whose record is only on its way is not taken for a lost one.
 */
static void recover_exit(struct tracer *tracer, struct target *target)
{
	if (target->gone || process_start_time(target->pid) >= 0)
		return;
	tracer_drain(tracer, clock_now());
	if (!target->gone) {
		ledger_lose(&tracer->ledger, 1);
		target_end(tracer, target, clock_now(), true);
	}
}

static void recover_exec(struct tracer *tracer, struct target *target)
{
	if (target->gone || !has_execed(target))
		return;
	tracer_drain(tracer, clock_now());
	if (!target->gone)
		take_exec(tracer, target, clock_now());
}

static void recover_forks(struct tracer *tracer)
{
	struct pids all = { 0 };

	process_list(&all);
	tracer_drain(tracer, clock_now());
	add_new_children(tracer, all);
}

static void recover_mappings(struct target *target)
{
	struct image image;

	if (!target->gone && !target->settled && !target->account &&
	    image_read(&image, target->pid) && image.python.found)
		target->image = image;
}

void tracer_call_roll(struct tracer *tracer)
{
	const bool untold = rings_hide_loss(&tracer->probes.rings);
	struct target *target;

	if (!(tracer->ledger.lost || untold) || clock_now() < tracer->next_scan)
		return;
	for (target = tracer->targets; target; target = target->next)
		recover_exit(tracer, target);
	if (untold || tracer->ledger.lost != tracer->lost_at_recovery) {
		tracer->lost_at_recovery = tracer->ledger.lost;
		for (target = tracer->targets; target; target = target->next)
			recover_exec(tracer, target);
		recover_forks(tracer);
		for (target = tracer->targets; target; target = target->next)
			recover_mappings(target);
	}
	tracer->next_scan = deadline_in(ROLL_CALL_PAUSE);
}
