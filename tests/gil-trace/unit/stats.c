/* The parts of gil-trace that need no Python, on input that is made up. */
#include "cmd/gil-trace/cpython/remote.h"
#include "cmd/gil-trace/report/text.h"
#include "tests/support/test.h"

enum {
	MS = 1000000,
};

static struct timeline timeline;
static struct ledger ledger;
static struct account *account;
static struct gil *gil;

/* Moves such as "1T0 2W1 1D5": a thread, take, wait, drop or lose, and a time
 * in ms. */
static void play(const char *moves, int64_t end_ms)
{
	ledger_open(&ledger, &timeline, false, 0);
	account = ledger_add_account(&ledger, 1, 0);
	gil = account_add_gil(account, 1);
	for (char *next = (char *)moves; *next;) {
		struct thread *thread = ledger_thread(
			&ledger, account, (pid_t)strtol(next, &next, 10));
		const char kind = *next++;
		const struct move move = { &ledger, account, gil, thread,
					   strtol(next, &next, 10) * MS };

		if (kind == 'L')
			ledger_lose(&ledger, 1);
		else
			(kind == 'T'   ? move_take
			 : kind == 'W' ? move_wait
				       : move_drop)(&move);
	}
	ledger_end_account(&ledger, account, end_ms * MS, false);
}

static const struct {
	const char *moves;
	int held, waited, contended, switches; /* the first two of thread 1 */
} games[] = {
	{ "1T10 1D30", 20, 0, 0, 0 },
	{ "1D30", 30, 0, 0, 0 }, /* held when we came */
	{ "1T10", 90, 0, 0, 0 }, /* and when we left */
	{ "2T0 1W10 2D30 1T31 1D40", 9, 21, 20, 1 },
	{ "2T0 1W10", 0, 90, 90, 0 },
	{ "1T0 2W1 2W6 1D7 2T8 1W8 2D12 1T13 1D14", 8, 6, 10,
	  2 }, /* forced: waits from 7 */
	{ "1T0 2W1 1D3 2T4 1W9 2D12 1T13 1D14", 4, 4, 5,
	  2 }, /* of its own accord */
	{ "1T0 2W1 2W6 1D7 2T8 2D9 1T22 1D23", 8, 0, 6,
	  2 },					/* it went to sleep instead */
	{ "1T10 1T10 1D30 1D30", 20, 0, 0, 0 }, /* each event twice */
	{ "1T10 2T50 2D60", 0, 0, 0, 1 },	/* its drop was missed */
	{ "2T0 2D5 1T10 2D20 1D30", 20, 0, 0,
	  1 }, /* a drop comes again, late */
	{ "1T10 1L0 1D90", 0, 0, 0, 0 },
	/* A waiter passes a signal on, and then takes the GIL or waits again.
	 */
	{ "2T0 1W10 2D30 1D31 1T32 1D40", 8, 22, 20, 1 },
	{ "2T0 1W10 2D30 1D31 2T32 1W33 2D40 1T41 1D42", 1, 31, 28, 1 },
	{ "1W10 1D31 1T32 1D40", 8, 22, 0, 0 },
};

TEST_EACH(moves_add_up, games)
{
	play(games[row].moves, 100);

	const struct thread *thread = account_find_thread(account, 1);

	ck_assert_int_eq(thread->holds.total, (int64_t)games[row].held * MS);
	ck_assert_int_eq(thread->waits.total, (int64_t)games[row].waited * MS);
	ck_assert_int_eq(gil->contended, (int64_t)games[row].contended * MS);
	ck_assert_int_eq(gil->switches, games[row].switches);
	ledger_free(&ledger);
}

TEST(gil_that_is_found_after_a_loss_was_not_held_all_along)
{
	ledger_open(&ledger, &timeline, false, 0);
	account = ledger_add_account(&ledger, 1, 0);
	ledger_lose(&ledger, 1);
	gil = account_add_gil(account, 1);
	move_drop(&(struct move){ &ledger, account, gil,
				  ledger_thread(&ledger, account, 1), MS });
	ck_assert_int_eq(gil->held, 0);
	ledger_free(&ledger);
}

TEST(wait_is_shared_among_the_holders)
{
	play("2T0 1W10 2D30 3T30 3D35 1T35 1D36", 40);
	ledger_sort(&ledger);

	const struct share *blockers =
		account_find_thread(account, 1)->blockers;

	ck_assert(blockers[0].tid == 2 && blockers[0].time == (int64_t)20 * MS);
	ck_assert(blockers[1].tid == 3 && blockers[1].time == (int64_t)5 * MS);
	ck_assert(account->longest[0].tid == 2 &&
		  account->longest[0].victims[0].tid == 1);
	ck_assert_int_eq(account_verdict(&ledger, account), VERDICT_YES);
	ledger_free(&ledger);
}

