/* The built-in tracer on Debian's python3, which is stripped. */
#include <sched.h>

#include "tests/gil-trace/helpers.h"

/* In a private pid namespace, "every Python" means only those of the test. */
const char *suite_prepare(void)
{
	return isolate_with_python();
}

static const struct {
	const char *name, *command;
} launchers[] = {
	{ "directly", PYTHON },
	{ "child of a shell", "sh -c 'sleep 0.1; " PYTHON " \"$@\"; exit' -" },
	{ "two execs", "env sh -c 'exec " PYTHON " \"$@\"' -" },
	{ "venv", "venv/bin/python" },
	{ "pid namespace", "unshare --pid --fork --mount " PYTHON },
	/* The loader hangs, as on a slow disk, before it has mapped libc. */
	{ "slow loader",
	  "sh -c 'mkfifo slow; { sleep 0.5; rm slow 3>slow; } & LD_PRELOAD=./slow exec " PYTHON
	  " \"$@\"' -" },
};

TEST_LABELLED(launched_threads_run_only_inside_their_holds,
	      2 * LENGTH(launchers),
	      with_method(launchers[row / 2].name, row, 2))
{
	shell(PYTHON " -m venv --without-pip venv");
	assert_status(run(TRACE "--method %s -- %s" SCRIPT "truth",
			  methods[row % 2], launchers[row / 2].command),
		      0);
	assert_same(check_witnesses(), WITNESSES);
}

TEST_LABELLED(attached_threads_run_only_inside_their_holds, EXACT_METHODS,
	      methods[row])
{
	struct run *target = start_python("truth wait"),
		   *r = start_tracing(methods[row], target);

	shell("touch go");
	ck_assert_int_eq(finish(target), 0);
	ck_assert_int_eq(finish(r), 0);
	assert_same(check_witnesses(), WITNESSES);
	assert_same(shell("jq -r .stopped_by j"), "exit");
}

TEST_STRINGS(planted_hold_has_its_length_function_and_victims, methods)
{
	const struct run *r = run(
		TRACE "--method %s -- " PYTHON SCRIPT "planted", methods[row]);

	check_planted_hold(r, row < EXACT_METHODS);
}

TEST_STRINGS(container_with_its_own_libc_is_reached, methods)
{
	struct run *box = start(
		"unshare --pid --fork --mount sh -c 'mkdir lib; mount -t tmpfs none lib;"
		"cp $(ldd " PYTHON " | grep -o \"/.*libc.so.6\") " PYTHON
		" lib;"
		"LD_LIBRARY_PATH=lib PYTHONHOME=/usr exec lib/python3" SCRIPT
		"lopsided'");

	await(box, "ready");

	const pid_t pid = (pid_t)strtol(
		shell("grep -l '^PPid:.%d$' /proc/[0-9]*/status | cut -d/ -f3",
		      box->pid),
		NULL, 10);

	assert_status(run(TRACE "--method %s --duration 0.5 --pid %d",
			  methods[row], pid),
		      0);
	assert_same(
		shell("jq -r '.processes[0] | .threads[0].name, .functions[0].function' j | cut -d: -f1 | xargs"),
		"busy spin (gil.py");
	assert_same(
		shell("ls /proc/%d/task | grep -cx $(jq '.processes[0].threads[0].tid' j)",
		      pid),
		"1");
	kill(pid, SIGKILL);
	finish(box);
}

/* Each script prints an LD_PRELOAD. The loader knows libc by its soname. */
static const struct {
	const char *name, *script;
} odd_libraries[] = {
	{ "libc with another name",
	  "cp $(ldd " PYTHON
	  " | grep -o '/.*libc.so.6') odd.so; echo ./odd.so" },
	{ "library named like libc",
	  "cp $TESTS/../build/tests/workloads/libempty.so libc-client.so; cp $(ldd " PYTHON
	  " | grep -o '/.*libc.so.6') .; echo ./libc.so.6:./libc-client.so" },
};

