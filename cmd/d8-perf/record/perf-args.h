/* Telling the user's arguments for perf from the engine's command. */
#ifndef D8_PERF_ARGS_H
#define D8_PERF_ARGS_H

#include "lib/base/strvec.h"

/* Move perf's words to perf_args and return the rest, which may be empty. */
const char *const *perf_args_split(const char *const *words,
				   struct strvec *perf_args);

enum perf_trait {
	PERF_TAKES_VALUE = 1,
	PERF_NEEDS_PARENT = 2, /* means something else when perf attaches */
	PERF_SEES_OTHERS = 4,  /* records processes that are not ours */
	PERF_SETS_OUTPUT = 8,
};

/* The traits of all the options among perf's words, which may be NULL. */
unsigned perf_args_traits(const char *const *perf_args);

/*
 * The value of the next use of an option, by its letter or its long name, or
 * NULL. *perf_args, which may be NULL, advances past that use.
 */
const char *perf_args_next_value(const char *const **perf_args, char letter);

#endif
