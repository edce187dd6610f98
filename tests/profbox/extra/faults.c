/*
 * Every applet and backend under seeded faults. Whatever happens, there is no
 * hang, no crash, no process left, no broken file under a finished name, and no
 * success without its result. $FAULT_SIGNALS and $FAULT_ROUNDS say how often.
 */
#include <sys/mount.h>
#include <sys/wait.h>

#include "lib/base/clock.h"
#include "tests/support/test.h"

#define JSON " --json o/$$.json "
/*
 * sh and node crash or hang when they are short of memory or descriptors. The
 * limits are meant for profbox, so this shell lifts them for the workload.
 */
#define FREE_SH "prlimit --data=unlimited --nofile=256 sh"
#define NODE                                                                   \
	"--skip-pprof --perf-data-dir o" LOW_RATE JSON                         \
	"./node -e 'for (let i = 0; i < 3e7; i++);'"

static const struct {
	const char *command;
	const char *result; /* a glob for the name of the result file */
	bool is_numbered;   /* concurrent runs each get their own file */
} jobs[] = {
	{ "d8-perf --backend perf " NODE, "*.jitted", true },
	{ "d8-perf --backend builtin " NODE, "*.html", true },
	{ "d8-perf --backend engine " NODE, "*.html", true },
	{ "d8-perf --report old --perf-data-dir o" JSON, "*.html", true },
	{ "d8-perf --pid $PLAIN_NODE --timeout 0.1 --perf-data-dir o" JSON,
	  "*.html", true },
	{ "d8-perf --pid $LISTING_NODE --timeout 0.1 --perf-data-dir o" LOW_RATE
		  JSON,
	  "*.html", true },
	{ "gil-trace --backend builtin -o o/$$-timeline.json" JSON
	  "-- /usr/bin/python3 -Sc 'import time; time.sleep(0.05)'",
	  "*timeline.json", true },
	{ "gil-trace --method futex -o o/$$-timeline.json" JSON
	  "-- /usr/bin/python3 -Sc 'import time; time.sleep(0.1)'",
	  "*timeline.json", true },
	{ "gil-trace --report gil --baseline gil -o o/$$-timeline.json --folded o/$$.folded --html o/$$.html" JSON,
	  "*.html", true },
	{ "gil-trace --backend systrace --pid 1 --duration 0.05" JSON, "*.json",
	  true },
	{ "tp-bench --out out --result o --result-prefix $$- --runs 2 --csv o/$$.csv --markdown o/$$.md" JSON
	  "trace",
	  "*-rest", true },
	{ "tracy-capture-run --backend capture --output-dir o" JSON
	  "puppet connect 76 zone z sleep 20",
	  "*.tracy", true },
	{ "tracy-capture-run --backend builtin --output-dir o" JSON FREE_SH
	  " -c 'exec tracy-capture-run --replay rec --port $TRACY_PORT'",
	  "*.tracyrec", true },
	{ "tracy-capture-run --convert rec -o o/$$-timeline.json" JSON,
	  "*timeline.json", true },
	{ "tracy-capture-run --convert rec -o o/$$.pftrace" JSON, "*.pftrace",
	  true },
	{ "tracy-capture-run --convert rec -o o/$$.tracy" JSON, "*.tracy",
	  true },
	{ "tracy-capture-run --report rec --baseline rec --range 2f:4f --html o/$$.html --folded o/$$.folded --csv o/$$.csv" JSON,
	  "*.html", true },
	{ "tracy-capture-run --runs 2 --output-dir o" JSON FREE_SH
	  " -c 'exec tracy-capture-run --replay rec --port $TRACY_PORT'",
	  "*.run2.tracyrec", true },
	{ "tracy-capture-run --report rec" JSON, "*.json", true },
	{ "utrace-gather gather_all --traces-list list --traces-dir . --results o --alias a --loops 2 --settle 0.01 --kmsg /dev/null" JSON
	  "--launcher 'puppet append %MESA_GPU_TRACEFILE 0,0,0,start_x, warn'",
	  "*trace_a_1.csv" },
	{ "utrace-gather gather --name n --results o --alias a --loops 3 --settle 0.01 --kmsg /dev/null" JSON
	  "puppet append %MESA_GPU_TRACEFILE 0,0,0,start_x,",
	  "*_2.csv" },
	{ "utrace-gather compare --results r --alias-a a --alias-b a --event-start start_render_pass --csv o/$$.csv --html o/$$.html" JSON,
	  "*.html", true },
};

