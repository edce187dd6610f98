/* Tracing a whole service: existing children, and threads summed by pool. */
#include "tests/gil-trace/helpers.h"

#define POOL "a pool whose name is longer than any column of the report is wide"

const char *suite_prepare(void)
{
	return isolate_with_python();
}

/* The command gets a process group, so that end_group() ends all of it. */
static struct run *start_group(const char *command)
{
	struct run *target = start("setsid %s", command);

	await(target, "ready");
	return target;
}

static void end_group(struct run *target)
{
	kill(-target->pid, SIGKILL);
	finish(target);
	await_orphans();
}

static const struct {
	const char *name, *command;
} masters[] = {
	{ "Python", PYTHON SCRIPT "service" },
	{ "two shells", "sh -c 'sh -c \"" PYTHON SCRIPT "service; :\"; :'" },
};

TEST_LABELLED(existing_children_are_traced, 4 * LENGTH(masters),
	      with_method(masters[row / 4].name, row, 4))
{
	struct run *target = start_group(masters[row / 4].command);
	const struct run *r = run(TRACE "--method %s --duration 0.7 --pid %d",
				  methods[row % 4], target->pid);

	assert_status(r, 0);
	assert_has(r->out, " threads " POOL "_*\n");
	assert_same(
		shell("jq -c '[.partial, ([.processes[].held_s > 0.2] | sort)]' j"),
		"[false,[false,true,true]]");
	end_group(target);
}

TEST(no_children_leaves_them_out)
{
	struct run *target = start_group(masters[0].command);

	assert_status(
		run(TRACE "--no-children --duration 0.1 --pid %d", target->pid),
		0);
	ck_assert_int_eq(
		strtol(shell("jq '[.processes[].pid] | add' j"), NULL, 10),
		target->pid);
	end_group(target);
	target = start_group(masters[1].command);
	assert_refused(TRACE "--no-children --pid",
		       &(struct refusal){ shell("echo %d", target->pid), 1,
					  "is not CPython" });
	end_group(target);
	assert_refused(TRACE,
		       &(struct refusal){ "--no-children", 2, "needs --pid" });
}

TEST_STRINGS(later_child_of_a_launcher_is_traced_until_the_launcher_ends,
	     methods)
{
	struct run *target = start_group("sh -c '" PYTHON SCRIPT
					 "truth wait; sleep 0.2; " PYTHON SCRIPT
					 "spawned; :'");
	struct run *r = start_tracing(methods[row], target);

	shell("touch go");
	ck_assert_int_eq(finish(target), 0);
	ck_assert_int_eq(finish(r), 0);
	assert_same(
		shell("jq '[.processes[] | select(.command | endswith(\"spawned\"))] | length' j"),
		"2");
	if (row < EXACT_METHODS)
		assert_has(check_witnesses(), "early-0 early-1");
}

TEST(request_threads_are_summed_in_one_row)
{
	const struct run *r = run(TRACE PYTHON SCRIPT "requests");

	assert_status(r, 0);
	assert_has(r->err, "85 threads Thread-* (wait)\n");
	assert_same(
		shell("jq -c '.processes[0] | [([.threads[].name] | unique | length), (.pools | length),"
		      " ([.threads[].hold.count] | add) == ([.pools[].hold.count] | add)]' j"),
		"[86,2,true]");
}
