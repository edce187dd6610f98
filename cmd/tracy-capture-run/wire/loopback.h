/* TCP ports on loopback: choosing one, listening on one and probing one. */
#ifndef TRACY_LOOPBACK_H
#define TRACY_LOOPBACK_H

#include "lib/base/base.h"

#define LOOPBACK_ADDRESS "127.0.0.1"

enum {
	TRACY_DEFAULT_PORT = 8086,
};

/*
 * Listen on *port or, if that is 0, on a free port, which is stored there.
 * Returns the socket, or -1 with errno set.
 */
int loopback_listen(uint16_t *port);

/* Returns false, with errno set, if loopback cannot be used. */
bool loopback_is_up(void);

/* Choose the wanted port or, if that is 0, a free one. */
int loopback_choose_port(uint16_t *port, uint16_t wanted);

/* Connect and disconnect at once. A Tracy client ignores such a connection. */
bool loopback_has_listener(uint16_t port);

#endif
