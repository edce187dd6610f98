/*
 * The recording of one client. Frames go to the file as they came, and are
 * decoded only to learn what to ask.
 */
#ifndef TRACY_RECEIVE_H
#define TRACY_RECEIVE_H

#include "cmd/tracy-capture-run/read/recording.h"
#include "cmd/tracy-capture-run/record/queries.h"
#include "cmd/tracy-capture-run/record/trace-files.h"

enum intake_state {
	INTAKE_GOING,
	INTAKE_HUNG_UP,
	INTAKE_STALLED,
	INTAKE_FAILED, /* it has been said why */
};

struct intake {
	struct tracy_run *run;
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
struct intake *intake_open(struct tracy_run *run, int socket,
			   const struct release *release);

/* When the socket is readable. */
enum intake_state intake_read(struct intake *intake);

/* Let the client go, and save the recording, or what there is of it. */
int intake_close(struct intake *intake, enum intake_state state);

#endif
