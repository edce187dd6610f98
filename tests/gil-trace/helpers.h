/* What gil-trace must do on any Python. A suite defines python(), and includes
 * this. */
#ifndef TEST_GIL_H
#define TEST_GIL_H

#include "tests/support/test.h"

/* The path of the Python for a row, of PYTHONS. */
static const char *python(int row);

#define TRACE "gil-trace --backend builtin -o t --json j "
#define SCRIPT " $TESTS/workloads/gil.py "
#define WITNESSES "MainThread early-0 early-1 laté worker-0 worker-1"

/* A row of these tests is a Python and a method. */
static const char *method(int row)
{
	return (const char *const[]){ "uprobe", "breakpoint",
				      "sample" }[row / PYTHONS];
}

/* Without root or debug registers, the doctor knows what is missing. */
static const char *need_exact_methods(void)
{
	/* NOLINTNEXTLINE(cert-env33-c): run() works only inside a test. */
	if (system("profbox --doctor 2>&1 | grep -qE 'the (uprobe|breakpoint) method'"))
		return NULL;
	return "it needs uprobes, and so root, and hardware breakpoints; see profbox --doctor";
}

static const char *check_truth(void)
{
	assert_same(
		shell("jq -c '[.lost_events, .estimated, (.processes | length >= 3)]' j"),
		"[0,false,true]");
	return shell(
		"LC_ALL=C.UTF-8 /usr/bin/python3 $TESTS/workloads/gil-truth.py t");
}

static struct run *start_tracing(const char *prefix, const char *options,
				 const struct run *target)
{
	struct run *r =
		start("%s " TRACE "%s --pid %d", prefix, options, target->pid);

	await(r, "tracing ");
	return r;
}

TEST_TIMES(launched_threads_run_only_inside_their_holds, 2 * PYTHONS)
{
	assert_status(run(TRACE "--method %s -- %s" SCRIPT "truth", method(row),
			  python(row % PYTHONS)),
		      0);
	assert_same(check_truth(), WITNESSES);
}

TEST_TIMES(attached_threads_run_only_inside_their_holds, 2 * PYTHONS)
{
	struct run *target =
		start("%s" SCRIPT "truth wait", python(row % PYTHONS));
	char options[32];

	snprintf(options, sizeof options, "--method %s", method(row));
	await(target, "ready");

	struct run *r = start_tracing("", options, target);

	shell("touch go");
	ck_assert_int_eq(finish(target), 0);
	ck_assert_int_eq(finish(r), 0);
	assert_same(check_truth(), WITNESSES);
	assert_same(shell("jq -r .stopped_by j"), "exit");
}

TEST_TIMES(planted_hold_has_its_length_function_and_victims, 3 * PYTHONS)
{
	const struct run *r = run(TRACE "--method %s -- %s" SCRIPT "planted",
				  method(row), python(row % PYTHONS));
	const bool sampled = row >= 2 * PYTHONS;

	assert_status(r, 0);
	assert_has(r->err, "MainThread in hog (gil.py:");
	/* The program has timed the call itself. Samples are less sharp. */
	assert_same(
		shell("jq --argjson real %s '.processes[0].longest_holds[] | select(.function // \"\" | startswith(\"hog\")) | select(.hold_s > 0.1)"
		      " | .hold_s - $real | fabs < %s' j",
		      strtok((char *)r->out, "\n"), sampled ? "0.1" : "0.01"),
		"true");
	assert_same(
		shell("jq -c '.processes[0] | . as $p | .longest_holds[0].victims | if . then map(.tid as $t | $p.threads[] | select(.tid == $t).name) | sort else . end' j"),
		sampled ? "null" : "[\"worker-0\",\"worker-1\"]");
}

#endif
