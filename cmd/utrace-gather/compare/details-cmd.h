/*
 * The details subcommand: lists the events of one workload, so that an index in
 * a comparison can be looked up.
 */
#ifndef UTRACE_DETAILS_CMD_H
#define UTRACE_DETAILS_CMD_H

#include "lib/base/options.h"

/* Parse the options, list the events, and return the exit status. */
int details_main(const struct usage *usage, const char **argv);

#endif