/* Threads that wait through the same hold are blocked for the same time. */
TEST(pairs_with_equal_times_are_all_reported)
{
	FILE *out = fopen("report", "w");

	play("2T0 3W0 4W0 5W0 2D20 3T20 3D30 4T30 4D35 5T35 5D36 6W40 7T40 7D41 6T41",
	     50);
	ledger_sort(&ledger);
	report_print(out, &(struct findings){ &ledger, "uprobe" });
	fclose(out);
	assert_same(
		shell("grep -o '[0-9] blocked [0-9]' report | sort | xargs"),
		"2 blocked 3 2 blocked 4 2 blocked 5 3 blocked 4 3 blocked 5 4 blocked 5");
	assert_same(
		shell("grep '[0-9] blocked' report | awk '{ print $1 + 0 }' | xargs"),
		"20 20 20 10 10 5");
	ledger_free(&ledger);
}

TEST(percentiles_are_within_a_bucket)
{
	static struct spans spans;

	for (int64_t length = 1; length <= 100000; length++)
		spans_add(&spans, length * 1000);
	ck_assert_double_eq_tol((double)spans_percentile(&spans, 50), 5e7,
				5e7 * 0.032);
	ck_assert_double_eq_tol((double)spans_percentile(&spans, 99), 9.9e7,
				9.9e7 * 0.032);
	spans_add(&spans, INT64_MAX / 2);
	ck_assert_int_eq(spans_percentile(&spans, 100), INT64_MAX / 2);
}

TEST(endless_threads_and_processes_take_bounded_room)
{
	ledger_open(&ledger, &timeline, false, 0);
	for (pid_t pid = 1; pid <= 2 * LEDGER_ACCOUNTS; pid++) {
		account = ledger_add_account(&ledger, pid, pid);
		gil = account_add_gil(account, 1);
		for (pid_t tid = 1; tid <= 20; tid++) {
			move_take(&(struct move){
				&ledger, account, gil,
				ledger_thread(&ledger, account, tid), 0 });
			ledger_end_thread(&ledger, account, tid,
					  pid == 7 ? MS : 1);
		}
		ledger_end_account(&ledger, account, MS, true);
	}
	ck_assert_uint_le(ledger.thread_count, LEDGER_THREADS);
	ck_assert_int_eq(ledger.omitted_accounts, LEDGER_ACCOUNTS);
	/* The one that mattered is still there. */
	ck_assert_int_eq(ledger.accounts->pid, 7);
	ck_assert_ptr_nonnull(account_find_thread(ledger.accounts, 1));
	ledger_free(&ledger);
}

TEST(late_function_displaces_the_least)
{
	char name[16];

	play("1T0 1D5", 10);
	account->longest[0].function =
		ledger_function(&ledger, account, "cited");
	for (int i = 0; i < 2 * LEDGER_FUNCTIONS; i++) {
		snprintf(name, sizeof name, "f%d", i);
		ledger_function(&ledger, account, name)->time = i ? 1 : MS;
	}
	ledger_sort(&ledger);
	ck_assert_uint_eq(ledger.function_count, LEDGER_FUNCTIONS);
	assert_same(account->functions->name, "f0");
	assert_same(account->longest[0].function->name, "cited");
	ledger_free(&ledger);
}

/* The offsets come from the target, so each may be anything. */
TEST(string_is_read_within_bounds_whatever_its_offsets)
{
	enum {
		TYPE = 0x123456,
		COMPACT_ASCII = 0x19 << 2,
	};
	static const uint64_t object[32] = { 1, TYPE,	       2,
					     0, COMPACT_ASCII, 'a' | 'b' << 8 };
	struct python python = { .str_type = TYPE,
				 .layout = { .object_type = 8,
					     .str_length = 16,
					     .str_ascii_size = 40,
					     .str_kind_shift = 2 } };
	struct peek peek;
	char text[8];

	ck_assert(peek_open(&peek, &python, getpid()));
	for (uint16_t state = 0; state < 128; state++) {
		python.layout.str_state = state;
		ck_assert_int_eq(peek_string(&peek, (uintptr_t)object, text,
					     sizeof text),
				 state / 8 == 4);
	}
	assert_same(text, "ab");
	peek_close(&peek);
}

TEST(foreign_names_stay_text_in_the_timeline)
{
	ck_assert(!timeline_open(&timeline, "t"));
	timeline_add_span(&timeline, "hold_gil", 1, 2, 1400 - timeline.epoch,
			  3600 - timeline.epoch, "a\"\n\351");
	ck_assert(!timeline_commit(&timeline));
	assert_same(
		shell("jq -c '.traceEvents[0] | [.ph, .ts, .dur, .args.function]' t"),
		"[\"X\",1,2,\"a\\\"\\né\"]");
}

/* A thread can read the clock in the microsecond in which it took the GIL. */
TEST(span_starts_and_ends_as_a_clock_would_show_it)
{
	ck_assert(!timeline_open(&timeline, "t"));
	timeline_add_span(&timeline, "hold_gil", 1, 2, 7999 - timeline.epoch,
			  9000 - timeline.epoch, NULL);
	timeline_add_span(&timeline, "hold_gil", 1, 3, 9500 - timeline.epoch,
			  9999 - timeline.epoch, NULL);
	ck_assert(!timeline_commit(&timeline));
	assert_same(shell("jq -c '.traceEvents | map([.ts, .dur])' t"),
		    "[[7,2],[9,0]]");
}
