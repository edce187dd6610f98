/*
 * The applets in a root that holds only profbox and two static programs, with
 * no shell, /tmp, /dev or /proc. A test that needs more adds only that.
 */
#include "tests/support/test.h"

#define INSIDE "env -i $(command -v chroot) . "
/* A mount has a namespace of its own, so that it ends with the command. */
#define WITH_PROC "unshare --mount-proc=proc " INSIDE
#define WITH_NODE                                                                                                 \
	"unshare -m sh -ec 'for d in /lib* /usr/lib* /usr/share; do mkdir -p .$d; mount -o bind,ro $d .$d; done;" \
	"touch node; mount -o bind,ro $(command -v node) node; exec \"$@\"' - " INSIDE
#define ROW "append %%MESA_GPU_TRACEFILE 0,0,0,start_x,"

const char *suite_prepare(void)
{
	suite_use_fakes();
	suite_use_fake_transports();
	return suite_isolate();
}

static void make_root(void)
{
	shell("cp $(command -v profbox) $(command -v puppet) .; " INSIDE
	      "/profbox --install /bin");
}

TEST(install_finds_itself_without_proc)
{
	make_root();
	assert_same(shell("readlink bin/* | uniq"), "/profbox");
	assert_has(shell(INSIDE "/bin/tp-bench --help"), "usage: tp-bench");
}

TEST(doctor_names_what_is_missing_and_changes_nothing)
{
	make_root();

	const char *before = shell("find . -printf '%%p %%T@\\n' | sort");
	const struct run *r = run(INSIDE "/profbox --doctor");

	assert_status(r, 0);
	assert_has(r->out, "perf was not found");
	assert_has(r->out, "mount -t proc proc /proc");
	assert_has(r->out, "mount devpts");
	assert_has(r->out, "needs glibc");
	assert_same(shell("find . -printf '%%p %%T@\\n' | sort"), before);
}

TEST(tracy_capture_run_works)
{
	make_root();
	shell("cp $(command -v tracy-capture) bin");
	assert_status(
		run(INSIDE
		    "/bin/tracy-capture-run --json j /puppet connect 76 zone z daemon pause end signal-parent TERM pause"),
		-SIGTERM);
	assert_same(shell("grep -ao '\\[.*' .$(jq -r .trace j)"), "[z]");
}

TEST(built_in_recorder_works)
{
	make_root();
	shell("cp $TESTS/data/tracy-0.13.1.tracyrec r");
	assert_has(
		run(INSIDE
		    "/bin/tracy-capture-run --port 8086 /bin/tracy-capture-run --replay r")
			->err,
		" 1605 zones in ");
	shell("test -s .tracy/*.tracyrec; test -s .tracy/*.tracy");
}

TEST(tracy_recording_is_converted_reported_and_compared)
{
	make_root();
	/* This recording is large enough to need a temporary file. */
	shell("/usr/bin/python3 $TESTS/workloads/tracy-recording.py long_lived >r");
	shell("for format in tracy pftrace; do TZ=UTC tracy-capture-run --convert r -o outside.$format;" INSIDE
	      "/bin/tracy-capture-run --convert r -o t.$format; cmp t.$format outside.$format; done");
	shell(INSIDE
	      "/bin/tracy-capture-run --report r --baseline r --html h --folded f --markdown m --json j; grep -q whole h; grep -q Same: m");
	assert_same(shell("cut -d' ' -f1 f; jq -r .comparison.verdict j"),
		    "whole\nwhole;work\nsame");
}

/* The jitdump of node 18 has no columns, so there "a" is not renamed "hash". */
#define MAPPED_LINE                                                            \
	"jq -r '.report.functions[] | select(.name == (\"hash\", \"a\")) | \"\\(.file[-6:]):\\(.line)\"' j"

static const char *const d8_backends[] = { "builtin", "engine" };

TEST_STRINGS(d8_perf_needs_only_node_and_its_libraries, d8_backends)
{
	make_root();
	shell("cp $TESTS/workloads/mapped.js .");
	shell(WITH_NODE
	      "/bin/d8-perf --backend %s --perf-data-dir out --json j" LOW_RATE
	      "/node mapped.js 200",
	      d8_backends[row]);
	assert_same(shell(MAPPED_LINE), "app.ts:3");
	shell("rm j mapped.js; " INSIDE
	      "/bin/d8-perf --report out --baseline out --json j");
	assert_same(shell(MAPPED_LINE "; jq -r .comparison.verdict j"),
		    "app.ts:3\nsame");
}

