/*
 * The standard streams of the applet on the target. They are pipes, or a
 * pseudo-terminal where the user's are a terminal, and the agent relays them.
 */
#ifndef REMOTE_STDIO_RELAY_H
#define REMOTE_STDIO_RELAY_H

#include "cmd/profbox/remote/channel.h"

enum relay_source {
	SOURCE_STDOUT,
	SOURCE_STDERR,
	SOURCE_TERMINAL,
	SOURCE_COUNT,
};

/* Descriptors are -1 when closed. */
struct relay {
	struct channel *channel;
	int log_folder; /* takes the output once the channel is lost */
	int sources[SOURCE_COUNT], input;
	int terminal; /* the applet's end, which controls our session */
	enum frame_type terminal_frame; /* for what the applet writes there */
	bool input_is_terminal;
	ARRAY(char) pending_input; /* input that the applet has yet to take */
};

void relay_init(struct relay *relay, struct channel *channel);
void relay_close(struct relay *relay);

/* Give the command its three streams. The caller closes them after the fork. */
int relay_open(struct relay *relay, const struct streams *streams,
	       struct command *command);

/* Make the logs of an earlier run the sources. */
void relay_open_logs(struct relay *relay);

/* Watch for what can be relayed now. Call this before each wait. */
void relay_watch(struct relay *relay);
void relay_serve_event(struct relay *relay, const struct event *ev);
void relay_take_frame(struct relay *relay, const struct frame *frame);

/* Relay some of what is left after the applet's exit. False if nothing is. */
bool relay_drain(struct relay *relay);

/* Signal the applet's whole group as Ctrl-C does. False without a terminal. */
bool relay_interrupt(const struct relay *relay);

#endif
