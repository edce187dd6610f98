/* The ledger's records: making, finding and forgetting them. */
#include "cmd/gil-trace/analyse/stats.h"

#include <stdlib.h>
#include <string.h>

enum {
	FIRST_COLUMN_WIDTH = 100000,
};

void ledger_open(struct ledger *ledger, struct timeline *timeline, bool sampled,
		 int64_t now)
{
	*ledger = (struct ledger){ .timeline = timeline,
				   .sampled = sampled,
				   .start = now,
				   .column_width = FIRST_COLUMN_WIDTH };
}

static void free_account(struct ledger *ledger, struct account *account)
{
	struct account **link = &ledger->accounts;

	while (*link != account)
		link = &(*link)->next;
	*link = account->next;
	for (struct thread *first; (first = account->threads); free(first)) {
		account->threads = first->next;
		ledger->thread_count--;
	}
	for (struct function *first; (first = account->functions);
	     free(first)) {
		account->functions = first->next;
		ledger->function_count--;
	}
	ledger->account_count--;
	free(account);
}

void ledger_free(struct ledger *ledger)
{
	while (ledger->accounts)
		free_account(ledger, ledger->accounts);
}

struct gil account_main_gil(const struct account *account)
{
	struct gil main = account->gils[0];

	for (size_t i = 1; i < account->gil_count; i++)
		if (account->gils[i].held > main.held)
			main = account->gils[i];
	return main;
}

static void forget_an_account(struct ledger *ledger)
{
	struct account *least = NULL;

	for (struct account *a = ledger->accounts; a; a = a->next)
		if (a->ended &&
		    (!least ||
		     account_main_gil(a).held < account_main_gil(least).held))
			least = a;
	if (least) {
		free_account(ledger, least);
		ledger->omitted_accounts++;
	}
}

struct account *ledger_add_account(struct ledger *ledger, pid_t pid,
				   int64_t time)
{
	if (ledger->account_count >= LEDGER_ACCOUNTS)
		forget_an_account(ledger);

	struct account *account = calloc(1, sizeof *account),
		       **link = &ledger->accounts;

	if (!account)
		return NULL;
	account->pid = pid;
	account->started = time;
	while (*link)
		link = &(*link)->next;
	ledger->account_count++;
	return *link = account;
}

struct gil *account_add_gil(struct account *account, uint64_t address)
{
	if (account->gil_count == ACCOUNT_GILS)
		return NULL;

	struct gil *gil = &account->gils[account->gil_count++];

	*gil = (struct gil){ .address = address,
			     .known = account->has_lost,
			     .since = account->started,
			     .serial = 1 };
	return gil;
}

static int64_t weight_of(const struct thread *thread)
{
	return thread->holds.total + thread->waits.total;
}

static void forget_a_thread(struct ledger *ledger)
{
	struct thread **least = NULL;

	for (struct account *a = ledger->accounts; a; a = a->next)
		for (struct thread **t = &a->threads; *t; t = &(*t)->next)
			if ((*t)->ended &&
			    (!least || weight_of(*t) < weight_of(*least)))
				least = t;
	if (!least)
		return;

	struct thread *thread = *least;

	*least = thread->next;
	free(thread);
	ledger->thread_count--;
	ledger->omitted_threads++;
}

struct thread *account_find_thread(const struct account *account, pid_t tid)
{
	struct thread *thread = account->threads;

	while (thread && thread->tid != tid)
		thread = thread->next;
	return thread;
}

/* Whoever moved last is likely to move next, so it goes to the front. */
struct thread *ledger_thread(struct ledger *ledger, struct account *account,
			     pid_t tid)
{
	struct thread **link = &account->threads, *thread;

	while (*link && ((*link)->tid != tid || (*link)->ended))
		link = &(*link)->next;
	if ((thread = *link)) {
		*link = thread->next;
	} else {
		if (ledger->thread_count >= LEDGER_THREADS)
			forget_a_thread(ledger);
		if (!(thread = calloc(1, sizeof *thread)))
			return NULL;
		thread->tid = tid;
		snprintf(thread->name, sizeof thread->name, "%s",
			 tid == account->pid ? "MainThread" : "");
		ledger->thread_count++;
		account->has_new_thread = true;
	}
	thread->next = account->threads;
	return account->threads = thread;
}

static bool is_cited(const struct account *account,
		     const struct function *function)
{
	for (size_t i = 0; i < ACCOUNT_LONGEST; i++)
		if (account->longest[i].function == function)
			return true;
	for (size_t i = 0; i < account->gil_count; i++)
		if (account->gils[i].function == function)
			return true;
	return false;
}

static void forget_a_function(struct ledger *ledger)
{
	struct function **least = NULL;

	for (struct account *a = ledger->accounts; a; a = a->next)
		for (struct function **f = &a->functions; *f; f = &(*f)->next)
			if ((!least || (*f)->time <= (*least)->time) &&
			    !is_cited(a, *f))
				least = f;
	if (!least)
		return;

	struct function *function = *least;

	*least = function->next;
	free(function);
	ledger->function_count--;
}

struct function *ledger_function(struct ledger *ledger, struct account *account,
				 const char *name)
{
	struct function *function = account->functions;

	while (function && strcmp(function->name, name) != 0)
		function = function->next;
	if (function)
		return function;
	if (ledger->function_count >= LEDGER_FUNCTIONS)
		forget_a_function(ledger);

	const size_t size = strlen(name) + 1;

	if (!(function = calloc(1, sizeof *function + size)))
		return NULL;
	memcpy(function->name, name, size);
	function->next = account->functions;
	ledger->function_count++;
	return account->functions = function;
}

static void end_thread(struct ledger *ledger, struct account *account,
		       struct thread *thread, int64_t time)
{
	char fallback[32];

	for (size_t i = 0; i < account->gil_count; i++)
		move_leave(&(struct move){ ledger, account, &account->gils[i],
					   thread, time });
	thread->ended = true;
	snprintf(fallback, sizeof fallback, "thread %d", thread->tid);
	timeline_add_name(ledger->timeline, "thread_name", account->pid,
			  thread->tid,
			  thread->name[0] ? thread->name : fallback);
}

void ledger_end_thread(struct ledger *ledger, struct account *account,
		       pid_t tid, int64_t time)
{
	struct thread *thread = account_find_thread(account, tid);

	if (thread && !thread->ended)
		end_thread(ledger, account, thread, time);
}

void ledger_end_account(struct ledger *ledger, struct account *account,
			int64_t time, bool may_forget)
{
	/* Without its memory, this is all that shows the GIL to be off. */
	account->gil_off |= account->free_threaded && !account->threads &&
			    (account->blind || account->unknown_layout);
	/* As between the fork and the exec of a subprocess. */
	if (may_forget && !account->threads && !account->gils[0].known &&
	    !account->gil_off) {
		free_account(ledger, account);
		return;
	}
	/* Holders first, while their victims are still waiting. */
	for (size_t i = 0; i < account->gil_count; i++)
		if (account->gils[i].holder)
			end_thread(ledger, account, account->gils[i].holder,
				   time);
	for (struct thread *thread = account->threads; thread;
	     thread = thread->next)
		if (!thread->ended)
			end_thread(ledger, account, thread, time);
	account->ended = time;

	timeline_add_name(ledger->timeline, "process_name", account->pid,
			  account->pid, account->command);
}
