/*
 * Every applet and backend under seeded faults. Whatever happens, there is no
 * hang, no crash, no process left, no broken file under a finished name, and no
 * success without its result. A report or a conversion that succeeds without a
 * warning writes the same bytes as it does with no fault.
 *
 * $FAULT_SIGNALS, $FAULT_ROUNDS and $FAULT_ALLOCATIONS say how often.
 */
#include <sys/mount.h>
#include <sys/wait.h>

#include "lib/base/clock.h"
#include "lib/base/text.h"
#include "tests/support/test.h"

/* $ID keeps the files of concurrent runs apart. */
#define JSON " --json o/$ID.json "
#define MARKDOWN " --markdown o/$ID.md "
#define GRAPHS " --folded o/$ID.folded --html o/$ID.html " MARKDOWN
/* The target is the folder "pod"; see tests/fakes/transports/kubectl. */
#define ON "profbox --on kubectl:pod "
/*
 * sh and node crash or hang when they are short of descriptors. The limit is
 * meant for profbox, so this shell lifts it for the workload.
 */
#define FREE_SH "prlimit --nofile=256 sh"
#define NODE                                                                   \
	"--skip-pprof --perf-data-dir o" LOW_RATE JSON                         \
	"./node $TESTS/workloads/mapped.js 30"

enum trait {
	/* It reads only files, so its results are the same each time. */
	REPEATABLE = 1,
	/* Concurrent runs want the same files, and only one need succeed. */
	EXCLUSIVE = 2,
	/* It writes megabytes. */
	LARGE = 4,
	ON_TERMINAL = 8,
	/* Its agent outlives a lost connection, until the results are saved. */
	REMOTE = 16,
	OPENS_INSPECTOR = 32,
};

static const struct job {
	const char *command;
	const char *result; /* a glob for the name of the result file */
	unsigned traits;
} jobs[] = {
	{ "d8-perf --backend perf " NODE, "*.jitted", LARGE },
	{ "d8-perf --backend builtin " NODE, "*.html", LARGE },
	{ "d8-perf --backend engine " NODE, "*.html", LARGE },
	{ "d8-perf --report old --baseline old --perf-data-dir o" JSON,
	  "*.html", REPEATABLE },
	{ "d8-perf --report inspector --perf-data-dir o" MARKDOWN JSON,
	  "*.html", REPEATABLE },
	{ "d8-perf --report ticks --baseline ticks --perf-data-dir o" GRAPHS
		  JSON,
	  "*.html", REPEATABLE },
	{ "d8-perf --report mapped.folded --perf-data-dir o" GRAPHS JSON,
	  "*.html", REPEATABLE },
	{ "d8-perf --pid $PLAIN_NODE --timeout 0.1 --perf-data-dir o" JSON,
	  "*.html", OPENS_INSPECTOR },
	{ "d8-perf --pid $LISTING_NODE --timeout 0.1 --perf-data-dir o" LOW_RATE
		  JSON,
	  "*.html" },
	{ "gil-trace --backend builtin -o o/$ID-timeline.json" JSON
	  "-- /usr/bin/python3 -Sc 'sum(range(5000000)); import time; time.sleep(0.01)'",
	  "*timeline.json" },
	/* This method samples, and could miss a Python that only sleeps. */
	{ "gil-trace --method futex -o o/$ID-timeline.json" JSON
	  "-- /usr/bin/python3 -Sc 'sum(range(9000000))'",
	  "*timeline.json" },
	/* The first screen is drawn after a second. */
	{ "gil-trace --top --pid $PYTHON --duration 1.1 --record o/$ID.gilrec" GRAPHS
		  JSON,
	  "*.gilrec", ON_TERMINAL },
	{ "gil-trace --report gil --baseline gil -o o/$ID-timeline.json" GRAPHS
		  JSON,
	  "*.html", REPEATABLE },
	{ "gil-trace --report gil -o o/$ID.pftrace" MARKDOWN JSON, "*.pftrace",
	  REPEATABLE },
	{ "gil-trace --backend systrace --pid 1 --duration 0.05" JSON,
	  "*.json" },
	{ "tp-bench --out out --result o --result-prefix $ID- --runs 2 --csv o/$ID.csv" MARKDOWN
		  JSON "trace",
	  "*-rest" },
	{ "tracy-capture-run --backend capture --output-dir o" JSON
	  "puppet connect 76 zone z sleep 20",
	  "*.tracy" },
	{ "tracy-capture-run --backend builtin --output-dir o" JSON FREE_SH
	  " -c 'exec tracy-capture-run --replay rec --port $TRACY_PORT'",
	  "*.tracyrec" },
	{ "tracy-capture-run --convert rec -o o/$ID-timeline.json" JSON,
	  "*timeline.json", REPEATABLE },
	{ "tracy-capture-run --convert rec -o o/$ID.pftrace" JSON, "*.pftrace",
	  REPEATABLE },
	{ "tracy-capture-run --convert sections -o o/$ID.tracy" JSON, "*.tracy",
	  REPEATABLE },
	/* This recording is large enough to need the temporary file. */
	{ "tracy-capture-run --convert long_lived -o o/$ID.tracy" JSON,
	  "*.tracy", REPEATABLE | LARGE },
	{ "tracy-capture-run --report rec --baseline rec --range 2f:4f --csv o/$ID.csv" GRAPHS
		  JSON,
	  "*.html", REPEATABLE },
	{ "tracy-capture-run --runs 2 --output-dir o" JSON FREE_SH
	  " -c 'exec tracy-capture-run --replay rec --port $TRACY_PORT'",
	  "*.run2.tracyrec" },
	{ "tracy-capture-run --report rec" MARKDOWN JSON, "*.json",
	  REPEATABLE },
	{ "utrace-gather gather_all --traces-list list --traces-dir . --results o --alias a --loops 2 --settle 0.01 --kmsg /dev/null" JSON
	  "--launcher 'puppet append %MESA_GPU_TRACEFILE 0,0,0,start_x, warn'",
	  "*trace_a_1.csv", EXCLUSIVE },
	{ "utrace-gather gather --name n --results o --alias a --loops 3 --settle 0.01 --kmsg /dev/null" JSON
	  "puppet append %MESA_GPU_TRACEFILE 0,0,0,start_x,",
	  "*_2.csv", EXCLUSIVE },
	{ "utrace-gather compare --results r --alias-a a --alias-b a --event-start start_render_pass --csv o/$ID.csv --html o/$ID.html" MARKDOWN
		  JSON,
	  "*.html", REPEATABLE },
	{ ON "tracy-capture-run --output-dir o" JSON
	     "puppet connect 76 zone z sleep 20",
	  "*.tracy", REMOTE },
	{ ON "--chdir .. tracy-capture-run --report rec" GRAPHS JSON, "*.html",
	  REPEATABLE | REMOTE },
};

