/*
 * From takes, drops and waits to holds and blame. A move that does not fit what
 * we know was doubled or follows a loss: it never makes up a hold.
 */
#include <string.h>

#include "cmd/gil-trace/analyse/stats.h"
#include "lib/base/clock.h"

enum {
	/*
	 * A drop on request looks like one for I/O. A thread that was forced
	 * out is back in the queue at once; one that takes longer was doing
	 * something.
	 */
	RETURN_MAX = 2000000,
};

static int64_t later_of(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static void halve_columns(int64_t *columns)
{
	for (size_t i = 0; i < COLUMNS; i++)
		columns[i] = i < COLUMNS / 2
				     ? columns[2 * i] + columns[2 * i + 1]
				     : 0;
}

static void add_to_columns(struct ledger *ledger, int64_t *columns,
			   int64_t start, int64_t end)
{
	start = later_of(start - ledger->start, 0);
	end -= ledger->start;
	while (end > COLUMNS * ledger->column_width) {
		for (struct account *a = ledger->accounts; a; a = a->next) {
			for (struct thread *t = a->threads; t; t = t->next) {
				halve_columns(t->held);
				halve_columns(t->waited);
			}
		}
		ledger->column_width *= 2;
	}
	for (int64_t column = start / ledger->column_width; start < end;
	     column++) {
		const int64_t edge =
			earlier_of(end, (column + 1) * ledger->column_width);

		columns[column] += edge - start;
		start = edge;
	}
}

/* In a full list the smallest makes way. */
static void add_share(struct share *shares, size_t count, pid_t tid,
		      int64_t time)
{
	struct share *least = shares;

	for (size_t i = 0; i < count; i++) {
		if (shares[i].tid == tid) {
			shares[i].time += time;
			return;
		}
		if (shares[i].time < least->time)
			least = &shares[i];
	}
	if (least->time < time)
		*least = (struct share){ tid, time };
}

/* A place among the longest holds, or NULL. */
static struct hold *rank_hold(struct account *account, int64_t length)
{
	struct hold *holds = account->longest;
	size_t place = ACCOUNT_LONGEST;

	while (place && holds[place - 1].length < length)
		place--;
	if (place == ACCOUNT_LONGEST)
		return NULL;
	memmove(holds + place + 1, holds + place,
		(ACCOUNT_LONGEST - place - 1) * sizeof *holds);
	return &holds[place];
}

static void blame_holder(const struct move *move, struct hold *ranked)
{
	struct gil *gil = move->gil;
	int64_t contended = 0;

	for (struct thread *waiter = gil->waiters; waiter;
	     waiter = waiter->next_waiter) {
		const int64_t time =
			move->time -
			later_of(gil->since, waiter->waiting_since);

		add_share(waiter->blockers, THREAD_BLOCKERS, move->thread->tid,
			  time);
		if (ranked)
			add_share(ranked->victims, HOLD_VICTIMS, waiter->tid,
				  time);
		contended = later_of(contended, time);
	}
	gil->contended += contended;
}

static void end_hold(const struct move *move)
{
	struct gil *gil = move->gil;
	struct thread *thread = move->thread;
	const int64_t length = later_of(move->time - gil->since, 0);
	struct hold *ranked = rank_hold(move->account, length);

	if (ranked)
		*ranked = (struct hold){ thread->tid, gil->since, length,
					 gil->function };
	blame_holder(move, ranked);
	gil->held += length;
	spans_add(&thread->holds, length);
	add_to_columns(move->ledger, thread->held, gil->since, move->time);
	timeline_add_span(move->ledger->timeline, "hold_gil",
			  move->account->pid, thread->tid, gil->since,
			  move->time,
			  gil->function ? gil->function->name : NULL);
}

static void leave_queue(struct thread *thread)
{
	if (!thread->waits_for)
		return;

	struct thread **link = &thread->waits_for->waiters;

	while (*link != thread)
		link = &(*link)->next_waiter;
	*link = thread->next_waiter;
	thread->waits_for = NULL;
}

static void end_wait(const struct move *move)
{
	struct thread *thread = move->thread;

	if (thread->waits_for != move->gil)
		return;
	leave_queue(thread);
	spans_add(&thread->waits,
		  later_of(move->time - thread->waiting_since, 0));
	add_to_columns(move->ledger, thread->waited, thread->waiting_since,
		       move->time);
	timeline_add_span(move->ledger->timeline, "take_gil",
			  move->account->pid, thread->tid,
			  thread->waiting_since, move->time, NULL);
}

/* A thread that is forced out waits from that moment, if it comes straight
 * back. */
static bool was_forced_out(const struct move *move)
{
	return move->thread->forced_out &&
	       move->time - move->thread->forced_out < RETURN_MAX;
}

static void join_queue(const struct move *move)
{
	struct thread *thread = move->thread;

	leave_queue(thread);
	thread->waiting_since =
		was_forced_out(move) ? thread->forced_out : move->time;
	thread->forced_out = 0;
	thread->waits_for = move->gil;
	thread->next_waiter = move->gil->waiters;
	move->gil->waiters = thread;
}

static void set_holder(struct gil *gil, struct thread *thread, int64_t time)
{
	gil->known = true;
	gil->holder = thread;
	gil->since = time;
	gil->serial++;
	gil->requested = false;
	gil->function = NULL;
	gil->votes = 0;
}

void move_take(const struct move *move)
{
	struct gil *gil = move->gil;
	struct thread *thread = move->thread;

	end_wait(move);
	thread->forced_out = 0;
	if (!move->ledger->sampled)
		gil->switches += gil->last_tid && gil->last_tid != thread->tid;
	gil->last_tid = thread->tid;
	set_holder(gil, thread, move->time);
}

/*
 * Only the holder can drop the GIL, but a waiter can appear to. When a wait
 * times out just as it is signalled, glibc passes the signal on by calling
 * pthread_cond_signal from inside pthread_cond_timedwait. That wait goes on.
 */
void move_drop(const struct move *move)
{
	struct gil *gil = move->gil;

	if (!gil->known && move->thread->waits_for != gil)
		gil_assume_holder(gil, move->thread);
	if (gil->holder != move->thread)
		return;
	end_hold(move);
	move->thread->forced_out = gil->requested ? move->time : 0;
	set_holder(gil, NULL, move->time);
}

void move_wait(const struct move *move)
{
	struct gil *gil = move->gil;
	struct thread *thread = move->thread;

	if (gil->holder == thread)
		set_holder(gil, NULL, move->time);
	if (thread->waits_for != gil)
		join_queue(move);
	else if (thread->last_wait == gil->serial)
		gil->requested = true;
	thread->last_wait = gil->serial;
}

void move_leave(const struct move *move)
{
	if (move->gil->holder == move->thread)
		move_drop(move);
	end_wait(move);
}

void gil_assume_holder(struct gil *gil, struct thread *thread)
{
	gil->known = true;
	gil->holder = thread;
	if (thread) {
		leave_queue(thread);
		gil->last_tid = thread->tid;
	}
}

void gil_vote(struct gil *gil, const struct function *function)
{
	if (!gil->votes)
		gil->function = function;
	gil->votes += gil->function == function ? 1 : -1;
}

void ledger_lose(struct ledger *ledger, int64_t count)
{
	ledger->lost += count;
	for (struct account *a = ledger->accounts; a; a = a->next) {
		a->has_lost |= !a->ended;
		for (size_t i = 0; i < a->gil_count; i++) {
			set_holder(&a->gils[i], NULL, 0);
			while (a->gils[i].waiters)
				leave_queue(a->gils[i].waiters);
		}
	}
}
