/*
 * A tracing service of our own. On Perfetto's default sockets it would
 * silently take the place of the system's.
 */
#ifndef TP_TRACED_H
#define TP_TRACED_H

#include "cmd/tp-bench/measurements.h"
#include "lib/words.h"

struct traced {
	struct child child;
	/* The settings that lead a program to this service. */
	char producer[96], consumer[96];
};

/* Add how to run one of Perfetto's programs: itself, or else tracebox. */
bool traced_find_program(struct words *argv, const struct bench *bench,
			 const char *name);

/* Returns when it is ready. The caller ends the child, even after a failure. */
int traced_start(struct traced *traced, struct bench *bench,
		 struct failure *failure);

#endif
