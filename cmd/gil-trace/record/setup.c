#include "cmd/gil-trace/record/setup.h"

#include <unistd.h>

#include "cmd/gil-trace/cpython/examine.h"
#include "lib/base/clock.h"

enum {
	/* After a failed search for libc, pause this many times as long. */
	LIBC_SEARCH_PAUSE_FACTOR = 10,
};

static bool explain_no_memory(struct problem *problem)
{
	return problem_set(problem, "free some memory", "out of memory");
}

/*
 * A child that was forked while we were `attaching` to its parent may only seem
 * to have inherited probes. Uprobes are then placed again. Breakpoints are not:
 * a process with more of them than there are debug registers cannot fork.
 */
static bool place_probes(struct targets *targets, struct probes *probes,
			 struct target *target, bool attaching,
			 struct problem *problem)
{
	const struct probe_set *old = target->probes;
	struct site site;

	if (!image_find_site(&target->image, target->pid, &site))
		return explain_missing_libc(target->pid, problem);

	const bool inherited =
		old && old->device == site.device && old->inode == site.inode;
	struct probe_set *set =
		inherited && !(attaching && targets->method == METHOD_UPROBE)
			? NULL
			: probes_attach(probes, target->pid, &site, problem);

	close(site.fd);
	if (!set)
		return inherited;
	probe_set_release(target->probes);
	target->probes = set;
	if (target->stats && !target->totals.calls)
		targets_emit(targets,
			     &(struct gil_event){ GIL_PROBES_READY, set->since,
						  target->pid });
	return true;
}

static bool set_up(struct targets *targets, struct probes *probes,
		   struct target *target, bool attaching,
		   struct problem *problem)
{
	const struct python *python = &target->image.python;
	const bool sampling = method_samples_holds(targets->method);

	target->setup_done = true;
	if (python->unsupported)
		return explain_unsupported(target->pid, python, problem);
	if (sampling && !python->has_layout)
		return problem_set(
			problem,
			"use --method uprobe or breakpoint, or a newer profbox",
			"cannot sample process %d: the memory layout of its Python 3.%d is unknown",
			target->pid, python->minor);
	if (targets->method == METHOD_FUTEX &&
	    !image_sleeps_in_cond(&target->image))
		return method_unavailable(problem, METHOD_FUTEX,
					  "use another method",
					  "this Python is static or uses musl");
	if (!sampling &&
	    !place_probes(targets, probes, target, attaching, problem))
		return false;
	if (!target->stats)
		target_begin(targets, target, clock_now());
	if (!target->stats)
		return explain_no_memory(problem);
	target->cond_distance = image_cond_distance(&target->image);
	return !sampling || !target->stats->info.unreadable ||
	       method_unavailable(
		       problem, targets->method, remedy_for_ptrace(),
		       "this user may not read the memory of the process");
}

static bool examine_and_set_up(struct targets *targets, struct probes *probes,
			       struct target *target, struct problem *problem)
{
	if (!examine_process(target->pid, &target->image, problem))
		return examine_found_other_program(&target->image);
	target->attached = true;
	return set_up(targets, probes, target, true, problem);
}

bool setup_running(struct targets *targets, struct probes *probes, pid_t pid,
		   bool named, struct problem *problem)
{
	struct target *target = targets_find(targets, pid);

	if (!target && !(target = targets_add(targets, pid)))
		return explain_no_memory(problem);
	target->named = named;
	/* Follow before examining, or an exec in between would go unnoticed. */
	if ((targets->method == METHOD_SAMPLE ||
	     probes_follow(probes, pid, problem)) &&
	    examine_and_set_up(targets, probes, target, problem))
		return true;
	target_end(targets, target, clock_now());
	return false;
}

bool setup_child(struct targets *targets, struct probes *probes, pid_t pid,
		 struct problem *problem)
{
	struct target *target = targets_add(targets, pid);
	struct site site;

	if (!target)
		return explain_no_memory(problem);
	if (targets->method == METHOD_SAMPLE)
		return true;
	if (!probes_follow(probes, pid, problem))
		return false;
	/* Uprobes on the system's libc see a Python from its first call. */
	if (targets->method != METHOD_UPROBE || !image_guess_site(&site))
		return true;
	target->probes = probes_attach(probes, pid, &site, problem);
	close(site.fd);
	return target->probes;
}

/* Waiting for libc loses nothing: no GIL can be taken before it is mapped. */
static bool has_mapped_libc(struct target *target)
{
	if (clock_now() < target->next_libc_search)
		return false;

	const int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
	struct site site;

	if (image_find_site(&target->image, target->pid, &site)) {
		close(site.fd);
		return true;
	}
	target->next_libc_search =
		clock_now() +
		LIBC_SEARCH_PAUSE_FACTOR *
			(clock_read(CLOCK_THREAD_CPUTIME_ID) - start);
	return false;
}

static bool is_ready(struct target *target, enum method method)
{
	const struct image *image = &target->image;

	return !target->gone && !target->setup_done && image->python.found &&
	       (image->python.unsupported || image->is_static ||
		method_samples_holds(method) || has_mapped_libc(target));
}

void setup_new_pythons(struct targets *targets, struct probes *probes)
{
	for (struct target *t = targets->first; t; t = t->next) {
		struct problem problem;

		if (!is_ready(t, targets->method) ||
		    set_up(targets, probes, t, false, &problem))
			continue;
		if (!t->totals.calls)
			target_stop(targets, t, clock_now());
		if (process_start_time(t->pid) >= 0)
			targets_count_untraced(targets, &problem);
	}
}
