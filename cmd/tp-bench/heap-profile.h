/* Writes the configuration of a heap profile, and checks the saved result. */
#ifndef TP_HEAP_PROFILE_H
#define TP_HEAP_PROFILE_H

#include "lib/base/base.h"

/* The interval is the mean number of bytes between sampled allocations. */
void heap_profile_write_config(int fd, const char *process_name,
			       int64_t interval, bool at_max);

/* A file in a format that we do not know passes both checks. */
struct heap_profile_check {
	const char *defect; /* "unreadable", "empty", "cut short" or NULL */
	bool lacks_allocations;
};

/* The descriptor must be open for reading. This moves its file offset. */
struct heap_profile_check heap_profile_check(int fd);

#endif
