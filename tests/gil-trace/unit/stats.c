/* The parts of gil-trace that need no Python, on made-up events and memory. */
#include "cmd/gil-trace/analyse/analyse.h"
#include "cmd/gil-trace/analyse/pools.h"
#include "cmd/gil-trace/cpython/remote.h"
#include "cmd/gil-trace/report/text.h"
#include "tests/support/test.h"

enum {
	MS = 1000000,
};

static struct timeline timeline;
static struct strvec files;
static struct gil_stats stats;

static void send(enum gil_event_kind kind, int64_t time, pid_t pid, pid_t tid)
{
	analyse_event(
		&stats,
		&(struct gil_event){ kind, time, pid, tid, .count = 1,
				     .info = &(struct process_info){ 0 },
				     .totals = &(struct process_totals){ 0 } });
}

/*
 * Analyse one process with one GIL. Each word of the script, such as "2W10", is
 * a thread, a letter (Take, Drop, Wait or Lost events) and a time in ms.
 */
static struct process_stats *play(const char *script, int64_t end_ms)
{
	static const enum gil_event_kind kinds[] = {
		['T'] = GIL_TAKE,
		['D'] = GIL_DROP,
		['W'] = GIL_WAIT,
		['L'] = GIL_EVENTS_LOST,
	};

	gil_stats_init(&stats, &timeline, false, 0);
	send(GIL_PROCESS_START, 0, 1, 0);
	send(GIL_FOUND, 0, 1, 0);
	for (char *next = (char *)script; *next;) {
		const pid_t tid = (pid_t)strtol(next, &next, 10);
		const enum gil_event_kind kind = kinds[(uint8_t)*next++];

		send(kind, strtol(next, &next, 10) * MS, 1, tid);
	}
	send(GIL_PROCESS_END, end_ms * MS, 1, 0);
	gil_stats_sort(&stats);
	ck_assert_uint_eq(stats.processes.rows.count, 1);
	return stats.processes.rows.list[0];
}

static const struct {
	const char *name, *script;
	int held, waited; /* by thread 1 */
	int contended, switches;
} scripts[] = {
	{ "one hold", "1T10 1D30", 20, 0, 0, 0 },
	{ "held at the start", "1D30", 30, 0, 0, 0 },
	{ "held at the end", "1T10", 90, 0, 0, 0 },
	{ "one wait", "2T0 1W10 2D30 1T31 1D40", 9, 21, 20, 1 },
	{ "waiting at the end", "2T0 1W10", 0, 90, 90, 0 },
	{ "forced drop starts a wait", "1T0 2W1 2W6 1D7 2T8 1W8 2D12 1T13 1D14",
	  8, 6, 10, 2 },
	{ "voluntary drop", "1T0 2W1 1D3 2T4 1W9 2D12 1T13 1D14", 4, 4, 5, 2 },
	{ "sleep after a request", "1T0 2W1 2W6 1D7 2T8 2D9 1T22 1D23", 8, 0, 6,
	  2 },
	{ "every event twice", "1T10 1T10 1D30 1D30", 20, 0, 0, 0 },
	{ "a wait reported twice is no request to drop",
	  "1T0 2W1 2W1 1D3 2T3 1W4 2D12 1T13 1D14", 4, 9, 10, 2 },
	{ "missed drop", "1T10 2T50 2D60", 0, 0, 0, 1 },
	{ "drop repeated late", "2T0 2D5 1T10 2D20 1D30", 20, 0, 0, 1 },
	{ "loss during a hold", "1T10 1L0 1D90", 0, 0, 0, 0 },
	{ "waiter passes a signal on, then takes",
	  "2T0 1W10 2D30 1D31 1T32 1D40", 8, 22, 20, 1 },
	{ "waiter passes a signal on, then waits",
	  "2T0 1W10 2D30 1D31 2T32 1W33 2D40 1T41 1D42", 1, 31, 28, 1 },
	{ "waiter passes a signal on, holder unknown", "1W10 1D31 1T32 1D40", 8,
	  22, 0, 0 },
};

TEST_ROWS(transitions_add_up, scripts)
{
	const struct process_stats *process = play(scripts[row].script, 100);
	const struct thread_stats *thread = gil_stats_find_thread(process, 1);

	ck_assert_int_eq(thread->holds.total, (int64_t)scripts[row].held * MS);
	ck_assert_int_eq(thread->waits.total,
			 (int64_t)scripts[row].waited * MS);
	ck_assert_int_eq(process->gils[0].contended,
			 (int64_t)scripts[row].contended * MS);
	ck_assert_int_eq(process->gils[0].switches, scripts[row].switches);
	gil_stats_free(&stats);
}

