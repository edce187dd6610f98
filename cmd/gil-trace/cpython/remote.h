/*
 * Reading a CPython that is running, without stopping it. Any read may fail or
 * be torn, so pointers are checked against the type that they should have.
 */
#ifndef GIL_REMOTE_H
#define GIL_REMOTE_H

#include <sys/types.h>

#include "cmd/gil-trace/cpython/python.h"

struct peek {
	const struct python *python;
	pid_t pid;
	int fd; /* -1 if we may not read; then all reads fail */

	/* What we have found so far. */
	uint64_t enabled_flag, interpreter, modules, active_threads;
	struct {
		pid_t inner, outer;
	} tids[32];
};

/* peek.c */
bool peek_open(struct peek *peek, const struct python *python, pid_t pid);
void peek_close(struct peek *peek);
bool peek_bytes(const struct peek *peek, uint64_t address, void *out,
		size_t size);
uint64_t peek_word(const struct peek *peek, uint64_t address); /* or 0 */
bool peek_has_type(const struct peek *peek, uint64_t object, uint64_t type);

/* A str in UTF-8; of a long one, the end. */
bool peek_string(const struct peek *peek, uint64_t object, char *out,
		 size_t size);

/* A thread's id in our pid namespace, from its pthread_t; or 0. */
pid_t peek_tid(struct peek *peek, uint64_t pthread);

/* peek-gil.c. A GIL goes by the address of its first condition variable. */
struct gil_state {
	uint64_t interval, holder;
	uint32_t locked, padding;
	uint64_t switches;
};

uint64_t peek_find_gil(struct peek *peek); /* the main one, or 0 */
bool peek_is_gil(const struct peek *peek, uint64_t cond);
bool peek_gil(struct peek *peek, uint64_t cond, struct gil_state *state);
void peek_gil_is_off(const struct peek *peek, bool *off); /* if it can tell */
pid_t peek_holder(struct peek *peek, const struct gil_state *state);

/* "name (file:line)" of the function that the holder is in. */
bool peek_function(const struct peek *peek, const struct gil_state *state,
		   char *out, size_t size);

/* peek-threads.c. Call back with each thread that the threading module knows.
 */
void peek_thread_names(struct peek *peek,
		       void (*found)(void *context, pid_t tid,
				     const char *name),
		       void *context);

#endif
