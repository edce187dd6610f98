/*
 * profbox --on, through stand-ins for kubectl, adb and docker. The results
 * arrive in the test's folder, and the targets are folders in ../NAME.targets.
 */
#include "tests/support/test.h"

#define ON "profbox --on kubectl:pod "
#define CAPTURE "tracy-capture-run puppet connect 76 zone z "
#define GATHER "utrace-gather gather --name w --results out --settle 0 "
#define EVENT "append %%MESA_GPU_TRACEFILE 0,0,0,start_"
#define COPIES "$TARGETS/pod/.cache/profbox-0"
#define RUNS "find $TARGETS -name 'profbox-run-*'"

const char *suite_prepare(void)
{
	suite_use_fakes();
	suite_use_fake_transports();
	return suite_isolate();
}

static void make_targets(const char *names)
{
	setenv("TARGETS", shell("echo $PWD.targets"), 1);
	shell("mkdir $TARGETS; cd $TARGETS; mkdir -p %s", names);
}

/* Kill the transport, as a lost connection ends ssh. */
static void cut_connection(void)
{
	shell("kill -9 $(cat $TARGETS/client.pid)");
}

static void write_fetch_script(const struct run *lost)
{
	const char *command = strstr(lost->err, "fetch them with:\n");

	ck_assert_msg(command, "no fetch command in: %s", lost->err);
	command = strchr(command, '\n');
	write_file("../fetch", command, strlen(command));
}

TEST(results_arrive_under_their_local_names_and_leave_the_target)
{
	make_targets("pod");

	const struct run *r = run(
		ON
		"tracy-capture-run --json=sub/j puppet connect 76 zone z exit 7");

	assert_status(r, 7);
	assert_same(shell("jq -r .trace sub/j"), shell("echo $PWD/.tracy/*"));
	assert_has(r->err, shell("echo trace: $PWD/.tracy/*"));
	assert_lacks(r->err, "profbox-run");
	assert_same(shell("grep -ao '\\[.*' .tracy/*"), "[z]");
	assert_same(shell("ls -A | xargs; " RUNS), ".tracy sub");
}

TEST(arguments_arrive_byte_for_byte)
{
	static const char odd[] = "a b\t'\"$(touch x)`x`;*\\\n\r\377-";

	make_targets("pod");
	setenv("ODD", odd, 1);
	shell(ON CAPTURE "exec /usr/bin/printf '[%%s]' \"$ODD\" '' --json >got;"
			 "printf '[%%s]' \"$ODD\" '' --json | cmp - got");
	assert_same(shell("find . $TARGETS -name x"), "");
}

TEST(streams_pass_through_whole_and_apart)
{
	make_targets("pod");
	shell("head -c 5000000 /dev/urandom >in;" ON CAPTURE
	      "warn apart exec /bin/cat <in >out 2>err; cmp in out; grep -qx apart err");
}

TEST(merged_streams_keep_their_order)
{
	make_targets("pod");
	assert_has(
		shell(ON CAPTURE
		      "exec /bin/sh -c 'echo a; echo b >&2; echo c; echo d >&2' 2>&1"),
		"a\nb\nc\nd\n");
}

TEST(workload_gets_sigpipe_when_the_reader_leaves)
{
	make_targets("pod");
	assert_same(
		shell("{ " ON CAPTURE
		      "exec /usr/bin/yes || echo $? >status; } | head -n 1; cat status"),
		"y\n141");
}

TEST(stop_request_passes_input_that_nobody_reads)
{
	make_targets("pod");

	struct run *r = start(ON CAPTURE "say ready pause </dev/zero");

	await(r, "ready\n");
	kill(r->pid, SIGTERM);
	finish(r);
	assert_status(r, -SIGTERM);
	assert_same(shell("grep -ao '\\[.*' .tracy/*.tracy; " RUNS), "[z]");
}

