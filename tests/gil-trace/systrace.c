/* gil-trace with a stand-in for sysTrace_cli, which cannot be had. */
#include "tests/support/test.h"

#define DISABLE "[disable][GIL] unset unset"

const char *suite_prepare(void)
{
	suite_use_fakes();
	return suite_isolate();
}

static const struct {
	const char *options, *call;
} calls[] = {
	{ "--duration 0.1", "[enable][GIL][duration=1]" },
	{ "--p ' 1, 1,' --dur=1", "[enable][GIL][duration=1][pid=1]" },
	{ "--pid 1,99999 --duration 0.1",
	  "[enable][GIL][duration=1][pid=1,99999]" },
};

TEST_ROWS_BY(tool_gets_no_empty_word_and_no_preload, calls, options)
{
	assert_status(run("env LD_PRELOAD=x.so FAKE_MARK=kept gil-trace %s",
			  calls[row].options),
		      0);
	assert_same(shell("cat calls"),
		    shell("printf '%%s unset kept\\n' '%s' '[disable][GIL]'",
			  calls[row].call));
}

static const struct {
	const char *name, *options;
	int signal;
} stops[] = {
	{ "TERM with no duration", "", SIGTERM },
	{ "HUP with a negative duration", "--duration -1", SIGHUP },
	{ "INT with a duration of 0", "--duration 0", SIGINT },
	{ "INT during a duration", "--duration 999", SIGINT },
};

TEST_ROWS(stop_disables_once, stops)
{
	struct run *r = start("gil-trace --json - %s", stops[row].options);

	await(r, "tracing ");
	kill(r->pid, stops[row].signal);
	ck_assert_int_eq(finish(r), 0);
	assert_same(shell("sed 1d calls"), DISABLE);
	assert_has(r->err, "traced for ");
	write_file("j", r->out, strlen(r->out));
	assert_same(shell("jq -c '[.applet, .stopped_by, .pids]' j"),
		    "[\"gil-trace\",\"signal\",[]]");
}

TEST(trace_ends_with_its_targets)
{
	struct run *target = start("puppet pause"),
		   *r = start("gil-trace --json j --pid %d", target->pid);

	await(r, "tracing ");
	kill(target->pid, SIGTERM);
	ck_assert_int_eq(finish(r), 0);
	finish(target);
	assert_same(shell("jq -r .stopped_by j; sed 1d calls"),
		    "exit\n" DISABLE);
}

static const struct {
	const char *name;
	int signal;
} endings[] = { { "TERM", SIGTERM }, { "KILL", SIGKILL } };

TEST_ROWS(target_runs_on, endings)
{
	struct run *target = start("puppet pause"),
		   *r = start("gil-trace --pid %d", target->pid);

	await(r, "tracing ");
	kill(r->pid, endings[row].signal);
	finish(r);
	kill(target->pid, SIGUSR1);
	ck_assert_int_eq(finish(target), -SIGUSR1);
}

static const struct {
	const char *command, *message, *later_calls;
} failures[] = {
	{ "FAKE_ENABLE=ACK_FAIL FAKE_DISABLE=ACK_FAIL gil-trace",
	  "cannot enable GIL tracing: sysTrace answered ACK_FAIL", DISABLE },
	{ "FAKE_ENABLE='ACK_OK\nACK_FAIL' gil-trace", "ACK_FAIL", DISABLE },
	{ "FAKE_ENABLE=what gil-trace", "no acknowledgement\n  | what",
	  DISABLE },
	{ "FAKE_ENABLE='No active sysTrace instances' gil-trace --backend systrace",
	  "LD_PRELOAD=libsysTrace.so", "" },
	{ "FAKE_DISABLE=ACK_FAIL gil-trace --duration 0.1", "cannot disable",
	  DISABLE },
};

TEST_ROWS_BY(refusal_fails_at_once, failures, command)
{
	const struct run *r = run("env %s", failures[row].command);

	assert_status(r, 1);
	assert_has(r->err, failures[row].message);
	ck_assert(!strstr(r->err, "cannot enable") ||
		  !strstr(r->err, "cannot disable"));
	assert_same(shell("sed 1d calls"), failures[row].later_calls);
}

static const struct refusal refusals[] = {
	{ "gil-trace --pid 12x,7", 2, "not '12x,7'" },
	{ "gil-trace --pid abc", 2, "--pid takes process ids" },
	{ "gil-trace --pid ,", 2, "--pid takes process ids" },
	{ "gil-trace --pid 0", 2, "--pid takes process ids" },
	{ "gil-trace --pid -1", 2, "--pid takes process ids" },
	{ "gil-trace --pid 99999999999", 2, "--pid takes process ids" },
	{ "gil-trace --pid=", 2, "--pid is empty" },
	{ "gil-trace --duration soon", 2,
	  "--duration takes a number of seconds" },
	{ "gil-trace 1234", 2, "a process goes after --pid" },
	{ "gil-trace --pid 1 -- puppet", 2, "not both" },
	{ "gil-trace --backend systrace -o x", 2, "sysTrace cannot take -o" },
	{ "gil-trace --backend systrace -- puppet", 2,
	  "sysTrace cannot run a command" },
	{ "gil-trace -o", 2, "needs a value" },
	{ "gil-trace -ox --no-timeline", 2, "exclude each other" },
	{ "gil-trace -o x --json x", 2, "a file of its own" },
	{ "gil-trace --json - -- puppet", 2, "stdout belongs to the command" },
	{ "gil-trace -- typo", 127, "cannot run typo" },
	{ "gil-trace -o no/x -- puppet", 1, "cannot create no/x" },
	{ "gil-trace --backend builtin --pid 1", 1, "is not CPython" },
	{ "gil-trace --backend builtin --pid 99999", 1,
	  "there is no process 99999" },
	{ "gil-trace --backend builtin", 1, "found no CPython" },
	{ "PATH=/nowhere $(command -v gil-trace) --backend systrace", 1,
	  "sysTrace_cli was not found" },
	{ "puppet filter not-root exec gil-trace --backend systrace", 1,
	  "needs root" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	assert_refused("env", &refusals[row]);
}

TEST(no_instances_means_the_builtin_tracer)
{
	const struct run *r =
		run("env FAKE_ENABLE='No active sysTrace instances' gil-trace");

	assert_status(r, 1);
	assert_has(r->err,
		   "sysTrace has no instances\ngil-trace: found no CPython");
}

TEST(new_result_files_are_listed)
{
	/* The checkout may be under /home, which is about to be covered. */
	shell("cp $(command -v gil-trace) $(command -v sysTrace_cli) .");

	const struct run *r = run(
		"unshare --mount sh -c 'mount -t tmpfs none /home; mkdir -p /home/sysTrace/GIL;"
		"touch -d 2001-01-01 /home/sysTrace/GIL/GIL_1_rank_0.json;"
		"FAKE_RESULT=/home/sysTrace/GIL/GIL_2_rank_0.json PATH=. ./gil-trace --duration 0.1'");

	assert_has(r->out, "trace: /home/sysTrace/GIL/GIL_2_rank_0.json\n");
	assert_lacks(r->out, "GIL_1");
}
