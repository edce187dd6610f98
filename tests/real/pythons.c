/* The built-in tracer on other releases of Python, from conda-forge. */
#define PYTHONS 5
#include "tests/support/gil.h"

static const char *python(int row)
{
	static const char *const releases[] = { "3.7",	"3.9",	"3.12",
						"3.13", "3.14", "3.14t" };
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

TEST(sub_interpreters_have_their_own)
{
	assert_status(run(TRACE "-- %s" SCRIPT "interpreters", python(NEWEST)),
		      0);
	assert_same(shell("jq '.processes[0].gils' j"), "3");
}

/* One that claims to be 3.99, and one that is too old to say. */
static const char *const strangers[] = {
	"int Py_Version = 0x03630000; char _PyRuntime[4096];", ""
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
					  "not one of 3.7 to 3.14" });
	kill(target->pid, SIGKILL);
	finish(target);
}

/* It will never map a libc, which is otherwise what we wait for. */
TEST(launched_python_without_a_loader_is_examined)
{
	shell("echo 'void Py_InitializeEx(void) {} void _start(void) { for (;;); }' |"
	      "cc -nostdlib -static-pie -Wl,-E -o stranger -x c -");

	struct run *r = start(TRACE "-- ./stranger");

	await(r, "not one of 3.7 to 3.14");
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), -SIGTERM);
}
