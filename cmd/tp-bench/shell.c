#include "cmd/tp-bench/shell.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/strvec.h"

#define SORT_ONLY_FLAGS "--dev", "--dev-flag", "drop-after-sort=true"

/* Seconds that the shell may take to answer --version. */
#define VERSION_TIMEOUT 20

int wait_unless_stopped(struct supervisor *sv, const struct child *child)
{
	while (child->running && !sv->stop_signal)
		supervisor_next(sv, NO_DEADLINE);
	return sv->stop_signal ? STATUS_FAILURE : 0;
}

/* Run a command, keep its first line, and return whether it succeeded. */
static bool ask_version(struct supervisor *sv, const char *const *argv,
			struct shell_version *version)
{
	const struct command command = { .argv = argv,
					 .tool = true,
					 .timeout = VERSION_TIMEOUT };
	struct child child;

	if (child_start(sv, &child, &command))
		return false;
	while (child.running && !sv->stop_signal) {
		const struct event ev = supervisor_next(sv, NO_DEADLINE);

		if (ev.kind == EVENT_LINE && !version->text[0])
			snprintf(version->text, sizeof version->text, "%s",
				 ev.line);
	}
	child_end(sv, &child);
	return !child_failed(&child);
}

struct shell_version shell_read_version(struct supervisor *sv,
					const char *program)
{
	struct shell_version version = { "" };

	if (!ask_version(sv, STRINGS(program, "--version"), &version))
		version.text[0] = '\0';
	return version;
}

bool shell_has_sort_only_flags(struct supervisor *sv, const char *program)
{
	struct shell_version unused = { "" };

	return ask_version(sv, STRINGS(program, SORT_ONLY_FLAGS, "--version"),
			   &unused);
}

static void add_arguments(struct strvec *argv,
			  const struct shell_request *request)
{
	strvec_add(argv, "%s", request->program);
	if (!request->ftrace_raw)
		strvec_add(argv, "--no-ftrace-raw");
	if (request->sort_only && request->has_sort_only_flags)
		strvec_add_all(argv, STRINGS(SORT_ONLY_FLAGS));
	/* With POSIXLY_CORRECT set, the shell refuses flags after the trace. */
	strvec_add(argv, "%s", request->trace);
}

static void add_environment(struct strvec *env,
			    const struct shell_request *request)
{
	/* A memory-mapped trace would count as the shell's own memory. */
	strvec_add(env, "TRACE_PROCESSOR_NO_MMAP=1");
	strvec_add(env, "TRACE_PROCESSOR_SORT_ONLY%s",
		   request->sort_only ? "=1" : "");
	/* Recent shells crash if there is neither HOME nor a passwd entry. */
	if (!getenv("HOME"))
		strvec_add(env, "HOME=/");
}

static int start_shell(struct shell_run *run, struct supervisor *sv,
		       const char *const *extra_env, int extra_fd)
{
	const struct shell_request *request = &run->request;
	struct strvec argv = { 0 }, env = { 0 };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return failure_set(&run->failure, "cannot create a pipe: %m");
	run->stdin_fd = ends[1];
	add_arguments(&argv, request);
	add_environment(&env, request);
	strvec_add_all(&env, extra_env);

	const struct command command = {
		.name = request->name,
		.argv = argv.list,
		.env = env.list,
		.in = ends[0],
		.out = request->verbose ? request->verbose_fd : STREAM_PIPE,
		.err = STREAM_PIPE,
		.echo = request->verbose,
		.pass = { extra_fd },
		.timeout = request->timeout,
	};

	run->started = clock_now();

	const int status = strvec_check(&argv) || strvec_check(&env) ||
			   sv->stop_signal ||
			   child_start(sv, &run->child, &command);

	close(ends[0]);
	strvec_free(&argv);
	strvec_free(&env);
	return status;
}

/* The "LABEL: N kB" line of /proc/PID/FILE in bytes, or -1 if it is absent. */
static int64_t read_proc_bytes(pid_t pid, const char *file, const char *label)
{
	char text[4096];
	const char *found = process_read(pid, file, text, sizeof text)
				    ? strstr(text, label)
				    : NULL;

	return found ? strtoll(found + strlen(label), NULL, 10) * 1024 : -1;
}

/* smaps_rollup is exact, but kernels before 4.14 have only status. */
static int64_t read_anonymous_bytes(pid_t pid)
{
	const int64_t bytes =
		read_proc_bytes(pid, "smaps_rollup", "\nAnonymous:");

	return bytes >= 0 ? bytes
			  : read_proc_bytes(pid, "status", "\nRssAnon:");
}