/* Thread 1 is sampled as the holder from 10 to 30 ms, and then thread 2. */
TEST(timed_waits_are_blamed_on_sampled_holders)
{
	static const struct {
		enum gil_event_kind kind;
		pid_t tid;
		int64_t ms;
	} events[] = {
		{ GIL_SAMPLE, 1, 10 },	 { GIL_WAIT, 2, 12 },
		{ GIL_WAIT, 1, 26 },	 { GIL_WAIT_END, 2, 27 },
		{ GIL_SAMPLE, 2, 30 },	 { GIL_WAIT_END, 1, 35 },
		{ GIL_WAIT_END, 3, 36 }, { GIL_PROCESS_END, 0, 40 },
	};

	gil_stats_init(&stats, &timeline, true, 0);
	send(GIL_PROCESS_START, 0, 1, 0);
	send(GIL_FOUND, 0, 1, 0);
	for (size_t i = 0; i < LENGTH(events); i++)
		send(events[i].kind, events[i].ms * MS, 1, events[i].tid);
	gil_stats_sort(&stats);

	const struct process_stats *process = stats.processes.rows.list[0];
	const struct thread_stats *first = gil_stats_find_thread(process, 1);

	ck_assert_int_eq(first->holds.total, INT64_C(20) * MS);
	ck_assert_int_eq(first->waits.total, INT64_C(9) * MS);
	ck_assert_int_eq(first->blockers[0].time, INT64_C(5) * MS);
	ck_assert_int_eq(process->gils[0].contended, INT64_C(23) * MS);
	ck_assert_int_eq(process->longest[0].victims[0].time, INT64_C(15) * MS);
	ck_assert_ptr_null(gil_stats_find_thread(process, 3));
	gil_stats_free(&stats);
}

static const struct {
	const char *name, *pool;
} pool_names[] = {
	{ "ThreadPoolExecutor-0_12", "ThreadPoolExecutor-0_*" },
	{ "Thread-7 (load_v2)", "Thread-* (load_v2)" },
	{ "rank 3 loader", "rank * loader" },
	{ "MainThread", "MainThread" },
	{ "42", "*" },
};

TEST_ROWS(pool_is_the_name_without_its_last_number, pool_names)
{
	static struct thread_stats thread;

	snprintf(thread.name, sizeof thread.name, "%s", pool_names[row].name);

	const struct pool_name pool = pool_name_of(&thread);

	assert_same(pool.text, pool_names[row].pool);
}

TEST(gil_that_is_found_after_a_loss_was_not_held_all_along)
{
	gil_stats_init(&stats, &timeline, false, 0);
	send(GIL_PROCESS_START, 0, 1, 0);
	send(GIL_EVENTS_LOST, 0, 0, 0);
	send(GIL_FOUND, 0, 1, 0);
	send(GIL_DROP, MS, 1, 1);
	ck_assert_ptr_nonnull(stats.running->threads);
	ck_assert_int_eq(stats.running->gils[0].held, 0);
	gil_stats_free(&stats);
}

TEST(events_of_an_unknown_process_or_gil_are_ignored)
{
	gil_stats_init(&stats, &timeline, false, 0);
	send(GIL_PROCESS_START, 0, 1, 0);
	send(GIL_TAKE, MS, 1, 1);
	send(GIL_FOUND, 0, 1, 0);
	send(GIL_TAKE, MS, 2, 2);
	send(GIL_TAKE, MS, 1, 3);
	ck_assert_uint_eq(stats.threads.rows.count, 1);
	ck_assert_int_eq(stats.running->gils[0].holder->tid, 3);
	gil_stats_free(&stats);
}

TEST(longest_holds_are_kept_in_order)
{
	const struct hold *holds =
		play("1T0 1D2 1T10 1D17 1T20 1D21 1T30 1D34 1T40 1D46 1T50 1D53 1T60 1D65",
		     70)
			->longest;

	for (int64_t i = 0; i < LONGEST_HOLDS; i++)
		ck_assert_int_eq(holds[i].length, (7 - i) * MS);
	gil_stats_free(&stats);
}

TEST(wait_is_shared_among_the_holders)
{
	const struct process_stats *process =
		play("2T0 1W10 2D30 3T30 3D35 1T35 1D36", 40);
	const struct share *blockers =
		gil_stats_find_thread(process, 1)->blockers;

	ck_assert(blockers[0].tid == 2 && blockers[0].time == (int64_t)20 * MS);
	ck_assert(blockers[1].tid == 3 && blockers[1].time == (int64_t)5 * MS);
	ck_assert(process->longest[0].tid == 2 &&
		  process->longest[0].victims[0].tid == 1);
	ck_assert_int_eq(gil_verdict(process), VERDICT_YES);
	gil_stats_free(&stats);
}

/* Threads that wait through the same hold are blocked for the same time. */
TEST(pairs_with_equal_times_are_all_reported)
{
	FILE *out = fopen("report", "w");

	play("2T0 3W0 4W0 5W0 2D20 3T20 3D30 4T30 4D35 5T35 5D36 6W40 7T40 7D41 6T41",
	     50);
	gil_report_print(out, &(struct findings){ &stats, "uprobe" });
	fclose(out);
	assert_same(
		shell("grep -o '[0-9] blocked [0-9]' report | sort | xargs"),
		"2 blocked 3 2 blocked 4 2 blocked 5 3 blocked 4 3 blocked 5 4 blocked 5");
	assert_same(
		shell("grep '[0-9] blocked' report | awk '{ print $1 + 0 }' | xargs"),
		"20 20 20 10 10 5");
	gil_stats_free(&stats);
}

