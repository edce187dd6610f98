/*
 * Streams holds and waits to a file in the format that its name asks for. A
 * zeroed timeline has no file, and writes nothing.
 */
#ifndef GIL_TIMELINE_H
#define GIL_TIMELINE_H

#include <sys/types.h>

#include "lib/base/hash.h"
#include "lib/base/outfile.h"
#include "lib/base/strvec.h"
#include "lib/format/trace-writer.h"

struct timeline {
	struct outfile file;
	int64_t epoch; /* add this to a monotonic time to get the date */
	struct trace_writer writer;

	/* When recordings are merged: the number, from 1, of the current one.
	 */
	uint32_t source;
	struct hash pid_sources; /* which of them first had each pid */
	pid_t renumbered;
};

/* Find the epoch, and start the file if the caller has opened one. */
void timeline_begin(struct timeline *timeline);

/* The path of a file that was saved is added to the list. */
int timeline_commit(struct timeline *timeline, struct strvec *files);

/* Delete the file unless it was committed. */
void timeline_free(struct timeline *timeline);

/* The pid itself, unless an earlier recording had it; then one that none has.
 */
pid_t timeline_choose_pid(struct timeline *timeline, pid_t pid);

/* The name is a string literal. The function may be NULL. */
void timeline_add_span(struct timeline *timeline, const char *name, pid_t pid,
		       pid_t tid, int64_t start, int64_t end,
		       const char *function);

/* The kind is TRACE_PROCESS_NAME or TRACE_THREAD_NAME. */
void timeline_add_name(struct timeline *timeline, enum trace_kind kind,
		       pid_t pid, pid_t tid, const char *name);

#endif