static int number_in(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

static int count_from(const char *variable, int otherwise)
{
	const char *text = getenv(variable);

	return text ? number_in(text) : otherwise;
}

#define SIGNALS count_from("FAULT_SIGNALS", 4)
#define ROUNDS count_from("FAULT_ROUNDS", 2)
#define ALLOCATIONS count_from("FAULT_ALLOCATIONS", 30)

/* A job must have every trait in with, and none in without. */
struct filter {
	unsigned with, without;
};

static bool passes(const struct job *job, struct filter filter)
{
	return (job->traits & (filter.with | filter.without)) == filter.with;
}

static int count_jobs(struct filter filter)
{
	int count = 0;

	for (size_t i = 0; i < LENGTH(jobs); i++)
		count += passes(&jobs[i], filter);
	return count;
}

static const struct job *find_job(int row, struct filter filter)
{
	const struct job *job = jobs;

	for (row %= count_jobs(filter); !passes(job, filter) || row--;)
		job++;
	return job;
}

/*
 * A test that runs each job that passes a filter, rounds times. The last
 * arguments are the filter's members. The body has the job, with its inputs
 * made. A row is named by its command.
 */
#define TEST_JOBS(name, rounds, ...)                                           \
	static const struct filter name##_filter = { __VA_ARGS__ };            \
	static void name##_job(const struct job *job);                         \
	TEST_LABELLED(name, (rounds)*count_jobs(name##_filter),                \
		      find_job(row, name##_filter)->command)                   \
	{                                                                      \
		prepare(find_job(row, name##_filter), row);                    \
		name##_job(find_job(row, name##_filter));                      \
	}                                                                      \
	static void name##_job(const struct job *job)

#define IDLE_NODE(option)                                                      \
	"exec node " option                                                    \
	" --logfile=/tmp/perf-%p.log --no-logfile-per-isolate 2>/dev/null -p " \
	"'for (const type of [`map`, `log`]) fs.rmSync(`/tmp/perf-${process.pid}.${type}`, { force: true }); setInterval(() => {}, 1e6); `${process.pid}`'"

/* Two threads that now and then want the GIL at the same time. */
#define DOZING_PYTHON                                                          \
	"exec /usr/bin/python3 -uc 'import os, threading, time\n"              \
	"def work():\n while True: sum(range(20000)); time.sleep(0.05)\n"      \
	"threading.Thread(target=work).start(); print(os.getpid()); work()'"

/*
 * Start a process for --pid, and put the pid that it prints in a variable. It
 * ends with the suite's pid namespace.
 */
static void start_target(const char *variable, const char *command)
{
	char pid[16] = "";

	/* NOLINTNEXTLINE(cert-env33-c): the helpers of run.c need a test. */
	FILE *target = popen(command, "re");

	if (target && fscanf(target, "%15s", pid) == 1)
		setenv(variable, pid, 1);
}

const char *suite_prepare(void)
{
	const char *missing = suite_need_perf();

	suite_use_fakes();
	if (missing || (missing = suite_isolate()))
		return missing;
	suite_use_fake_transports();
	setenv("TARGETS", ".", 1);
	setenv("ID", "0", 1);
	start_target("PLAIN_NODE", IDLE_NODE("--no-warnings"));
	start_target("LISTING_NODE", IDLE_NODE("--perf-basic-prof"));
	start_target("PYTHON", DOZING_PYTHON);
	return NULL;
}

/* How to make each input, by the words of a command that need it. */
static const struct {
	const char *words, *maker;
} inputs[] = {
	/* The flag keeps 4 MB of V8's builtins out of each recording. */
	{ "./node",
	  "printf '#!/usr/bin/env -S " FREE_SH
	  "\\nexec node --perf-basic-prof-only-functions \"$@\"' >node; chmod +x node" },
	{ "--report old", "cp -R $TESTS/data/released/d8-node old" },
	{ "--report ticks", "cp -R $TESTS/data/d8-ticks-1 ticks" },
	{ "--report inspector", "cp $TESTS/data/d8-1.inspector inspector" },
	{ "mapped.folded",
	  "cp $TESTS/workloads/mapped.js .; echo 'JS:~b mapped.js:5:12;JS:*a mapped.js:3:11 5' >mapped.folded" },
	{ "--report gil", "cp $TESTS/data/gil-1.gilrec gil" },
	{ "--out out",
	  "mkdir out; cp $TESTS/fakes/perfetto/* out; cp $TESTS/../build/tests/workloads/libempty.so out/libheapprofd_glibc_preload.so;"
	  "echo \"warn 'Trace loaded: 1 MB in 2.00s' read\" >trace" },
	{ " rec ", "cp $TESTS/data/tracy-0.14.0.tracyrec rec" },
	{ "sections",
	  "/usr/bin/python3 $TESTS/workloads/tracy-recording.py sections >sections" },
	{ "long_lived",
	  "/usr/bin/python3 $TESTS/workloads/tracy-recording.py long_lived >long_lived" },
	{ ON, "mkdir pod" },
	{ "--traces-list", "touch trace; echo trace >list" },
	{ "--results r",
	  "mkdir -p r/w; cp $TESTS/data/turnip-26.1.6.csv r/w/trace_w_a_0.csv" },
};

/* The messages of a run. On a terminal they are in its only stream. */
static const char *said(const struct run *r)
{
	return *r->err ? r->err : r->out;
}

static struct run *start_job(const struct job *job, const char *prefix)
{
	shell("find o -mindepth 1 -delete");
	return (job->traits & ON_TERMINAL ? start_on_terminal : start)(
		"%s%s", prefix, job->command);
}

static struct run *run_job(const struct job *job, const char *prefix)
{
	struct run *r = start_job(job, prefix);

	finish(r);
	return r;
}

/*
 * Create the job's input files, and a repeatable job's true results in "right".
 * Advance the random numbers, so that each row gets different ones.
 */
static void prepare(const struct job *job, int row)
{
	for (int i = 0; i < 8 * row; i++)
		draw(1);
	shell("mkdir o");
	for (size_t i = 0; i < LENGTH(inputs); i++)
		if (strstr(job->command, inputs[i].words))
			shell("%s", inputs[i].maker);
	if (job->traits & REPEATABLE) {
		const struct run *r = run_job(job, "");

		assert_status(r, 0);
		write_file("usual", r->err, strlen(r->err));
		shell("mv o right; mkdir o");
	}
}

static int count_results(const struct job *job)
{
	return number_in(shell("find o -name '%s' | wc -l", job->result));
}

/* Whether the results are right, or the run has said why they may not be. */
static bool is_right_or_warned(const struct run *r)
{
	write_file("now", r->err, strlen(r->err));
	return !run("sh -c 'diff -r right o >difference || grep -vxFf usual now | grep -q warning:'")
			->status;
}

/* The fault is a label for the messages of a failure. */
static void check_ending(const struct job *job, const struct run *run,
			 int signal, const char *fault)
{
	/* The commands below would reuse the struct. */
	static struct run copy;
	const struct run *r = memcpy(&copy, run, sizeof copy);

	ck_assert_msg(r->status >= 0 || r->status == -signal,
		      "%s: died of signal %d:\n%.900s", fault, -r->status,
		      said(r));
	if (job->traits & REMOTE)
		await_orphans();
	ck_assert_msg(waitpid(-1, NULL, WNOHANG) < 0,
		      "%s: a process was left behind:\n%.900s", fault, said(r));
	/* An attached applet may exit with 0 on a stop request. */
	ck_assert_msg(r->status || count_results(job),
		      "%s: a success with no result:\n%.900s", fault, said(r));
	ck_assert_msg(r->status || !(job->traits & REPEATABLE) ||
			      is_right_or_warned(r),
		      "%s: a success with another result:\n%.900s", fault,
		      shell("head -c 900 difference"));
	assert_same(shell("$TESTS/support/sound o"), "");
	/* The targets of --pid run on, and nothing listens on port 9229. */
	ck_assert_msg(
		!*shell("kill -0 $PLAIN_NODE $LISTING_NODE $PYTHON; grep ':240D 0*:0000 0A' /proc/net/tcp || :"),
		"%s: the inspector is still open:\n%.900s", fault, said(r));
	/* A .part file may remain only if profbox has said so. */
	if (!strstr(said(r), "what was written is in") &&
	    !strstr(said(r), "cannot remove"))
		assert_same(shell("find o -name '*.part' -o -name '*.spill'"),
			    "");
}

/*
 * Time one run of the job, start it again, and return at a random moment during
 * that second run or just after its end.
 */
static struct run *start_and_wait_a_while(const struct job *job)
{
	struct run *r = start_job(job, "");
	const int64_t start_time = clock_now();

	finish(r);
	assert_status(r, 0);

	const int64_t length = clock_now() - start_time;

	r = start_job(job, "");
	usleep(draw((uint32_t)(length / 900)));
	return r;
}

TEST_JOBS(signal_at_any_moment, SIGNALS, 0)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	const int signal = signals[draw(LENGTH(signals))];
	struct run *r = start_and_wait_a_while(job);

	kill(r->pid, signal);
	finish(r);
	check_ending(job, r, signal, strsignal(signal));
}

TEST_JOBS(child_is_killed_at_any_moment, ROUNDS,
	  .without = REPEATABLE | ON_TERMINAL)
{
	struct run *r = start_and_wait_a_while(job);

	shell("set -- $(cat /proc/%d/task/%d/children); [ $# = 0 ] || { shift $((%u %% $#)); kill -KILL $1 || :; }",
	      r->pid, r->pid, draw(6));
	finish(r);
	check_ending(job, r, 0, "a killed child");
}

static void run_on_disk(const struct job *job, const char *folder,
			unsigned long flags, unsigned kilobytes)
{
	char options[32];

	snprintf(options, sizeof options, "size=%uk", kilobytes);
	ck_assert(!mount("none", folder, "tmpfs", flags, options));

	const struct run *r = run_job(job, "");

	ck_assert_msg(!flags ||
			      (r->status == 1 && strstr(said(r), "Read-only")),
		      "%d: %.900s", r->status, said(r));
	check_ending(job, r, 0, options);
	ck_assert(!umount2(folder, MNT_DETACH));
}

TEST_JOBS(disk_fills_up, ROUNDS, 0)
{
	run_on_disk(job, "o", 0,
		    4 + draw(4U << draw(job->traits & LARGE ? 12 : 7)));
}

/* The disk has about enough room for the copy of profbox. */
TEST_JOBS(disk_of_the_target_fills_up, 4 * ROUNDS, .with = REMOTE)
{
	const unsigned binary = (unsigned)number_in(
		shell("du -kL --apparent-size $(command -v profbox)"));

	run_on_disk(job, "pod", 0, binary + draw(8U << draw(6)));
}

TEST_JOBS(folder_is_read_only, 1, 0)
{
	run_on_disk(job, "o", MS_RDONLY, 64);
}

static void run_without_output(const struct job *job, const char *redirections)
{
	struct run *r = start("%s %s", job->command, redirections);

	close(r->out_fd);
	close(r->err_fd);
	r->out_fd = r->err_fd = -1;
	finish(r);
	check_ending(job, r, 0, "closed output");
	ck_assert_int_eq(count_results(job), 1);
}

TEST_JOBS(output_is_closed, 1, .without = ON_TERMINAL)
{
	run_without_output(job, "<&- >&- 2>&-");
}

TEST_JOBS(output_has_no_reader, 1, .without = ON_TERMINAL)
{
	run_without_output(job, "");
}

TEST_JOBS(descriptors_are_few, ROUNDS, 0)
{
	char limit[64];

	/*
	 * Lower only the soft limit, so that FREE_SH can lift it. gil-trace
	 * raises its own soft limit, so it gets a hard limit too.
	 */
	snprintf(limit, sizeof limit, "prlimit --core=0 --nofile=%u%s ",
		 4 + draw(job->traits & REPEATABLE ? 8 : 20),
		 starts_with(job->command, "gil-trace") ? "" : ":");
	check_ending(job, run_job(job, limit), 0, limit);
}

/* How a chosen allocation fails. */
enum failure {
	ONE_FAILS,
	ONE_FAILS_ON_TARGET,
	ALL_LATER_FAIL,
};

/* With the number 0, no allocation fails; see tests/fakes/failing-malloc.c. */
static void fail_allocation(const struct job *job, uint32_t number,
			    enum failure failure)
{
	const bool on_target = failure == ONE_FAILS_ON_TARGET;
	char variable[32], prefix[128];

	snprintf(variable, sizeof variable, "FAILING_ALLOCATION=%u%s", number,
		 number && failure == ALL_LATER_FAIL ? "+" : "");
	if (on_target)
		shell("echo export %s >pod/login", variable);
	snprintf(prefix, sizeof prefix,
		 "env %s PATH=$TESTS/../build/tests/failing:$PATH ",
		 on_target ? "" : variable);

	const struct run *r = run_job(job, prefix);

	ck_assert_msg(number || !r->status, "%.900s", said(r));
	ck_assert_msg(!number ||
			      (job->traits & (REPEATABLE | REMOTE)) !=
				      REPEATABLE ||
			      strstr(said(r), "memory"),
		      "%s: no word of memory:\n%.900s", variable, said(r));
	check_ending(job, r, 0, variable);
}

/* A job that records takes longer, so it gets a tenth of the tries. */
static void fail_allocations(const struct job *job, enum failure failure)
{
	const uint32_t tries =
		(uint32_t)ALLOCATIONS / (job->traits & REPEATABLE ? 1 : 10);

	fail_allocation(job, 0, failure);

	const uint32_t count = (uint32_t)number_in(
		shell("sort -nr %s/allocations",
		      failure == ONE_FAILS_ON_TARGET ? "pod" : "."));

	ck_assert_uint_gt(count, 0);
	for (uint32_t i = 0; i < tries && i < count; i++)
		fail_allocation(job, 1 + (tries < count ? draw(count) : i),
				failure);
}

TEST_JOBS(one_allocation_fails, 1, 0)
{
	fail_allocations(job, ONE_FAILS);
}

TEST_JOBS(one_allocation_of_the_agent_fails, 1, .with = REMOTE)
{
	fail_allocations(job, ONE_FAILS_ON_TARGET);
}

/*
 * A real cap would pass on to the tools, which may crash under it. Closing an
 * inspector takes memory, and one left open would fail every later test.
 */
TEST_JOBS(memory_runs_out, 1, .without = OPENS_INSPECTOR)
{
	fail_allocations(job, ALL_LATER_FAIL);
}

TEST_JOBS(twenty_run_at_once, 1, .without = ON_TERMINAL)
{
	write_file("job", job->command, strlen(job->command));
	/* The run that opened an inspector closes it for all who use it. */
	if (job->traits & OPENS_INSPECTOR)
		shell("sed -i 's/^/flock job /' job");

	const int successes = number_in(shell(
		"{ for i in $(seq 20); do ID=$i sh job >said-$i 2>&1 && echo & done; wait; } | wc -l"));

	/* The results have other names than those in "right". */
	check_ending(&(struct job){ job->command, job->result,
				    job->traits & ~(unsigned)REPEATABLE },
		     &(struct run){ .status = !successes }, 0, "twenty");
	if (job->traits & EXCLUSIVE) {
		ck_assert_int_ge(successes, 1);
	} else {
		ck_assert_msg(successes == 20, "%s",
			      shell("tail -qn 1 said-* | sort -u | head -n 3"));
		ck_assert_int_eq(count_results(job), 20);
	}
}
