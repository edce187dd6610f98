/* The port on loopback where the workload's Tracy client listens, or we do. */
#ifndef TRACY_LOOPBACK_H
#define TRACY_LOOPBACK_H

#include "lib/base/base.h"

#define LOOPBACK_ADDRESS "127.0.0.1"

enum {
	TRACY_DEFAULT_PORT = 8086,
};

/* On a port or, for 0, on a free one. A socket, or -1 and errno. */
int loopback_listen(uint16_t *port);

/* False and errno if nothing on loopback could be. */
bool loopback_is_up(void);

/* The wanted port or, for 0, a free one. */
int loopback_choose_port(uint16_t *port, uint16_t wanted);

/* The client shrugs this visit off, and waits for the next. */
bool loopback_has_listener(uint16_t port);

#endif
