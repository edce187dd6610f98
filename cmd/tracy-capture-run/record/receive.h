/*
 * Receive one client's stream into a .tracyrec. Frames are written as they
 * arrive, and are decoded only to find which queries to send.
 */
#ifndef TRACY_RECEIVE_H
#define TRACY_RECEIVE_H

#include "cmd/tracy-capture-run/record/queries.h"
#include "cmd/tracy-capture-run/record/target.h"
#include "cmd/tracy-capture-run/record/trace-files.h"

enum receiver_state {
	RECEIVER_ACTIVE,
	RECEIVER_HUNG_UP,
	RECEIVER_STALLED,
	RECEIVER_FAILED, /* an error has been printed */
};

struct receiver {
	struct target *target;
	struct trace_files *traces;
	int socket;
	const struct release *release;
	struct queries queries;
	bool discards;	/* the data is read but not saved */
	bool is_direct; /* a local client, with no forwarder in between */
	pid_t pid;	/* as the client's welcome gives it */
	uint64_t bytes; /* received so far; 0 until the welcome has arrived */

	/* The rest is private. */
	struct stream stream;
	size_t filled;
	uint8_t buffer[2 * BLOCK_MAX + LZ4_SLACK];
};

/* Returns NULL if memory runs out. The caller still owns the socket. */
struct receiver *receiver_open(struct target *target,
			       struct trace_files *traces, int socket,
			       const struct release *release);

/* Call this when the socket is readable. */
enum receiver_state receiver_read(struct receiver *receiver);

/* Tell the client to finish, save what was received, and free the receiver. */
int receiver_close(struct receiver *receiver, enum receiver_state state);

#endif
