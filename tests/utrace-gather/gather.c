/*
 * gather_all and gather, with a fake launcher. extra/mesa.c uses a real driver.
 */
#include <sys/wait.h>

#include "tests/utrace-gather/traces.h"

#define FAULT "append kmsg '3,1,1,-;i915: GPU HANG: ecode 1' "

const char *suite_prepare(void)
{
	suite_use_fakes();
	return NULL;
}

TEST(files_are_named_as_the_script_names_them)
{
	add_trace(
		"a.rdc",
		"event say %MESA_GPU_TRACES warn %MESA_VK_ABORT_ON_DEVICE_LOSS read");

	const struct run *r = run(GATHER "--loo 2");

	assert_status(r, 0);
	assert_has(r->out,
		   "[1/1] a.rdc: gathered, 2 of 2 loops\nDone. 1 gathered");
	assert_same(
		shell("LC_ALL=C ls -A r/a.rdc | xargs"),
		".x.command a.rdc_x_0.log a.rdc_x_1.log trace_a.rdc_x_0.csv trace_a.rdc_x_1.csv");
	assert_same(shell("cat r/a.rdc/*1.log"), "print_csv\n1\nread: nothing");
	assert_same(
		shell("jq -c '.traces[] | [.name, .status, .good_loops, .error]' j"),
		"[\"a.rdc\",\"gathered\",2,null]");
}

TEST(launcher_may_set_variables_and_change_directory)
{
	add_trace("a", "event");
	assert_status(
		run(GATHER
		    "--loops 1 --settle 0 --launcher \"FAKE_BUILD=set  env -C / 'replay'\""),
		0);
	assert_same(loops_of("a"), "0set");
}

TEST(one_command_can_be_gathered)
{
	add_trace("a", "event");
	assert_same(
		shell("utrace-gather gather --name s/n --results r --alias x --kmsg kmsg --json - replay --loops a | jq -r '.traces[0].name'"),
		"s_n");
	assert_same(loops_of("s_n"), "0new");
}

static const struct {
	const char *script, *message;
} failures[] = {
	{ "event warn why exit 3",
	  "b: loop 1: the command exited with status 3\n  | why" },
	{ "event raise SEGV", "killed by signal 11" },
	{ "event daemon pause end pause", "timed out after 2 s" },
	{ "event " FAULT "pause", "GPU fault: i915: GPU HANG" },
	{ "event append kmsg '6,1,1,-;odd 42'", "GPU fault: odd 42" },
	{ "say nothing",
	  "no events were written: the program used no Mesa driver" },
	{ "say frame,batch,time_ns,event,", "Mesa wrote them to stdout" },
	{ "event exec sh -c 'exec puppet daemon pause end >>$MESA_GPU_TRACEFILE'",
	  "the CSV is unfinished" },
	{ "daemon pause end", "left its work running in the background" },
	{ "append %MESA_GPU_TRACEFILE frame,batch,time_ns,event,",
	  "the driver has no tracepoints" },
	{ "append %MESA_GPU_TRACEFILE '0;0;0;start_x'",
	  "is MESA_GPU_TRACES still print_csv?" },
	{ "exec sh -c ': >$MESA_GPU_TRACEFILE'", "the CSV is empty" },
};

TEST_ROWS_BY(failed_trace_keeps_its_good_loops_and_the_rest_go_on, failures,
	     script)
{
	add_trace("b", shell("echo event; cat <<'END'\n%s\nEND",
			     failures[row].script));
	add_trace("c", "event");

	const struct run *r = run(
		GATHER
		"--loops 3 --settle 0 --timeout 2 --fault-pattern never --fault-pattern '^odd [0-9]+$'");

	assert_status(r, 1);
	assert_has(r->err, failures[row].message);
	assert_has(r->out, "1 gathered, 0 skipped, 1 failed");
	assert_same(shell("LC_ALL=C ls -A r/b | xargs"),
		    ".x.command b_x_0.log b_x_1.log trace_b_x_0.csv");
	assert_same(loops_of("c"), "0new 1new 2new");
}

TEST(missing_trace_fails_alone)
{
	shell("echo gone >list");
	add_trace("a", "event");

	const struct run *r = run(GATHER "--loops 1 --settle 0");

	assert_status(r, 1);
	assert_has(r->err, "cannot find the trace");
	assert_same(shell("ls r"), "a");
}