static int count_from(const char *variable, int otherwise)
{
	const char *text = getenv(variable);

	return text ? (int)strtol(text, NULL, 10) : otherwise;
}

#define JOBS ((int)LENGTH(jobs))
#define SIGNALS count_from("FAULT_SIGNALS", 4)
#define ROUNDS count_from("FAULT_ROUNDS", 2)

/* A test that runs every job, rounds times. A row is named by its command. */
#define TEST_JOBS(name, rounds)                                                \
	TEST_LABELLED(name, (rounds)*JOBS, jobs[row % JOBS].command)

/* Start an idle node for --pid, which ends with the suite's pid namespace. */
static void start_target(const char *variable, const char *option)
{
	char command[512], pid[16] = "";

	snprintf(
		command, sizeof command,
		"exec node %s --logfile=/tmp/perf-%%p.log --no-logfile-per-isolate 2>/dev/null -p "
		"'for (const type of [`map`, `log`]) fs.rmSync(`/tmp/perf-${process.pid}.${type}`, { force: true }); setInterval(() => {}, 1e6); `${process.pid}`'",
		option);

	/* NOLINTNEXTLINE(cert-env33-c): the helpers of run.c need a test. */
	FILE *node = popen(command, "re");

	if (node && fscanf(node, "%15s", pid) == 1)
		setenv(variable, pid, 1);
}

const char *suite_prepare(void)
{
	const char *missing = suite_need_perf();

	suite_use_fakes();
	if (missing || (missing = suite_isolate()))
		return missing;
	start_target("PLAIN_NODE", "--no-warnings");
	start_target("LISTING_NODE", "--perf-basic-prof");
	return NULL;
}

/*
 * Create the input files, and advance the random numbers so that each row gets
 * different ones. Returns the index of the row's job.
 */
static int prepare(int row)
{
	for (int i = 0; i < 8 * row; i++)
		draw(1);
	shell("mkdir -p o out r/w; cp $TESTS/fakes/perfetto/* out; cp $TESTS/../build/tests/workloads/libempty.so out/libheapprofd_glibc_preload.so;"
	      "echo \"warn 'Trace loaded: 1 MB in 2.00s' read\" >trace; cp $TESTS/data/tracy-0.14.0.tracyrec rec;"
	      "cp $TESTS/data/turnip-26.1.6.csv r/w/trace_w_a_0.csv; echo trace >list; cp $TESTS/data/gil-1.gilrec gil");
	shell("printf '#!/usr/bin/env -S " FREE_SH
	      "\\nexec node \"$@\"' >node; chmod +x node");
	if (strstr(jobs[row % JOBS].command, "--report old"))
		shell("d8-perf --backend builtin --skip-pprof --perf-data-dir old" LOW_RATE
		      "./node -e 1");
	return row % JOBS;
}

static long count_results(int job)
{
	return strtol(shell("find o -name '%s' | wc -l", jobs[job].result),
		      NULL, 10);
}

static void check_ending(int job, const struct run *r, int signal)
{
	ck_assert_msg(r->status >= 0 || r->status == -signal,
		      "died of signal %d:\n%.900s", -r->status, r->err);
	ck_assert_msg(waitpid(-1, NULL, WNOHANG) < 0,
		      "a process was left behind:\n%.900s", r->err);
	if (!r->status && !signal)
		ck_assert_msg(count_results(job),
			      "a success with no result:\n%.900s", r->err);
	assert_same(shell("$TESTS/support/sound o"), "");
	/* The target of --pid runs on, and no inspector listens on port 9229.
	 */
	shell("kill -0 $PLAIN_NODE; ! grep ':240D 0*:0000 0A' /proc/net/tcp");
	/*
	 * A .part file may remain only if profbox has told the user about it.
	 */
	if (!strstr(r->err, "what was written is in"))
		assert_same(shell("find o -name '*.part'"), "");
}

/*
 * Time one run of the job, start it again, and return at a random moment during
 * that second run or just after its end.
 */
static struct run *start_and_wait_a_while(int job)
{
	const int64_t start_time = clock_now();

