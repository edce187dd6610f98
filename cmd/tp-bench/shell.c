#include "cmd/tp-bench/shell.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/words.h"

#define SORT_ONLY_FLAGS "--dev", "--dev-flag", "drop-after-sort=true"

/* Seconds for --version. */
#define PATIENCE 20

int bench_wait(struct bench *bench, struct child *child)
{
	while (child->running && !bench->sv.stop_signal)
		supervisor_next(&bench->sv, NO_DEADLINE);
	return !!bench->sv.stop_signal;
}

/* Whether it succeeds. The version is its first line. */
static bool probe(struct bench *bench, const char *const *argv, char *version,
		  size_t size)
{
	const struct command command = { .argv = argv,
					 .tool = true,
					 .timeout = PATIENCE };
	struct child child;

	if (child_start(&bench->sv, &child, &command))
		return false;
	while (child.running && !bench->sv.stop_signal) {
		const struct event ev =
			supervisor_next(&bench->sv, NO_DEADLINE);

		if (ev.kind == EVENT_LINE && size && !*version)
			snprintf(version, size, "%s", ev.line);
	}
	child_end(&bench->sv, &child);
	return !child_failed(&child);
}

void shell_ask_version(struct bench *bench, struct build *build)
{
	if (!probe(bench, WORDS(build->shell, "--version"), build->version,
		   sizeof build->version))
		build->version[0] = '\0';
}

/* Releases to v34 refuse the flags, and those from v49 ignore the variable. */
static bool takes_sort_only_flags(struct bench *bench, struct build *build)
{
	if (!build->is_probed)
		build->takes_sort_only_flags =
			probe(bench,
			      WORDS(build->shell, SORT_ONLY_FLAGS, "--version"),
			      NULL, 0);
	build->is_probed = true;
	return build->takes_sort_only_flags;
}

static void build_command(const struct shell *shell, struct bench *bench,
			  struct words *argv, struct words *env)
{
	words_add(argv, "%s", shell->build->shell);
	if (!bench->settings.ftrace_raw)
		words_add(argv, "--no-ftrace-raw");
	if (shell->sort_only && takes_sort_only_flags(bench, shell->build))
		words_add_all(argv, WORDS(SORT_ONLY_FLAGS));
	/* With POSIXLY_CORRECT set, the shell refuses flags after the trace. */
	words_add(argv, "%s", shell->trial->trace);

	/* A mapped trace would count as the shell's memory. */
	words_add(env, "TRACE_PROCESSOR_NO_MMAP=1");
	words_add(env, "TRACE_PROCESSOR_SORT_ONLY%s",
		  shell->sort_only ? "=1" : "");
	/* Recent releases crash with neither this nor a passwd entry. */
	if (!getenv("HOME"))
		words_add(env, "HOME=/");
	words_add_all(env, shell->env);
}

static int start_shell(struct shell *shell, struct bench *bench)
{
	const struct bench_settings *settings = &bench->settings;
	struct words argv = { 0 }, env = { 0 };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return fail("cannot create a pipe: %m");
	shell->input = ends[1];
	build_command(shell, bench, &argv, &env);

	const struct command command = {
		.name = shell->build == bench->builds
				? SHELL_NAME
				: "the baseline's " SHELL_NAME,
		.argv = argv.list,
		.env = env.list,
		.in = ends[0],
		.out = settings->verbose ? fileno(bench->report) : STREAM_PIPE,
		.err = STREAM_PIPE,
		.echo = settings->verbose,
		.pass = { shell->pass },
		.timeout = settings->timeout,
	};

	shell->started = clock_now();

	int status = words_check(&argv) || words_check(&env) ||
		     bench->sv.stop_signal ||
		     child_start(&bench->sv, &shell->child, &command);

	close(ends[0]);
	words_free(&argv);
	words_free(&env);
	return status;
}

static int64_t read_kilobytes(pid_t pid, const char *file, const char *label)
{
	char text[4096];
	const char *found = process_read(pid, file, text, sizeof text)
				    ? strstr(text, label)
				    : NULL;

	return found ? strtoll(found + strlen(label), NULL, 10) * 1024 : -1;
}

/* The first is exact. The second is there on kernels before 4.14 too. */
static int64_t read_anonymous_bytes(pid_t pid)
{
	int64_t bytes = read_kilobytes(pid, "smaps_rollup", "\nAnonymous:");

	return bytes >= 0 ? bytes : read_kilobytes(pid, "status", "\nRssAnon:");
}

