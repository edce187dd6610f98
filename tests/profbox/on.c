/* How profbox --on gets its binary to a target, and runs an applet there. */
#include "tests/profbox/on.h"

const char *suite_prepare(void)
{
	suite_use_fakes();
	suite_use_fake_transports();
	return suite_isolate();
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

TEST(output_that_cannot_be_written_here_is_an_error)
{
	make_targets("pod");

	const struct run *r = run(ON CAPTURE "say lost >/dev/full");

	assert_status(r, 1);
	assert_has(r->err, "cannot write to stdout: No space left on device");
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
