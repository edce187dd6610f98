#include "cmd/tp-bench/traced.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "cmd/tp-bench/shell.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

/* Seconds that traced may take to open its sockets. */
#define START_TIMEOUT 30

bool perfetto_add_program(struct strvec *argv, const char *build_folder,
			  const char *name)
{
	char path[PATH_MAX];

	if (!path_format(path, "%s/%s", build_folder, name) && is_program(path))
		strvec_add(argv, "%s", path);
	else if (!path_format(path, "%s/tracebox", build_folder) &&
		 is_program(path))
		strvec_add_all(argv, STRINGS(path, name));
	else
		return false;
	return true;
}

/*
 * The sockets are abstract, so they leave no file behind. Their names include
 * the time, because containers that share a network can have the same pids.
 */
static void name_sockets(struct traced *traced)
{
	const int64_t now = clock_now();

	snprintf(traced->producer_env, sizeof traced->producer_env,
		 "PERFETTO_PRODUCER_SOCK_NAME=@tp-bench-%d-%" PRIx64
		 "-producer",
		 getpid(), now);
	snprintf(traced->consumer_env, sizeof traced->consumer_env,
		 "PERFETTO_CONSUMER_SOCK_NAME=@tp-bench-%d-%" PRIx64
		 "-consumer",
		 getpid(), now);
}

static int spawn_traced(struct traced *traced, struct supervisor *sv,
			int notify_fd, struct failure *failure)
{
	struct strvec argv = { 0 };
	char notify_env[32];

	name_sockets(traced);
	snprintf(notify_env, sizeof notify_env, "TRACED_NOTIFY_FD=%d",
		 notify_fd);
	if (!perfetto_add_program(&argv, traced->build_folder, "traced"))
		return failure_set(failure,
				   "the program traced is no longer in %s",
				   traced->build_folder);

	const struct command command = {
		.name = "traced",
		.argv = argv.list,
		.env = STRINGS(traced->producer_env, traced->consumer_env,
			       notify_env),
		.tool = true,
		.echo = traced->verbose,
		.pass = { notify_fd },
		.timeout = START_TIMEOUT,
	};
	const int status = strvec_check(&argv) ||
			   child_start(sv, &traced->child, &command);

	strvec_free(&argv);
	return status;
}

/* traced writes a byte to the pipe when it is ready, and none if it fails. */
static int await_ready(struct child *traced, struct supervisor *sv, int fd,
		       struct failure *failure)
{
	bool readable = false;
	char byte;

	if (supervisor_watch(sv, fd))
		return STATUS_FAILURE;
	while (!readable && traced->running && !sv->stop_signal)
		readable =
			supervisor_next(sv, NO_DEADLINE).kind == EVENT_READABLE;
	supervisor_unwatch(sv, fd);
	if (readable && read(fd, &byte, 1) == 1) {
		child_limit(traced, 0);
		return 0;
	}
	return wait_unless_stopped(sv, traced) ||
	       failure_set_child(failure, traced, "before it was ready");
}

int traced_start(struct traced *traced, struct supervisor *sv,
		 struct failure *failure)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return failure_set(failure, "cannot create a pipe: %m");

	int status = spawn_traced(traced, sv, ends[1], failure);

	close(ends[1]);
	if (!status)
		status = await_ready(&traced->child, sv, ends[0], failure);
	close(ends[0]);
	return status;
}
