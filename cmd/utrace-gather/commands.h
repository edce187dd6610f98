/* The subcommands. Each parses its own options, and returns the outcome. */
#ifndef UTRACE_COMMANDS_H
#define UTRACE_COMMANDS_H

#include "lib/base/options.h"

int gather_main(const struct usage *usage, const char **argv);
int compare_main(const struct usage *usage, const char **argv);
int details_main(const struct usage *usage, const char **argv);

#endif
