/* How a wrapped command is started, stopped and cleaned up after. */
#include <sys/wait.h>

#include "tests/support/test.h"

#define WRAP "tracy-capture-run --quiet -- puppet connect 76 zone z "

const char *suite_prepare(void)
{
	suite_use_fakes();
	return NULL;
}

static void assert_saved(void)
{
	assert_same(shell("grep -ao '\\[.*' .tracy/*.tracy"), "[z]");
}

static const struct {
	const char *setup, *seen;
} states[] = {
	{ "", "signals:.\n" },
	{ "ignore PIPE block USR1", "signals: blocked USR1 ignored PIPE.\n" },
	{ "ignore CHLD", "signals: ignored CHLD.\n" },
	{ "block CHLD block TERM ignore INT",
	  "signals: ignored INT blocked TERM blocked CHLD.\n" },
};

TEST_ROWS_BY(signal_state_is_the_callers, states, setup)
{
	const struct run *r =
		run("puppet %s exec " WRAP "signals exit 3", states[row].setup);

	assert_status(r, 3);
	assert_same(r->out, states[row].seen);
	assert_saved();
}

static const struct refusal programs[] = {
	{ "missing", 127, "cannot run missing: not found" },
	{ "./missing", 127, "cannot run ./missing: not found" },
	{ "./plain", 126, "cannot run ./plain: Permission denied" },
	{ "/", 126, "cannot run /: Is a directory" },
	{ "./bare", 126,
	  "./bare: it is neither a program for this machine nor a script with a #! line" },
	{ "./dos", 127, "./dos: its interpreter was not found" },
};

TEST_ROWS_BY(failed_exec_is_explained, programs, arguments)
{
	shell("echo true >plain; echo true >bare; printf '#!/bin/sh\\r\\n' >dos; chmod +x bare dos");
	assert_refused("tracy-capture-run --quiet", &programs[row]);
}

TEST(nohup_keeps_hup_ignored)
{
	const struct run *r = run(
		"puppet ignore HUP exec " WRAP
		"block HUP block TERM signal-parent HUP signal-parent TERM await TERM signals");

	assert_status(r, 0);
	assert_has(r->out, "signals: blocked HUP ignored HUP blocked TERM.");
}

static const struct {
	const char *redirections, *open;
} closings[] = {
	{ "<&-", "1 2" },
	{ "2>&-", "0 1" },
	{ "<&- 2>&- 7</", "1 7" },
	{ "5</", "0 1 2 5" },
};

TEST_ROWS_BY(descriptors_are_the_callers, closings, redirections)
{
	const struct run *r = run(
		"tracy-capture-run --json j -- puppet descriptors connect 76 zone z %s",
		closings[row].redirections);

	assert_status(r, 0);
	assert_same(r->out, shell("printf 'descriptors: %s.\\n\\n'",
				  closings[row].open));
	assert_same(shell("jq .exit_status j"), "0");
	assert_saved();
}

static const struct {
	const char *name, *applet, *redirections, *closing;
} pipes[] = {
	{ "with tracy-capture", "tracy-capture-run", "7>&1 >/dev/null",
	  "7>&-" },
	{ "with Tracy's built-in recorder",
	  "tracy-capture-run --backend builtin", "7>&1 >/dev/null", "7>&-" },
	{ "stdout", "tracy-capture-run", "", ">&-" },
	{ "gil-trace", "gil-trace --backend builtin", "7>&1", "7>&- >&-" },
};

/*
 * The command waits until the pipe's reader has seen end of file, so the test
 * hangs if profbox or a tool keeps the pipe open.
 */
TEST_ROWS(pipe_ends_when_the_command_closes_it, pipes)
{
	shell("mkfifo gate; echo 'exec %s; read line <gate; echo $line >seen' >command",
	      pipes[row].closing);
	shell("(exec %s -- sh command %s) | { cat; echo end of file >gate; }",
	      pipes[row].applet, pipes[row].redirections);
	assert_same(shell("cat seen"), "end of file");
}

TEST(all_standard_descriptors_may_be_closed)
{
	assert_status(
		run("tracy-capture-run --json j -- puppet connect 76 zone z <&- >&- 2>&-"),
		0);
	assert_same(shell("jq .exit_status j"), "0");
	assert_saved();
}

