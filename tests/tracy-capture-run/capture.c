/*
 * The capture backend with a fake tracy-capture. extra/capture.c uses the real
 * one.
 */
#include "tests/support/test.h"

#define CLIENT "puppet connect 76 zone z "

const char *suite_prepare(void)
{
	suite_use_fakes();
	return NULL;
}

static const char *saved_zones(void)
{
	return shell("grep -aho '\\[.*' .tracy/*.tracy");
}

TEST(trace_is_named_stamp_dash_name)
{
	const struct run *r =
		run("tracy-capture-run --out=a/b --na //x:y --json j -- " CLIENT
		    "say out exit 3");

	assert_status(r, 3);
	assert_same(r->out, "out\n");
	shell("ls -A a/b | grep -xE '[0-9]{8}-[0-9]{6}-x-y.tracy'; test $(ls -A a/b | wc -l) = 1");
	assert_same(strstr(r->err, "trace: "),
		    shell("echo trace: $PWD/a/b/*; echo"));
	assert_same(shell("jq -r .trace j"), shell("echo $PWD/a/b/*"));
	assert_same(
		shell("jq -c '[.schema, .applet, .backend, .trace_bytes, .workload.exit_status, .exit_status]' j"),
		"[1,\"tracy-capture-run\",\"capture\",13,3,3]");
}

TEST(client_gets_its_environment_and_its_own_options)
{
	const struct run *r = run(
		"env KEPT=yes tracy-capture-run --json j " CLIENT
		"say %%TRACY_NO_EXIT say %%TRACY_ONLY_IPV4 say %%TRACY_ONLY_LOCALHOST say %%KEPT say --help say %%TRACY_PORT");

	assert_same(
		r->out,
		shell("printf '1\\n1\\n1\\nyes\\n--help\\n'; jq .port j; echo"));
	assert_same(run("tracy-capture-run --port $(jq .port j) " CLIENT
			"say %%TRACY_PORT")
			    ->out,
		    shell("jq .port j; echo"));
}

static const struct {
	const char *command, *message;
} searches[] = {
	{ "IREE_TRACY_CAPTURE=variable PATH=$PWD/bin:$PATH tracy-capture-run --capture-tool named",
	  "(./named)" },
	{ "IREE_TRACY_CAPTURE=variable PATH=$PWD/bin:$PATH tracy-capture-run",
	  "(./variable)" },
	{ "IREE_TRACY_CAPTURE=gone PATH=$PWD/bin:$PATH tracy-capture-run",
	  "ignoring IREE_TRACY_CAPTURE=gone" },
	{ "PATH=$PATH:$PWD/bin tracy-capture-run", "/bin/iree-tracy-capture)" },
	{ "tracy-capture-run --backend capture", "/fakes/tracy-capture)" },
};

TEST_ROWS_BY(tool_is_searched_in_order, searches, message)
{
	shell("mkdir bin; for name in named variable bin/iree-tracy-capture; do ln -s $(command -v tracy-capture) $name; done");

	const struct run *r = run("env %s " CLIENT, searches[row].command);

	assert_status(r, 0);
	assert_has(r->err, searches[row].message);
}