TEST(ctrl_c_reaches_the_whole_workload_and_saves)
{
	make_targets("pod");

	struct run *r = start_on_terminal(
		ON CAPTURE
		"exec /bin/sh -c 'test -t 0 && test -t 1 && read line && puppet say \"got $line\" pause; :'");

	type(r, "this\n");
	await(r, "got this\r\n");
	type(r, "\003");
	finish(r);
	assert_status(r, -SIGINT);
	assert_same(shell("grep -ao '\\[.*' .tracy/*.tracy; " RUNS), "[z]");
}

TEST(transport_may_prompt_at_the_terminal)
{
	make_targets("pod");
	shell("echo 'printf Password: >/dev/tty; read -r word </dev/tty; export word' >$TARGETS/pod/login");

	struct run *r = start_on_terminal(ON CAPTURE "say %%word read");

	await(r, "Password:");
	type(r, "secret\n");
	await(r, "\nsecret\r\n");
	type(r, "later\n");
	await(r, "read: later");
	finish(r);
	assert_status(r, 0);
}

TEST(ctrl_c_at_a_prompt_ends_the_run)
{
	make_targets("pod");
	shell("echo 'stty echo </dev/tty; echo Password: >/dev/tty; read -r word </dev/tty' >$TARGETS/pod/login");

	struct run *r = start_on_terminal(ON CAPTURE);

	await(r, "Password:");
	type(r, "\003");
	finish(r);
	assert_status(r, -SIGINT);
}

/* The login script poses as an agent that asks for input and never reads it. */
TEST(target_cannot_make_input_pile_up_here)
{
	static const char script[] =
		"printf 'profbox-reply \\nprofbox-reply ready 2\\n\\14\\0\\0\\0\\2\\0\\0\\0/\\0'\n"
		"for i in $(seq 100); do printf '\\16\\0\\0\\0\\0\\0\\0\\0'; sleep 0.005; done; exit\n";

	make_targets("pod");
	write_file(shell("echo $TARGETS/pod/login"), script, strlen(script));

	const long unread = strtol(
		shell("truncate -s 30M in; { " ON
		      "--doctor 2>err || grep -q 'fetch them' err; wc -c; } <in"),
		NULL, 10);

	ck_assert_int_gt(unread, 28 << 20);
}

TEST(login_banner_does_no_harm)
{
	make_targets("pod/app");
	shell("echo 'printf \"Welcome\\r\\nprofbox-\"' >$TARGETS/pod/app/login");
	assert_has(shell("profbox --on kubectl:pod/app --doctor --json j"),
		   "APPLET");
	assert_same(shell("jq -r .applet j"), "profbox");
}

TEST(chdir_names_where_the_workload_and_its_input_are)
{
	make_targets("pod/work");
	shell("cp $TESTS/data/tracy-0.13.1.tracyrec $TARGETS/pod/work/r;" ON
	      "--chdir work --into here tracy-capture-run --convert r -ot.json");
	assert_same(
		shell("jq '.traceEvents | length > 1605' here/t.json; ls $TARGETS/pod/work"),
		"true\nr");
	assert_has(run(ON "--chdir gone --doctor")->err,
		   "cannot run in gone on the target");
}

TEST(binary_is_sent_once_and_again_if_damaged)
{
	make_targets("pod");
	shell(ON "--doctor");
	assert_same(shell("stat -c %%a " COPIES), "700");

	const char *first = shell("stat -c '%%i %%y' " COPIES "/*");

	assert_same(shell(ON "--doctor >out; stat -c '%%i %%y' " COPIES "/*"),
		    first);
	shell("for damage in 'truncate -s +1' 'truncate -s 5000' 'truncate -s 0'; do $damage " COPIES
	      "/*;" ON "--doctor; cmp " COPIES
	      "/* $(command -v profbox); done");
}

TEST(folder_that_forbids_execution_or_is_foreign_is_passed_over)
{
	make_targets("pod/.cache shared/profbox-elsewhere tmp");
	shell("mount -t tmpfs -o noexec none $TARGETS/pod/.cache; ln -s profbox-elsewhere $TARGETS/shared/profbox-0");
	shell("TMPDIR=$TARGETS/tmp " ON
	      "--doctor; test -x $TARGETS/tmp/profbox-0/profbox-*");
	assert_has(run(ON "--remote-dir $TARGETS/pod/.cache --doctor")->err,
		   "none of these folders is writable and allows execution");
	assert_has(run(ON "--remote-dir $TARGETS/shared --doctor")->err,
		   "none of these folders");
	assert_same(
		shell("find $TARGETS/pod/.cache $TARGETS/shared/*where -mindepth 1; umount $TARGETS/pod/.cache"),
		"");
}

