/*
 * What only a target's memory can tell: a holder that never moves, and names.
 * These reads cost the target nothing. When sampling they are all we have.
 */
#include <string.h>

#include "cmd/gil-trace/record/tracer.h"

/* Seconds. Each naming that leaves a thread unnamed doubles the pause. */
#define SEARCH_PAUSE 0.01
#define NAMING_PAUSE 0.01

/*
 * With thousands of threads naming is slow, so it gets one part in ten of a
 * processor. It may borrow some seconds, since a short thread cannot wait.
 */
#define NAMING_SHARE 10
#define NAMING_CREDIT 5

enum {
	NAMINGS_MAX = 8,
	GAP_MAX =
		50000000, /* the most that one look stands for, after a stall */
};

static void take_name(void *context, pid_t tid, const char *name)
{
	struct thread *thread = account_find_thread(context, tid);

	if (thread && !thread->ended) {
		snprintf(thread->name, sizeof thread->name, "%s", name);
		thread->has_python_name = true;
	}
}

/* 3.14 tells the kernel its names, cut to 15 bytes, and so do some libraries.
 */
static void take_kernel_name(pid_t pid, struct thread *thread)
{
	char file[48], own[32], name[32];

	snprintf(file, sizeof file, "task/%d/comm", thread->tid);
	if (process_read(pid, file, name, sizeof name) &&
	    process_read(pid, "comm", own, sizeof own) &&
	    strcmp(name, own) != 0)
		snprintf(thread->name, sizeof thread->name, "%.*s",
			 (int)strcspn(name, "\n"), name);
}

void target_name_threads(struct target *target)
{
	bool all_named = true;

	peek_thread_names(&target->peek, take_name, target->account);
	for (struct thread *t = target->account->threads; t; t = t->next) {
		if (!t->ended && !t->has_python_name) {
			take_kernel_name(target->pid, t);
			all_named = false;
		}
	}
	target->namings = all_named ? NAMINGS_MAX : target->namings + 1;
}

static void name_new_threads(struct target *target)
{
	if (target->account->has_new_thread && target->namings) {
		target->namings = 0;
		target->next_naming = earlier_of(target->next_naming,
						 deadline_in(NAMING_PAUSE));
	}
	target->account->has_new_thread = false;

	const int64_t start = clock_now();

	if (target->namings == NAMINGS_MAX || start < target->next_naming ||
	    deadline_in(NAMING_CREDIT) < target->naming_paid)
		return;

	const int64_t used = clock_read(CLOCK_THREAD_CPUTIME_ID);

	target_name_threads(target);
	if (target->naming_paid < start)
		target->naming_paid = start;
	target->naming_paid +=
		NAMING_SHARE * (clock_read(CLOCK_THREAD_CPUTIME_ID) - used);
	target->next_naming = deadline_in(
		NAMING_PAUSE *
		(target->namings < NAMINGS_MAX ? 1 << target->namings : 0));
}

/* What one look at a GIL showed. */
struct glance {
	struct gil_state state;
	int64_t time;
	bool steady; /* it had the same holder before and after that instant */
	pid_t holder;
	char function[160];
};

static bool glance_at(struct tracer *tracer, struct target *target,
		      const struct gil *gil, struct glance *glance)
{
	struct peek *peek = &target->peek;
	struct gil_state after;

	*glance = (struct glance){ 0 };
	if (!peek_gil(peek, gil->address, &glance->state))
		return false;
	if (glance->state.locked && (!gil->known || tracer->ledger.sampled))
		glance->holder = peek_holder(peek, &glance->state);
	if (glance->state.locked && tracer->names)
		peek_function(peek, &glance->state, glance->function,
			      sizeof glance->function);
	glance->time = clock_now();
	glance->steady = peek_gil(peek, gil->address, &after) &&
			 !memcmp(&after, &glance->state, sizeof after);
	return true;
}

/* A hold lasts for as long as we find the same holder and no switch. */
static void take_sample(struct tracer *tracer, struct target *target,
			struct gil *gil, const struct glance *glance)
{
	struct move move = { &tracer->ledger, target->account, gil, gil->holder,
			     earlier_of(glance->time,
					target->last_look + GAP_MAX) };
	const uint64_t switches = glance->state.switches;
	const bool switched = gil->known && switches > target->switches;

	/* More than one switch a nanosecond is a misread, and could overflow.
	 */
	if (switched && switches - target->switches <=
				(uint64_t)(glance->time - target->last_look))
		gil->switches += (int64_t)(switches - target->switches);
	target->switches = switches;
	if (gil->holder && (switched || gil->holder->tid != glance->holder))
		move_drop(&move);
	move.time = glance->time;
	if (!gil->known)
		move.account->started = move.time;
	gil->known = true;
	if (glance->holder && !gil->holder &&
	    (move.thread =
		     ledger_thread(move.ledger, move.account, glance->holder)))
		move_take(&move);
}

static void use_glance(struct tracer *tracer, struct target *target,
		       struct gil *gil, const struct glance *glance)
{
	struct ledger *ledger = &tracer->ledger;

	if (ledger->sampled)
		take_sample(tracer, target, gil, glance);
	else if (!gil->known && glance->steady && glance->holder)
		gil_assume_holder(gil, ledger_thread(ledger, target->account,
						     glance->holder));
	else if (!gil->known && glance->steady && !glance->state.locked &&
		 target->attached)
		gil_assume_holder(gil, NULL);

	struct function *function =
		glance->function[0] ? ledger_function(ledger, target->account,
						      glance->function)
				    : NULL;

	if (!function)
		return;
	function->time += earlier_of(glance->time - target->last_look, GAP_MAX);
	if (glance->steady && gil->holder)
		gil_vote(gil, function);
}

static void find_main_gil(struct tracer *tracer, struct target *target)
{
	/* A free-threaded build has a switch beside it, which events do not
	 * show. */
	const bool found = target->account->free_threaded
				   ? target->peek.enabled_flag
				   : target->has_main_gil;

	if (found || clock_now() < target->next_search)
		return;

	const uint64_t cond = peek_find_gil(&target->peek);

	target->next_search = deadline_in(SEARCH_PAUSE);
	if (cond && !target->has_main_gil)
		target_add_gil(tracer, target, cond);
}

void target_look(struct tracer *tracer, struct target *target)
{
	struct account *account = target->account;
	struct glance glance = { .time = clock_now() };

	find_main_gil(tracer, target);
	for (size_t i = 0; i < account->gil_count; i++) {
		struct gil *gil = &account->gils[i];

		if (gil->known && !tracer->names && !tracer->ledger.sampled &&
		    target->peek.modules)
			continue;
		if (!glance_at(tracer, target, gil, &glance))
			return;
		/* Bring the ledger up to the instant of the look. */
		tracer_drain(tracer, glance.time);
		if (target->gone)
			return;
		use_glance(tracer, target, gil, &glance);
	}
	target->last_look = glance.time;
	if (account->free_threaded)
		peek_gil_is_off(&target->peek, &account->gil_off);
	name_new_threads(target);
}
