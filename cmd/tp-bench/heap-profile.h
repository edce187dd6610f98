/* Perfetto's two formats: the session's configuration, and the trace it makes.
 */
#ifndef TP_PROFILE_H
#define TP_PROFILE_H

#include "lib/base.h"

/* The interval is the mean number of bytes between sampled allocations. */
void profile_write_config(int fd, int64_t interval, bool at_max);

/* What is wrong with a saved profile, or NULL. An unknown form is no fault. */
const char *profile_fault(const char *path);

/* Whether it is a trace of Perfetto's, and yet has no sampled allocation. */
bool profile_is_hollow(const char *path);

#endif
