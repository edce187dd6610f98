/*
 * Android's rules, on this kernel: no /bin/sh or /tmp, no FIFOs, socket files
 * or hard links, and SIGSYS for a system call from after Linux 4.14.
 */
#include "tests/support/test.h"

#define ON_ANDROID                                                             \
	"env -i PATH=/bin $(command -v chroot) . /puppet filter android exec "
#define ROW "append %MESA_GPU_TRACEFILE 0,0,0,start_x, "
#define GATHER                                                                 \
	"utrace-gather gather --name n --results r --alias x --settle 0 --json j "

const char *suite_prepare(void)
{
	suite_use_fakes();
	return suite_isolate();
}

static void make_root(void)
{
	shell("mkdir bin system; touch system/build.prop;"
	      "cp $(command -v profbox) $(command -v puppet) .; cp $(command -v tracy-capture) bin;"
	      "chroot . /profbox --install /bin;"
	      "script() { file=$1; shift; printf '%%s\\n' '#!/puppet script' \"$@\" >$file; chmod +x $file; };"
	      "script bin/sysTrace_cli say ACK_OK;"
	      "script trace_processor_shell warn 'Trace loaded: 1 MB in 2.00s' read");
}

TEST(android_filter_kills_a_process_that_makes_a_recent_call)
{
	make_root();
	assert_status(run("prlimit --core=0 " ON_ANDROID "/puppet new-call"),
		      -SIGSYS);
}

static const char *const commands[] = {
	"/profbox --install /again",
	"/profbox --doctor --json j",
	"tracy-capture-run --json j /puppet connect 76 zone z",
	"tracy-capture-run --json j --timeout 1 /puppet connect 76 daemon pause end pause",
	(GATHER "--loops 2 /puppet " ROW),
	"tp-bench --out / --no-heap --json j /puppet",
	"gil-trace --pid 1 --duration 0.3 --json j",
};

TEST_STRINGS(applet_keeps_the_rules, commands)
{
	make_root();
	assert_status(run(ON_ANDROID "%s", commands[row]), 0);
	shell("test -s j || test -L again/tp-bench");
	assert_same(
		shell("find . -type p -o -type s -o -type f -links +1 -o -name tmp -o -name sh"),
		"");
}

/*
 * When adb disconnects, it sends SIGHUP to one process and closes its output.
 */
static const struct {
	const char *name;
	const char *command;
	int status;
	const char *saved;
} hang_ups[] = {
	{ "tracy-capture-run",
	  "tracy-capture-run --json j /puppet connect 76 zone z append up 1 pause",
	  -SIGHUP, "grep -q '\\[z]' .tracy/*.tracy" },
	{ "utrace-gather",
	  GATHER "--settle 60 --kmsg system/build.prop /puppet " ROW
		 "append up 1",
	  -SIGHUP, "test -s r/n/trace_n_x_0.csv" },
	{ "gil-trace", "gil-trace --json j", 0, "test $(wc -l <up) = 2" },
};

TEST_ROWS(hup_with_closed_output_saves, hang_ups)
{
	make_root();
	shell("sed -i 's/^say/append\\nup\\n1\\nsay/' bin/sysTrace_cli");

	struct run *r = start(ON_ANDROID "%s", hang_ups[row].command);

	shell("until [ -e up ] && [ ! -e r/n/*.csv.part ]; do sleep 0.01; done");
	hang_up(r);
	ck_assert_int_eq(finish(r), hang_ups[row].status);
	shell("%s", hang_ups[row].saved);
	ck_assert_int_eq(strtol(shell("jq .exit_status j"), NULL, 10),
			 r->status ? STATUS_SIGNAL + SIGHUP : 0);
}

/*
 * The tools of a heap run need glibc and cannot run in the bare root, so this
 * test checks only the system calls of profbox itself.
 */
TEST(heap_runs_keep_the_rules)
{
	shell("mkdir out; cp $TESTS/fakes/perfetto/* out; cp $TESTS/../build/tests/workloads/libempty.so out/libheapprofd_glibc_preload.so;"
	      "echo \"warn 'Trace loaded: 1 MB in 2s' read\" >trace");
	assert_keeps_android_rules(
		"tp-bench --out out --result r --result-prefix p trace");
	await_orphans();
	assert_has(shell("cat calls"), "traced @\nperfetto @");
}
