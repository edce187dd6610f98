/*
 * The terminal of --top: the key q, and signals that would end or suspend us
 * with the view still drawn. The view needs no raw mode, second screen or
 * hidden cursor, so that even SIGKILL leaves a terminal that works.
 */
#ifndef GIL_TERMINAL_H
#define GIL_TERMINAL_H

#include <termios.h>

#include "lib/proc/supervisor.h"

/* A zeroed terminal is closed. */
struct terminal {
	struct supervisor *sv;
	sigset_t signals; /* all that the supervisor leaves alone */
	int signal_fd;
	bool wants_keys, reads_keys;
	cc_t end_of_line; /* the user's own VEOL */
};

/* Pass false for `wants_keys` if a command has stdin. */
int terminal_open(struct terminal *terminal, struct supervisor *sv,
		  bool wants_keys);
void terminal_close(struct terminal *terminal);

/* Start reading keys if we have come to the foreground. */
void terminal_claim(struct terminal *terminal);

/* Handle an EVENT_READABLE. Returns true if the user has pressed q. */
bool terminal_read(struct terminal *terminal, int fd);

size_t terminal_height(void);

#endif
