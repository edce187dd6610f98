/* That a tracer ends, and what it leaves behind: the target, and uprobes. */
#include "tests/gil-trace/helpers.h"

const char *suite_prepare(void)
{
	return isolate_with_python();
}

/* Run shell commands in tracefs, which the machine need not have mounted. */
#define IN_TRACEFS(commands)                                                                                      \
	"unshare --mount sh -c 'mount -t tracefs none /sys/kernel/tracing 2>&-; cd /sys/kernel/tracing;" commands \
	"'"

/* The number of uprobes that tracers in this pid namespace have defined. */
static const char *count_our_probes(void)
{
	return shell(IN_TRACEFS(
		"grep -c profbox_$(stat -Lc %%i /proc/self/ns/pid)_ uprobe_events || :"));
}

/* The probe stands for one that a live run has defined but not yet opened. */
TEST(probe_from_another_pid_namespace_stays_while_a_run_is_alive)
{
	struct run *target = start_python("forks");
	struct run *r = start_tracing("uprobe", target);

	shell(IN_TRACEFS("echo p:profbox_1_1/gil0 " PYTHON
			 ":0 >>uprobe_events"));
	assert_status(
		run("gil-trace --method uprobe -o other --duration 0.1 --pid %d",
		    target->pid),
		0);
	assert_same(
		shell(IN_TRACEFS(
			"grep -c profbox_1_1/ uprobe_events; echo -:profbox_1_1/gil0 >>uprobe_events || :")),
		"1");
	shell("touch stop");
	ck_assert_int_eq(finish(target), 0);
	ck_assert_int_eq(finish(r), 0);
}

static const struct {
	const char *name;
	int signal;
} endings[] = { { "INT", SIGINT }, { "HUP", SIGHUP }, { "KILL", SIGKILL } };

TEST_LABELLED(target_keeps_forking_however_the_tracer_ends, 2 * LENGTH(endings),
	      with_method(endings[row / 2].name, row, 2))
{
	struct run *target = start_python("forks");
	struct run *r = start_tracing(methods[row % 2], target);
	const int signal = endings[row / 2].signal;

	assert_same(count_our_probes(), row % 2 ? "0" : "2");
	shell("until [ -s t.part ]; do sleep 0.01; done");
	kill(r->pid, signal);
	ck_assert_int_eq(finish(r), signal == SIGKILL ? -SIGKILL : 0);
	if (signal == SIGKILL)
		assert_status(run(TRACE "--duration 0.1 --pid %d", target->pid),
			      0);
	assert_same(count_our_probes(), "0");
	assert_same(shell("jq '.traceEvents | length > 0' t; touch stop"),
		    "true");
	ck_assert_int_eq(finish(target), 0);
}

/* The child has none of the tracer's events, so its exit is not recorded. */
TEST_STRINGS(tracer_ends_after_attaching_during_a_fork, methods)
{
	struct run *target = start(PYTHON " $TESTS/workloads/gil-slow-fork.py");

	await(target, "forking");

	struct run *r = start_tracing(methods[row], target);

	shell("touch go");
	ck_assert_int_eq(finish(target), 0);
	ck_assert_int_eq(finish(r), 0);
	assert_same(shell("jq -r .stopped_by j"), "exit");
}

/* Nor is its exec, after which it is no Python that the tracer could wait for.
 */
TEST_STRINGS(tracer_ends_after_an_exec_that_has_no_record, methods)
{
	shell("mkfifo end");

	struct run *target =
		start(PYTHON " $TESTS/workloads/gil-slow-fork.py cat end");

	await(target, "forking");

	struct run *r = start_tracing(methods[row], target);

	shell("touch go");
	ck_assert_int_eq(finish(r), 0);
	assert_same(shell("jq -r .stopped_by j"), "exit");
	shell(": >end");
	ck_assert_int_eq(finish(target), 0);
	await_orphans();
}

/* A fork fails if its child cannot inherit all of the breakpoints. */
TEST(attaching_with_breakpoints_makes_no_fork_fail)
{
	struct run *target = start(PYTHON " $TESTS/workloads/gil-fork-tree.py");

	await(target, "ready");
	for (int i = 0; i < 5; i++)
		assert_status(
			run(TRACE
			    "--quiet --method breakpoint --duration 0.2 --pid %d >report",
			    target->pid),
			0);
	shell("touch stop");
	ck_assert_int_eq(finish(target), 0);
	await_orphans();
	assert_same(target->err, "");
}
