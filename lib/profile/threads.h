/* A profile's threads: choosing some with --thread, and listing their shares.
 */
#ifndef THREADS_H
#define THREADS_H

#include "lib/format/json.h"
#include "lib/profile/totals.h"

bool thread_is_main(const struct profile *profile, size_t thread);

/*
 * Drop the samples of all threads but those that one of the choices names. A
 * choice is a thread's name, its id, or "main" for each process's main thread.
 * A choice that names no sampled thread is an error, which lists the threads.
 */
int threads_select(struct profile *profile, const char *const *choices);

/* A table of shares. Threads of one name and program are summed into a row. */
int threads_print(FILE *out, const struct totals *totals);

/* Add "threads", with an object for each thread that has samples. */
void threads_write_json(struct json *json, const struct totals *totals);

#endif