TEST(percentiles_are_within_a_bucket)
{
	static struct histogram histogram;

	for (int64_t length = 1; length <= 100000; length++)
		histogram_add(&histogram, length * 1000);
	ck_assert_double_eq_tol((double)histogram_percentile(&histogram, 50),
				5e7, 5e7 * 0.032);
	ck_assert_double_eq_tol((double)histogram_percentile(&histogram, 99),
				9.9e7, 9.9e7 * 0.032);
	histogram_add(&histogram, INT64_MAX / 2);
	ck_assert_int_eq(histogram_percentile(&histogram, 100), INT64_MAX / 2);
}

TEST(endless_threads_and_processes_take_bounded_room)
{
	gil_stats_init(&stats, &timeline, false, 0);
	for (pid_t pid = 1; pid <= 2 * PROCESSES_MAX; pid++) {
		send(GIL_PROCESS_START, pid, pid, 0);
		send(GIL_FOUND, 0, pid, 0);
		for (pid_t tid = 1; tid <= 20; tid++) {
			send(GIL_TAKE, 0, pid, tid);
			send(GIL_THREAD_END, pid == 7 ? MS : 1, pid, tid);
		}
		send(GIL_PROCESS_END, MS, pid, 0);
	}

	const struct process_stats *oldest = stats.processes.rows.list[0];

	ck_assert_uint_le(stats.threads.rows.count, THREADS_MAX);
	ck_assert_int_eq(stats.processes.evicted, PROCESSES_MAX);
	/* The process that held its GIL longest is still there. */
	ck_assert_int_eq(oldest->pid, 7);
	ck_assert_ptr_nonnull(gil_stats_find_thread(oldest, 1));
	gil_stats_free(&stats);
}

TEST(running_threads_are_never_evicted)
{
	gil_stats_init(&stats, &timeline, false, 0);
	send(GIL_PROCESS_START, 0, 1, 0);
	send(GIL_FOUND, 0, 1, 0);
	for (pid_t tid = 1; tid <= THREADS_MAX + 10; tid++)
		send(GIL_WAIT, tid, 1, tid);
	ck_assert_uint_eq(stats.threads.rows.count, THREADS_MAX + 10);
	ck_assert_int_eq(stats.threads.evicted, 0);
	gil_stats_free(&stats);
}

TEST(new_function_evicts_the_lightest_that_no_hold_names)
{
	struct process_stats *process = play("1T0 1D5", 10);
	char name[16];

	for (int i = -1; i < 2 * FUNCTIONS_MAX; i++) {
		snprintf(name, sizeof name, "f%d", i);

		struct function_stats *function = gil_stats_get_function(
			process, stack_table_add_function(&stats.paths.table,
							  name, "", 1));

		if (i < 0)
			process->longest[0].function = function;
		else
			function->time = i ? 1 : MS;
	}
	gil_stats_sort(&stats);
	ck_assert_uint_eq(stats.functions.rows.count, FUNCTIONS_MAX);
	assert_same(process->functions->name.text, "f0");
	assert_same(process->longest[0].function->name.text, "f-1");
	gil_stats_free(&stats);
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
	struct remote remote;
	char text[8];

	ck_assert(remote_open(&remote, &python, getpid()));
	for (uint16_t state = 0; state < 128; state++) {
		python.layout.str_state = state;
		ck_assert_int_eq(remote_string(&remote, (uintptr_t)object, text,
					       sizeof text),
				 state / 8 == 4);
	}
	assert_same(text, "ab");
	remote_close(&remote);
}

TEST(foreign_names_stay_text_in_the_timeline)
{
	ck_assert(!outfile_create(&timeline.file, "t"));
	timeline_begin(&timeline);
	timeline_add_span(&timeline, "hold_gil", 1, 2, 1400 - timeline.epoch,
			  3600 - timeline.epoch, "a\"\n\351");
	ck_assert(!timeline_commit(&timeline, &files));
	assert_same(
		shell("jq -c '.traceEvents[0] | [.ph, .ts, .dur, .args.function]' t"),
		"[\"X\",1,2,\"a\\\"\\né\"]");
}

/* A thread can read the clock in the microsecond in which it took the GIL. */
TEST(span_starts_and_ends_as_a_clock_would_show_it)
{
	ck_assert(!outfile_create(&timeline.file, "t"));
	timeline_begin(&timeline);
	timeline_add_span(&timeline, "hold_gil", 1, 2, 7999 - timeline.epoch,
			  9000 - timeline.epoch, NULL);
	timeline_add_span(&timeline, "hold_gil", 1, 3, 9500 - timeline.epoch,
			  9999 - timeline.epoch, NULL);
	ck_assert(!timeline_commit(&timeline, &files));
	assert_same(shell("jq -c '.traceEvents | map([.ts, .dur])' t"),
		    "[[7,2],[9,0]]");
}