	assert_status(run("%s", jobs[job].command), 0);

	const int64_t length = clock_now() - start_time;

	shell("rm -r o; mkdir o");

	struct run *r = start("%s", jobs[job].command);

	usleep(draw((uint32_t)(length / 900)));
	return r;
}

TEST_JOBS(signal_at_any_moment, SIGNALS)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	const int job = prepare(row), signal = signals[draw(LENGTH(signals))];
	struct run *r = start_and_wait_a_while(job);

	kill(r->pid, signal);
	finish(r);
	check_ending(job, r, signal);
	/*
	 * An attached applet exits with 0 on a stop request, but it may do so
	 * only if it has saved a result.
	 */
	if (!r->status)
		ck_assert_msg(count_results(job),
			      "a success with no result:\n%.900s", r->err);
}

TEST_JOBS(child_is_killed_at_any_moment, ROUNDS)
{
	const int job = prepare(row);
	struct run *r = start_and_wait_a_while(job);

	shell("set -- $(cat /proc/%d/task/%d/children); [ $# = 0 ] || { shift $((%u %% $#)); kill -KILL $1 || :; }",
	      r->pid, r->pid, draw(6));
	finish(r);
	check_ending(job, r, 0);
}

static void run_on_disk(int job, unsigned long flags, unsigned kilobytes)
{
	char options[32];

	snprintf(options, sizeof options, "size=%uk", kilobytes);
	ck_assert(!mount("none", "o", "tmpfs", flags, options));

	const struct run *r = run("%s", jobs[job].command);

	ck_assert_msg(!flags || (r->status == 1 && strstr(r->err, "Read-only")),
		      "%d: %.900s", r->status, r->err);
	check_ending(job, r, 0);
	ck_assert(!umount2("o", MNT_DETACH));
}

TEST_JOBS(disk_fills_up, ROUNDS)
{
	const int job = prepare(row);

	run_on_disk(job, 0, 4 + draw(4U << draw(job < 2 ? 12 : 6)));
}

TEST_JOBS(folder_is_read_only, 1)
{
	run_on_disk(prepare(row), MS_RDONLY, 64);
}

TEST_JOBS(output_is_closed, 2)
{
	const int job = prepare(row);
	struct run *r = start("%s %s", jobs[job].command,
			      row < JOBS ? "<&- >&- 2>&-" : "");

	close(r->out_fd);
	close(r->err_fd);
	r->out_fd = r->err_fd = -1;
	finish(r);
	check_ending(job, r, 0);
	ck_assert_int_eq(count_results(job), 1);
}

TEST_JOBS(descriptors_are_few, ROUNDS)
{
	const int job = prepare(row);
	/*
	 * Lower only the soft limit, so that FREE_SH can lift it. gil-trace
	 * raises its own soft limit, so it gets a hard limit too.
	 */
	const char *soft = strstr(jobs[job].command, "gil-trace") ? "" : ":";

	check_ending(job,
		     run("prlimit --core=0 --nofile=%u%s %s", 4 + draw(20),
			 soft, jobs[job].command),
		     0);
}

TEST_JOBS(memory_is_capped, ROUNDS)
{
	const int job = prepare(row);

	check_ending(job,
		     run("prlimit --core=0 --data=%u: %s",
			 (32 + draw(32U << draw(16))) << 10, jobs[job].command),
		     0);
}

TEST_JOBS(twenty_run_at_once, 1)
{
	const int job = prepare(row);

	write_file("job", jobs[job].command, strlen(jobs[job].command));
	/* The run that opened an inspector closes it, whoever else is using it.
	 */
	if (strstr(jobs[job].command, "$PLAIN_NODE"))
		shell("sed -i 's/^/flock job /' job");

	const long successes = strtol(
		shell("{ for i in $(seq 20); do sh job >said-$i 2>&1 && echo & done; wait; } | wc -l"),
		NULL, 10);

	check_ending(job, &(struct run){ .status = !successes }, 0);
	if (jobs[job].is_numbered) {
		ck_assert_msg(successes == 20, "%s",
			      shell("tail -qn 1 said-* | sort -u | head -n 3"));
		ck_assert_int_eq(count_results(job), 20);
	} else {
		ck_assert_int_ge(successes, 1);
	}
}
