/* How the results of profbox --on come back, and what they may replace. */
#include "tests/profbox/on.h"

const char *suite_prepare(void)
{
	suite_use_fakes();
	suite_use_fake_transports();
	return suite_isolate();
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

TEST(results_arrive_in_a_deep_folder)
{
	make_targets("pod");
	shell("deep=$(seq -s/ 40); " ON "--into $deep " CAPTURE
	      "; mv $deep/.tracy .");
	assert_same(shell("grep -ao '\\[.*' .tracy/*; " RUNS), "[z]");
}

TEST(results_too_deep_to_send_stay_on_the_target)
{
	make_targets("pod");

	const struct run *r = run(ON "--into $(seq -s/ 300) --doctor --json j");

	assert_status(r, 1);
	assert_has(r->err, "a copy of the results may remain");
	assert_same(shell("find $TARGETS -name j | wc -l"), "1");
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
	assert_same(
		shell("exec 3<>pipe; profbox --on kubectl:a --on kubectl:b --doctor --json pipe >../log; ls"),
		"pipe");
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

	/* Python's start alone is so short that every sample may miss it. */
	struct run *r = start(
		"profbox --on kubectl:a --on kubectl:b gil-trace --method sample /usr/bin/python3 -c 'import time\nwhile time.process_time() < 0.2: pass\nprint(\"ready\", flush=True); time.sleep(99)'");

	await(r, "ready\n");
	await(r, "ready\n");
	kill(r->pid, SIGTERM);
	finish(r);
	assert_status(r, -SIGTERM);
	assert_lacks(r->err, "ran no CPython");
	assert_same(
		shell("gil-trace --report kubectl-a kubectl-b -o all.json --json j >text; jq -r '.processes[].host' j | xargs"),
		"host-a host-b");
	assert_same(
		shell("grep -oh 'on host-.: /usr' text all.json | xargs"),
		"on host-a: /usr on host-b: /usr on host-a: /usr on host-b: /usr");
}
