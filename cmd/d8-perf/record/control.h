/*
 * The two pipes of perf's control protocol, which d8 speaks too. One carries
 * the commands "enable" and "disable" to the backend. The other carries an
 * acknowledgement back, for which the sender waits.
 */
#ifndef D8_CONTROL_H
#define D8_CONTROL_H

#include "lib/base/base.h"

struct control {
	int command[2], ack[2];
};

#define CONTROL_CLOSED ((struct control){ { -1, -1 }, { -1, -1 } })

/* The commands that were waiting in the pipe. */
struct control_commands {
	unsigned count;
	bool enable; /* whether the last one was "enable" */
};

int control_open(struct control *control);
void control_close(struct control *control);

struct control_commands control_read(const struct control *control);
void control_acknowledge(const struct control *control,
			 struct control_commands commands);

#endif