TEST_LABELLED(libc_is_found_whatever_the_libraries_are_called,
	      2 * LENGTH(odd_libraries),
	      with_method(odd_libraries[row / 2].name, row, 2))
{
	assert_status(run(TRACE
			  "--method %s -- env LD_PRELOAD=%s " PYTHON SCRIPT
			  "truth",
			  methods[row % 2],
			  shell("%s", odd_libraries[row / 2].script)),
		      0);
	assert_same(check_witnesses(), WITNESSES);
}

TEST(python_whose_libc_is_never_found_is_counted)
{
	const struct run *r = run(
		TRACE
		"--quiet --duration 2 -- sh -c 'mkfifo slow; LD_PRELOAD=./slow exec " PYTHON
		"'");

	assert_has(r->err, "has no pthread_cond_signal");
	assert_same(shell("jq -c '[.untraced_processes, .partial]' j"),
		    "[1,true]");
}

#define FLOOD "echo waiting; read _ <go; " PYTHON SCRIPT "floods; "
#define LOPSIDED PYTHON SCRIPT "lopsided"

/*
 * Scripts that start a Python while the tracer is stopped and its ring is full.
 */
static const struct {
	const char *name, *script;
} lost_starts[] = {
	/* The loader waits just before it maps libc. */
	{ "mapping of libc",
	  "mkfifo slow; { sleep 0.5; " FLOOD
	  "rm slow 3>slow; } & LD_PRELOAD=./slow exec " LOPSIDED },
	{ "exec", FLOOD "exec " LOPSIDED },
	{ "fork", FLOOD LOPSIDED "; :" },
	{ "exec by a Python",
	  "exec " PYTHON
	  " -c \"import os, sys, time; time.sleep(0.5); os.system(sys.argv[1]); os.execv(sys.argv[2], sys.argv[2:])\" \"" FLOOD
	  "\" " LOPSIDED },
};

TEST_LABELLED(python_is_found_after_its_records_were_lost,
	      2 * LENGTH(lost_starts),
	      with_method(lost_starts[row / 2].name, row, 2))
{
	keep_to_one_cpu();
	shell("mkfifo go");

	struct run *r = start(TRACE "--method %s -- sh -c '%s'",
			      methods[row % 2], lost_starts[row / 2].script);

	await(r, "waiting");
	kill(r->pid, SIGSTOP);
	shell("echo >go");
	await(r, "ready");
	kill(r->pid, SIGCONT);
	shell("sleep 2");
	kill(r->pid, SIGTERM);
	finish(r);
	assert_same(
		shell("jq -c '[.lost_events > 0, any(.processes[]; .contended_s > 0 and any(.threads[]; .name == \"busy\"))]' j"),
		"[true,true]");
}

/* Where tracefs is mounted, root may write to it even without capabilities. */
TEST(ordinary_user_gets_exact_figures)
{
	const struct run *r = run(
		"unshare --mount sh -c 'mount -t tmpfs none /sys/kernel; exec \"$@\"' - %s " TRACE
		"-- " PYTHON SCRIPT "truth",
		unprivileged());

	assert_status(r, 0);
	assert_has(r->err, "method breakpoint");
	assert_same(check_witnesses(), WITNESSES);
}

TEST(without_perf_events_figures_are_marked_as_estimates)
{
	const struct run *r = run("puppet filter docker exec " TRACE
				  "-- " PYTHON SCRIPT "contended");

	assert_status(r, 0);
	assert_has(r->err, "--cap-add PERFMON");
	assert_has(r->err, "The GIL was held ~");
	assert_has(r->err, "threads waited for it ~");
	assert_same(
		shell("jq -c '[.method, .estimated] + (.processes[0] | [.waits_estimated, .contended_s > 0.1, .threads[0].wait.count, .switches > 10])' j"),
		"[\"sample\",true,true,true,null,true]");
	assert_same(
		shell("jq -c '[.traceEvents[] | select(.ph == \"X\").name] | unique' t"),
		"[\"hold_gil\",\"take_gil\"]");
}

TEST(sampling_follows_children_too)
{
	assert_status(run(TRACE "--method sample -- " PYTHON SCRIPT "truth"),
		      0);
	assert_same(
		shell("jq '[.processes[] | select(.held_s > 0)] | length >= 3' j"),
		"true");
}

