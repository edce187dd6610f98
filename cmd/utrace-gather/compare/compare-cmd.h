/* The compare subcommand: is one alias faster or slower than another? */
#ifndef UTRACE_COMPARE_CMD_H
#define UTRACE_COMPARE_CMD_H

#include "lib/base/options.h"

/* Parse the options, compare, and return the exit status. */
int compare_main(const struct usage *usage, const char **argv);

#endif
