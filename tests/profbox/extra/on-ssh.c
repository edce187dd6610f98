/* profbox --on, through the OpenSSH client and real servers on loopback. */
#include <sys/wait.h>
#include <time.h>

#include "tests/support/test.h"

#define ON "profbox --on ssh:root@127.0.0.1 "
#define RUNS "find $SERVER/home -name 'profbox-run-*'"

static const char *const servers[] = { "openssh", "dropbear" };

const char *suite_prepare(void)
{
	if (access("/usr/sbin/sshd", X_OK) ||
	    access("/usr/sbin/dropbear", X_OK) ||
	    access("/usr/bin/socat", X_OK))
		return "openssh-server, dropbear-bin or socat is not installed";
	if (geteuid())
		return "the ssh servers need root";

	const char *missing = suite_need_perf();

	return missing ? missing : suite_isolate();
}

/* Returns the server's pid. Its log goes to a file, since nobody reads it. */
static pid_t start_server(const char *kind)
{
	setenv("SERVER", shell("echo $PWD.server"), 1);
	setenv("PATH", shell("echo $SERVER/bin:$PATH"), 1);
	setenv("PUPPET", shell("command -v puppet"), 1);

	const pid_t pid =
		start("$TESTS/support/ssh-server $SERVER %s >$SERVER.log 2>&1",
		      kind)
			->pid;

	shell("socat -u /dev/null TCP:127.0.0.1:22,retry=600,interval=0.05");
	return pid;
}

/* This waits for any process that the run left on the target. */
static void stop_server(pid_t pid)
{
	kill(pid, SIGTERM);
	await_orphans();
	assert_same(shell(RUNS "; umount /etc/passwd"), "");
}

static void assert_local_paths_only(const struct run *r)
{
	assert_status(r, 0);
	ck_assert_msg(!strstr(r->out, "profbox-run") &&
			      !strstr(r->err, "profbox-run"),
		      "a path of the target in: %s%s", r->out, r->err);
	assert_same(
		shell("grep -rl profbox-run --include='*.json' --include='*.html' --include='*.md' . || :"),
		"");
}

TEST_STRINGS(all_five_applets_bring_back_their_results, servers)
{
	const pid_t server = start_server(servers[row]);

	assert_local_paths_only(run(
		ON
		"--chdir $TESTS/workloads d8-perf" LOW_RATE
		"--backend builtin --skip-pprof --json d8.json $(command -v node) hot.js"));
	assert_same(
		shell("test -s $(jq -r .perf_data d8.json); d8-perf --report perf_profile_d8_* --json - | jq .report.functions[0].name"),
		shell("jq -e .report.functions[0].name d8.json"));
	assert_same(shell("stat -c %%a $(jq -r .perf_data d8.json)"), "600");

	assert_local_paths_only(run(
		ON
		"gil-trace --html gil.html --markdown gil.md -o gil.pftrace /usr/bin/python3 $TESTS/workloads/gil.py planted"));
	assert_has(
		shell("test -s gil.html; test -s gil.pftrace; grep -q hog gil.md; gil-trace --report gil.gilrec"),
		"hog (gil.py:");

	assert_local_paths_only(run(
		ON
		"tracy-capture-run --port 8086 $(command -v tracy-capture-run) --replay $TESTS/data/tracy-0.13.1.tracyrec"));
	assert_has(
		shell("test -s .tracy/*.tracy; tracy-capture-run --report .tracy"),
		"1605 zones");

	shell("cd $SERVER/home; mkdir out; cp $TESTS/fakes/perfetto/* out; echo \"warn 'Trace loaded: 3.00 MB in 1.50s (2.0 MB/s)' read\" >t;"
	      "cp $TESTS/../build/tests/workloads/libempty.so out/libheapprofd_glibc_preload.so; sed -i \"s|exec puppet|exec $PUPPET|\" out/[pt]*");
	assert_local_paths_only(run(
		ON
		"tp-bench --out out --result heap --result-prefix p_ --csv tp.csv t"));
	assert_same(shell("test -s tp.csv; ls heap | xargs"), "p_max p_rest");

	assert_local_paths_only(run(
		ON
		"utrace-gather gather --name w --results out --alias a --settle 0 --kmsg /dev/null $PUPPET append %%MESA_GPU_TRACEFILE 0,0,0,start_x,"));
	assert_same(shell("cat out/w/*.csv; wc -l <$SERVER/connections"),
		    "0,0,0,start_x,\n5");
	stop_server(server);
}

TEST(perf_report_finds_the_jitted_code_here)
{
	const pid_t server = start_server("dropbear");

	assert_local_paths_only(run(
		ON
		"--chdir $TESTS/workloads d8-perf" LOW_RATE
		"--backend perf --skip-pprof --json d8.json $(command -v node) hot.js"));
	assert_has(
		shell("perf report --input $(jq -r .profile d8.json) --stdio --no-children -g none --percent-limit 5"),
		"hotFunction");
	stop_server(server);
}

/* The target counts the loops that begin, and all but the last must arrive. */
#define WORKLOAD                                                               \
	"sh -c 'echo >>began; yes 0,0,0,start_x, | head -n 200000 >$MESA_GPU_TRACEFILE; echo done; sleep 0.05'"
#define GATHER                                                                 \
	"profbox --on ssh:root@relayed utrace-gather gather --name w --results out --alias a --loops 3 --settle 0 --kmsg /dev/null "

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void fetch_if_told_to(const struct run *r)
{
	const char *command = strstr(r->err, "fetch them with:\n");

	if (command) {
		command = strchr(command, '\n');
		write_file("../fetch", command, strlen(command));
		shell("sh ../fetch 2>../log || { grep 'never began' ../log && test ! -e $SERVER/home/began; }");
	}
}

TEST_STRINGS(connections_cut_at_random_lose_nothing_and_leave_nothing, servers)
{
	const pid_t server = start_server(servers[row]);
	const double before = seconds_now();

	assert_status(run(GATHER WORKLOAD), 0);

	const uint32_t whole_run = (uint32_t)((seconds_now() - before) * 1e6);

	for (int cut = 0; cut < 20; cut++) {
		shell("rm -rf out $SERVER/home/began $SERVER/relay.pid");

		struct run *r = start(GATHER WORKLOAD);

		usleep(draw(whole_run));
		shell("kill -9 $(cat $SERVER/relay.pid) || :");
		finish(r);
		fetch_if_told_to(r);
		/* Only a lost acknowledgement leaves a second copy. */
		if (strstr(r->err, "may remain"))
			shell("test $(ls out/w/*.csv | wc -l) = 3; rm -rf $SERVER/home/.cache/*/profbox-run-*");
		shell("test $(find . -name '*.csv' | wc -l) -ge $(($(cat $SERVER/home/began | wc -l) - 1));"
		      "for csv in $(find . -name '*.csv'); do test $(wc -l <$csv) = 200000; done;"
		      "test -z \"$(find . -name '*.part')\"");
	}
	stop_server(server);
}

TEST(connection_that_falls_silent_ends_both_sides)
{
	const pid_t server = start_server("openssh");
	struct run *r = start(
		"profbox --on ssh:root@relayed d8-perf" LOW_RATE
		"--backend builtin --skip-pprof $(command -v node) -e 'console.log(\"ready\"); setInterval(() => {}, 99)'");

	await(r, "ready\n");
	shell("kill -STOP $(cat $SERVER/relay.pid)");
	finish(r);
	assert_status(r, 1);
	assert_has(r->err, "the connection to ssh:root@relayed was lost");
	fetch_if_told_to(r);
	shell("test -s perf_profile_d8_*/*.html");
	stop_server(server);
}
