/*
 * The account of who held and who waited. Every method feeds it, in the order
 * of time, and it never looks at a process. Its memory is bounded: past the
 * limits below, the least of what has ended is forgotten, and counted.
 */
#ifndef GIL_STATS_H
#define GIL_STATS_H

#include "cmd/gil-trace/analyse/histogram.h"
#include "cmd/gil-trace/analyse/timeline.h"

enum {
	LEDGER_THREADS = 2000,
	LEDGER_ACCOUNTS = 200,
	LEDGER_FUNCTIONS = 4000,
	ACCOUNT_GILS = 32,
	ACCOUNT_LONGEST = 5,
	THREAD_BLOCKERS = 32,
	HOLD_VICTIMS = 8,
	COLUMNS = 48, /* of the text timeline */
};

/* Another thread, and the time for which the two were in each other's way. */
struct share {
	pid_t tid;
	int64_t time;
};

struct function {
	struct function *next;
	int64_t time; /* an estimate, from looks at the holder */
	char name[];
};

struct thread {
	struct thread *next;
	pid_t tid;
	bool ended, has_python_name;
	char name[64];
	struct spans holds, waits;
	int64_t held[COLUMNS], waited[COLUMNS];
	struct share blockers[THREAD_BLOCKERS];

	struct thread *next_waiter;
	struct gil *waits_for;
	int64_t waiting_since, forced_out;
	uint64_t last_wait; /* the hold in which it last began to sleep */
};

struct hold {
	pid_t tid;
	int64_t start, length;
	const struct function *function;
	struct share victims[HOLD_VICTIMS];
};

struct gil {
	uint64_t address;
	int64_t held, contended, switches;

	bool known;	       /* whether it is held */
	struct thread *holder; /* NULL if it is not, or we do not know */
	struct thread *waiters;
	int64_t since;
	uint64_t serial; /* of the hold */
	pid_t last_tid;
	bool requested; /* a waiter has timed out, so the drop will be forced */
	const struct function *function;
	int votes;
};

/* One program in one process. */
struct account {
	struct account *next;
	pid_t pid;
	int minor;
	bool free_threaded, gil_off, blind; /* its memory is closed to us */
	bool unknown_layout;		    /* we cannot interpret its memory */
	char command[128];
	int64_t started, ended; /* the second is 0 while it lasts */
	int64_t events;
	struct thread *threads;
	bool has_new_thread;
	bool has_lost;	  /* events, so a first drop says nothing of the time
			     before */
	bool has_threads; /* more than one, which sampling may never see hold */
	struct gil gils[ACCOUNT_GILS];
	size_t gil_count;
	struct function *functions;
	struct hold longest[ACCOUNT_LONGEST];
};

struct ledger {
	struct timeline *timeline;
	bool sampled; /* holds are estimates, and waits are not seen */
	struct account *accounts;
	int64_t start, column_width;
	size_t thread_count, account_count, function_count;
	int64_t lost, omitted_threads, omitted_accounts;
};

/* ledger.c. What returns a pointer gives NULL when out of memory or room. */
void ledger_open(struct ledger *ledger, struct timeline *timeline, bool sampled,
		 int64_t now);
void ledger_free(struct ledger *ledger);
struct account *ledger_add_account(struct ledger *ledger, pid_t pid,
				   int64_t time);
struct gil *account_add_gil(struct account *account, uint64_t address);
struct thread *account_find_thread(const struct account *account, pid_t tid);
struct thread *ledger_thread(struct ledger *ledger, struct account *account,
			     pid_t tid);
struct function *ledger_function(struct ledger *ledger, struct account *account,
				 const char *name);
void ledger_end_thread(struct ledger *ledger, struct account *account,
		       pid_t tid, int64_t time);

/* Only one of which nothing was seen is ever forgotten here. */
void ledger_end_account(struct ledger *ledger, struct account *account,
			int64_t time, bool may_forget);

/* The GIL that was held most. */
struct gil account_main_gil(const struct account *account);

/* moves.c. Something that a thread does with a GIL. */
struct move {
	struct ledger *ledger;
	struct account *account;
	struct gil *gil;
	struct thread *thread;
	int64_t time;
};

void move_take(const struct move *move);
void move_drop(const struct move *move);
void move_wait(const struct move *move);

/* It is gone, or we have stopped looking: end its hold or its wait. */
void move_leave(const struct move *move);

/* While nothing is known: it has held the GIL all along. NULL is nobody. */
void gil_assume_holder(struct gil *gil, struct thread *thread);

/* The holder was seen in this function. The hold goes to the majority. */
void gil_vote(struct gil *gil, const struct function *function);

/* Events were lost, so nothing that has begun can be trusted to be unbroken. */
void ledger_lose(struct ledger *ledger, int64_t count);

#endif