static const int stops[] = { SIGINT, SIGTERM, SIGHUP };

TEST_LABELLED(profbox_saves_and_dies_of_the_signal_that_killed_the_workload,
	      LENGTH(stops), strsignal(stops[row]))
{
	struct run *r = start(WRAP "say ready pause");

	await(r, "ready");
	kill(r->pid, stops[row]);
	ck_assert_int_eq(finish(r), -stops[row]);
	assert_saved();
}

TEST(workload_that_handles_a_stop_gives_the_status)
{
	assert_status(
		run(WRAP "block TERM signal-parent TERM await TERM exit 4"), 4);
	assert_saved();
}

TEST(signal_that_was_not_ours_is_only_a_status)
{
	assert_status(run(WRAP "raise TERM"), STATUS_SIGNAL + SIGTERM);
}

TEST(hup_with_closed_output_still_saves)
{
	struct run *r = start(WRAP "say ready pause");

	await(r, "ready");
	hang_up(r);
	ck_assert_int_eq(finish(r), -SIGHUP);
	assert_saved();
}

TEST(workload_that_ignores_sigterm_is_killed)
{
	assert_status(run(WRAP "ignore TERM signal-parent TERM pause"),
		      STATUS_SIGNAL + SIGKILL);
	assert_saved();
}

TEST(second_request_kills_at_once_and_still_saves)
{
	struct run *r =
		start(WRAP "block INT signal-parent INT await INT pause");

	await(r, "INT from a process");
	signal_again(r, SIGINT);
	ck_assert_int_eq(finish(r), STATUS_SIGNAL + SIGKILL);
	assert_saved();
}

TEST(stopped_workload_is_woken_for_its_signal)
{
	struct run *r = start(
		"tracy-capture-run --quiet sh -c 'echo $$; exec puppet connect 76 zone z block TERM raise STOP await TERM'");

	await(r, "\n");

	shell("until grep -q '^State:.T' /proc/%ld/status; do sleep 0.01; done",
	      strtol(r->out, NULL, 10));
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), 0);
}

static const char *const process_trees[] = {
	"child pause end",
	"daemon pause end",
	"daemon daemon daemon pause end pause end end",
	"ignore TERM daemon pause end exec env --default-signal puppet",
};

/* The fixture of every test fails it if a descendant is still running. */
TEST_STRINGS(descendants_end_with_the_run, process_trees)
{
	assert_status(
		run("tracy-capture-run puppet %s connect 76 zone z signal-parent TERM pause",
		    process_trees[row]),
		-SIGTERM);
	assert_saved();
}

TEST(orphan_gets_term_and_time_to_finish)
{
	assert_status(
		run("tracy-capture-run puppet child connect 76 block TERM append up 1 await TERM zone z end "
		    "exec sh -c 'until [ -e up ]; do sleep 0.01; done; kill $PPID; exec puppet pause'"),
		-SIGTERM);
	assert_saved();
}

TEST(children_inherited_across_exec_are_spared)
{
	const struct run *r = run(
		"puppet child exec sh -c 'exec puppet pause >&- 2>&-' end say %%CHILD exec " WRAP);

	assert_status(r, 0);
	ck_assert_int_eq(waitpid(-1, NULL, WNOHANG), 0);
	kill((pid_t)strtol(r->out, NULL, 10), SIGKILL);
	await_orphans();
}

TEST(lack_of_a_subreaper_is_not_fatal)
{
	assert_status(run("puppet filter no-subreaper exec " WRAP "exit 3"), 3);
	assert_saved();
}

TEST(workload_that_cannot_be_killed_does_not_hang_us)
{
	const struct run *r = run(
		"puppet filter no-kill exec tracy-capture-run --timeout 0.1 puppet connect 76 zone z disconnect pause");

	assert_has(r->err, "survives SIGKILL");
	assert_saved();
	await_orphans();
}

TEST(children_end_when_we_are_killed)
{
	struct run *r = start(WRAP "ignore TERM say ready pause");
	int status;

	await(r, "ready");
	kill(r->pid, SIGKILL);
	ck_assert_int_eq(finish(r), -SIGKILL);
	for (int children = 0; children < 2; children++)
		ck_assert(wait(&status) > 0 &&
			  (WIFEXITED(status) || WTERMSIG(status) == SIGKILL));
}