static const struct refusal refusals[] = {
	{ "", 2, "no command to run" },
	{ "--", 2, "no command to run" },
	{ "--name -- puppet", 2, "--name needs a value" },
	{ "--port 65536 puppet", 2,
	  "--port takes a whole number from 0 to 65535" },
	{ "--port 80x puppet", 2, "not '80x'" },
	{ "--timeout -1 puppet", 2, "--timeout takes a number of seconds" },
	{ "--timeout nan puppet", 2, "not 'nan'" },
	{ "--time 1 puppet", 2, "unknown option --time" },
	{ "--capture 1 puppet", 2,
	  "could be --capture-tool or --capture-exit-timeout" },
	{ "--backend other puppet", 2, "--backend takes auto|capture|builtin" },
	{ "--json - puppet", 2, "stdout belongs to the command" },
	{ "--json no/j puppet", 1, "cannot create no/j" },
	{ "--capture-tool typo puppet", 1, "cannot use --capture-tool typo" },
	{ "--output-dir /dev/null puppet", 1,
	  "cannot create the folder /dev/null" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	assert_refused("tracy-capture-run", &refusals[row]);
}

TEST(missing_tool_names_the_remedies)
{
	assert_refused(
		"env PATH=/nowhere $(command -v tracy-capture-run)",
		&(struct refusal){ "--backend capture /bin/true", 1,
				   "--capture-tool or IREE_TRACY_CAPTURE" });
}

TEST(capture_may_end_before_the_workload)
{
	assert_status(
		run("tracy-capture-run " CLIENT
		    "disconnect exec sh -c 'until [ -e .tracy/*.tracy ]; do sleep 0.01; done; exit 3'"),
		3);
	assert_same(saved_zones(), "[z]");
}

TEST(timeout_stops_and_saves)
{
	const struct run *r = run(
		"tracy-capture-run --timeout 1.5 puppet block TERM connect 76 await TERM zone late exit 9");

	assert_status(r, 0);
	assert_has(r->err, "timed out after 1.5 s");
	assert_same(saved_zones(), "[late]");
}

static const char *const slow_saves[] = { "slow-busy", "slow-growing",
					  "slow-talking", "foreign",
					  "preempted" };

TEST_STRINGS(save_that_makes_progress_is_waited_for, slow_saves)
{
	const struct run *r = run(
		"env FAKE_CAPTURE=%s tracy-capture-run --capture-exit-timeout 1 " CLIENT,
		slow_saves[row]);

	assert_status(r, 0);
	assert_lacks(r->err, "no progress");
	assert_same(saved_zones(), "[z]");
}

/*
 * A client's socket closes before its exit is visible. If the tool failed in
 * between, the workload would be stopped and its exit status lost, so a child
 * process keeps the socket open.
 */
#define EXITS_FIRST CLIENT "child pause end exit 7"

static const struct {
	const char *name, *mode, *workload;
	int status;
	const char *message, *left;
} failures[] = {
	{ "no file", "no-file", CLIENT, 1, "is empty", "" },
	{ "empty file", "empty", EXITS_FIRST, 7, "is empty", "" },
	{ "truncated file", "cut", EXITS_FIRST, 7, "is cut short",
	  "tracy.part" },
	{ "tool hangs while saving", "hang", CLIENT, 1, "did not finish",
	  "tracy.part" },
	{ "tool hangs before saving", "stuck", CLIENT, 1, "did not finish",
	  "" },
	{ "tool crashes", "crash", "puppet connect 76 pause", 1,
	  "was killed by signal 9", "" },
	{ "tool refuses to start", "refuse", "puppet pause", 1,
	  "  | Cannot open output file", "" },
	{ "no client", "", "puppet", 1, "nothing connected", "" },
	{ "no client, and the command fails", "", "puppet exit 7", 7,
	  "nothing connected", "" },
	{ "older protocol", "", "--backend capture puppet connect 69 pause", 1,
	  "use the tracy-capture of Tracy 0.11.1", "" },
	{ "unknown protocol", "", "--backend capture puppet connect 999 pause",
	  1, "different Tracy versions", "" },
	{ "wrong address", "", "--address 127.0.0.2 " CLIENT, 1,
	  "listens on 127.0.0.1 only", "" },
};

TEST_ROWS(failed_capture_leaves_no_trace_under_its_name, failures)
{
	const struct run *r = run(
		"env FAKE_CAPTURE=%s tracy-capture-run --capture-exit-timeout 0.5 %s",
		failures[row].mode, failures[row].workload);

	assert_status(r, failures[row].status);
	assert_has(r->err, failures[row].message);
	assert_lacks(r->err, "trace: ");
	assert_same(shell("ls .tracy | cut -d. -f2-"), failures[row].left);
}

TEST(trace_survives_the_deletion_of_its_folder)
{
	const struct run *r = run(
		"tracy-capture-run --json j sh -c 'rm -r .tracy; " CLIENT "'");

	assert_status(r, 0);
	assert_has(r->err, "saving it as ");
	assert_same(shell("grep -aho '\\[.*' $(jq -r .trace j)"), "[z]");
}

TEST(wrapper_script_gets_an_ordinary_file_name)
{
	shell("printf '#!/bin/sh\\necho \"$2\" >named; exec tracy-capture \"$@\"' >wrapper; chmod +x wrapper");
	assert_status(run("tracy-capture-run --capture-tool wrapper " CLIENT),
		      0);
	assert_has(shell("cat named"), "-puppet.tracy.capture.part");
	assert_same(saved_zones(), "[z]");
}

TEST(second_stop_request_cancels_a_save)
{
	struct run *r = start(
		"env FAKE_CAPTURE=hang tracy-capture-run --capture-exit-timeout 999 " CLIENT
		"signal-parent TERM pause");

	shell("until [ -s .tracy/*.part ]; do sleep 0.01; done");
	signal_again(r, SIGTERM);
	ck_assert_int_eq(finish(r), -SIGTERM);
	assert_has(r->err, "what was written is in ");
}

TEST(one_interrupt_recovers_a_client_that_is_stuck)
{
	struct run *r = start(
		"tracy-capture-run " CLIENT "ignore INT signal-parent INT "
		"exec sh -c 'until [ -e .tracy/*.tracy ]; do sleep 0.01; done'");

	ck_assert_int_eq(finish(r), 0);
	assert_same(saved_zones(), "[z][interrupted]");
}

TEST(client_in_the_background_is_waited_for)
{
	assert_status(
		run("tracy-capture-run puppet daemon sleep 600 connect 76 zone z end"),
		0);
	assert_same(saved_zones(), "[z]");
}

TEST(client_that_stays_in_the_background_is_ended)
{
	assert_status(
		run("tracy-capture-run --capture-exit-timeout 1 puppet daemon connect 76 zone z pause end"),
		0);
	assert_same(saved_zones(), "[z]");
}

TEST(port_in_use_is_a_warning)
{
	shell("tracy-capture-run --json j " CLIENT);

	struct run *other = start(
		"env TRACY_PORT=$(jq .port j) puppet connect 76 zone other");

	shell("until grep -q \":$(printf %%04X $(jq .port j)) 0*:0000 0A\" /proc/net/tcp; do sleep 0.01; done");
	assert_has(run("tracy-capture-run --port $(jq .port j) puppet")->err,
		   "something already listens");
	finish(other);
}

TEST(runs_at_once_get_distinct_names)
{
	shell("for i in 1 2 3 4 5 6; do tracy-capture-run puppet connect 76 zone $i & done; wait");
	assert_same(shell("grep -aho '\\[.*' .tracy/* | sort | xargs"),
		    "[1] [2] [3] [4] [5] [6]");
}
