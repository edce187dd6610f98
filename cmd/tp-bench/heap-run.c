/*
 * The order matters: with no service or no session to join, the shell blocks
 * for ever; and a resting profile is of the moment when the session ends.
 */
#include "cmd/tp-bench/heap-run.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/tp-bench/heap-profile.h"
#include "cmd/tp-bench/traced.h"
#include "lib/message.h"
#include "lib/outfile.h"
#include "lib/path.h"
#include "lib/text.h"

#define LIBRARY "libheapprofd_glibc_preload.so"

/* Seconds for a session to start or end: above Perfetto's own limits. */
#define PATIENCE 120

struct heap {
	struct bench *bench;
	struct traced traced;
	struct child session;
	struct shell *shell;
	struct outfile profile;
};

static bool has_program(const struct bench *bench, const char *name)
{
	struct words argv = { 0 };
	bool found = traced_find_program(&argv, bench, name);

	words_free(&argv);
	return found;
}

static const char *find_missing_file(const struct bench *bench)
{
	char path[PATH_MAX];

	if (path_format(path, "%s/" LIBRARY, bench->builds->folder) ||
	    access(path, R_OK))
		return LIBRARY;
	if (!has_program(bench, "traced"))
		return "traced";
	return has_program(bench, "perfetto") ? NULL : "perfetto";
}

bool heap_is_possible(const struct bench *bench)
{
	const struct bench_settings *settings = &bench->settings;
	const char *missing = find_missing_file(bench);

	if (settings->no_heap)
		return false;
	if (!settings->result || !settings->prefix)
		warning_partial(
			"the heap runs are skipped: they need --result and --result-prefix");
	else if (missing)
		warning_partial("the heap runs are skipped: %s has no %s",
				bench->builds->folder, missing);
	else
		return true;
	return false;
}

/* It is small enough to sit in the pipe. Returns the end to read, or -1. */
static int pipe_config(const struct bench *bench, bool at_max)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC)) {
		fail("cannot create a pipe: %m");
		return -1;
	}
	profile_write_config(ends[1], bench->settings.heap_interval, at_max);
	close(ends[1]);
	return ends[0];
}

/* The first process prints the daemon's pid even when the session fails. */
static int await_session(struct heap *heap, struct child *launcher)
{
	struct supervisor *sv = &heap->bench->sv;
	pid_t daemon = 0;

	while (launcher->running && !sv->stop_signal) {
		struct event ev = supervisor_next(sv, NO_DEADLINE);
		uint64_t pid;

		if (ev.kind == EVENT_LINE && ev.child == launcher &&
		    scan_number(&ev.line, PID_LIMIT, &pid) && !*ev.line)
			daemon = (pid_t)pid;
	}
	child_end(sv, launcher);
	if (sv->stop_signal)
		return STATUS_FAILURE;
	if (!heap->traced.child.running)
		return failure_set_child(&heap->shell->failure,
					 &heap->traced.child,
					 "while the session was starting");
	if (child_failed(launcher) || !daemon)
		return failure_set_child(&heap->shell->failure, launcher,
					 "without starting a tracing session");
	return child_adopt(sv, &heap->session, "perfetto", daemon);
}

static int start_session(struct heap *heap, bool at_max)
{
	struct bench *bench = heap->bench;
	struct words argv = { 0 };
	struct child launcher;

	if (!traced_find_program(&argv, bench, "perfetto"))
		return failure_set(&heap->shell->failure,
				   "perfetto is gone from %s",
				   bench->builds->folder);
	words_add_all(&argv, WORDS("--background-wait", "-c", "-", "--txt",
				   "-o", heap->profile.part));

	const struct command command = {
		.name = "perfetto",
		.argv = argv.list,
		.env = WORDS(heap->traced.producer, heap->traced.consumer),
		.tool = true,
		.echo = bench->settings.verbose,
		.in = pipe_config(bench, at_max),
		.timeout = PATIENCE,
	};
	int status = command.in < 0 || words_check(&argv) ||
		     child_start(&bench->sv, &launcher, &command);

	if (command.in >= 0)
		close(command.in);
	words_free(&argv);
	return status || await_session(heap, &launcher);
}

/* The loader splits LD_PRELOAD at spaces and colons, and knows no quoting. */
static void add_preload(struct words *env, struct shell *shell,
			const char *folder)
{
	const char *others = getenv("LD_PRELOAD");
	char path[PATH_MAX];

	if (strpbrk(folder, " :")) {
		shell->pass = open(folder, O_PATH | O_CLOEXEC);
		snprintf(path, sizeof path, "/proc/self/fd/%d", shell->pass);
		folder = path;
	}
	words_add(env, "LD_PRELOAD=%s/" LIBRARY "%s%s", folder,
		  others ? ":" : "", others ? others : "");
}

static int load_trace(struct heap *heap)
{
	struct shell *shell = heap->shell;
	struct words env = { 0 };

	words_add_all(&env, WORDS(heap->traced.producer, heap->traced.consumer,
				  "PERFETTO_HEAPPROFD_BLOCKING_INIT=1"));
	add_preload(&env, shell, heap->bench->builds->folder);
	shell->env = env.list;

	int status = words_check(&env) || shell_load(shell, heap->bench);

	if (shell->pass > 0)
		close(shell->pass);
	words_free(&env);
	return status;
}

static int end_session(struct heap *heap)
{
	child_signal(&heap->session, SIGINT);
	child_limit(&heap->session, PATIENCE);
	if (bench_wait(heap->bench, &heap->session))
		return STATUS_FAILURE;
	if (!heap->traced.child.running)
		return failure_set_child(&heap->shell->failure,
					 &heap->traced.child,
					 "while saving the profile");
	if (child_failed(&heap->session))
		return failure_set_child(&heap->shell->failure, &heap->session,
					 "while saving the profile");
	return 0;
}

static int create_profile(struct outfile *profile, const char *path,
			  struct failure *failure)
{
	if (outfile_create(profile, path))
		return STATUS_FAILURE;
	return profile->part[0]
		       ? 0
		       : failure_set(failure, "%s has to be a plain file",
				     path);
}

static int save_profile(struct outfile *profile, struct failure *failure)
{
	const char *fault = profile_fault(profile->part);

	if (fault)
		return failure_set(
			failure,
			"perfetto ended, but %s is %s; is the disk full?",
			profile->path, fault);

	return outfile_commit(profile);
}

int heap_run(struct bench *bench, struct shell *shell, enum run_kind kind)
{
	const char *path = shell->trial->profiles[kind];
	struct heap heap = { .bench = bench, .shell = shell };
	int status = create_profile(&heap.profile, path, &shell->failure) ||
		     traced_start(&heap.traced, bench, &shell->failure) ||
		     start_session(&heap, kind == RUN_HEAP_MAX) ||
		     load_trace(&heap) || end_session(&heap);

	/* After a failure there is nothing that it should linger to save. */
	child_kill(&heap.session);
	child_wait(&bench->sv, &heap.session);
	status = shell_finish(shell, bench, status);
	child_end(&bench->sv, &heap.traced.child);
	if (!status)
		status = save_profile(&heap.profile, &shell->failure);
	outfile_discard(&heap.profile);
	shell->trial->is_hollow[kind] = !status && profile_is_hollow(path);
	return status;
}
