/*
 * A heap run starts traced, then a tracing session, then the shell. The order
 * matters, because the shell blocks for ever if it finds no session to join.
 * The session ends before the shell does, because the resting profile shows
 * the heap at the moment when the session ends.
 */
#include "cmd/tp-bench/heap-run.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/tp-bench/heap-profile.h"
#include "cmd/tp-bench/traced.h"
#include "lib/base/message.h"
#include "lib/base/outfile.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define PRELOAD_LIBRARY "libheapprofd_glibc_preload.so"

/* Seconds for a session to start or end. Perfetto's own limits are shorter. */
#define SESSION_TIMEOUT 120

struct heap_session {
	struct supervisor *sv;
	const struct heap_request *request;
	struct failure *failure;
	struct traced traced;
	struct child perfetto; /* the daemon that writes the profile */
	struct outfile profile;
};

static bool has_program(const char *build_folder, const char *name)
{
	struct strvec argv = { 0 };
	const bool found = perfetto_add_program(&argv, build_folder, name);

	strvec_free(&argv);
	return found;
}

const char *heap_find_missing_file(const char *build_folder)
{
	char path[PATH_MAX];

	if (path_format(path, "%s/" PRELOAD_LIBRARY, build_folder) ||
	    access(path, R_OK))
		return PRELOAD_LIBRARY;
	if (!has_program(build_folder, "traced"))
		return "traced";
	return has_program(build_folder, "perfetto") ? NULL : "perfetto";
}

/*
 * Returns the reading end of a pipe that holds the session's configuration, or
 * -1. The text fits in the pipe's buffer, so writing it cannot block.
 */
static int open_config_pipe(const struct heap_session *session)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC)) {
		failure_set(session->failure, "cannot create a pipe: %m");
		return -1;
	}
	heap_profile_write_config(ends[1], SHELL_NAME,
				  session->request->interval,
				  session->request->at_max);
	close(ends[1]);
	return ends[0];
}

/*
 * perfetto forks a daemon, prints the daemon's pid and exits. It prints a pid
 * even when the session fails to start, so its exit status must be checked.
 */
static int adopt_daemon(struct heap_session *session, struct child *launcher)
{
	struct supervisor *sv = session->sv;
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
	if (!session->traced.child.running)
		return failure_set_child(session->failure,
					 &session->traced.child,
					 "while the session was starting");
	if (child_failed(launcher) || !daemon)
		return failure_set_child(session->failure, launcher,
					 "without starting a tracing session");
	return child_adopt(sv, &session->perfetto, "perfetto", daemon);
}

static int start_session(struct heap_session *session)
{
	const char *folder = session->request->build_folder;
	const struct traced *traced = &session->traced;
	struct strvec argv = { 0 };
	struct child launcher;

	if (!perfetto_add_program(&argv, folder, "perfetto"))
		return failure_set(session->failure,
				   "the program perfetto is no longer in %s",
				   folder);
	strvec_add_all(&argv, STRINGS("--background-wait", "-c", "-", "--txt",
				      "-o", session->profile.part));

	const struct command command = {
		.name = "perfetto",
		.argv = argv.list,
		.env = STRINGS(traced->producer_env, traced->consumer_env),
		.tool = true,
		.echo = traced->verbose,
		.in = open_config_pipe(session),
		.timeout = SESSION_TIMEOUT,
	};
	const int status = command.in < 0 || strvec_check(&argv) ||
			   child_start(session->sv, &launcher, &command);

	if (command.in >= 0)
		close(command.in);
	strvec_free(&argv);
	return status || adopt_daemon(session, &launcher);
}

/*
 * The loader splits LD_PRELOAD at spaces and colons, and has no quoting. A
 * folder with either in its path is therefore named through a descriptor.
 * Returns that descriptor, which the shell must inherit, or 0.
 */
static int add_preload(struct strvec *env, const char *folder)
{
	const char *others = getenv("LD_PRELOAD");
	char path[PATH_MAX];
	int fd = 0;

	if (strpbrk(folder, " :")) {
		fd = open(folder, O_PATH | O_CLOEXEC);
		snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
		folder = path;
	}
	strvec_add(env, "LD_PRELOAD=%s/" PRELOAD_LIBRARY "%s%s", folder,
		   others ? ":" : "", others ? others : "");
	return fd;
}

static int load_trace(const struct heap_session *session,
		      struct shell_run *shell)
{
	struct strvec env = { 0 };

	strvec_add_all(&env, STRINGS(session->traced.producer_env,
				     session->traced.consumer_env,
				     "PERFETTO_HEAPPROFD_BLOCKING_INIT=1"));

	const int folder_fd = add_preload(&env, session->request->build_folder);
	const int status = strvec_check(&env) ||
			   shell_load(shell, session->sv, env.list, folder_fd);

	if (folder_fd > 0)
		close(folder_fd);
	strvec_free(&env);
	return status;
}

static int end_session(struct heap_session *session)
{
	static const char when[] = "while saving the profile";

	child_signal(&session->perfetto, SIGINT);
	child_limit(&session->perfetto, SESSION_TIMEOUT);
	if (wait_unless_stopped(session->sv, &session->perfetto))
		return STATUS_FAILURE;
	if (!session->traced.child.running)
		return failure_set_child(session->failure,
					 &session->traced.child, when);
	if (child_failed(&session->perfetto))
		return failure_set_child(session->failure, &session->perfetto,
					 when);
	return 0;
}

static int create_profile(struct heap_session *session)
{
	const char *path = session->request->profile_path;

	if (outfile_create(&session->profile, path))
		return STATUS_FAILURE;
	if (!session->profile.part[0])
		return failure_set(session->failure,
				   "the profile %s has to be a plain file",
				   path);
	return 0;
}

/*
 * Read the profile through our descriptor, not by name. Its folder may have
 * been deleted during the run, and outfile_commit() then saves it elsewhere.
 */
static int save_profile(struct heap_session *session,
			struct saved_profile *saved)
{
	struct outfile *profile = &session->profile;
	const struct heap_profile_check check =
		heap_profile_check(fileno(profile->stream));

	if (check.defect)
		return failure_set(
			session->failure,
			"perfetto ended, but the profile %s is %s; is the disk full?",
			profile->path, check.defect);
	if (outfile_commit(profile))
		return STATUS_FAILURE;
	memcpy(saved->path, profile->path, sizeof saved->path);
	saved->lacks_allocations = check.lacks_allocations;
	return 0;
}

int heap_run(struct supervisor *sv, const struct heap_request *request,
	     struct shell_run *shell, struct saved_profile *saved)
{
	struct heap_session session = {
		.sv = sv,
		.request = request,
		.failure = &shell->failure,
		.traced = { .build_folder = request->build_folder,
			    .verbose = shell->request.verbose },
	};
	int status = create_profile(&session) ||
		     traced_start(&session.traced, sv, session.failure) ||
		     start_session(&session) || load_trace(&session, shell) ||
		     end_session(&session);

	/* perfetto is still running only if the run failed, so kill it. */
	child_kill(&session.perfetto);
	child_wait(sv, &session.perfetto);
	status = shell_finish(shell, sv, status);
	child_end(sv, &session.traced.child);
	if (!status)
		status = save_profile(&session, saved);
	outfile_discard(&session.profile);
	return status;
}
