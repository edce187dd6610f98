/*
 * One run of a transport's program, with a channel on its stdin and stdout.
 *
 * The program has a process group of its own, so that Ctrl-C does not cut the
 * connection before the results are here. If it prompts for a password, it gets
 * the terminal until the target answers.
 */
#ifndef REMOTE_TUNNEL_H
#define REMOTE_TUNNEL_H

#include "cmd/profbox/remote/channel.h"
#include "cmd/profbox/remote/transport.h"

/* A zeroed tunnel is closed. */
struct tunnel {
	struct child program;
	struct channel channel;
	bool has_terminal;
};

/*
 * Run the program with one of the transport's lists of arguments, followed by
 * more words. With echo, its stderr is shown; otherwise only its end is kept.
 */
int tunnel_open(struct tunnel *tunnel, struct supervisor *sv,
		const struct target *target, const char *const *arguments,
		const char *const *words, bool echo);

/* The target's next reply. NULL once the program has ended, or on Ctrl-C. */
const char *tunnel_await_reply(struct tunnel *tunnel);

/* Let the program exit, or else end it. Its status and stderr stay readable. */
void tunnel_close(struct tunnel *tunnel);

#endif
