/* The built-in tracer on other releases of Python, from conda-forge. */
#define PYTHONS 6
#include "tests/gil-trace/helpers.h"

static const char *python(int row)
{
	static const char *const releases[] = { "3.7",	"3.9",	"3.12", "3.13",
						"3.14", "3.15", "3.14t" };
	static char path[4096];

	snprintf(path, sizeof path, "%s/python-%s/bin/python", suite_cache(),
		 releases[row]);
	return path;
}

enum {
	NEWEST = PYTHONS - 1,
	FREE_THREADED = PYTHONS,
};

const char *suite_prepare(void)
{
	for (int row = 0; row <= FREE_THREADED; row++)
		if (access(python(row), X_OK))
			return "the Pythons are not in the cache; make test-all fetches them with micromamba";
	return need_exact_methods();
}

TEST_TIMES(free_threaded_build_is_reported_as_that, 3)
{
	const struct run *r = run(TRACE "--method %s -- %s" SCRIPT "contended",
				  method(row * PYTHONS), python(FREE_THREADED));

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
	assert_has(check_truth(), "early-0 early-1");
	assert_lacks(shell("jq '.processes[].bottleneck' j"), "gil_off");
	assert_has(shell("jq -r '.processes[0].functions[0].function' j"),
		   "spin (gil.py:");
}

TEST_TIMES(sub_interpreters_have_their_own, 2)
{
	assert_status(
		run(TRACE "-- %s" SCRIPT "interpreters", python(NEWEST - row)),
		0);
	assert_same(shell("jq '.processes[0].gils' j"), "3");
}

/* The kernel keeps only 15 bytes of a name, so this one is from memory. */
TEST_TIMES(long_thread_name_is_whole, PYTHONS)
{
	assert_status(
		run(TRACE
		    "-- %s -c \"import threading, time\ntime.sleep(0.3)\n"
		    "threading.Thread(target=lambda: [time.sleep(0.01) for _ in range(50)], name='longer-than-fifteen-bytes').start()\"",
		    python(row)),
		0);
	assert_has(shell("jq -r '.processes[0].threads[].name' j"),
		   "longer-than-fifteen-bytes");
}

/* Bytes to write over a symbol, in a copy of the newest Python. */
static const struct {
	const char *symbol, *bytes;
	int offset;
} disguises[] = {
	{ "Py_Version", "\\143", 2 }, /* It is 3.99. */
	{ "_PyRuntime", "\\077",
	  90 * 8 }, /* A string's state is at offset 63. */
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

TEST_TIMES(unknown_layout_gives_exact_holds_without_names,
	   2 * LENGTH(disguises))
{
	disguise(python(NEWEST), (size_t)row / 2);

	const struct run *r =
		run(TRACE "--quiet --method %s -- ./python" SCRIPT "truth",
		    method(row % 2 * PYTHONS));

	assert_status(r, 0);
	assert_has(r->err, "function names are unknown");
	assert_has(check_truth(), "MainThread");
	assert_same(shell("ls truth-* | wc -l"), "6");
	assert_same(
		shell("jq -c '[.partial] + (.processes[0] | [.functions, .contended_s > 0])' j"),
		"[true,[],true]");
}

/* Its switch cannot be read, and the GIL is on briefly while it imports. */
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

/* One that claims to be 4.0, and one that is too old to say. */
static const char *const strangers[] = {
	"int Py_Version = 0x04000000; char _PyRuntime[4096];", ""
};

TEST_EACH(unknown_release_gets_no_figures, strangers)
{
	shell("echo '%s void Py_InitializeEx(void) {} int puts(const char *), fflush(void *), pause(void);"
	      "int main(void) { puts(\"up\"); fflush(0); pause(); }' | cc -w -rdynamic -o stranger -x c -",
	      strangers[row]);

	struct run *target = start("./stranger");

	await(target, "up");
	assert_refused(TRACE "--pid",
		       &(struct refusal){ shell("echo %d", target->pid), 1,
					  "not 3.7 or a later 3.x" });
	kill(target->pid, SIGKILL);
	finish(target);
}

/* It will never map a libc, which is otherwise what we wait for. */
TEST(launched_python_without_a_loader_is_examined)
{
	shell("echo 'void Py_InitializeEx(void) {} void _start(void) { for (;;); }' |"
	      "cc -nostdlib -static-pie -Wl,-E -o stranger -x c -");

	struct run *r = start(TRACE "-- ./stranger");

	await(r, "not 3.7 or a later 3.x");
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), -SIGTERM);
}
