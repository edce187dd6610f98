/*
 * d8-perf --pid, on the node at $TEST_NODE or else the one on PATH. Inspectors
 * open their ports in a private network.
 */
#include <sys/wait.h>

#include "tests/support/test.h"

#define ATTACH "d8-perf --perf-data-dir out --json j --pid %d "
#define HOTTEST "jq -r '.report.functions[0].name' j"

const char *suite_prepare(void)
{
	return suite_isolate();
}

/*
 * A struct run is reused after a few commands, so tests keep only the pid. The
 * node writes to a file, since nothing would read a pipe.
 */
static pid_t start_node(const char *prefix, const char *options,
			const char *program)
{
	static int count;
	char command[512];

	snprintf(
		command, sizeof command,
		"exec %s \"${TEST_NODE:-node}\" %s $TESTS/workloads/attach.js %s >log%d 2>&1 </dev/null",
		prefix, options, program, ++count);

	const pid_t pid = fork();

	if (!pid)
		_exit(execl("/bin/sh", "sh", "-c", command, NULL));
	shell("until grep -qs ready log%d; do kill -0 %d; sleep 0.02; done",
	      count, pid);
	return pid;
}

static int wait_for(pid_t pid)
{
	int status;

	ck_assert_int_eq(waitpid(pid, &status, 0), pid);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/* The process is still running, and has this many ports. End it. */
static void assert_unharmed(pid_t pid, int ports)
{
	ck_assert_int_eq(waitpid(pid, NULL, WNOHANG), 0);
	ck_assert_int_eq(
		strtol(shell("cat /proc/%d/net/tcp* | grep -c ' 0A ' || :",
			     pid),
		       NULL, 10),
		ports);
	kill(pid, SIGKILL);
	ck_assert_int_eq(wait_for(pid), -SIGKILL);
}

static pid_t child_of(pid_t pid)
{
	return (pid_t)strtol(shell("cat /proc/%d/task/%d/children", pid, pid),
			     NULL, 10);
}

TEST(workers_are_threads_of_a_recording_that_can_be_read_again)
{
	const pid_t node = start_node("", "", "workers");
	const struct run *r = run(ATTACH "--timeout 1.3", node);

	assert_status(r, 0);
	assert_has(r->out, "hotFunction");
	assert_unharmed(node, 0);
	assert_same(shell("stat -c %%a out/*.inspector"), "600");
	assert_same(
		shell("jq -c '[.backend, .pid == %d, ([.report.threads[].name | ascii_downcase] | sort), .partial]' j",
		      node),
		"[\"engine\",true,[\"main\",\"worker 1\"],false]");
	assert_same(
		shell("grep -l workerFunction out/*.html | wc -l; for thread in main 1; do d8-perf --report out --thread $thread --json - |"
		      "jq -r '[.report.functions[].name | select(endswith(\"Function\"))] | unique[]'; done;"
		      "d8-perf --report out --baseline out --json - | jq -r .comparison.verdict"),
		"1\nhotFunction\nworkerFunction\nsame");
}

TEST(source_map_applies_now_and_after_the_script_is_gone)
{
	/* This maps each of the first 30 lines to the same line of app.ts. */
	shell("mkdir workloads; cd workloads; cp $TESTS/workloads/attach.js .; echo '//# sourceMappingURL=map' >>attach.js;"
	      "jq -n '{version: 3, sources: [\"app.ts\"], names: [], mappings: (\"AAAA\" + \";AACA\" * 29)}' >map");

	const pid_t node = start_node(
		"sh -c 'exec \"$0\" workloads/attach.js busy'", "", "");

	assert_status(run(ATTACH "--timeout 0.5", node), 0);
	assert_unharmed(node, 0);
	assert_same(
		shell("rm -r workloads; d8-perf --report out --json later >/dev/null;"
		      "jq -r '.report.functions[] | select(.name == \"hotFunction\").file[-6:]' j later"),
		"app.ts\napp.ts");
}

static const char *const stuck_programs[] = { "stuck", "stuck-worker" };

TEST_STRINGS(stuck_function_is_named_and_not_its_caller, stuck_programs)
{
	const pid_t node = start_node("", "", stuck_programs[row]);

	assert_status(run(ATTACH "--timeout 0.5", node), 0);
	assert_unharmed(node, 0);
	assert_same(
		shell("jq -c '.report.functions | [.[0].name, (.[] | select(.name == \"caller\") | .self.share < 0.2)]' j"),
		"[\"stuckFunction\",true]");
	if (!row)
		assert_has(shell("jq -c .report.blocked j"), "stuckFunction");
}

TEST(node_that_is_stuck_in_a_regular_expression_runs_on)
{
	const pid_t node = start_node("", "", "regexp");

	assert_status(run(ATTACH "--timeout 0.3", node), 0);
	assert_unharmed(node, 0);
	assert_has(shell("jq -r '.report.functions[].name' j"), "regexp");
}

TEST(server_fails_no_request_and_keeps_no_port_after_fifty_random_stops)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	const pid_t server = start_node("", "", "server 8000");
	const pid_t client = start_node("", "", "client 8000");

	assert_status(run(ATTACH "--timeout 1", server), 0);
	assert_has(shell("jq -r '.report.functions[].name' j"), "hotFunction");
	for (int i = 0; i < 50; i++) {
		struct run *r = start(ATTACH, server);

		/* Half of the stops fall into the start, and half after it. */
		if (i % 2)
			await(r, "sampling");
		usleep(draw(150000));
		kill(r->pid, signals[draw(LENGTH(signals))]);
		/* Another signal is a second request, which cuts waits short.
		 */
		if (!draw(4))
			kill(r->pid, SIGTERM);
		finish(r);
		ck_assert_msg(
			!strcmp(shell("cat /proc/net/tcp* | grep -c ' 0A '"),
				"1"),
			"a port is open after stop %d:\n%.900s", i, r->err);
	}
	kill(client, SIGUSR2);
	ck_assert_int_eq(wait_for(client), 0);
	assert_unharmed(server, 1);
}

