/* The names of a recording's processes and threads. A zeroed struct is empty.
 */
#ifndef D8_THREAD_NAMES_H
#define D8_THREAD_NAMES_H

#include "lib/proc/perf-record.h"
#include "lib/profile/profile.h"

struct timed_name {
	uint64_t time;
	char text[16]; /* empty if the name was inherited */
};

struct thread_name {
	struct timed_name thread, program;
	uint32_t parent; /* the pid that forked this one, or 0 */
};

struct thread_names {
	ARRAY(struct thread_name) all;
	struct hash places; /* from a tid to a place in all, from 1 */
};

/* Learn from a COMM or FORK record, in any order. False if memory runs out. */
bool thread_names_add(struct thread_names *names,
		      const struct perf_record *record);

/* The program that a process or its parent last executed; or "". */
const char *thread_names_process(const struct thread_names *names,
				 uint32_t pid);

/* The last name that a thread was given, or NULL. */
const char *thread_names_thread(const struct thread_names *names, uint32_t tid);

/*
 * Before release 22, node leaves its threads unnamed. Returns a name for a
 * thread that has this stack, from the function that it started in; or NULL.
 */
const char *thread_names_guess(const struct profile *profile, uint32_t stack);

void thread_names_free(struct thread_names *names);

#endif