TEST_STRINGS(child_of_a_vfork_is_followed_through_its_exec, methods)
{
	assert_status(run(TRACE "--method %s -- " PYTHON SCRIPT "lingers",
			  methods[row]),
		      0);
	assert_same(
		shell("jq -c '[.processes[] | select(.held_s > 0).command | split(\" \")[-1]]' j"),
		"[\"lingers\",\"spawned\"]");
}

TEST(named_method_does_not_fall_back)
{
	assert_refused(
		"puppet filter docker exec " TRACE,
		&(struct refusal){ "--method breakpoint puppet append ran 1", 1,
				   "--cap-add PERFMON" });
}

TEST_STRINGS(holder_that_never_drops_the_gil_is_seen, methods)
{
	struct run *target = start_python("stuck");

	assert_status(run(TRACE "--method %s --duration 1 --pid %d",
			  methods[row], target->pid),
		      0);
	assert_same(
		shell("jq -c '.processes[0] | [.held_s / .wall_s > 0.8, .longest_holds[0].function[:5]]' j"),
		"[true,\"stuck\"]");
	end_python(target);
}

/* Attaching leaves out Python's start-up, which is long on a busy machine. */
TEST(verdict_fits_the_program)
{
	struct run *target = start_python("blocks");
	const struct run *r = run(TRACE "--duration 2 --pid %d", target->pid);

	end_python(target);
	assert_has(r->out, "The GIL is the bottleneck");
	assert_has(r->out, " 0 lost. At ~");
	assert_has(run(TRACE "-- " PYTHON SCRIPT "spawned")->err,
		   "The GIL is not the bottleneck");
}

/* On a busy machine, few threads get back to the GIL within the 2 ms. */
TEST(forced_drop_starts_a_wait_as_its_hold_ends)
{
	struct run *target = start_python("rivals");

	shell("for try in $(seq 15); do " TRACE "--duration 1 --pid %d;"
	      "jq -e '[.traceEvents[] | select(.ph == \"X\") | [.tid, .ts + if .name == \"hold_gil\" then .dur else 0 end]]"
	      " | length > (unique | length)' t && exit; done; false",
	      target->pid);
	end_python(target);
}

TEST(every_python_is_traced_and_listed)
{
	struct run *targets[] = { start_python("lopsided"),
				  start_python("stuck") };
	const struct run *r =
		run("gil-trace --no-names --duration 0.3 --json j");

	assert_status(r, 0);
	assert_has(r->err, "gil.py lopsided");
	assert_has(r->err, "gil.py stuck");
	assert_same(shell("jq -c '[.processes[].functions]' j"), "[[],[]]");
	shell("ls | grep -xE 'gil-trace-[0-9]{8}-[0-9]{6}.json'");
	end_python(targets[0]);
	end_python(targets[1]);
}

TEST_LABELLED(exec_by_a_second_thread_is_followed, EXACT_METHODS, methods[row])
{
	assert_status(
		run(TRACE
		    "--method %s -- " PYTHON " -c \"import os, sys, threading\n"
		    "threading.Thread(target=os.execv, args=(sys.executable, sys.argv[1:])).start()\" " PYTHON
			    SCRIPT "spawned",
		    methods[row]),
		0);
	assert_has(shell("jq -r '.processes[-1].functions[].function' j"),
		   "spin");
}

TEST(sampling_invents_no_processes)
{
	assert_status(
		run(TRACE
		    "--method sample -- " PYTHON
		    " -c \"import subprocess\nfor i in range(300): subprocess.run('true')\""),
		0);
	assert_same(shell("jq -c '[.processes[].threads != []] | unique' j"),
		    "[true]");
}

TEST(sampling_makes_no_hold_of_its_own_stall)
{
	struct run *target = start_python("lopsided"),
		   *r = start_tracing("sample", target);

	shell("sleep 0.2; kill -STOP %d; sleep 1; kill -CONT %d; sleep 0.2",
	      r->pid, r->pid);
	kill(r->pid, SIGINT);
	ck_assert_int_eq(finish(r), 0);
	assert_same(
		shell("jq '.processes[0].longest_holds[0].hold_s | . > 0 and . < 1' j"),
		"true");
	end_python(target);
}