static const struct {
	const char *name;
	int number;
} fatal_signals[] = {
	{ "QUIT", SIGQUIT },
	{ "PROF", SIGPROF },
	{ "ABRT", SIGABRT },
};

TEST_ROWS_BY(fatal_signal_takes_effect_after_the_inspector_is_closed,
	     fatal_signals, name)
{
	const pid_t node = start_node("", "", "busy");
	struct run *r = start("prlimit --core=0 " ATTACH, node);

	await(r, "sampling");
	kill(r->pid, fatal_signals[row].number);
	finish(r);
	assert_status(r, -fatal_signals[row].number);
	assert_unharmed(node, 0);
	shell("test -s out/*.inspector");
}

TEST(inspector_is_closed_in_a_program_that_replaced_the_global_process)
{
	const pid_t node = start_node("", "", "mock-process");

	assert_status(run(ATTACH "--timeout 0.1", node), 0);
	assert_unharmed(node, 0);
}

TEST(failed_write_ends_the_recording_and_keeps_what_was_written)
{
	const pid_t node = start_node("", "", "busy");
	struct run *r = start(ATTACH, node);

	shell("until [ $(cat out/*.part | wc -l) -ge 3 ]; do sleep 0.05; done;"
	      "prlimit --pid %d --fsize=$(cat out/*.part | wc -c)",
	      r->pid);
	finish(r);
	assert_status(r, 1);
	assert_has(r->err, "File too large");
	assert_unharmed(node, 0);
	assert_has(run("d8-perf --report out/*.part")->out, "hotFunction");
}

TEST(exit_of_the_target_ends_the_recording_and_keeps_its_status)
{
	const pid_t node = start_node("", "", "workers");
	struct run *r = start(ATTACH, node);

	await(r, "sampling");
	kill(node, SIGUSR2);
	ck_assert_int_eq(wait_for(node), 5);
	finish(r);
	assert_status(r, 0);
	assert_same(shell("jq '.samples > 0' j"), "true");
}

TEST(killed_target_leaves_the_pieces_that_were_collected)
{
	const pid_t node = start_node("", "", "busy");
	struct run *r = start(ATTACH, node);

	shell("until grep -qs hotFunction out/*.part; do sleep 0.05; done");
	assert_unharmed(node, 1);
	finish(r);
	assert_status(r, 0);
	assert_has(r->err, "last samples");
	assert_has(run("d8-perf --report out")->out, "hotFunction");
}

TEST(workers_may_start_exit_and_be_terminated_meanwhile)
{
	const pid_t node = start_node("", "", "short-workers");
	struct run *r = start(ATTACH, node);

	await(r, "sampling");
	kill(node, SIGUSR2);
	shell("until grep -q gone log1; do sleep 0.05; done");
	kill(r->pid, SIGINT);
	finish(r);
	assert_status(r, 0);
	assert_unharmed(node, 0);
	assert_has(shell("jq -r '.report.functions[].name' j"),
		   "workerFunction");
}

TEST(blocked_node_is_waited_for_so_that_its_inspector_can_be_closed)
{
	shell("mkfifo gate");

	const pid_t node = start_node("", "", "blocked");
	struct run *r = start(ATTACH, node);

	await(r, "still waiting");
	kill(r->pid, SIGINT);
	shell(": >gate");
	finish(r);
	assert_status(r, 0);
	assert_unharmed(node, 0);
}

static const struct {
	const char *prefix, *options, *ours;
	int ports;
} inspectors[] = {
	{ "", "--inspect", "", 1 },
	{ "env NODE_OPTIONS=--inspect=127.0.0.1:9300", "--no-warnings", "", 1 },
	{ "", "--title=renamed --inspect=9301", "--inspect-port 9301", 1 },
	{ "", "--inspect-port 9302", "", 0 },
	{ "", "--inspect-port=0", "", 0 },
};

TEST_ROWS_BY(inspector_is_left_as_it_was_found, inspectors, options)
{
	const pid_t node = start_node(inspectors[row].prefix,
				      inspectors[row].options, "busy");

	assert_status(
		run(ATTACH "--timeout 0.1 %s", node, inspectors[row].ours), 0);
	assert_unharmed(node, inspectors[row].ports);
}

