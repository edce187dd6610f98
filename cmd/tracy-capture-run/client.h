/* Questions about the workload's Tracy client, which listens on loopback. */
#ifndef TRACY_CLIENT_H
#define TRACY_CLIENT_H

#include "lib/supervisor.h"

#define CLIENT_ADDRESS "127.0.0.1"

/* False and errno if nothing on loopback could be. */
bool client_is_reachable(void);

/* The wanted port or, for 0, a free one. */
int client_choose_port(uint16_t *port, uint16_t wanted);

/* The client shrugs this visit off, and waits for the next. */
bool client_listens(uint16_t port);

/* Its Tracy release, or NULL. Afterwards it will talk to nobody else. */
const char *client_release(struct supervisor *sv, uint16_t port);

#endif
