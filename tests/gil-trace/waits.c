/* The cheap methods' waits, and the warning about the exact methods' cost. */
#include "tests/gil-trace/helpers.h"

const char *suite_prepare(void)
{
	return isolate_with_python();
}

static const char *const cheap_methods[] = { "futex", "sample" };

/* Both tracers watch the same process at once, so the machine's load cancels.
 */
TEST_STRINGS(waits_agree_with_those_of_uprobes, cheap_methods)
{
	struct run *target = start_python("starves");
	struct run *exact = start(
		"gil-trace --no-timeline --json exact --method uprobe --pid %d",
		target->pid);

	await(exact, "tracing ");

	struct run *r = start_tracing(cheap_methods[row], target);

	shell("sleep 2; kill -USR1 %d", target->pid);
	finish(target);
	ck_assert_int_eq(finish(exact), 0);
	ck_assert_int_eq(finish(r), 0);
	assert_has(r->out, "busy blocked ");
	assert_same(shell("jq '.processes[0].waits_estimated' j"),
		    row ? "true" : "false");
	ck_assert_double_eq_tol(
		strtod(shell("jq -s 'map(.processes[0] | .wall_s as $all | .threads[] | select(.name == \"MainThread\").wait.total_s / $all)"
			     " | .[0] / .[1]' j exact"),
		       NULL),
		1, 0.2);
}

/* The victims wake every 5 ms to ask for the GIL, which must not split the
 * wait. */
TEST(futex_method_joins_the_sleeps_of_one_wait)
{
	const struct run *r =
		run(TRACE "--method futex " PYTHON SCRIPT "planted");

	assert_status(r, 0);
	assert_has(r->err, "Waits are timed");
	assert_lacks(r->err, "held       never");
	assert_same(
		shell("jq '[.processes[0].threads[] | select(.name // \"\" | startswith(\"worker\")).wait.max_s] | max > 0.05' j"),
		"true");
}

TEST(futex_method_has_no_event_for_a_free_gil)
{
	const struct run *r =
		run(TRACE "--method futex " PYTHON SCRIPT "hurries");

	assert_status(r, 0);
	assert_lacks(r->err, "warning:");
	assert_same(
		shell("jq -c '.processes[0] | [.events < 10000, .contended_s]' j"),
		"[true,0]");
}

TEST(futex_method_names_the_right_that_it_lacks)
{
	assert_refused("puppet filter docker exec " TRACE,
		       &(struct refusal){ "--method futex puppet append ran 1",
					  1,
					  "the futex method is unavailable" });
}

/* A copy of glibc under musl's name stands in for a Python on musl. */
TEST(waits_that_cannot_be_seen_are_not_reported_as_none)
{
	shell("cp $(ldd " PYTHON " | grep -o '/.*libc.so.6') ld-musl.so");

	struct run *target =
		start("env LD_PRELOAD=./ld-musl.so " PYTHON SCRIPT "lopsided");

	await(target, "ready");
	assert_has(
		run(TRACE "--method sample --duration 1 --pid %d", target->pid)
			->out,
		"The GIL was held ~");
	assert_same(
		shell("jq -c '.processes[0] | [.contended_s, .threads[0].wait]' j"),
		"[null,null]");
	assert_has(run(TRACE "--method futex --pid %d", target->pid)->err,
		   "uses musl");
	kill(target->pid, SIGUSR1);
	finish(target);
}

TEST(costly_run_gets_one_warning_that_names_cheaper_methods)
{
	const struct run *r = run(
		"gil-trace --no-timeline --quiet --method breakpoint " PYTHON
			SCRIPT "hurries");

	assert_status(r, 0);
	assert_has(r->err, "--method futex times the waits");
	assert_lacks(strstr(r->err, "--method futex"), "events a second");
	assert_lacks(run(TRACE "--method uprobe " PYTHON SCRIPT "spawned")->err,
		     "events a second");
}
