/* Whole stacks and the report's opening, on Debian's stripped python3. */
#include "tests/gil-trace/helpers.h"

const char *suite_prepare(void)
{
	return need_python();
}

TEST(two_callers_of_a_leaf_get_their_shares)
{
	check_three_to_one(PYTHON);
}

TEST_STRINGS(thread_that_starves_an_event_loop_is_named_first, methods)
{
	const struct run *r = run(TRACE "--quiet --method %s -- " PYTHON STACKS
					"starves_loop 0.5",
				  methods[row]);

	assert_status(r, 0);
	check_first_line(r->err, "parse");
	assert_has(r->err, "inside JSONDecoder.raw_decode (");
	assert_has(r->err, "victims in EpollSelector.select (selectors.py:");
	assert_has(r->err, ") < ... < starves_loop (gil-stacks.py:");
}

TEST(installed_application_is_charged_with_the_standard_library)
{
	shell("mkdir site-packages; cp" STACKS "site-packages");

	const struct run *r =
		run(TRACE "--quiet -- " PYTHON
			  " site-packages/gil-stacks.py starves_loop 0.5");

	assert_status(r, 0);
	check_first_line(r->err, "parse");
	assert_has(r->err, "inside JSONDecoder.raw_decode (");
	assert_same(
		shell("gil-trace --report t.gilrec --baseline t.gilrec --json - 2>/dev/null |"
		      "jq -r '.comparison.functions | max_by(.new_s) | .name, .kind'"),
		"parse\npackage");
}

TEST(idle_parent_gets_no_tables)
{
	struct run *server = start(
		PYTHON " -Suc 'import os, time\n"
		       "parent = os.getpid()\n"
		       "if os.fork():\n"
		       "  print(\"ready\")\n"
		       "  while True: time.sleep(0.2)\n"
		       "while os.getppid() == parent: sum(range(10**5))'");

	await(server, "ready");
	assert_same(
		shell(TRACE
		      "--pid %d --duration 1 >report;"
		      "grep -c 'GIL was held' report; grep -c 'Longest holds' report",
		      server->pid),
		"2\n1");
	kill(server->pid, SIGTERM);
	finish(server);
	await_orphans();
}

TEST(folded_stacks_add_up_to_the_microseconds_held)
{
	assert_status(run(TRACE "--folded f -- " PYTHON STACKS "contends 0.3"),
		      0);
	ck_assert_double_eq_tol(
		strtod(shell("awk '{ sum += $NF } END { print sum }' f"), NULL),
		1e6 * strtod(shell("jq '.processes[0].held_s' j"), NULL), 10);
}

TEST(files_show_enough_of_their_paths)
{
	shell("mkdir a b c; for file in a/util.py b/util.py b/other.py c/__init__.py; do"
	      " echo 'import time\nend = time.thread_time() + 0.1\nwhile time.thread_time() < end: pass' >$file; done");

	const struct run *r =
		run(TRACE "--quiet -- " PYTHON
			  " -Bc 'import a.util, b.util, b.other, c'");

	assert_has(r->err, "<module> (a/util.py:3) held the GIL");
	assert_has(r->err, "<module> (b/util.py:3) held the GIL");
	assert_has(r->err, "<module> (other.py:3) held the GIL");
	assert_has(r->err, "<module> (c/__init__.py:3) held the GIL");
}

TEST(stack_that_changes_as_it_is_read_keeps_its_callers)
{
	assert_status(run(TRACE
			  "--method breakpoint --folded f -- " PYTHON STACKS
			  "yields 0.7"),
		      0);
	ck_assert_double_gt(
		strtod(shell("awk '/numbers/ { all += $NF } /^<module>.*;repeat .*numbers/ { whole += $NF } END { print whole / all }' f"),
		       NULL),
		0.97);
}

TEST(very_deep_stack_keeps_its_innermost_frames)
{
	const struct run *r =
		run(TRACE "--folded f -- " PYTHON STACKS "recurses 0.3");

	assert_has(r->err, "sampled stacks lack frames");
	assert_same(shell("awk -F';' '/;leaf / { print NF }' f | sort -u"),
		    "512");
	assert_same(shell("jq '.partial and .cut_stacks > 0' j"), "true");
}
