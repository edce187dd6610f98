/* The port on loopback where the workload's Tracy client listens, or we do. */
#ifndef TRACY_LOOPBACK_H
#define TRACY_LOOPBACK_H

#include "lib/proc/supervisor.h"

#define CLIENT_ADDRESS "127.0.0.1"

enum {
	USUAL_PORT = 8086,
};

/* On a port or, for 0, on a free one. A socket, or -1 and errno. */
int loopback_listen(uint16_t *port);

/* False and errno if nothing on loopback could be. */
bool client_is_reachable(void);

/* The wanted port or, for 0, a free one. */
int client_choose_port(uint16_t *port, uint16_t wanted);

/* The client shrugs this visit off, and waits for the next. */
bool client_listens(uint16_t port);

/* Its protocol, or 0. Afterwards it will talk to nobody else. */
uint32_t client_protocol(struct supervisor *sv, uint16_t port);

#endif
