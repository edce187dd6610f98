/*
 * The macros and helpers of all test suites. Each file is one suite. Each test
 * runs in an empty folder of its own, and fails if it leaves any process
 * behind.
 */
#ifndef TEST_H
#define TEST_H

#include <check.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/base.h"

/* Check defines fail as a macro, which would hide profbox's fail(). */
#undef fail

/*
 * A test runs once for each row, and the body has the row's number in row.
 * A failure prints NAME:LABEL:ROW, and CK_RUN_CASE=NAME runs it alone.
 */
/* clang-format off */
#define TEST_LABELLED(name, rows, label)                                       \
	static void name##_body(int row);                                      \
	START_TEST(name) { name##_body(_i); } END_TEST                         \
	__attribute__((constructor)) static void name##_add(void)              \
	{                                                                      \
		static TTest *volatile copies; /* Check points to them */      \
		if (!(copies = calloc((size_t)(rows) + 1, sizeof *copies)))    \
			abort();                                               \
		for (int row = 0; row < (int)(rows); row++) {                  \
			copies[row] = *(name);                                 \
			suite_add(&copies[row], row, label);                   \
		}                                                              \
	}                                                                      \
	static void name##_body(__attribute__((unused)) int row)
/* clang-format on */

#define TEST(name) TEST_LABELLED(name, 1, NULL)

/* Repeats that differ only in their number, such as a seed. */
#define TEST_TIMES(name, times) TEST_LABELLED(name, times, NULL)

/* Once for each row of a table whose rows have a member called name. */
#define TEST_ROWS(test, table) TEST_ROWS_BY(test, table, name)

/* The same, where another string of the row reads well as its name. */
#define TEST_ROWS_BY(test, table, member)                                      \
	TEST_LABELLED(test, LENGTH(table), (table)[row].member)

/* Once for each string of an array. */
#define TEST_STRINGS(test, strings)                                            \
	TEST_LABELLED(test, LENGTH(strings), (strings)[row])

void suite_add(TTest *test, int row, const char *label);

/*
 * A suite may define this function, which runs before its tests. It returns
 * NULL, or a message that says what is missing. With a message the suite is
 * skipped, which under CI=true is a failure.
 */
const char *suite_prepare(void);

/* Return this from suite_prepare() to skip a suite without failing in CI. */
const char *suite_optional(const char *reason);

/* Returns NULL if node runs and perf may sample, or else what is missing. */
const char *suite_need_perf(void);

/*
 * Without a PMU each sample is a timer interrupt, and a high rate can freeze a
 * slow nested VM. No test may sample a clock above 2 kHz.
 */
#define LOW_RATE " --freq 1000 "

/* Where tests/setup puts the tools that it fetches. */
const char *suite_cache(void);

/*
 * Returns a prefix that runs a command without capabilities. The user stays the
 * same, so that the command can still reach the test's files.
 */
const char *unprivileged(void);

/* Pin the test, and every process that it starts later, to one CPU. */
void keep_to_one_cpu(void);

/* Put tests/fakes ahead of the real tools on PATH. */
void suite_use_fakes(void);

/* Likewise the stand-ins for adb, docker and kubectl. */
void suite_use_fake_transports(void);

/*
 * Become root in private pid, mount and network namespaces, with loopback up.
 * Returns NULL, or what is missing.
 */
const char *suite_isolate(void);

/*
 * Commands are shell text. PATH has the applets' links and the workloads, and
 * $TESTS is the tests folder. A struct run, and the text that shell() returns,
 * stay valid until eight more commands have been started.
 */
struct run {
	pid_t pid;
	int status;		     /* the exit status, or minus the signal */
	char out[65536], err[65536]; /* a terminal uses only out */
	int out_fd, err_fd;
	size_t out_seen, err_seen;
};

/*
 * Start one simple command. The shell execs it, so run->pid is the command's.
 */
struct run *start(const char *format, ...) PRINTF(1, 2);
struct run *start_on_terminal(const char *format, ...) PRINTF(1, 2);

/*
 * Read until the text appears on stdout or stderr, after the last text that was
 * awaited there. The test fails if the output ends first.
 */
void await(struct run *run, const char *text);
void type(const struct run *run, const char *keys);
int finish(struct run *run);

/* Start and finish one simple command. */
struct run *run(const char *format, ...) PRINTF(1, 2);

/*
 * Run a script under set -e, and return its stdout without the last newline.
 * The test fails if the script does.
 */
const char *shell(const char *format, ...) PRINTF(1, 2);

/* Returns a pseudo-random number below limit. The seed is fixed. */
uint32_t draw(uint32_t limit);

void write_file(const char *path, const char *bytes, size_t size);

/*
 * Send a second signal, late enough that profbox counts it as a new request and
 * not as a duplicate of the first.
 */
void signal_again(const struct run *run, int signal);

/* Disconnect as adb does: close the output, and send only this pid SIGHUP. */
void hang_up(struct run *run);

/*
 * Wait for every orphan that was reparented to the test, as happens when their
 * parent gets SIGKILL.
 */
void await_orphans(void);

/*
 * Empty text always fails, because it would lack any part. To expect no output,
 * use assert_same(text, "").
 */
void check_text(const char *text, const char *part, bool wanted,
		const char *file, int line);
void check_status(const struct run *run, int status, const char *file,
		  int line);

#define assert_has(text, part) check_text(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part)                                               \
	check_text(text, part, false, __FILE__, __LINE__)
#define assert_status(run, status) check_status(run, status, __FILE__, __LINE__)
#define assert_same ck_assert_str_eq

/* A row of a table of bad input. */
struct refusal {
	const char *arguments;
	int status;
	const char *message;
};

/*
 * The command exits with the refusal's status, prints only one line, on stderr,
 * that has the message, and changes no file in the test's folder.
 */
void assert_refused(const char *command, const struct refusal *refusal);

/*
 * The command succeeds, and its own process uses nothing that Android lacks:
 * /bin/sh, /tmp, FIFOs, socket files, hard links, or recent system calls.
 */
void assert_keeps_android_rules(const char *command);

#endif