/* Read /proc/PID/status, because reading smaps walks the pages of
 * trace_processor_shell and stalls it. */
static void poll_rss(struct shell_run *run)
{
	const int64_t bytes =
		read_proc_bytes(run->child.pid, "status", "\nVmRSS:");

	if (bytes > 0)
		rss_history_add(&run->rss,
				seconds_between(run->started, clock_now()),
				bytes);
}

/*
 * The kernel takes its peak from counters that lag by some pages for each CPU,
 * so a reading of ours from /proc can be higher.
 */
static int64_t find_peak_rss(const struct shell_run *run)
{
	const int64_t by_kernel = (int64_t)run->child.usage.ru_maxrss * 1024;
	const int64_t resting = run->measured.anonymous_bytes;

	return rss_history_peak(&run->rss,
				resting > by_kernel ? resting : by_kernel);
}

static int fail_shell(struct shell_run *run, const char *when)
{
	failure_set_child(&run->failure, &run->child, when);
	run->failure.shell = (struct shell_exit){
		.is_known = true,
		.timed_out = run->child.timed_out,
		.wait_status = run->child.status,
		.last_rss_bytes = run->rss.last_bytes,
		.peak_rss_bytes = find_peak_rss(run),
	};

	const struct memory_sentence memory =
		failure_describe_memory(&run->failure);

	return memory.text[0] ? fail("%s", memory.text) : STATUS_FAILURE;
}

/*
 * A shell that exits by itself has rejected the trace. Statuses from 126 up do
 * not count, because the loader gives those when a preloaded library is broken.
 */
static int fail_before_load(struct shell_run *run)
{
	const struct child *child = &run->child;

	run->failure.is_permanent = !child->timed_out &&
				    WIFEXITED(child->status) &&
				    child_exit_code(child) < STATUS_CANNOT_RUN;
	return fail_shell(run, "without loading the trace");
}

static int await_load_line(struct shell_run *run, struct supervisor *sv)
{
	int64_t next_poll = run->request.poll_rss ? 0 : NO_DEADLINE;

	for (;;) {
		const struct event ev = supervisor_next(sv, next_poll);

		if (run->child.running && clock_now() >= next_poll) {
			poll_rss(run);
			next_poll = deadline_in(RSS_POLL_INTERVAL);
		}
		if (sv->stop_signal)
			return STATUS_FAILURE;
		if (ev.kind == EVENT_EXIT && ev.child == &run->child)
			return fail_before_load(run);
		if (ev.kind == EVENT_EXIT)
			return failure_set_child(&run->failure, ev.child,
						 "while the trace was loading");
		if (ev.kind != EVENT_LINE || ev.child != &run->child)
			continue;
		/* glibc warns, then runs the shell without the profiler. */
		if (strstr(ev.line, "cannot be preloaded"))
			return failure_set(&run->failure, "%s", ev.line);

		const enum load_line kind =
			load_line_parse(ev.line, &run->measured.load);

		if (kind == LOAD_LINE_TIMED)
			return 0;
		if (kind == LOAD_LINE_UNTIMED) {
			run->failure.is_permanent = true;
			return failure_set(
				&run->failure,
				"there is no load time in the line '%s'; " SHELL_NAME
				" prints one from v22 on",
				ev.line);
		}
	}
}

int shell_load(struct shell_run *run, struct supervisor *sv,
	       const char *const *extra_env, int extra_fd)
{
	struct measurement *measured = &run->measured;

	if (start_shell(run, sv, extra_env, extra_fd) ||
	    await_load_line(run, sv))
		return STATUS_FAILURE;
	measured->wall_s = seconds_between(run->started, clock_now());
	measured->anonymous_bytes = -1;
	/* Once the shell has been reaped, its pid may be another process's. */
	if (!process_is_child(run->child.pid))
		return 0;
	if (run->rss.count)
		poll_rss(run);
	measured->anonymous_bytes = read_anonymous_bytes(run->child.pid);
	return 0;
}

int shell_finish(struct shell_run *run, struct supervisor *sv, int status)
{
	struct child *child = &run->child;

	if (run->stdin_fd)
		close(run->stdin_fd);
	if (!status)
		status = wait_unless_stopped(sv, child);
	if (!status && child_failed(child))
		status = fail_shell(run, "after loading the trace");
	/* This sends SIGTERM, because a loaded shell ignores SIGINT. */
	child_end(sv, child);
	/* The heap profiler forks a daemon that outlives the shell. */
	supervisor_end_strays(sv);
	run->measured.cpu_s = seconds_of(child->usage.ru_utime) +
			      seconds_of(child->usage.ru_stime);
	run->measured.peak_rss_bytes = find_peak_rss(run);
	return status;
}
