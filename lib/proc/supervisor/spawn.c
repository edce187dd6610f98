/* Starting a child: its descriptors, environment and signals, and the exec. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/supervisor/internal.h"

/* What we open for the child alone. Each is close-on-exec, or -1. */
struct child_ends {
	int gate, empty, output;
};

/* A tool's streams default to empty input, and to output that we read. */
static int input_of(const struct command *command)
{
	return command->tool && !command->in ? STREAM_EMPTY : command->in;
}

static int output_of(const struct command *command)
{
	return command->tool && !command->out ? STREAM_PIPE : command->out;
}

static int errors_of(const struct command *command)
{
	return command->tool && !command->err ? output_of(command)
					      : command->err;
}

static bool open_ends(struct child *child, const struct command *command,
		      struct child_ends *ends)
{
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		return false;
	child->gate = pair[0];
	ends->gate = pair[1];

	/* A pipe with no writer, since there may be no /dev/null. */
	if (input_of(command) == STREAM_EMPTY) {
		if (pipe2(pair, O_CLOEXEC))
			return false;
		close(pair[1]);
		ends->empty = pair[0];
	}
	if (output_of(command) < 0 || errors_of(command) < 0) {
		ends->output = child_output_open(
			&child->output, output_of(command) == STREAM_TERMINAL);
		return ends->output >= 0;
	}
	return true;
}

static void close_ends(const struct child_ends *ends)
{
	const int fds[] = { ends->gate, ends->empty, ends->output };

	for (size_t i = 0; i < LENGTH(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
}

static bool connect_stream(int stream, int fd, int made_for_it)
{
	if (stream == STREAM_DEFAULT)
		return true;
	return dup2(stream < 0 ? made_for_it : stream, fd) >= 0;
}

static bool set_up_descriptors(const struct command *command,
			       const struct child_ends *ends)
{
	if (command->tool)
		descriptors_hide_from_tool(command->argv);
	for (size_t i = 0; i < LENGTH(command->pass); i++)
		if (command->pass[i] && fcntl(command->pass[i], F_SETFD, 0))
			return false;
	return connect_stream(input_of(command), STDIN_FILENO, ends->empty) &&
	       connect_stream(output_of(command), STDOUT_FILENO,
			      ends->output) &&
	       connect_stream(errors_of(command), STDERR_FILENO, ends->output);
}

static bool set_up_environment(const char *const *changes)
{
	for (; changes && *changes; changes++)
		if (strchr(*changes, '=') ? putenv((char *)*changes)
					  : unsetenv(*changes))
			return false;
	return true;
}

/* Returns only with errno. */
static void run_command(const struct supervisor *sv,
			const struct command *command,
			const struct child_ends *ends)
{
	char path[PATH_MAX], go;

	if ((command->tool && setpgid(0, 0)) ||
	    !set_up_descriptors(command, ends) ||
	    !set_up_environment(command->env))
		return;
	signals_restore(sv, command->tool);
	if (read(ends->gate, &go, 1) != 1)
		return;
	if (program_find(path, command->argv[0], NULL))
		execv(path, (char *const *)command->argv);
}

static pid_t fork_command(const struct supervisor *sv,
			  const struct command *command,
			  const struct child_ends *ends)
{
	pid_t parent = getpid(), pid = fork();

	if (pid)
		return pid;
	/* The parent may have died before the prctl, so check it afterwards. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() == parent) {
		run_command(sv, command, ends);

		int error = errno;

		send(ends->gate, &error, sizeof error, MSG_NOSIGNAL);
	}
	_exit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/* The gate closes on exec, so end of file means that the exec succeeded. */
static int await_exec(struct supervisor *sv, struct child *child)
{
	int error;
	ssize_t length;

	do
		length = read(child->gate, &error, sizeof error);
	while (length < 0 && errno == EINTR);
	close(child->gate);
	child->gate = -1;
	if (length == sizeof error) {
		child_wait_saving(sv, child);
		errno = error;
		return program_fail(child->program);
	}
	if (child->takes_descriptors)
		descriptors_give_up();
	child_limit(child, child->timeout);
	return 0;
}

int child_start(struct supervisor *sv, struct child *child,
		const struct command *command)
{
	struct child_ends ends = { -1, -1, -1 };

	child_init(child,
		   command->name ? command->name : path_base(command->argv[0]));
	child->program = command->argv[0];
	child->tool = command->tool;
	child->takes_descriptors = command->takes_descriptors;
	child->timeout = command->timeout;
	child->output.echo = command->echo;
	if (reserve_poll_slot(sv))
		return STATUS_FAILURE;

	pid_t pid = open_ends(child, command, &ends)
			    ? fork_command(sv, command, &ends)
			    : -1;
	int error = errno;

	close_ends(&ends);
	child_enlist(sv, child, pid > 0 ? pid : 0);
	if (pid < 0) {
		child_mark_ended(child);
		child_delist(sv, child);
		return fail("cannot start %s: %s", child->name,
			    strerror(error));
	}
	/*
	 * A Ctrl-C from before the fork has not reached this child. One from
	 * after it has found the child at the gate, so no program gets two.
	 */
	signals_read(sv);
	sv->request.from_terminal = false;
	return command->held ? 0 : child_release(sv, child);
}

int child_release(struct supervisor *sv, struct child *child)
{
	if (!child->running)
		return 0;
	if (child->stage != CHILD_ENDED)
		child->started = clock_now();
	send(child->gate, "", 1, MSG_NOSIGNAL);
	return await_exec(sv, child);
}

pid_t supervisor_detach(void)
{
	const pid_t pid = fork();

	if (!pid) {
		setsid();
	} else if (pid < 0 || waitpid(pid, NULL, 0) < 0) {
		fail("cannot start a session of our own: %m");
		return -1;
	}
	return pid;
}
