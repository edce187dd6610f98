/* Signals are blocked and read from a descriptor. Children get them back. */
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/proc/supervisor/internal.h"

/*
 * Seconds within which a signal may be an echo of the one before. A sender may
 * be preempted between its two; a person at the keyboard must not be ignored.
 */
#define ECHO_WINDOW 1.0
#define KEY_ECHO_WINDOW 0.1

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static const struct sigaction default_action = { .sa_handler = SIG_DFL };

static bool is_ignored(int signal)
{
	struct sigaction action;

	return !sigaction(signal, NULL, &action) &&
	       action.sa_handler == SIG_IGN;
}

int signals_open(struct supervisor *sv)
{
	sigset_t wanted, blocked;

	sigemptyset(&sv->stop_signals);
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGCHLD);
	/* signalfd would deliver even the HUP that nohup has us ignore. */
	for (size_t i = 0; i < LENGTH(stop_signals); i++)
		if (!is_ignored(stop_signals[i]))
			sigaddset(&wanted, stop_signals[i]);

	/* A write that fails is to return an error, not to end the run. */
	blocked = wanted;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, &sv->original_mask);

	/* While SIGCHLD is ignored, children vanish without a status. */
	sigaction(SIGCHLD, &default_action, &sv->original_sigchld);

	sv->signal_fd = signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC);
	return sv->signal_fd < 0 ? fail("cannot watch for signals: %m") : 0;
}

void signals_restore(const struct supervisor *sv, bool for_tool)
{
	sigset_t mask = sv->original_mask;

	sigaction(SIGCHLD, &sv->original_sigchld, NULL);
	if (for_tool) {
		/* We stop tools with these, whatever our caller did to them. */
		sigaction(SIGINT, &default_action, NULL);
		sigaction(SIGTERM, &default_action, NULL);
		sigdelset(&mask, SIGINT);
		sigdelset(&mask, SIGTERM);
	}
	sigprocmask(SIG_SETMASK, &mask, NULL);
}

/*
 * timeout(1) signals its child and then its group, and systemd follows TERM
 * with HUP. Taking that for a repeated request would lose the result.
 */
static bool is_echo(const struct supervisor *sv, int signal, bool typed)
{
	return sv->stop_signal &&
	       (signal == sv->last_request.signal || signal == SIGHUP) &&
	       seconds_between(sv->last_request_time, clock_now()) <
		       (typed ? KEY_ECHO_WINDOW : ECHO_WINDOW);
}

static void take_request(struct supervisor *sv, int signal, int code)
{
	/* A hang-up is the kernel's too, but may reach only us. */
	const bool typed = signal == SIGINT && code == SI_KERNEL;

	sigaddset(&sv->stop_signals, signal);
	if (is_echo(sv, signal, typed))
		return;
	sv->request = sv->last_request = (struct event){
		.kind = EVENT_STOP_REQUEST,
		.signal = signal,
		.repeated = sv->stop_signal,
		.from_terminal = typed,
	};
	sv->last_request_time = clock_now();
	if (!sv->stop_signal)
		sv->stop_signal = signal;
}

/* One request is held at a time. The next waits in the kernel. */
void signals_read(struct supervisor *sv)
{
	struct signalfd_siginfo info;

	while (!sv->request.signal &&
	       read(sv->signal_fd, &info, sizeof info) == sizeof info) {
		if (info.ssi_signo == SIGCHLD)
			reap_children(sv);
		else
			take_request(sv, (int)info.ssi_signo, info.ssi_code);
	}
}

bool supervisor_stopping(struct supervisor *sv)
{
	signals_read(sv);
	return sv->stop_signal;
}