/* The target is outside the root, as for a container that debugs another. */
TEST_STRINGS(d8_perf_attaches_with_only_proc, d8_backends)
{
	make_root();

	struct run *node = start(
		"node --perf-basic-prof --logfile=log $TESTS/workloads/mapped.js");

	await(node, "ready");
	shell("mkdir proc; rm /tmp/perf-%d.map", node->pid);
	shell(WITH_PROC
	      "/bin/d8-perf --pid %d --backend %s --timeout 0.3 --json j" LOW_RATE,
	      node->pid, d8_backends[row]);
	kill(node->pid, SIGKILL);
	ck_assert_int_eq(finish(node), -SIGKILL);
	assert_same(shell(MAPPED_LINE), "app.ts:3");
}

TEST(gil_trace_records_stacks_with_only_proc_and_reports_without)
{
	make_root();

	struct run *python =
		start("/usr/bin/python3 $TESTS/workloads/gil.py rivals");

	await(python, "ready");
	shell("mkdir proc; " WITH_PROC
	      "/bin/gil-trace --pid %d --duration 0.5 -o t --folded f",
	      python->pid);
	kill(python->pid, SIGKILL);
	ck_assert_int_eq(finish(python), -SIGKILL);
	assert_has(shell("cat f"), "spin (gil.py:");
	assert_has(
		shell(INSIDE
		      "/bin/gil-trace --report t.gilrec --baseline t.gilrec --folded again --html h"),
		"spin (gil.py:");
	shell("cmp f again; grep -q spin h");
}

TEST(gil_trace_top_needs_only_proc_and_a_terminal)
{
	make_root();

	struct run *python =
		start("/usr/bin/python3 $TESTS/workloads/gil.py rivals");

	await(python, "ready");
	shell("mkdir proc");

	struct run *top = start_on_terminal(
		"unshare --mount-proc=proc env -i TERM=xterm $(command -v chroot) . /bin/gil-trace --top --pid %d",
		python->pid);

	await(top, "WHERE");
	await(top, "spin");
	type(top, "q");
	ck_assert_int_eq(finish(top), 0);
	kill(python->pid, SIGKILL);
	ck_assert_int_eq(finish(python), -SIGKILL);
}

TEST(on_brings_profbox_to_a_root_that_has_only_a_recording)
{
	shell("mkdir root; cp $TESTS/data/gil-1.gilrec root/r; gil-trace --report root/r -o outside.pftrace;"
	      "TARGETS=$PWD profbox --on docker:root gil-trace --report /r -o t.pftrace; cmp t.pftrace outside.pftrace");
}

TEST(utrace_gather_works)
{
	make_root();
	shell("touch t; echo t >list");
	assert_status(
		run(INSIDE
		    "/bin/utrace-gather gather_all --traces-list list --traces-dir . --results r --alias x --loops 2 "
		    "--settle 0 --launcher '/puppet " ROW " read say'"),
		0);
	assert_same(shell("cat r/t/*1.log r/t/*1.csv"),
		    "read: nothing\n/t\n0,0,0,start_x,");
	shell("sed -i 's/$/\\n0,0,5,end_x,/' r/t/*.csv");
	assert_has(
		shell(INSIDE
		      "/bin/utrace-gather compare --results r --alias-a x --alias-b x --event-start start_x"),
		"TOTAL: 1 ");
}

TEST(tp_bench_times_and_asks_for_proc)
{
	make_root();
	shell("printf '%%s\\n' '#!/puppet script' warn 'Trace loaded: 1 MB in 2.00s' read >trace_processor_shell; chmod +x trace*");

	const struct run *r =
		run(INSIDE "/bin/tp-bench --out / --no-heap /puppet");

	assert_status(r, 0);
	assert_has(r->out, "Regular run\nTime taken: 2.00s\n");
	assert_has(r->err, "mount -t proc proc /proc");
	shell("mkdir fast; sed s/2.00/1.00/ trace* >fast/trace_processor_shell; chmod +x fast/*");
	assert_status(
		run(INSIDE
		    "/bin/tp-bench --out / --baseline fast --runs 2 --fail-over 50 --no-heap /puppet"),
		3);
}

static const struct refusal refusals[] = {
	{ "/bin/d8-perf --backend perf /puppet", 1, "perf was not found" },
	{ "/bin/d8-perf --pid 1", 1, "mount -t proc proc /proc" },
	{ "/bin/gil-trace", 1, "mount -t proc proc /proc" },
	{ "/bin/gil-trace --backend systrace", 1,
	  "sysTrace_cli was not found" },
	{ "/bin/tp-bench --out /bin /puppet", 1,
	  "trace_processor_shell: No such file" },
};

TEST_ROWS_BY(applet_that_cannot_work_names_what_is_missing, refusals, arguments)
{
	make_root();
	assert_refused(INSIDE, &refusals[row]);
}