TEST(binary_of_another_architecture_is_looked_for)
{
	make_targets("pod/bin");
	shell("printf '#!/bin/sh\\necho riscv64' >$TARGETS/pod/bin/uname; chmod +x $TARGETS/pod/bin/uname;"
	      "echo 'PATH=$PWD/bin:$PATH' >$TARGETS/pod/login; mkdir -p bin lib/profbox; cp $(command -v profbox) bin");

	const struct run *r = run("bin/" ON "--doctor");

	assert_status(r, 1);
	assert_has(
		r->err,
		"has no profbox-riscv64; copy it there from a release, or run 'make setup dist install'");
	shell("for folder in lib/profbox bin; do cp bin/profbox $folder/profbox-riscv64; echo $folder >>$folder/profbox-riscv64;"
	      "rm -rf " COPIES "; bin/" ON "--doctor; cmp " COPIES
	      "/* $folder/profbox-riscv64; done");
}

static const char *const devices[] = { "adb", "adb:new", "adb:old" };

TEST_STRINGS(adb_pushes_once_and_keeps_streams_and_status, devices)
{
	make_targets("only new old");
	for (int turn = 0; turn < 2; turn++) {
		const struct run *r = run("profbox --on %s " CAPTURE
					  "say out warn err exit 5",
					  devices[row]);

		assert_status(r, 5);
		assert_same(r->out, "out\n");
		assert_has(r->err, "err\n");
	}
	assert_same(
		shell("cat $TARGETS/*/pushes | wc -l; grep -aho '\\[.*' .tracy/*; " RUNS),
		"1\n[z]\n[z]");
}

TEST(container_needs_no_shell_and_gets_one_copy)
{
	make_targets("api");
	shell("cp $(command -v puppet) $TARGETS/api; for alias in a b; do profbox --on docker:api " GATHER
	      "--alias $alias /puppet " EVENT "x,; done");
	assert_same(shell("cat out/w/*.csv $TARGETS/copies; " RUNS),
		    "0,0,0,start_x,\n0,0,0,start_x,\n/.profbox");
}

TEST(read_only_container_needs_a_volume)
{
	make_targets("api/volume");
	shell("touch $TARGETS/api/read-only");

	const struct run *r = run("profbox --on docker:api --doctor");

	assert_status(r, 1);
	assert_has(r->err, "name a volume with --remote-dir");
	assert_has(r->err, "rootfs is marked read-only");
	assert_has(
		shell("profbox --on docker:api --remote-dir /volume --doctor"),
		"APPLET");
}

TEST(generated_name_never_replaces_an_earlier_result)
{
	make_targets("pod");
	shell("mkdir .tracy; for i in $(seq 0 99); do echo earlier >.tracy/$(date -d \"$i sec\" +%%Y%%m%%d-%%H%%M%%S)-puppet.tracy; done");
	assert_has(run(ON CAPTURE)->err, shell("echo \" $PWD\"/.tracy/"));
	assert_same(
		shell("grep -ao '\\[.*' .tracy/*-puppet-2.tracy; grep -l earlier .tracy/* | wc -l"),
		"[z]\n100");
}

TEST(gather_replaces_only_the_loops_of_its_alias)
{
	make_targets("pod");
	shell(ON GATHER "--alias old --loops 2 puppet " EVENT "old,;" ON GATHER
			"--alias new --loops 3 puppet " EVENT
			"first,;" ON GATHER
			"--alias new --loops 1 puppet " EVENT "second,");
	assert_same(shell("cut -d, -f4 out/w/*.csv | xargs"),
		    "start_second start_old start_old");
	assert_status(run(ON GATHER "--alias new puppet exit 1"), 1);
	assert_has(
		run("utrace-gather compare --results out --alias-a old --alias-b new --event-start start_x")
			->err,
		"are from an earlier gather");
	assert_has(run(ON GATHER "--alias new --resume true")->err,
		   "--resume does not work under --on");
}