static const struct {
	const char *options, *program, *message;
} unfit_nodes[] = {
	{ "", "listener", "has its own SIGUSR1 listener" },
	{ "", "former-listener", "does not handle SIGUSR1" },
	{ "", "cluster", "is the primary of a cluster" },
	{ "--inspect-publish-uid=stderr", "busy", "hides its inspector" },
};

TEST_ROWS_BY(node_that_a_signal_could_harm_is_left_alone, unfit_nodes, message)
{
	const pid_t node = start_node("", unfit_nodes[row].options,
				      unfit_nodes[row].program);
	char arguments[32];

	snprintf(arguments, sizeof arguments, "--pid %d", node);
	assert_refused(
		"d8-perf",
		&(struct refusal){ arguments, 1, unfit_nodes[row].message });
	assert_unharmed(node, 0);
	await_orphans();
	assert_same(shell("cat log1"), "ready");
}

static const char *const other_programs[] = {
	"sleep 600",
	"/usr/bin/python3 -c 'import os, signal, time; signal.signal(signal.SIGUSR1, lambda *_: os._exit(1)); time.sleep(600)'",
};

TEST_STRINGS(other_program_is_left_alone, other_programs)
{
	const pid_t pid = start("%s", other_programs[row])->pid;
	const struct run *r = run(ATTACH "--no-listener-check", pid);

	assert_status(r, 1);
	assert_has(r->err, "which is not a node");
	assert_unharmed(pid, 0);
}

TEST(stopped_node_is_not_signalled)
{
	const pid_t node = start_node("", "", "busy");

	kill(node, SIGSTOP);
	waitpid(node, NULL, WUNTRACED);
	assert_has(run(ATTACH, node)->err, "is stopped");
	assert_same(
		shell("awk '/^ShdPnd/ { print $2 + 0 }' /proc/%d/status", node),
		"0");
	assert_unharmed(node, 0);
}

TEST(inspector_of_another_process_is_not_used)
{
	const pid_t other = start_node("", "--inspect", "busy");
	const pid_t node = start_node("", "", "busy");
	const struct run *r = run(ATTACH, node);

	assert_status(r, 1);
	assert_has(r->err, "another process listens on port 9229");
	assert_lacks(shell("cat log1 log2"), "attached");
	assert_unharmed(node, 1);
	assert_unharmed(other, 1);
}

/* The container has its own pids and network, and a script that only it sees.
 */
#define CONTAINER                                                                                 \
	"unshare --kill-child --mount-proc -pn sh -c 'ip link set lo up; mkdir -p inside;"        \
	"mount -t tmpfs none inside; cd inside; node=$1; shift; cp $TESTS/workloads/attach.js .;" \
	"exec $node $1 attach.js $3' sh"

static const struct {
	const char *option, *backend;
} containers[] = {
	{ "--no-warnings", "engine" },
	{ "--perf-prof", "builtin" },
};

TEST_ROWS_BY(node_in_a_container_is_profiled_with_its_source, containers,
	     backend)
{
	const pid_t parent =
		start_node(CONTAINER, containers[row].option, "workers");
	const pid_t node = child_of(parent);

	assert_status(run(ATTACH "--timeout 1" LOW_RATE, node), 0);
	assert_same(shell("jq -r .backend j; ls inside"),
		    containers[row].backend);
	assert_same(shell("cat /proc/%d/net/tcp* | grep -c ' 0A ' || :", node),
		    "0");
	assert_unharmed(parent, 0);
	await_orphans();
	shell("grep -q 1000033 out/*.html");
}

static const char *const code_lists[] = { "--perf-basic-prof",
					  "--perf-prof --perf-basic-prof" };

TEST_STRINGS(node_that_lists_its_code_is_sampled_without_the_inspector,
	     code_lists)
{
	const pid_t node = start_node("", code_lists[row], "stuck-worker");

	shell("rm /tmp/perf-%d.map", node);
	assert_status(run(ATTACH "--timeout 0.5" LOW_RATE, node), 0);
	assert_unharmed(node, 0);
	assert_same(shell("jq -r .backend j; " HOTTEST
			  "; cat log1; rm -f jit-*;"
			  "d8-perf --report out --json j >/dev/null; " HOTTEST),
		    "builtin\nstuckFunction\nready\nstuckFunction");
}

static const struct refusal refusals[] = {
	{ "--pid 4000000", 1, "there is no process 4000000" },
	{ "--pid 1 node", 2, "runs nothing" },
	{ "--pid 1 --runs 2", 2, "no effect with --pid" },
	{ "--pid 1 --backend perf", 2, "does not use perf" },
	{ "--pid 1 --backend builtin", 1, "writes no jitdump or perf map" },
	{ "--pid 1 --freq x", 2, "--freq takes" },
	{ "--inspect-port 1 node", 2, "need --pid" },
};

TEST_ROWS_BY(bad_command_line_is_refused, refusals, arguments)
{
	assert_refused("d8-perf", &refusals[row]);
}
