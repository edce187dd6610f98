#include "cmd/gil-trace/record/lifecycle.h"

#include "cmd/gil-trace/record/calls.h"
#include "cmd/gil-trace/record/sleeps.h"

struct drain {
	struct targets *targets;
	struct probes *probes;
};

static void handle_fork(struct targets *targets, const struct record *record)
{
	const struct target *parent = targets_find(targets, record->parent);
	struct target *child;

	if (record->pid == record->parent ||
	    targets_find(targets, record->pid) || !parent ||
	    !(child = targets_add(targets, record->pid)))
		return;
	child->image = parent->image;
	child->image.is_fork = true;
	/*
	 * A child inherits only the probes that were there when it was forked.
	 */
	if (!parent->probes || parent->probes->since > record->time)
		return;
	child->probes = probe_set_share(parent->probes);
	child->setup_done = parent->setup_done;
	if (parent->stats)
		target_begin(targets, child, record->time);
}

void lifecycle_exec(struct targets *targets, struct target *old, int64_t time)
{
	struct target *next = targets_add(targets, old->pid);

	if (next) {
		next->named = old->named;
		next->attached = old->attached;
		if (targets->method == METHOD_UPROBE)
			next->probes = probe_set_share(old->probes);
	}
	target_end(targets, old, time);
}

static void handle_mapping(struct targets *targets, struct target *target,
			   const struct record *record)
{
	const struct python *python = &target->image.python;

	image_add_mapping(&target->image, target->pid, record->mapping);
	target->next_libc_search = 0;
	/* Inherited probes see a new Python from its first instruction. */
	if (python->found && !python->unsupported && target->probes &&
	    !target->stats && !target->setup_done)
		target_begin(targets, target, record->time);
}

static void handle_exit(struct targets *targets, struct target *target,
			const struct record *record)
{
	sleeps_settle(targets, target, record->time);
	if (record->tid == record->pid)
		target_end(targets, target, record->time);
	else if (target->stats)
		targets_emit(targets,
			     &(struct gil_event){ GIL_THREAD_END, record->time,
						  target->pid, record->tid });
}

/*
 * When a second thread calls exec, the main thread's exit is reported first,
 * which ends the target. The process lives on, so follow it again.
 */
static void handle_unknown_pid(struct targets *targets,
			       const struct record *record)
{
	struct target *target = record->kind == RECORD_EXEC
					? targets_add(targets, record->pid)
					: NULL;

	if (target)
		target->named = target->attached = true;
}

static void handle_record(void *context, const struct record *record)
{
	const struct drain *drain = context;
	struct targets *targets = drain->targets;
	struct target *target;

	if (record->kind == RECORD_FORK || record->kind == RECORD_EXIT)
		probes_note_task(drain->probes, record->tid,
				 record->kind == RECORD_FORK);
	if (record->kind == RECORD_LOST)
		targets_emit_loss(targets, (int64_t)record->number);
	else if (record->kind == RECORD_FORK)
		handle_fork(targets, record);
	else if (!(target = targets_find(targets, record->pid)))
		handle_unknown_pid(targets, record);
	else if (record->kind == RECORD_CALL)
		calls_handle(targets, target, record);
	else if (record->kind == RECORD_SWITCH_OUT ||
		 record->kind == RECORD_SWITCH_IN)
		sleeps_handle(targets, target, record);
	else if (record->kind == RECORD_EXEC)
		lifecycle_exec(targets, target, record->time);
	else if (record->kind == RECORD_MAP)
		handle_mapping(targets, target, record);
	else
		handle_exit(targets, target, record);
}

bool lifecycle_drain(struct targets *targets, struct probes *probes,
		     int64_t until)
{
	return rings_drain(&probes->rings, until, handle_record,
			   &(struct drain){ targets, probes });
}
