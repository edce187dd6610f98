/* The TCP ports of another process, which may have a network of its own. */
#ifndef D8_SOCKETS_H
#define D8_SOCKETS_H

#include <netinet/in.h>

#include "lib/base/array.h"

struct listener {
	uint64_t inode;
	uint16_t port;
	bool is_ipv6;
	bool is_owned; /* the process has a descriptor for it */
	uint32_t address[4];
};

typedef ARRAY(struct listener) listener_list;

/* Replace the list by all listening sockets of the process's network. */
bool sockets_list(listener_list *listeners, pid_t pid);

/*
 * Set is_owned where the process has a descriptor. This is quicker than a new
 * list, for which the kernel walks its whole table of connections.
 */
bool sockets_mark_owned(struct listener *list, size_t count, pid_t pid);

/* Whether only this machine, or this container, can connect to a listener. */
bool sockets_is_loopback(const struct listener *listener);

/* Fail unless we can reach the loopback of the process's network. */
int sockets_check_network(pid_t pid);

/* Returns a connected socket, or -1 and errno. */
int sockets_connect(pid_t pid, const struct listener *listener);

#endif
