#include "cmd/gil-trace/record/scan.h"

#include "cmd/gil-trace/cpython/procfs.h"
#include "cmd/gil-trace/record/lifecycle.h"
#include "cmd/gil-trace/record/waiters.h"

/* Seconds between scans, when sampling and when looking for missing records. */
#define SAMPLING_PAUSE 0.02
#define RECOVERY_PAUSE 0.5

enum {
	/* A slow scan lengthens the pause by this many times its cost. */
	PAUSE_FACTOR = 20,
};

static void update_threads(const struct targets *targets, struct target *target)
{
	struct pids tids = { 0 };

	process_list_threads(target->pid, &tids);
	target->totals.multithreaded |= tids.count > 1;
	if (target->stats->info.waits == WAITS_SAMPLED)
		waiters_set_threads(target, &tids);
	for (const struct thread_stats *t = target->stats->threads; t;
	     t = t->next)
		if (!t->ended && !pids_contain(&tids, t->tid))
			targets_emit(targets,
				     &(struct gil_event){
					     GIL_THREAD_END, target->last_poll,
					     target->pid, t->tid });
	pids_free(&tids);
}

/*
 * After an exec, reads of the memory that we opened fail. The child of a vfork
 * is the exception, because that memory is its parent's; its kernel flags tell
 * instead. A process whose own thread has held the GIL is no such child.
 */
static bool has_execed(const struct target *target)
{
	const struct image *image = &target->image;
	const struct process_stats *stats = target->stats;
	uint64_t word;

	if (stats && !stats->info.unreadable && !stats->info.unknown_layout &&
	    !remote_read(&target->remote, image->python.runtime, &word,
			 sizeof word))
		return true;
	return target->setup_done && !(stats && stats->threads) &&
	       image->is_fork && !process_is_fork(target->pid);
}

static void update_target(struct targets *targets, struct target *target)
{
	if (process_start_time(target->pid) < 0)
		target_end(targets, target, target->last_poll);
	else if (has_execed(target))
		lifecycle_exec(targets, target, target->last_poll);
	else if (target->stats)
		update_threads(targets, target);
	else if (!target->setup_done)
		image_read(&target->image, target->pid);
}

/* Add the targets' children that are new in `all`, which becomes `seen`. */
static void add_new_children(struct targets *targets, struct pids *seen,
			     struct pids all)
{
	/* Both lists are in rising order, which puts most parents first. */
	for (size_t i = 0, old = 0; seen->count && i < all.count; i++) {
		const pid_t pid = all.list[i];

		while (old < seen->count && seen->list[old] < pid)
			old++;
		if ((old == seen->count || seen->list[old] != pid) &&
		    !targets_find(targets, pid) &&
		    targets_find(targets, process_parent(pid)) &&
		    process_start_time(pid) >= 0)
			targets_add(targets, pid);
	}
	pids_free(seen);
	*seen = all;
}

void scan_for_changes(struct proc_scan *scan, struct targets *targets)
{
	if (clock_now() < scan->next)
		return;

	/* Use CPU time, so that being preempted does not lengthen the pause. */
	const int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
	struct pids all = { 0 };

	process_list(&all);
	add_new_children(targets, &scan->seen, all);
	for (struct target *t = targets->first; t; t = t->next)
		if (!t->gone)
			update_target(targets, t);
	scan->next =
		deadline_in(SAMPLING_PAUSE) +
		PAUSE_FACTOR * (clock_read(CLOCK_THREAD_CPUTIME_ID) - start);
}

/*
 * The next three functions read /proc first and drain the rings afterwards, so
 * that a record that is still on its way is not taken for a lost one.
 */
static void recover_exit(struct targets *targets, struct probes *probes,
			 struct target *target)
{
	if (target->gone || process_start_time(target->pid) >= 0 ||
	    !lifecycle_drain(targets, probes, clock_now()) || target->gone)
		return;
	/* A loss discards the open hold, which would otherwise last until now.
	 */
	if (target->stats)
		targets_emit_loss(targets, 1);
	target_end(targets, target, clock_now());
}

static void recover_exec(struct targets *targets, struct probes *probes,
			 struct target *target)
{
	if (!target->gone && has_execed(target) &&
	    lifecycle_drain(targets, probes, clock_now()) && !target->gone)
		lifecycle_exec(targets, target, clock_now());
}

static void recover_forks(struct targets *targets, struct probes *probes,
			  struct pids *seen)
{
	struct pids all = { 0 };

	process_list(&all);
	lifecycle_drain(targets, probes, clock_now());
	add_new_children(targets, seen, all);
}

static void recover_mappings(struct target *target)
{
	struct image image;

	if (!target->gone && !target->setup_done && !target->stats &&
	    image_read(&image, target->pid) && image.python.found)
		target->image = image;
}

void scan_for_missing_records(struct proc_scan *scan, struct targets *targets,
			      struct probes *probes)
{
	const bool has_lost = rings_may_have_unreported_loss(&probes->rings) ||
			      targets->stats->lost != scan->lost;
	struct target *t;

	if (clock_now() < scan->next)
		return;
	/*
	 * Even without a loss, a process has no records at all if it was
	 * exiting or being forked when we attached.
	 */
	for (t = targets->first; t; t = t->next) {
		recover_exit(targets, probes, t);
		if (has_lost || (t->image.is_fork && !t->totals.calls))
			recover_exec(targets, probes, t);
	}
	if (has_lost) {
		scan->lost = targets->stats->lost;
		recover_forks(targets, probes, &scan->seen);
		for (t = targets->first; t; t = t->next)
			recover_mappings(t);
	}
	scan->next = deadline_in(RECOVERY_PAUSE);
}
