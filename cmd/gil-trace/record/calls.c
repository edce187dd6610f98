#include "cmd/gil-trace/record/calls.h"

#include <string.h>

#include "cmd/gil-trace/cpython/remote-gil.h"

/*
 * How long an address counts as no GIL. A sub-interpreter that is still being
 * created is not recognised yet, so a rejection must expire.
 */
#define REJECTION_SECONDS 0.1

/* Returns false if the call concerns none of the GILs that are known. */
static bool emit_transition(const struct targets *targets,
			    const struct target *target,
			    const struct record *call)
{
	for (size_t i = 0; i < target->gil_count; i++) {
		const uint64_t offset = call->number - target->gils[i];
		enum gil_event_kind kind;

		if (!offset)
			kind = call->call == CALL_WAIT ? GIL_WAIT : GIL_DROP;
		else if (offset == target->cond_distance &&
			 call->call == CALL_SIGNAL)
			kind = GIL_TAKE;
		else
			continue;
		targets_emit(targets,
			     &(struct gil_event){ kind, call->time, target->pid,
						  call->tid, i });
		return true;
	}
	return false;
}

/* The main GIL lies in _PyRuntime, and those of sub-interpreters do not. */
static bool is_in_runtime(const struct target *target, uint64_t address)
{
	const struct python *python = &target->image.python;

	return address - python->runtime < python->runtime_size;
}

void calls_add_gil(const struct targets *targets, struct target *target,
		   uint64_t cond, int64_t since)
{
	if (target->gil_count == GILS_MAX)
		return;
	target->gils[target->gil_count++] = cond;
	targets_emit(targets,
		     &(struct gil_event){ GIL_FOUND, since, target->pid });
	if (!is_in_runtime(target, cond))
		return;
	target->has_main_gil = true;
	if (target->unmatched.number)
		emit_transition(targets, target, &target->unmatched);
}

/*
 * _PyRuntime holds no condition variables but the main GIL's, so the calls
 * alone reveal that GIL, even in a process whose memory we may not read.
 */
static uint64_t infer_main_gil(struct target *target, const struct record *call)
{
	const uint64_t address = call->number,
		       earlier = target->unmatched.number;

	if (call->call == CALL_WAIT ||
	    earlier == address + target->cond_distance)
		return address;
	if (earlier == address - target->cond_distance)
		return earlier;
	target->unmatched = *call;
	return 0;
}

static uint64_t find_other_gil(struct target *target, const struct record *call)
{
	const uint64_t address = call->number;
	uint64_t *rejected = &target->rejected[(address >> 3 ^ address >> 9) %
					       LENGTH(target->rejected)];

	if (call->time > target->rejected_until) {
		memset(target->rejected, 0, sizeof target->rejected);
		target->rejected_until =
			call->time +
			(int64_t)(REJECTION_SECONDS * NS_PER_SECOND);
	}
	if (*rejected == address)
		return 0;
	if (remote_is_gil(&target->remote, address))
		return address;
	if (remote_is_gil(&target->remote, address - target->cond_distance))
		return address - target->cond_distance;
	*rejected = address;
	return 0;
}

void calls_handle(const struct targets *targets, struct target *target,
		  const struct record *call)
{
	const bool in_runtime = is_in_runtime(target, call->number);
	uint64_t cond = 0;

	/* While probes are being placed, only some of the threads have them. */
	if (!target->stats || call->time < target->stats->started)
		return;
	target->totals.calls++;
	if (emit_transition(targets, target, call))
		return;
	if (in_runtime)
		cond = target->has_main_gil ? 0 : infer_main_gil(target, call);
	else if (target->image.python.minor >= 12 &&
		 target->gil_count < GILS_MAX)
		cond = find_other_gil(target, call);
	if (!cond)
		return;
	/* Nothing is known about a sub-interpreter before its first call. */
	calls_add_gil(targets, target, cond, in_runtime ? 0 : call->time);
	emit_transition(targets, target, call);
}
