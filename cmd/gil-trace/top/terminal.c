#include "cmd/gil-trace/top/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/base/message.h"

enum {
	QUIT_KEY = 'q',
	DEFAULT_HEIGHT = 24,
};

/* As a second end of line, the key is delivered at once without raw mode. */
void terminal_claim(struct terminal *terminal)
{
	struct termios modes;

	if (!terminal->wants_keys || terminal->reads_keys ||
	    tcgetpgrp(STDIN_FILENO) != getpgrp() ||
	    tcgetattr(STDIN_FILENO, &modes) ||
	    supervisor_watch(terminal->sv, STDIN_FILENO))
		return;
	terminal->end_of_line = modes.c_cc[VEOL];
	modes.c_cc[VEOL] = QUIT_KEY;
	tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	terminal->reads_keys = true;
}

/* The shell may have set its own modes by now, so undo only our change. */
static void release(struct terminal *terminal)
{
	struct termios modes;

	progress_erase();
	if (!terminal->reads_keys)
		return;
	terminal->reads_keys = false;
	supervisor_unwatch(terminal->sv, STDIN_FILENO);
	if (tcgetattr(STDIN_FILENO, &modes) || modes.c_cc[VEOL] != QUIT_KEY)
		return;
	modes.c_cc[VEOL] = terminal->end_of_line;
	tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

int terminal_open(struct terminal *terminal, struct supervisor *sv,
		  bool wants_keys)
{
	sigset_t blocked;

	*terminal = (struct terminal){ .wants_keys = wants_keys };
	sigfillset(&terminal->signals);
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	for (int signal = 1; signal < NSIG; signal++)
		if (sigismember(&blocked, signal) == 1)
			sigdelset(&terminal->signals, signal);
	terminal->signal_fd =
		signalfd(-1, &terminal->signals, SFD_NONBLOCK | SFD_CLOEXEC);
	if (terminal->signal_fd < 0)
		return fail("cannot watch for signals: %m");
	terminal->sv = sv;
	sigprocmask(SIG_BLOCK, &terminal->signals, NULL);
	return supervisor_watch(sv, terminal->signal_fd);
}

void terminal_close(struct terminal *terminal)
{
	if (!terminal->sv)
		return;
	release(terminal);
	supervisor_unwatch(terminal->sv, terminal->signal_fd);
	close(terminal->signal_fd);
	sigprocmask(SIG_UNBLOCK, &terminal->signals, NULL);
	terminal->sv = NULL;
}

/*
 * Restore the terminal, and let the pending signals do what they would have
 * done. We come back here if they only suspend us, or are ignored.
 */
static void deliver_signals(struct terminal *terminal)
{
	release(terminal);
	sigprocmask(SIG_UNBLOCK, &terminal->signals, NULL);
	sigprocmask(SIG_BLOCK, &terminal->signals, NULL);
}

bool terminal_read(struct terminal *terminal, int fd)
{
	char keys[64];

	if (fd == terminal->signal_fd) {
		deliver_signals(terminal);
		return false;
	}

	const ssize_t count = read(fd, keys, sizeof keys);

	if (count <= 0)
		release(terminal);
	return count > 0 && memchr(keys, QUIT_KEY, (size_t)count);
}

size_t terminal_height(void)
{
	struct winsize size;

	return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || !size.ws_row
		       ? DEFAULT_HEIGHT
		       : size.ws_row;
}
