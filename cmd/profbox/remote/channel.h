/*
 * The byte stream between "profbox --on" and its agent on the target, cut into
 * frames. Neither side ever blocks on it, and each pings the other, so that
 * both notice a connection that dies without closing.
 */
#ifndef REMOTE_CHANNEL_H
#define REMOTE_CHANNEL_H

#include "lib/proc/supervisor.h"

/* Before the frames, the target answers in lines that start with this. */
#define REPLY_PREFIX "profbox-reply "

/* The agent's last line. The number changes whenever the frames do. */
#define AGENT_GREETING "ready 2"

enum {
	FRAME_MAX = 1 << 18, /* Linux takes arguments of up to 128 kB */
};

/* A path in a frame is an absolute path on the user's machine. */
enum frame_type {
	FRAME_PING,

	/* From the client, in this order. */
	FRAME_CREATE,	   /* the name of a new run */
	FRAME_FETCH,	   /* or that of an earlier one, and no command */
	FRAME_FOLDER,	   /* a path to create in the staging folder */
	FRAME_PLACEHOLDER, /* the path of a file that the user has */
	FRAME_ARGUMENT,
	FRAME_VARIABLE,	   /* NAME=value */
	FRAME_START,	   /* struct streams */
	FRAME_STDIN,	   /* empty at the end of the input */
	FRAME_STDOUT_GONE, /* nobody reads the user's stdout any more */
	FRAME_STOP,	   /* struct stop */
	FRAME_REMOVE,	   /* the results are safe on the user's disk */

	/* From the agent, in this order. */
	FRAME_ROOT,	     /* the staging folder */
	FRAME_ERROR,	     /* or why there is none */
	FRAME_STDIN_WRITTEN, /* the next FRAME_STDIN may come */
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_OUTCOME,	    /* int32_t: an exit status, or minus a signal */
	FRAME_FILE,	    /* the path of a result */
	FRAME_DATA,	    /* its next bytes */
	FRAME_PRIVATE_FILE, /* a FRAME_FILE that only its owner may read */
	FRAME_UNCHANGED,    /* the path of a placeholder that is still there */
	FRAME_SKIPPED,	    /* the path of what cannot be sent */
	FRAME_END,
	FRAME_REMOVED,
};

/* Numbers travel in the byte order of our architectures, little-endian. */
struct streams {
	uint16_t rows, columns;
	uint8_t has_terminal;
	uint8_t is_terminal[3]; /* by descriptor */
	uint8_t is_merged;	/* stdout and stderr are one file */
	uint8_t padding;
};

struct stop {
	uint8_t signal, from_terminal;
};

struct frame {
	uint32_t type, size;
	const char *bytes; /* until the next channel_wait() that reads */
};

struct channel {
	struct supervisor *sv;
	int in, out;
	const struct child *transport; /* if set, its exit ends the stream */
	bool is_lost;	/* frames that have arrived can still be taken */
	bool is_framed; /* pings begin once the caller sets this */

	/* Only channel.c uses the rest. */
	ARRAY(char) received, queued;
	size_t taken, sent;
	int64_t next_ping;
	unsigned unanswered_pings;
};

/* The channel owns both descriptors. Close it after a failure too. */
int channel_open(struct channel *channel, struct supervisor *sv, int in,
		 int out);
void channel_close(struct channel *channel);

/* These queue without limit. Running out of memory loses the channel. */
void channel_put_bytes(struct channel *channel, const void *bytes, size_t size);
void channel_put(struct channel *channel, enum frame_type type,
		 const void *bytes, size_t size);
void channel_put_text(struct channel *channel, enum frame_type type,
		      const char *text);

/* Queue what one read() gives as a frame, and return its result. */
ssize_t channel_put_read(struct channel *channel, enum frame_type type, int fd);

/* Whether bytes are queued. To keep memory constant, put no more until not. */
bool channel_is_busy(const struct channel *channel);

/*
 * Wait for one event, moving bytes meanwhile. The caller has taken all frames,
 * or else passes false for may_read. The channel's own events are returned too.
 */
struct event channel_wait(struct channel *channel, int64_t deadline,
			  bool may_read);

/* False if no whole frame has arrived. */
bool channel_take(struct channel *channel, struct frame *frame);

/* What follows the next REPLY_PREFIX, or NULL. Other lines are dropped. */
const char *channel_take_reply(struct channel *channel);

/* The frame as a string, or "" if it is not one. */
const char *frame_text(const struct frame *frame);

/* Copy a frame of exactly this size. */
bool frame_copy(const struct frame *frame, void *out, size_t size);

#endif
