/*
 * The applets in a root that holds only profbox and two static programs, with
 * no shell, /tmp, /dev or /proc.
 */
#include "tests/support/test.h"

#define INSIDE "env -i $(command -v chroot) . "
#define ROW "append %%MESA_GPU_TRACEFILE 0,0,0,start_x,"

const char *suite_prepare(void)
{
	suite_use_fakes();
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
}

static const struct refusal refusals[] = {
	{ "/bin/d8-perf --backend perf /puppet", 1, "perf was not found" },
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
