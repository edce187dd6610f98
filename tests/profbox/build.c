/* The Makefile, run on a copy of the source. */
#include "tests/support/test.h"

static void copy_source(void)
{
	shell("cp -R $TESTS/../Makefile $TESTS/../cmd $TESTS/../lib .");
}

TEST(script_is_embedded_unchanged)
{
	copy_source();
	shell("printf 'x = 2\\n  * 3;\\n\\n// `a\\n b`\\n' >x.js; make build/embed/x.js.inc");
	shell("printf '#include <stdio.h>\\nconst char x[] = {\\n#include \"build/embed/x.js.inc\"\\n};\\n"
	      "int main(void) { fwrite(x, 1, sizeof x, stdout); }' | cc -x c -");
	assert_same(shell("./a.out"), "x = 2\n  * 3;\n\n// `a\n b`");
}

TEST(compiling_a_file_prints_one_short_line)
{
	copy_source();
	assert_same(shell("make build/obj/cmd/main.o | grep -F main.c"),
		    "  CC    cmd/main.c");
	assert_has(
		shell("rm build/obj/cmd/main.o; make V=1 build/obj/cmd/main.o"),
		" -std=c11 ");
	assert_same(
		shell("rm build/obj/cmd/main.o; make -s build/obj/cmd/main.o; "
		      "ls build/obj/cmd/main.o"),
		"build/obj/cmd/main.o");
}

TEST(binary_has_only_the_applets_that_were_asked_for)
{
	copy_source();
	shell("make -s -j2 CFLAGS=-O0 APPLETS=tp-bench; build/profbox --install links");
	assert_same(shell("build/profbox --list"), "tp-bench");
	assert_same(shell("ls links"), "tp-bench");
	assert_same(
		shell("build/profbox --doctor --json - | jq -c '[.backends[].applet]'"),
		"[\"profbox\",\"tp-bench\"]");
	assert_same(
		shell("for option in --help '--completion bash' '--completion zsh'; do "
		      "build/profbox $option | grep -oE 'tp-bench|d8-perf|gil-trace' | sort -u; done"),
		"tp-bench\ntp-bench\ntp-bench");
	assert_status(run("build/profbox d8-perf"), STATUS_USAGE);
	assert_has(run("make APPLETS=tp-bunch")->err,
		   "APPLETS takes one or more of");
}

static const struct {
	const char *name, *edit, *message;
} violations[] = {
	{ "applet includes another",
	  "echo '#include \"cmd/d8-perf/x.h\"' >cmd/tp-bench/x.c",
	  "cmd/tp-bench/x may not include cmd/d8-perf/x" },
	{ "lib includes an applet",
	  "echo '#include \"cmd/d8-perf/x.h\"' >lib/proc/x.c",
	  "lib/proc/x may not include cmd/d8-perf/x" },
	{ "base includes proc",
	  "echo '#include \"lib/proc/elf.h\"' >lib/base/x.h",
	  "lib/base/x may not include lib/proc/elf" },
	{ "two modules in a ring",
	  "echo '#include \"lib/base/y.h\"' >lib/base/x.c; echo '#include \"lib/base/x.h\"' >lib/base/y.c",
	  "lib/base/y" },
	{ "crowded applet folder",
	  "for i in 1 2 3 4 5 6 7; do : >cmd/d8-perf/$i.c; done",
	  "cmd/d8-perf/ has 7 .c files" },
};

TEST_ROWS(layout_check_names_the_violation, violations)
{
	shell("mkdir -p cmd/d8-perf cmd/tp-bench lib/base lib/proc;"
	      "echo '#include \"lib/base/base.h\"' >lib/proc/elf.h;"
	      "$TESTS/check-layout .; %s",
	      violations[row].edit);

	const struct run *r = run("$TESTS/check-layout .");

	assert_status(r, 1);
	assert_has(r->err, violations[row].message);
}
