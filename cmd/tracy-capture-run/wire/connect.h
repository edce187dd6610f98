/*
 * Finding a client and its protocol, without ever blocking. That a port listens
 * is no event, so it is tried again and again; a client shrugs off a wrong
 * protocol, so each is tried in turn.
 */
#ifndef TRACY_CONNECT_H
#define TRACY_CONNECT_H

#include <netinet/in.h>

#include "lib/proc/supervisor.h"

struct connection {
	struct supervisor *sv;
	int fd;		   /* watched; -1 between attempts */
	int64_t deadline;  /* for the next step, if fd is not readable before */
	uint32_t protocol; /* that is being tried */
	bool sent_hello;   /* the answer to our hello is awaited */
	bool was_accepted; /* some attempt got as far as its hello */

	/* The rest is the link's. */
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} address;
	int64_t search_start;
	uint32_t attempt, mismatches;
};

enum connection_status {
	CONNECTION_PENDING,
	CONNECTION_ACCEPTED, /* the client's welcome is next on fd */
	CONNECTION_TAKEN,    /* it has had its one recorder */
	CONNECTION_NO_PROTOCOL,
};

/* The host is a numeric address, or localhost. */
int connection_open(struct connection *connection, struct supervisor *sv,
		    const char *host, uint16_t port);

enum connection_status connection_step(struct connection *connection);

/* Hang up if need be, and look for another client in due course. */
void connection_reset(struct connection *connection);

/* Its protocol */
uint32_t connection_probe_protocol(struct supervisor *sv, uint16_t port);

#endif