TEST(only_new_faults_of_the_kernel_count)
{
	add_trace(
		"a",
		"event append kmsg '11,1,1,-;GPU HANG: ecode from a program'");
	shell("puppet " FAULT);
	assert_status(run(GATHER "--loops 1"), 0);
}

TEST(late_fault_is_blamed_on_its_own_trace)
{
	add_trace("a", "event");
	add_trace("b", "event");

	struct run *r = start(GATHER "--loops 1 --settle 3");

	shell("until [ -e r/a/trace_a_x_0.csv ]; do sleep 0.01; done; puppet " FAULT);
	ck_assert_int_eq(finish(r), 1);
	assert_same(loops_of("a"), "");
	assert_same(loops_of("b"), "0new");
}

static bool has_reaped_launcher(pid_t gather)
{
	return !access("replayed", F_OK) &&
	       !*shell("grep -sl '^PPid:.%d$' /proc/[0-9]*/status || :",
		       gather);
}

/*
 * strace stops utrace-gather after each read of the log. The second read after
 * the launcher exits is the last one before the settle deadline is checked.
 */
TEST(fault_during_a_stall_past_the_settling_time_counts)
{
	add_trace("a", "event append replayed 1");

	struct run *r = start(
		"strace -D -I1 -P $PWD/kmsg -e trace=read -e inject=read:signal=STOP " GATHER
		"--loops 1 --settle 0.5");

	for (int reads = 0;; kill(r->pid, SIGCONT)) {
		await(r, "stopped by SIGSTOP");
		if (has_reaped_launcher(r->pid) && ++reads == 2)
			break;
	}
	shell("puppet " FAULT
	      "sleep 500; kill $(sed -n 's/^TracerPid:.//p' /proc/%d/status)",
	      r->pid);
	ck_assert_int_gt(wait(NULL), 0);
	kill(r->pid, SIGCONT);
	ck_assert_int_eq(finish(r), 1);
	assert_same(loops_of("a"), "");
}

TEST(fault_discards_the_loops_that_ended_just_before)
{
	add_trace("a", "event\nsleep 1200 event\nevent " FAULT);
	assert_status(run(GATHER "--loops 3 --settle 1"), 1);
	assert_same(loops_of("a"), "0new");
}

static const struct {
	const char *name;
	const char *trace;
	int retries, status;
	const char *loops, *replays;
} retries[] = {
	{ "each loop fails once", "exit 1\nevent\nexit 1\nevent", 1, 0,
	  "0new 1new", "4" },
	{ "one loop fails twice", "event\nexit 1\nexit 1\nevent", 1, 1, "0new",
	  "3" },
	{ "one fault", "event\nevent " FAULT "\nevent", 1, 0, "0new 1new",
	  "4" },
	{ "always a fault", "event " FAULT, 2, 1, "", "3" },
};

TEST_ROWS(failed_loop_is_retried, retries)
{
	add_trace("a", retries[row].trace);
	assert_status(run(GATHER "--loops 2 --settle 1 --retries %d",
			  retries[row].retries),
		      retries[row].status);
	assert_same(loops_of("a"), retries[row].loops);
	assert_same(shell("wc -l <a.count"), retries[row].replays);
}

static const char *const percent_signs[] = {
	"--results r%p",
	"--alias %i",
	"--name 100%pure",
};

/* The command expands the name as Mesa does after 26.1. */
TEST_STRINGS(percent_sign_does_not_reach_mesa, percent_signs)
{
	static const char mesa[] =
		"echo 0,0,0,start_x, >\"$(echo \"$MESA_GPU_TRACEFILE\" | sed 's/%[pi]/7/g')\"";
	static const char gather[] =
		"utrace-gather gather --name n --results r --alias x --kmsg /dev/null --settle 0 --loops 2";

	write_file("mesa", mesa, strlen(mesa));
	assert_status(run("%s %s sh mesa", gather, percent_signs[row]), 0);
	assert_same(shell("cat r*/*/*.csv"), "0,0,0,start_x,\n0,0,0,start_x,");
	assert_has(run("%s %s true", gather, percent_signs[row])->err,
		   "used no Mesa driver");
	assert_has(run("%s %s sh -c ': >$MESA_GPU_TRACEFILE'", gather,
		       percent_signs[row])
			   ->err,
		   "the CSV is empty");
}

