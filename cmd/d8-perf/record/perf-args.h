/*
 * Separates the user's arguments for perf record from the engine's command, and
 * inspects those arguments.
 */
#ifndef D8_PERF_ARGS_H
#define D8_PERF_ARGS_H

#include "lib/base/strvec.h"

/*
 * Add perf's arguments to perf_args. Returns the engine's command, which may be
 * empty.
 */
const char *const *perf_args_split(const char *const *words,
				   struct strvec *perf_args);

enum perf_trait {
	PERF_TAKES_VALUE = 1,
	PERF_NEEDS_PARENT = 2, /* does not work when perf attaches */
	PERF_SEES_OTHERS = 4,  /* records processes that are not ours */
	PERF_SETS_OUTPUT = 8,
};

/*
 * The union of the traits of all the options in perf_args, which may be NULL.
 */
unsigned perf_args_traits(const char *const *perf_args);

/*
 * Returns the value of the next occurrence of the option with this letter, in
 * its short or long form, and advances *perf_args past it. Returns NULL if
 * there is none, or if *perf_args is NULL.
 */
const char *perf_args_next_value(const char *const **perf_args, char letter);

#endif
