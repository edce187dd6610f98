/* The built-in tracer on other releases of Python, from conda-forge. */
#include "tests/gil-trace/helpers.h"

#define NEWEST "3.15"
#define FREE_THREADED "3.14t"

static const char *const releases[] = { "3.7",	"3.9",	"3.12",
					"3.13", "3.14", NEWEST };

static const char *python(const char *release)
{
	static char path[4096];

	snprintf(path, sizeof path, "%s/python-%s/bin/python", suite_cache(),
		 release);
	return path;
}

const char *suite_prepare(void)
{
	bool missing = access(python(FREE_THREADED), X_OK);

	for (size_t i = 0; i < LENGTH(releases); i++)
		missing |= access(python(releases[i]), X_OK) != 0;
	return missing ? "the Pythons are not in the cache; make test-all fetches them with micromamba"
		       : need_exact_methods();
}

TEST_LABELLED(launched_threads_run_only_inside_their_holds,
	      2 * LENGTH(releases), with_method(releases[row / 2], row, 2))
{
	assert_status(run(TRACE "--method %s -- %s" SCRIPT "truth",
			  methods[row % 2], python(releases[row / 2])),
		      0);
	assert_same(check_witnesses(), WITNESSES);
}

TEST_LABELLED(attached_threads_run_only_inside_their_holds,
	      2 * LENGTH(releases), with_method(releases[row / 2], row, 2))
{
	struct run *target =
		start("%s" SCRIPT "truth wait", python(releases[row / 2]));

	await(target, "ready");

	struct run *r = start_tracing(methods[row % 2], target);

	shell("touch go");
	ck_assert_int_eq(finish(target), 0);
	ck_assert_int_eq(finish(r), 0);
	assert_same(check_witnesses(), WITNESSES);
	assert_same(shell("jq -r .stopped_by j"), "exit");
}

TEST_LABELLED(planted_hold_has_its_length_function_and_victims,
	      4 * LENGTH(releases), with_method(releases[row / 4], row, 4))
{
	const struct run *r = run(TRACE "--method %s -- %s" SCRIPT "planted",
				  methods[row % 4], python(releases[row / 4]));

	check_planted_hold(r, row % 4 < EXACT_METHODS);
}

static const char *const oldest_and_newest[] = { "3.7", NEWEST };

TEST_STRINGS(two_callers_of_a_leaf_get_their_shares, oldest_and_newest)
{
	check_three_to_one(python(oldest_and_newest[row]));
}

TEST_LABELLED(holder_and_victim_have_their_lines, LENGTH(releases) + 1,
	      row ? releases[row - 1] : FREE_THREADED)
{
	const struct run *r =
		run("env %s " TRACE "--quiet -- %s" STACKS "parses 0.4",
		    row ? "" : "PYTHON_GIL=1",
		    python(row ? releases[row - 1] : FREE_THREADED));

	assert_status(r, 0);
	check_first_line(r->err, "parse");
	assert_has(
		shell("jq -r '.blocking_lines[0].victims[0].stack[0] | \"\\(.file):\\(.line)\"' j"),
		planted_line("victim"));
}

TEST_STRINGS(line_tables_are_decoded_as_python_does, releases)
{
	assert_same(
		shell("cc -shared -fPIC -I$TESTS/.. -o lines.so $TESTS/../cmd/gil-trace/cpython/lines.c; %s $TESTS/workloads/gil-lines.py ./lines.so",
		      python(releases[row])),
		"0 True");
}

TEST_STRINGS(free_threaded_build_is_reported_as_that, methods)
{
	const struct run *r = run(TRACE "--method %s -- %s" SCRIPT "contended",
				  methods[row], python(FREE_THREADED));

	assert_status(r, 0);
	assert_has(r->err, "its GIL is off");
	assert_same(shell("jq -c '.processes[0] | [.bottleneck, .held_s]' j"),
		    "[\"gil_off\",null]");
}

TEST(free_threaded_build_with_its_gil_on_is_traced)
{
	assert_status(run("env PYTHON_GIL=1 " TRACE "-- %s" SCRIPT "truth",
			  python(FREE_THREADED)),
		      0);
	assert_has(check_witnesses(), "early-0 early-1");
	assert_same(
		shell("jq -c '[.processes[].bottleneck == \"gil_off\"] | unique' j"),
		"[false]");
	assert_has(shell("jq -r '.processes[0].functions[0].function' j"),
		   "spin (gil.py:");
}

static const char *const with_interpreter_pools[] = { "3.14", NEWEST };

TEST_STRINGS(sub_interpreters_have_their_own_gils, with_interpreter_pools)
{
	assert_status(run(TRACE "-- %s" SCRIPT "interpreters",
			  python(with_interpreter_pools[row])),
		      0);
	assert_same(shell("jq '.processes[0].gils' j"), "3");
}