TEST(thread_is_not_taken_for_a_process)
{
	struct run *target = start_python("lopsided");

	assert_refused(
		TRACE "--pid",
		&(struct refusal){ shell("ls /proc/%d/task | grep -vx %d",
					 target->pid, target->pid),
				   1, "is a thread of process" });
	end_python(target);
}

TEST_STRINGS(daemon_of_the_target_is_not_waited_for, methods)
{
	struct run *target = start(
		PYTHON
		" -c \"import os, time\nprint('ready', flush=True)\nwhile not os.path.exists('go'): time.sleep(0.01)\n"
		"os.system('puppet daemon pause end append daemon %%CHILD >&- 2>&-'); time.sleep(0.2)\"");

	await(target, "ready");

	struct run *r = start_tracing(methods[row], target);

	shell("touch go");
	ck_assert_int_eq(finish(target), 0);
	ck_assert_int_eq(finish(r), 0);
	shell("kill $(cat daemon)");
	await_orphans();
}

TEST(command_keeps_its_status_and_its_streams)
{
	const struct run *r = run("gil-trace --no-timeline " PYTHON
				  " -c 'print(1); exit(3)'");

	assert_status(r, 3);
	assert_same(r->out, "1\n");
	assert_has(r->err, "The GIL was held");
	assert_status(
		run("gil-trace --no-timeline --duration 0.5 " PYTHON SCRIPT
		    "lopsided"),
		0);
	r = run("gil-trace puppet");
	assert_status(r, 1);
	assert_has(r->err, "ran no CPython");
	assert_has(run("gil-trace --method sample puppet")->err,
		   "or none that a sample found holding the GIL");
	assert_same(shell("ls -A"), "");
}

TEST(timeline_whose_folder_was_deleted_is_named_where_it_went)
{
	shell("mkdir out");

	const struct run *r = run(
		"env TMPDIR=$PWD gil-trace -o out/t --json j " PYTHON
		" -c 'import shutil, time; shutil.rmtree(\"out\"); time.sleep(0.3)'");

	assert_status(r, 0);
	assert_has(r->err, shell("echo trace: $(jq -r '.files[0]' j)"));
	assert_same(
		shell("jq '.traceEvents | length > 0' $(jq -r '.files[0]' j)"),
		"true");
}

TEST(terminal_has_a_live_line_and_ctrl_c_saves)
{
	struct run *r = start_on_terminal(TRACE PYTHON SCRIPT "lopsided");

	await(r, "ready");
	await(r, "1 traced; GIL held ");
	type(r, "\003");
	ck_assert_int_eq(finish(r), -SIGINT);
	assert_has(r->out, "Longest holds");
	assert_same(shell("jq 'any(.traceEvents[]; .name == \"hold_gil\")' t"),
		    "true");
}

TEST(processor_that_comes_online_makes_the_report_partial)
{
	keep_to_one_cpu();
	shell("echo %d >online", sched_getcpu());

	const struct run *r = run(
		"unshare --mount sh -c 'mount --bind online /sys/devices/system/cpu/online; exec \"$@\"' - " TRACE
		"--quiet -- sh -c 'echo 0-63 >online; exec " PYTHON SCRIPT
		"spawned'");

	assert_status(r, 0);
	assert_has(r->err, "came online");
	assert_has(strstr(r->err, "came online"), "The GIL was held");
	assert_same(
		shell("jq -c '[.partial, any(.partial_reasons[]; contains(\"came online\"))]' j"),
		"[true,true]");
}

static const char *const losses[] = { "calls", "calls and the exit" };

TEST_STRINGS(lost_events_are_counted, losses)
{
	struct run *target = start_python("rushes"),
		   *r = start_tracing("uprobe", target);

	kill(r->pid, SIGSTOP);
	shell("touch go");
	await(target, "rushed");
	if (!row) {
		kill(r->pid, SIGCONT);
		shell("until [ -s t.part ]; do sleep 0.01; done; sleep 1");
	}
	shell("touch stop");
	finish(target);
	kill(r->pid, SIGCONT);
	ck_assert_int_eq(finish(r), 0);
	assert_has(r->out, "around the lost events are left out");
	assert_same(shell("jq '.lost_events > 0 and .partial' j"), "true");
	assert_has(r->err, "events were lost");
}
