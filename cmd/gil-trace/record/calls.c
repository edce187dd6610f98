/*
 * What a call on a condition variable means. A GIL has two of them:
 *
 *	pthread_cond_signal(first)	a drop
 *	pthread_cond_signal(second)	a take
 *	pthread_cond_timedwait(first)	a wait, or another round of one
 */
#include <string.h>

#include "cmd/gil-trace/record/tracer.h"

/* A sub-interpreter may be too young to recognise, so we do ask again. */
#define REJECTION_SECONDS 0.1

static bool explain(struct tracer *tracer, struct target *target,
		    const struct record *call)
{
	struct account *account = target->account;

	for (size_t i = 0; i < account->gil_count; i++) {
		struct gil *gil = &account->gils[i];
		const bool is_first = call->number == gil->address;

		if (!is_first &&
		    (call->number != gil->address + target->cond_distance ||
		     call->call == CALL_WAIT))
			continue;

		const struct move move = { &tracer->ledger, account, gil,
					   ledger_thread(&tracer->ledger,
							 account, call->tid),
					   call->time };

		if (move.thread)
			(!is_first		   ? move_take
			 : call->call == CALL_WAIT ? move_wait
						   : move_drop)(&move);
		return true;
	}
	return false;
}

void target_add_gil(struct tracer *tracer, struct target *target, uint64_t cond)
{
	const struct python *python = &target->image.python;

	if (!account_add_gil(target->account, cond) ||
	    cond - python->runtime >= python->runtime_size)
		return;
	target->has_main_gil = true;
	if (target->unexplained.number)
		explain(tracer, target, &target->unexplained);
}

/* _PyRuntime has no others, so this works on a process that we cannot read. */
static uint64_t infer_main_gil(struct target *target, const struct record *call)
{
	const uint64_t address = call->number,
		       earlier = target->unexplained.number;

	if (call->call == CALL_WAIT ||
	    earlier == address + target->cond_distance)
		return address;
	if (earlier == address - target->cond_distance)
		return earlier;
	target->unexplained = *call;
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
	if (peek_is_gil(&target->peek, address))
		return address;
	if (peek_is_gil(&target->peek, address - target->cond_distance))
		return address - target->cond_distance;
	*rejected = address;
	return 0;
}

void target_take_call(struct tracer *tracer, struct target *target,
		      const struct record *call)
{
	const struct python *python = &target->image.python;
	struct account *account = target->account;
	uint64_t cond = 0;

	/* While we attach, some threads are heard and others not yet. */
	if (!account || call->time < account->started)
		return;
	account->events++;
	if (explain(tracer, target, call))
		return;
	if (call->number - python->runtime < python->runtime_size)
		cond = target->has_main_gil ? 0 : infer_main_gil(target, call);
	else if (python->minor >= 12 && account->gil_count < ACCOUNT_GILS)
		cond = find_other_gil(target, call);
	if (!cond)
		return;
	target_add_gil(tracer, target, cond);
	/* Of a sub-interpreter's past we know nothing. */
	if (cond - python->runtime >= python->runtime_size)
		account->gils[account->gil_count - 1].since = call->time;
	explain(tracer, target, call);
}
