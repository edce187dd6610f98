/*
 * Commands and checks for the suites that run the built-in tracer on a Python.
 */
#ifndef TEST_GIL_HELPERS_H
#define TEST_GIL_HELPERS_H

#include "tests/support/test.h"

#define PYTHON "/usr/bin/python3"

/* The timeline goes to the file t, and the JSON report to the file j. */
#define TRACE "gil-trace --backend builtin -o t --json j "
#define STACKS " $TESTS/workloads/gil-stacks.py "
#define SCRIPT " $TESTS/workloads/gil.py "

/* The threads of the program "truth" that note when they run bytecode. */
#define WITNESSES "MainThread early-0 early-1 laté worker-0 worker-1"

/* The exact methods come first. */
static const char *const methods[] = { "uprobe", "breakpoint", "futex",
				       "sample" };

enum {
	EXACT_METHODS = 2,
};

/*
 * For a test that runs each row of a table with each of the first `count`
 * methods: the table's index is row / count, and the method's is row % count.
 */
static inline const char *with_method(const char *name, int row, int count)
{
	static char labels[256][64];
	static size_t used;

	if (used == LENGTH(labels))
		abort();
	snprintf(labels[used], sizeof *labels, "%s, %s", name,
		 methods[row % count]);
	return labels[used++];
}

/* For suite_prepare(). The exact methods need root and debug registers. */
static inline const char *need_exact_methods(void)
{
	/* NOLINTNEXTLINE(cert-env33-c): run() works only inside a test. */
	if (system("profbox --doctor 2>&1 | grep -qE 'the (uprobe|breakpoint) method'"))
		return NULL;
	return "it needs uprobes, and so root, and hardware breakpoints; see profbox --doctor";
}

/* For suite_prepare(), in a suite that traces Debian's Python. */
static inline const char *need_python(void)
{
	return access(PYTHON, X_OK) ? "python3 is not installed"
				    : need_exact_methods();
}

/* The same, for a suite that needs private namespaces too. */
static inline const char *isolate_with_python(void)
{
	const char *missing = need_python();

	return missing ? missing : suite_isolate();
}

static inline struct run *start_python(const char *program)
{
	struct run *target = start(PYTHON SCRIPT "%s", program);

	await(target, "ready");
	return target;
}

static inline void end_python(struct run *target)
{
	kill(target->pid, SIGUSR1);
	ck_assert_int_eq(finish(target), -SIGUSR1);
}

static inline struct run *start_tracing(const char *method,
					const struct run *target)
{
	struct run *r =
		start(TRACE "--method %s --pid %d", method, target->pid);

	await(r, "tracing ");
	return r;
}

/*
 * After a trace of "truth", check that each witness ran only inside its holds.
 * Returns the names that the timeline gives the witnesses.
 */
static inline const char *check_witnesses(void)
{
	assert_same(
		shell("jq -c '[.lost_events, .estimated, (.processes | length >= 3)]' j"),
		"[0,false,true]");
	return shell("LC_ALL=C.UTF-8 " PYTHON
		     " $TESTS/workloads/gil-truth.py t");
}

/* The names of the victims of hog's longest hold, as a JSON array. */
static inline const char *victims_of_longest_hold(void)
{
	return shell(
		"jq -c '.processes[0] | . as $p | first(.longest_holds[] | select(.function // \"\" | startswith(\"hog\"))).victims"
		" | map(.tid as $t | $p.threads[] | select(.tid == $t).name) | sort' j");
}

/*
 * Check a trace of "planted". However busy the machine is, the long hold lasts
 * between half a second and the time that the program printed. A sampler can be
 * late at either end.
 */
static inline void check_planted_hold(const struct run *r, bool exact)
{
	const double slack = exact ? 0.001 : 0.15;

	assert_status(r, 0);
	assert_has(r->err, "MainThread in hog (gil.py:");

	const double length = strtod(
		shell("jq '.processes[0].longest_holds | map(select(.function // \"\" | startswith(\"hog\")))[0].hold_s' j"),
		NULL);

	ck_assert_double_gt(length, 0.5 - slack);
	ck_assert_double_lt(length, strtod(r->out, NULL) + slack);
	assert_same(victims_of_longest_hold(), "[\"worker-0\",\"worker-1\"]");
}

/* "gil-stacks.py:N", for the line of that file that ends in this comment. */
static inline const char *planted_line(const char *comment)
{
	return shell(
		"cd $TESTS/workloads; grep -Hn '# %s$' gil-stacks.py | cut -d: -f1,2",
		comment);
}

static inline void check_first_line(const char *report, const char *comment)
{
	char line[256];

	snprintf(line, sizeof line, "%.*s", (int)strcspn(report, "\n"), report);
	assert_has(line, shell("echo '(%s) made other threads wait'",
			       planted_line(comment)));
}

/*
 * Trace a leaf that is called from two places at three to one. The program runs
 * for 1300 samples or more, which puts five points at four standard errors.
 */
static inline void check_three_to_one(const char *python)
{
	const struct run *r =
		run(TRACE "--quiet --method breakpoint --folded f -- %s" STACKS
			  "three_to_one 4.5",
		    python);
	const double truth = strtod(r->out, NULL);

	assert_status(r, 0);
	write_file("report", r->err, strlen(r->err));

	const char *share = shell(
		"awk '/often \\(%s\\);leaf/ { a += $NF } /seldom \\(%s\\);leaf/ { b += $NF } END { print 100 * a / (a + b) }' f",
		planted_line("often"), planted_line("seldom"));

	ck_assert_double_eq_tol(strtod(share, NULL), truth, 5);
	share = shell(
		"jq '.blocking_lines[0] | 100 * .paths[0].time_s / .time_s' j");
	ck_assert_double_eq_tol(strtod(share, NULL), truth, 5);
	check_first_line(shell("grep -v ^gil-trace: report"), "leaf");
}

#endif
