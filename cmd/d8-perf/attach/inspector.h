/*
 * A connection to a running node's inspector. While an inspector is open, any
 * local user can run code in that node, so one that we open we also close.
 */
#ifndef D8_INSPECTOR_H
#define D8_INSPECTOR_H

#include "cmd/d8-perf/attach/sockets.h"
#include "cmd/d8-perf/attach/target.h"
#include "cmd/d8-perf/attach/websocket.h"
#include "cmd/d8-perf/settings.h"

enum {
	REQUEST_SIZE = 512, /* the most that inspector_send() takes */
};

struct inspector {
	struct target *target;
	bool should_stop;  /* a signal has asked us to finish */
	bool should_hurry; /* and another has asked us not to wait */
	bool is_exiting; /* set this if node only waits for us to disconnect */
	struct websocket_input input; /* has a fault once the connection is lost
				       */

	/* The rest is the inspector's own. */
	bool is_ours; /* it was closed until we signalled the target */
	struct listener listener; /* its inode is 0 until it has been found */
	listener_list listeners;
	int fd, signal_fd;
	sigset_t old_mask;
};

/* Connect. Call inspector_close() whatever this returns. */
int inspector_open(struct inspector *inspector, struct target *target,
		   const struct attach_settings *settings);

/* A failure shows as a fault of the input. */
void inspector_send(struct inspector *inspector, const char *request);

/*
 * Returns the next message, which may be edited and lasts until the next call.
 * Returns NULL at the deadline, and early if anything else has happened.
 */
char *inspector_receive(struct inspector *inspector, int64_t deadline);

/* Disconnect, and close the inspector if we opened it. Fails if it stays open.
 */
int inspector_close(struct inspector *inspector);

/* Let the signals that were held back since inspector_open() take effect. */
void inspector_release_signals(const struct inspector *inspector);

#endif