/*
 * The kernel keeps only 15 bytes of a name, so a longer one comes from Python.
 */
TEST_STRINGS(long_thread_name_is_whole, releases)
{
	assert_status(
		run(TRACE
		    "-- %s -c \"import threading, time\ntime.sleep(0.3)\n"
		    "threading.Thread(target=lambda: [time.sleep(0.01) for _ in range(50)], name='longer-than-fifteen-bytes').start()\"",
		    python(releases[row])),
		0);
	assert_has(shell("jq -r '.processes[0].threads[].name' j"),
		   "longer-than-fifteen-bytes");
}

/* Bytes to write over a symbol, in a copy of the newest Python. */
static const struct {
	const char *name, *symbol, *bytes;
	int offset;
} disguises[] = {
	{ "release 3.99", "Py_Version", "\\143", 2 },
	{ "string state at offset 63", "_PyRuntime", "\\077", 90 * 8 },
};

/* The copy is ./python, and finds its library through the link beside it. */
static void disguise(const char *original, size_t row)
{
	shell("cp -L %s python; ln -s \"$(dirname %s)/../lib\" lib;"
	      "address=0x$(nm -D python | awk '$3 == \"%s\" { print $1 }');"
	      "readelf -lW python | while read -r type offset start _ size _; do"
	      " if [ \"$type\" = LOAD ] && [ $((address >= start && address < start + size)) = 1 ]; then"
	      " printf '%s' | dd of=python bs=1 conv=notrunc status=none seek=$((address - start + offset + %d));"
	      " fi; done",
	      original, original, disguises[row].symbol, disguises[row].bytes,
	      disguises[row].offset);
}

TEST_LABELLED(unknown_layout_gives_exact_holds_without_names,
	      2 * LENGTH(disguises),
	      with_method(disguises[row / 2].name, row, 2))
{
	disguise(python(NEWEST), (size_t)row / 2);

	const struct run *r =
		run(TRACE "--quiet --method %s -- ./python" SCRIPT "truth",
		    methods[row % 2]);

	assert_status(r, 0);
	assert_has(r->err, "function names are unknown");
	assert_has(check_witnesses(), "MainThread");
	assert_same(shell("ls truth-* | wc -l"), "6");
	assert_same(
		shell("jq -c '[.partial] + (.processes[0] | [.functions, .contended_s > 0])' j"),
		"[true,[],true]");
}

/* The flag that enables its GIL cannot be read, and imports turn the GIL on. */
TEST(newer_free_threaded_build_hardly_holds_its_gil)
{
	disguise(python(FREE_THREADED), 0);
	assert_has(run(TRACE "-- ./python" SCRIPT "contended")->err,
		   "Python 3.99t");
	assert_same(
		shell("jq -c '.processes[0] | [.bottleneck, .held_s < .wall_s / 2]' j"),
		"[\"no\",true]");
}

TEST(unknown_layout_cannot_be_sampled)
{
	disguise(python(NEWEST), 0);

	struct run *target = start("./python" SCRIPT "lopsided");

	await(target, "ready");
	assert_refused(
		TRACE "--method sample --pid",
		&(struct refusal){ shell("echo %d", target->pid), 1,
				   "layout of its Python 3.99 is unknown" });
	assert_has(run(TRACE "--duration 0.5 --pid %d", target->pid)->out,
		   "Who blocked whom");
	kill(target->pid, SIGKILL);
	finish(target);
}

/* C source for programs that export just enough to look like a Python. */
static const struct {
	const char *name, *source;
} fake_pythons[] = {
	{ "4.0", "int Py_Version = 0x04000000; char _PyRuntime[4096];" },
	{ "before 3.7", "" },
};

TEST_ROWS(unknown_release_gets_no_figures, fake_pythons)
{
	shell("echo '%s void Py_InitializeEx(void) {} int puts(const char *), fflush(void *), pause(void);"
	      "int main(void) { puts(\"up\"); fflush(0); pause(); }' | cc -w -rdynamic -o fake-python -x c -",
	      fake_pythons[row].source);

	struct run *target = start("./fake-python");

	await(target, "up");
	assert_refused(TRACE "--pid",
		       &(struct refusal){ shell("echo %d", target->pid), 1,
					  "not 3.7 or a later 3.x" });
	kill(target->pid, SIGKILL);
	finish(target);
}

/* The tracer normally waits for libc to be mapped, which never happens here. */
TEST(launched_python_without_a_loader_is_examined)
{
	shell("echo 'void Py_InitializeEx(void) {} void _start(void) { for (;;); }' |"
	      "cc -nostdlib -static-pie -Wl,-E -o fake-python -x c -");

	struct run *r = start(TRACE "-- ./fake-python");

	await(r, "not 3.7 or a later 3.x");
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), -SIGTERM);
}
