/*
 * Connect to a Tracy client and find its protocol, without blocking. No event
 * tells when a port starts to listen, so we retry at intervals. A client
 * survives a hello with the wrong protocol, so we try each protocol in turn.
 */
#ifndef TRACY_CONNECT_H
#define TRACY_CONNECT_H

#include <netinet/in.h>

#include "lib/proc/supervisor.h"

struct connection {
	struct supervisor *sv;
	int fd; /* watched by the supervisor; -1 between attempts */
	/* When to step again if fd has not become readable. */
	int64_t deadline;
	uint32_t protocol; /* the protocol that is being tried */
	bool sent_hello;   /* we are waiting for the reply to our hello */
	/* The port has accepted a connection at least once. */
	bool was_accepted;

	/* The rest is private. */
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
	/* The client has already been recorded, and refuses. */
	CONNECTION_TAKEN,
	CONNECTION_NO_PROTOCOL,
};

/* Prepare to connect. Looking up a host name can block for seconds. */
int connection_open(struct connection *connection, struct supervisor *sv,
		    const char *host, uint16_t port);

/* Call this when fd is readable or the deadline has passed. */
enum connection_status connection_step(struct connection *connection);

/* Close the socket if it is open, and soon start to look for another client. */
void connection_reset(struct connection *connection);

/*
 * Returns the protocol of the client on a loopback port, or 0. This uses up the
 * client's one connection, so the client cannot be recorded afterwards.
 */
uint32_t connection_probe_protocol(struct supervisor *sv, uint16_t port);

#endif