/* Unlike smaps, this neither walks the shell's pages nor holds it up. */
static void look_at_memory(struct shell *shell)
{
	const int64_t bytes =
		read_kilobytes(shell->child.pid, "status", "\nVmRSS:");

	if (bytes > 0)
		curve_add(&shell->curve,
			  seconds_between(shell->started, clock_now()), bytes);
}

/*
 * The kernel takes its peak from counters that lag by some pages for each CPU,
 * so a reading of ours from /proc can be higher.
 */
static int64_t find_peak_rss(const struct shell *shell)
{
	int64_t peak = (int64_t)shell->child.usage.ru_maxrss * 1024;

	if (shell->measured.anonymous_bytes > peak)
		peak = shell->measured.anonymous_bytes;
	return curve_peak(&shell->curve) > peak ? curve_peak(&shell->curve)
						: peak;
}

static int fail_shell(struct shell *shell, const char *when)
{
	failure_set_child(&shell->failure, &shell->child, when);
	shell->failure.shell = (struct shell_exit){
		.is_known = true,
		.timed_out = shell->child.timed_out,
		.wait_status = shell->child.status,
		.last_rss_bytes = shell->curve.last,
		.peak_rss_bytes = find_peak_rss(shell),
	};

	const struct memory_sentence memory =
		failure_describe_memory(&shell->failure);

	return memory.text[0] ? fail("%s", memory.text) : STATUS_FAILURE;
}

static int fail_unloaded(struct shell *shell)
{
	const struct child *child = &shell->child;

	/* A preloaded library that fails would be no verdict on the trace. */
	shell->trial->refused = !child->timed_out && WIFEXITED(child->status) &&
				child_exit_code(child) < STATUS_CANNOT_RUN;
	return fail_shell(shell, "without loading the trace");
}

static int await_line(struct shell *shell, struct bench *bench)
{
	for (int64_t look = bench->settings.quiet ? NO_DEADLINE : 0;;) {
		struct event ev = supervisor_next(&bench->sv, look);

		if (shell->child.running && clock_now() >= look) {
			look_at_memory(shell);
			look = deadline_in(CURVE_STEP);
		}

		if (bench->sv.stop_signal)
			return STATUS_FAILURE;
		if (ev.kind == EVENT_EXIT && ev.child == &shell->child)
			return fail_unloaded(shell);
		if (ev.kind == EVENT_EXIT)
			return failure_set_child(&shell->failure, ev.child,
						 "while the trace was loading");
		if (ev.kind != EVENT_LINE || ev.child != &shell->child)
			continue;
		if (strstr(ev.line, "cannot be preloaded"))
			return failure_set(&shell->failure, "%s", ev.line);

		enum load_line kind =
			load_line_parse(ev.line, &shell->measured.load);

		shell->trial->refused = kind == LOAD_LINE_UNTIMED;
		if (shell->trial->refused)
			return failure_set(
				&shell->failure,
				"there is no time in '%s'; " SHELL_NAME
				" prints one from v22 on",
				ev.line);
		if (kind == LOAD_LINE_TIMED)
			return 0;
	}
}

int shell_load(struct shell *shell, struct bench *bench)
{
	struct measurement *measured = &shell->measured;

	if (start_shell(shell, bench) || await_line(shell, bench))
		return STATUS_FAILURE;
	measured->wall_s = seconds_between(shell->started, clock_now());
	if (shell->curve.count && process_is_child(shell->child.pid))
		look_at_memory(shell);
	measured->anonymous_bytes =
		process_is_child(shell->child.pid)
			? read_anonymous_bytes(shell->child.pid)
			: -1;
	return 0;
}

int shell_finish(struct shell *shell, struct bench *bench, int status)
{
	struct child *child = &shell->child;

	if (shell->input)
		close(shell->input);
	if (!status)
		status = bench_wait(bench, child);
	if (!status && child_failed(child))
		status = fail_shell(shell, "after loading the trace");
	/* TERM, because a loaded shell swallows INT. */
	child_end(&bench->sv, child);
	/* The heap profiler leaves a daemon. */
	supervisor_end_strays(&bench->sv);
	shell->measured.cpu_s = seconds_of(child->usage.ru_utime) +
				seconds_of(child->usage.ru_stime);
	shell->measured.peak_rss_bytes = find_peak_rss(shell);
	return status;
}
