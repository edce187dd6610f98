/* The compare subcommand: is one build of the driver faster or slower than
 * another? Each build is known by the name that --alias gave it. */
#ifndef UTRACE_COMPARE_CMD_H
#define UTRACE_COMPARE_CMD_H

#include "lib/base/options.h"

/* Parse the options, compare, and return the exit status. */
int compare_main(const struct usage *usage, const char **argv);

#endif
