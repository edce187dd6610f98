/*
 * Types, macros and exit statuses that every file uses.
 *
 * A function that can fail returns 0, or an exit status once it has printed
 * the reason. Nothing exits on its own: children may be running.
 */
#ifndef BASE_H
#define BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VERSION "0.1.0"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(string, first) __attribute__((format(printf, string, first)))

/* For a small function that every event passes through: -Os would not inline
 * it. */
#define HOT static inline __attribute__((always_inline))

/* A null-terminated list of strings, as execve takes them. */
#define STRINGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

enum {
	STATUS_FAILURE = 1,
	STATUS_USAGE = 2,
	STATUS_OVER = 3, /* the --fail-over threshold was crossed */
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNAL = 128, /* plus the signal's number */
};

#endif
