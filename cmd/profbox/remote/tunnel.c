#include "cmd/profbox/remote/tunnel.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "lib/base/message.h"

/* Seconds between checks for a prompt. No event says when we may show one. */
#define PROMPT_INTERVAL 0.05

/* Seconds in which the program may exit by itself once its input has ended. */
#define EXIT_TIMEOUT 2.0

int tunnel_open(struct tunnel *tunnel, struct supervisor *sv,
		const struct target *target, const char *const *arguments,
		const char *const *words, bool echo)
{
	struct strvec argv = { 0 };
	int to[2] = { -1, -1 }, from[2] = { -1, -1 };

	*tunnel = (struct tunnel){ 0 };
	target_add_command(&argv, target, arguments);
	strvec_add_all(&argv, words);

	int status = pipe2(to, O_CLOEXEC) || pipe2(from, O_CLOEXEC)
			     ? fail("cannot create a pipe: %m")
			     : 0;
	const struct command command = {
		.name = target->transport->program,
		.argv = argv.list,
		.tool = true,
		.echo = echo,
		.in = to[0],
		.out = from[1],
		.err = STREAM_PIPE,
	};

	status |= channel_open(&tunnel->channel, sv, from[0], to[1]);
	status = status || strvec_check(&argv) ||
		 child_start(sv, &tunnel->program, &command);
	tunnel->channel.transport = &tunnel->program;
	close(to[0]);
	close(from[1]);
	strvec_free(&argv);
	return status;
}

/* Move the terminal's foreground between process groups, if from has it. */
static bool pass_terminal(pid_t from, pid_t to)
{
	const int fd = open("/dev/tty", O_RDWR | O_CLOEXEC);
	sigset_t blocked, mask;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGTTOU);
	sigprocmask(SIG_BLOCK, &blocked, &mask);

	const bool is_passed = tcgetpgrp(fd) == from && !tcsetpgrp(fd, to);

	sigprocmask(SIG_SETMASK, &mask, NULL);
	close(fd);
	return is_passed;
}

/* The kernel stops a program that uses the terminal from the background. */
static void serve_prompt(struct tunnel *tunnel)
{
	const struct child *program = &tunnel->program;
	siginfo_t info = { 0 };

	if (waitid(P_PID, (id_t)program->pid, &info,
		   WSTOPPED | WNOHANG | WNOWAIT) ||
	    !info.si_pid)
		return;
	if (!tunnel->has_terminal)
		tunnel->has_terminal = pass_terminal(getpgrp(), program->pid);
	if (tunnel->has_terminal)
		child_signal(program, SIGCONT);
}

static void take_terminal_back(struct tunnel *tunnel)
{
	if (!tunnel->has_terminal)
		return;
	tunnel->has_terminal = false;
	pass_terminal(tunnel->program.pid, getpgrp());
	/* A Ctrl-C at the prompt was meant for the whole command. */
	if (child_died_of(&tunnel->program, SIGINT))
		kill(0, SIGINT);
}

const char *tunnel_await_reply(struct tunnel *tunnel)
{
	struct channel *channel = &tunnel->channel;
	const char *reply;

	while (!(reply = channel_take_reply(channel)) && !channel->is_lost &&
	       !channel->sv->stop_signal) {
		channel_wait(channel, deadline_in(PROMPT_INTERVAL), true);
		if (tunnel->program.running)
			serve_prompt(tunnel);
	}
	if (reply)
		take_terminal_back(tunnel);
	return reply;
}

void tunnel_close(struct tunnel *tunnel)
{
	struct supervisor *sv = tunnel->channel.sv;

	if (!sv)
		return;

	const bool was_connected = tunnel->channel.is_framed;

	channel_close(&tunnel->channel);
	child_limit(&tunnel->program, EXIT_TIMEOUT);
	if (sv->stop_signal && !was_connected)
		child_stop(&tunnel->program, SIGTERM);
	child_wait_saving(sv, &tunnel->program);
	take_terminal_back(tunnel);
}
