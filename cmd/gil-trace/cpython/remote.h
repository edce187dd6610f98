/*
 * Reads bytes, strings and thread ids from the memory of a running CPython,
 * without stopping it. Any read may fail or be torn, so each object is checked
 * against the type that it should have.
 */
#ifndef GIL_REMOTE_H
#define GIL_REMOTE_H

#include <sys/types.h>

#include "cmd/gil-trace/cpython/python.h"

struct remote {
	const struct python *python;
	pid_t pid;
	int fd; /* -1 if we may not read; then all reads fail */

	/* Addresses in the process, each 0 until it is found. */
	uint64_t enabled_flag, interpreter, modules, active_threads;

	/* A cache of thread ids, in the process's pid namespace and in ours. */
	struct {
		pid_t inner, outer;
	} tids[256];
};

/* Opening fails with false and errno. A zeroed remote may be closed. */
bool remote_open(struct remote *remote, const struct python *python, pid_t pid);
void remote_close(struct remote *remote);

bool remote_read(const struct remote *remote, uint64_t address, void *out,
		 size_t size);

/* Returns 0 if the word cannot be read. */
uint64_t remote_word(const struct remote *remote, uint64_t address);

bool remote_has_type(const struct remote *remote, uint64_t object,
		     uint64_t type);

/* Read a str object as UTF-8. A string that is too long loses its start. */
bool remote_string(const struct remote *remote, uint64_t object, char *out,
		   size_t size);

/* The id, in our pid namespace, of the thread with this pthread_t; or 0. */
pid_t remote_tid(struct remote *remote, uint64_t pthread);

#endif