TEST(workload_cannot_write_outside_the_outputs)
{
	make_targets("pod");
	shell(ON GATHER
	      "--alias old puppet " EVENT
	      "old,; mkdir out/v; echo mine | tee mine out/v/trace_v_new_0.csv");

	const struct run *r = run(
		ON GATHER
		"--alias new sh -c \"cd .cache/*/profbox-run-*/files$PWD; echo x | tee mine out/w/trace_w_old_0.csv;"
		"mkdir -p out/v; echo x >out/v/trace_v_new_0.csv;"
		"ln -s /etc/passwd out/w/w_new_7.log; echo 0,0,0,start_new, >\\$MESA_GPU_TRACEFILE\"");

	assert_status(r, 1);
	assert_has(r->err, "/mine is left out: it was not asked for");
	assert_has(r->err, "a copy of the results may remain");
	assert_same(
		shell("cat mine out/v/*; cut -d, -f4 out/w/*.csv; find . -type l"),
		"mine\nmine\nstart_new\nstart_old");
}

TEST(lost_connection_stops_the_run_and_keeps_it_for_fetching)
{
	make_targets("pod");

	struct run *r = start(
		ON
		"tracy-capture-run --json j puppet connect 76 zone z block TERM say ready await TERM say last");

	await(r, "ready\n");
	cut_connection();
	finish(r);
	assert_status(r, 1);
	write_fetch_script(r);
	assert_lacks(shell("cat ../fetch"), "puppet");
	await_orphans();
	assert_same(shell("ls -A"), "");
	assert_has(shell("cd / && sh $OLDPWD/../fetch"), "last");
	assert_same(shell("grep -ao '\\[.*' $(jq -r .trace j); " RUNS), "[z]");
	assert_has(run("sh ../fetch")->err, "fetched already");
}

static const struct {
	const char *name, *gathered, *expected;
} later_gathers[] = {
	{ "another name", "v",
	  "out/v/trace_v_a_0.csv:later out/v/trace_v_a_1.csv:later out/w/trace_w_a_0.csv:lost" },
	{ "the same name", "w",
	  "out/RUN/w/trace_w_a_0.csv:lost out/w/trace_w_a_0.csv:later out/w/trace_w_a_1.csv:later" },
};

TEST_ROWS(fetch_leaves_the_results_of_a_later_run_alone, later_gathers)
{
	make_targets("pod");
	shell("cd $TARGETS/pod; echo w | tee w >list");
	shell("echo 'test -e ran && echo ready && exec sleep 99; touch ran; echo 0,0,0,start_lost, >$MESA_GPU_TRACEFILE' >$TARGETS/pod/replay");

	struct run *r = start(
		ON
		"utrace-gather gather_all --traces-list list --traces-dir . --launcher 'sh replay' --loops 2 --results out --alias a --settle 0");

	shell("until grep -rqs ready " COPIES
	      "/profbox-run-*; do sleep 0.01; done");
	cut_connection();
	finish(r);
	write_fetch_script(r);
	await_orphans();
	shell(ON
	      "utrace-gather gather --name %s --results out --alias a --loops 2 --settle 0 puppet " EVENT
	      "later,; sh ../fetch",
	      later_gathers[row].gathered);
	assert_same(
		shell("grep -r start_ --include='*.csv' out | sed 's/profbox-run-[^/]*/RUN/; s/0,0,0,start_//; s/,$//' | sort | xargs"),
		later_gathers[row].expected);
}

TEST(full_disk_here_leaves_the_results_there)
{
	make_targets("pod");
	shell("mkdir out; mount -t tmpfs -o size=64k none out");

	const struct run *r = run(
		ON GATHER
		"--alias a sh -c 'yes 0,0,0,start_x, | head -n 9999 >$MESA_GPU_TRACEFILE'");

	assert_status(r, 1);
	assert_has(r->err, "No space left on device");
	assert_same(shell("ls -A out; umount out"), "");
	write_fetch_script(r);
	assert_same(shell("sh ../fetch; wc -l <out/w/trace_w_a_0.csv; " RUNS),
		    "9999");
}

