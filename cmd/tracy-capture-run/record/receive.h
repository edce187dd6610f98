/*
 * The recording of one client. Frames go to the file as they came, and are
 * decoded only to learn what to ask.
 */
#ifndef TRACY_RECEIVE_H
#define TRACY_RECEIVE_H

#include "cmd/tracy-capture-run/record/target.h"

#include "cmd/tracy-capture-run/record/queries.h"
#include "cmd/tracy-capture-run/record/trace-files.h"

enum receiver_state {
	RECEIVER_ACTIVE,
	RECEIVER_HUNG_UP,
	RECEIVER_STALLED,
	RECEIVER_FAILED, /* it has been said why */
};

struct receiver {
	struct target *target;
	struct trace_files *traces;
	int socket;
	const struct release *release;
	struct queries queries;
	bool discards;	/* there is no file to write to */
	bool is_direct; /* the client is a local process, with no forwarder
			   between */
	pid_t pid;	/* as the client's welcome gives it */
	uint64_t bytes; /* so far; 0 until the welcome opens run->trace */

	/* The rest is the intake's. */
	struct stream stream;
	size_t filled;
	uint8_t buffer[2 * BLOCK_MAX + LZ4_SLACK];
};

/* NULL without memory. The socket stays yours. */
struct receiver *receiver_open(struct target *target,
			       struct trace_files *traces, int socket,
			       const struct release *release);

/* When the socket is readable. */
enum receiver_state receiver_read(struct receiver *receiver);

/* Let the client go, and save the recording, or what there is of it. */
int receiver_close(struct receiver *receiver, enum receiver_state state);

#endif
