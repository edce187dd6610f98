#include "cmd/tp-bench/traced.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/path.h"

/* Seconds for it to open its sockets. */
#define PATIENCE 30

bool traced_find_program(struct words *argv, const struct bench *bench,
			 const char *name)
{
	char path[PATH_MAX];

	if (!path_format(path, "%s/%s", bench->builds->folder, name) &&
	    is_program(path))
		words_add(argv, "%s", path);
	else if (!path_format(path, "%s/tracebox", bench->builds->folder) &&
		 is_program(path))
		words_add_all(argv, WORDS(path, name));
	else
		return false;
	return true;
}

/* Abstract sockets leave no file. A pid alone repeats across containers. */
static void name_sockets(struct traced *traced)
{
	const int64_t now = clock_now();

	snprintf(traced->producer, sizeof traced->producer,
		 "PERFETTO_PRODUCER_SOCK_NAME=@tp-bench-%d-%" PRIx64
		 "-producer",
		 getpid(), now);
	snprintf(traced->consumer, sizeof traced->consumer,
		 "PERFETTO_CONSUMER_SOCK_NAME=@tp-bench-%d-%" PRIx64
		 "-consumer",
		 getpid(), now);
}

static int spawn_traced(struct traced *traced, struct bench *bench,
			int notify_fd, struct failure *failure)
{
	struct words argv = { 0 };
	char notify[32];

	name_sockets(traced);
	snprintf(notify, sizeof notify, "TRACED_NOTIFY_FD=%d", notify_fd);
	if (!traced_find_program(&argv, bench, "traced"))
		return failure_set(failure, "traced is gone from %s",
				   bench->builds->folder);

	const struct command command = {
		.name = "traced",
		.argv = argv.list,
		.env = WORDS(traced->producer, traced->consumer, notify),
		.tool = true,
		.echo = bench->settings.verbose,
		.pass = { notify_fd },
		.timeout = PATIENCE,
	};
	int status = words_check(&argv) ||
		     child_start(&bench->sv, &traced->child, &command);

	words_free(&argv);
	return status;
}

/* It writes a byte when it is ready. End of file means that it has failed. */
static int await_traced(struct traced *traced, struct bench *bench, int fd,
			struct failure *failure)
{
	bool readable = false;
	char byte;

	if (supervisor_watch(&bench->sv, fd))
		return STATUS_FAILURE;
	while (!readable && traced->child.running && !bench->sv.stop_signal)
		readable = supervisor_next(&bench->sv, NO_DEADLINE).kind ==
			   EVENT_READABLE;
	supervisor_unwatch(&bench->sv, fd);
	if (readable && read(fd, &byte, 1) == 1) {
		child_limit(&traced->child, 0);
		return 0;
	}
	return bench_wait(bench, &traced->child) ||
	       failure_set_child(failure, &traced->child,
				 "before it was ready");
}

int traced_start(struct traced *traced, struct bench *bench,
		 struct failure *failure)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return fail("cannot create a pipe: %m");

	int status = spawn_traced(traced, bench, ends[1], failure);

	close(ends[1]);
	if (!status)
		status = await_traced(traced, bench, ends[0], failure);
	close(ends[0]);
	return status;
}