TEST(several_targets_run_side_by_side_and_fail_alone)
{
	make_targets("a b");
	shell("mkfifo meeting");

	/* Neither workload can end before the other has begun. */
	const struct run *r = run(
		"profbox --on kubectl:a --on kubectl:gone --on kubectl:b tracy-capture-run --json $PWD/abs/j --output-dir t puppet connect 76 zone z "
		"exec /bin/sh -c \"case \\$HOME in *a) echo hello >$PWD/meeting;; *) cat $PWD/meeting;; esac\"");

	assert_status(r, 1);
	assert_same(r->out, "[kubectl:b] hello\n");
	assert_has(r->err, "[kubectl:gone] Error from server");
	assert_same(
		shell("for pod in a b; do jq -r .trace abs/kubectl-$pod/j; done"),
		shell("ls $PWD/kubectl-*/t/*"));
	assert_same(shell("ls | xargs; " RUNS),
		    "abs kubectl-a kubectl-b meeting");
}

TEST(devices_and_pipes_stay_what_they_are)
{
	make_targets("a b");
	shell("mkfifo pipe");
	assert_same(
		shell("exec 3<>pipe; profbox --on kubectl:a --on kubectl:b --doctor --json $PWD/pipe >../log; jq -rn 'limit(2; inputs).applet' <&3; ls"),
		"profbox\nprofbox\npipe");
	assert_has(run("profbox --on kubectl:a gil-trace -o pipe true")->err,
		   "--output cannot be a pipe or a device");
	assert_lacks(
		shell("profbox --on kubectl:a gil-trace --method sample -o /dev/null /usr/bin/python3 -c 'import time; time.sleep(0.2)' 2>&1"),
		".gilrec");
}

TEST(recordings_of_several_targets_merge_after_a_stop_request)
{
	make_targets("a b");
	shell("for pod in a b; do echo host-$pod >$TARGETS/$pod/hostname; done");

	struct run *r = start(
		"profbox --on kubectl:a --on kubectl:b gil-trace --method sample /usr/bin/python3 -c 'import time; print(\"ready\", flush=True); time.sleep(99)'");

	await(r, "ready\n");
	await(r, "ready\n");
	kill(r->pid, SIGTERM);
	finish(r);
	assert_status(r, -SIGTERM);
	assert_same(
		shell("gil-trace --report kubectl-a kubectl-b -o all.json --json j >text; jq -r '.processes[].host' j | xargs"),
		"host-a host-b");
	assert_same(
		shell("grep -oh 'on host-.: /usr' text all.json | xargs"),
		"on host-a: /usr on host-b: /usr on host-a: /usr on host-b: /usr");
}

static const struct refusal refusals[] = {
	{ "--on ssh:-oProxyCommand=x --doctor", 2, "nor begin with '-'" },
	{ "--on ssh:me@-x --doctor", 2, "nor begin with '-'" },
	{ "--on kubectl:pod/-x --doctor", 2, "nor begin with '-'" },
	{ "--on docker --doctor", 2, "is not docker:NAME" },
	{ "--on -x --doctor", 2, "--on takes ssh:[USER@]HOST" },
	{ "--on adb --list", 2, "--on goes with an applet" },
	{ "--on adb d8-perf --wrong", 2, "unknown option --wrong" },
	{ "--on adb --fetch ../x --doctor", 2, "the name of a run" },
	{ "--on adb --fetch profbox-run-fffffffffffffff --doctor", 2,
	  "the name of a run" },
	{ "--on adb --on adb --doctor", 2, "would share the folder" },
	{ "--on adb --on adb:b --doctor --json -", 2, "needs a file name" },
	{ "--on adb --doctor --json /", 1, "cannot write to" },
	{ "--chdir x --doctor", 2, "need --on" },
};

TEST_ROWS_BY(mistake_is_refused_before_connecting, refusals, arguments)
{
	assert_refused("profbox", &refusals[row]);
}
