/*
 * Finds out whether a node's program listens for SIGUSR1 itself. Such a
 * listener runs in place of node's handler, and often ends the program. /proc
 * shows both as a caught signal, so this reads libuv's tree of signal handles
 * from the process's memory.
 */
#ifndef D8_UV_SIGNALS_H
#define D8_UV_SIGNALS_H

#include <sys/types.h>

#include "lib/base/base.h"

/* A later answer overrules an earlier one. */
enum listener_answer {
	LISTENER_UNKNOWN,
	LISTENER_ABSENT,
	LISTENER_PRESENT,
};

/* Search the static data from start to end. The descriptor reads the memory. */
enum listener_answer uv_signals_search(int memory, uint64_t start,
				       uint64_t end);

/* With LISTENER_UNKNOWN, errno says why the memory is unreadable, or is 0. */
enum listener_answer uv_signals_find_listener(pid_t pid, const char *program);

#endif
