#include "cmd/gil-trace/record/target.h"

#include <errno.h>
#include <stdlib.h>

#include "cmd/gil-trace/cpython/examine.h"
#include "cmd/gil-trace/cpython/procfs.h"
#include "cmd/gil-trace/record/launcher.h"

enum {
	WARNINGS_MAX = 5,
};

struct target *targets_find(const struct targets *targets, pid_t pid)
{
	struct target *target = targets->first;

	while (target && (target->pid != pid || target->gone))
		target = target->next;
	return target;
}

struct target *targets_add(struct targets *targets, pid_t pid)
{
	struct target *target = calloc(1, sizeof *target);

	if (!target)
		return NULL;
	target->pid = pid;
	target->next = targets->first;
	targets->first = target;
	return target;
}

void targets_free_gone(struct targets *targets)
{
	for (struct target **link = &targets->first, *target;
	     (target = *link);) {
		if (target->gone) {
			*link = target->next;
			remote_close(&target->remote);
			stack_cache_clear(&target->stacks);
			probe_set_release(target->probes);
			free(target->sleepers.list);
			free(target->polled.list);
			free(target);
		} else {
			link = &target->next;
		}
	}
}

enum gil_part target_find_gil_part(const struct target *target,
				   uint64_t address)
{
	const uint64_t offset = address - target->gils[0];

	if (!target->gil_count || offset >= 2 * target->cond_distance)
		return PART_NONE;
	return offset < COND_SIZE		? PART_COND
	       : offset < target->cond_distance ? PART_MUTEX
						: PART_SWITCH;
}

void targets_emit(const struct targets *targets, const struct gil_event *event)
{
	gilrec_writer_pass_event(targets->writer, targets->stats, event);
}

/* The analysis forgets who was waiting, so the next sleep must start a wait. */
void targets_emit_loss(const struct targets *targets, int64_t count)
{
	targets_emit(targets,
		     &(struct gil_event){ GIL_EVENTS_LOST, .count = count });
	for (struct target *t = targets->first; t; t = t->next)
		t->sleepers.count = 0;
}

void targets_count_untraced(struct targets *targets,
			    const struct problem *problem)
{
	if (targets->untraced++ < WARNINGS_MAX)
		problem_warn(problem);
}

static enum wait_source find_wait_source(const struct target *target,
					 enum method method)
{
	if (method != METHOD_SAMPLE)
		return WAITS_TIMED;
	return image_sleeps_in_cond(&target->image) &&
			       process_shows_sleeps(target->pid)
		       ? WAITS_SAMPLED
		       : WAITS_UNSEEN;
}

void target_begin(struct targets *targets, struct target *target, int64_t time)
{
	const struct python *python = &target->image.python;
	struct process_info info = { .minor = python->minor,
				     .free_threaded = python->free_threaded,
				     .attached = target->attached,
				     .unknown_layout = !python->has_layout,
				     .waits = find_wait_source(target,
							       targets->method),
				     .rank = launcher_read(target->pid).rank };

	if (info.unknown_layout)
		target->remote = (struct remote){ python, target->pid, -1 };
	else
		info.unreadable =
			!remote_open(&target->remote, python, target->pid) &&
			errno == EACCES;
	if (!process_describe(target->pid, info.command, sizeof info.command))
		snprintf(info.command, sizeof info.command, "%.127s",
			 target->image.program.path);
	targets_emit(targets,
		     &(struct gil_event){ GIL_PROCESS_START, time, target->pid,
					  .info = &info });
	target->stats = gil_stats_find_running(targets->stats, target->pid);
	if (!target->stats)
		remote_close(&target->remote);
	target->cond_distance = image_cond_distance(&target->image);
	target->last_poll = clock_now();
}

void target_stop(struct targets *targets, struct target *target, int64_t time)
{
	if (target->stats)
		targets_emit(targets,
			     &(struct gil_event){ GIL_PROCESS_END, time,
						  target->pid,
						  .totals = &target->totals });
	target->stats = NULL;
	remote_close(&target->remote);
}

/* Whether we were still searching for its C library, and no probe ever hit. */
static bool never_found_libc(const struct target *target)
{
	return !target->gone && !target->setup_done &&
	       target->next_libc_search &&
	       !(target->stats && target->stats->threads);
}

void target_end(struct targets *targets, struct target *target, int64_t time)
{
	struct problem problem;

	if (never_found_libc(target)) {
		explain_missing_libc(target->pid, &problem);
		targets_count_untraced(targets, &problem);
	}
	target_stop(targets, target, time);
	target->gone = true;
}