static const char *const deletions[] = {
	"event exec rm -r r",
	"exec sh -c 'rm -r r; exit 1'",
	"event exec sh -c 'rm -r r; mkdir -p r/b'",
};

TEST_STRINGS(deleted_results_are_not_blamed_on_the_driver, deletions)
{
	add_trace("a", "event");
	add_trace("b",
		  shell("echo event; cat <<'END'\n%s\nEND", deletions[row]));
	add_trace("c", "event");

	const struct run *r = run(GATHER "--loops 2 --settle 0 --retries 1");

	assert_status(r, 1);
	assert_has(r->err, "/r/b were deleted or moved during the run");
	assert_has(r->err, "a: its files in ");
	assert_lacks(r->err, "Mesa");
	assert_same(shell("jq -r '.traces[] | .status, .good_loops' j | xargs"),
		    "failed 0 failed 0 gathered 2");
}

TEST(endless_log_does_not_hold_up_a_timeout)
{
	add_trace("a", "pause");
	assert_has(run(GATHER
		       "--loops 1 --settle 0 --timeout 0.1 --kmsg /dev/zero")
			   ->err,
		   "timed out");
}

TEST(second_run_on_the_same_files_is_refused)
{
	add_trace("a", "event\nevent append up 1 pause");

	struct run *first = start(GATHER "--loops 2");

	shell("until [ -e up ]; do sleep 0.01; done");
	assert_has(run(GATHER "--loops 1 --json k")->err,
		   "in use by another run");
	kill(first->pid, SIGTERM);
	ck_assert_int_eq(finish(first), -SIGTERM);
	assert_has(shell("ls -A r/a"), "trace_a_x_0.csv");
	assert_lacks(shell("ls -A r/a"), "outdated");
}

TEST(duplicate_entry_runs_once)
{
	add_trace("a", "event");
	shell("echo ./a >>list");

	const struct run *r = run(GATHER "--loops 1 --settle 0");

	assert_status(r, 0);
	assert_has(r->err, "warning: list:2: ./a is a duplicate of line 1");
	assert_same(shell("wc -l <a.count"), "1");
}

static const struct refusal refusals[] = {
	{ "utrace-gather", 2, "gather_all, gather, compare or details" },
	{ "utrace-gather gather_all --loops 1", 2,
	  "--traces-list is required" },
	{ "utrace-gather gather --name n --results r --alias x", 2,
	  "no command to run" },
	{ "utrace-gather gather --name .. --results r --alias x replay", 2,
	  "cannot name a folder" },
	{ GATHER "--loops 0", 2, "--loops takes a whole number from 1" },
	{ GATHER "--loops 1 extra", 2, "unexpected argument extra" },
	{ GATHER "--loops 1 --alias a/b", 2, "cannot hold a slash" },
	{ GATHER "--loops 1 --traces x", 2,
	  "could be --traces-list or --traces-dir" },
	{ GATHER "--loops 1 --launcher \"replay 'x\"", 2, "never closed" },
	{ GATHER "--loops 1 --launcher X=1", 2, "names no program" },
	{ GATHER "--loops 1 --launcher typo", 1, "cannot run typo" },
	{ GATHER "--loops 1 --fault-pattern '('", 2, "--fault-pattern '('" },
	{ GATHER "--loops 1 --json list", 1, "would replace the list" },
	{ GATHER "--loops 1 --kmsg gone", 1, "cannot follow --kmsg gone" },
	{ GATHER "--loops 1 --kmsg .", 1, "Is a directory" },
	{ GATHER "--loops 1 --res list", 1, "cannot create the folder" },
	{ GATHER "--loops 1 --traces-list gone", 1, "cannot read gone" },
	{ GATHER "--loops 1 --traces-list kmsg", 1, "kmsg lists no traces" },
	{ GATHER "--loops 1 --traces-list clash", 1,
	  "clash:2: s_a collides with line 1" },
	{ GATHER "--loops 1 --traces-list dots", 1,
	  "dots:1: '..' names no trace" },
	{ GATHER "--loops 1 --traces-list /bin/sh", 1, "has NUL bytes" },
	{ GATHER "--loops 1 --traces-list /dev/zero", 1, "is over 16 MiB" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, message)
{
	gather_earlier_set();
	shell("printf 's/a\\ns_a\\n' >clash; echo .. >dots");
	assert_refused("", &refusals[row]);
}
