/*
 * Lets the user cancel an analysis. Stop signals are blocked and read from a
 * descriptor, so every loop that can run for long has to ask for them.
 */
#ifndef D8_CANCEL_H
#define D8_CANCEL_H

#include "lib/base/base.h"

/* A zeroed one never cancels. */
struct cancel {
	/* It is told how far the work is, from 0 to 1, and may refuse. */
	bool (*may_go_on)(void *context, double done);
	void *context;
	double done;
	uint32_t steps;
	bool requested; /* once set, it stays set */
};

/* Whether the work is cancelled, as of now. */
bool cancel_poll(struct cancel *cancel);

/* The same for an inner loop: only one call in thousands polls. */
bool cancel_step(struct cancel *cancel);

#endif
