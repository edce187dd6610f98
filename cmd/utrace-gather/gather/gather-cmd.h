/*
 * The gather_all and gather subcommands: replay traces under Mesa, and keep the
 * CSV of each loop.
 */
#ifndef UTRACE_GATHER_CMD_H
#define UTRACE_GATHER_CMD_H

#include "lib/base/options.h"

struct gather_settings {
	const char *list, *traces_dir, *launcher, *name;
	const char *results, *alias, *kmsg, *json;
	struct strvec fault_patterns;
	int64_t loops, retries;
	double timeout, settle;
	bool resume, quiet;
};

/* Parse the options, gather, and return the exit status. */
int gather_main(const struct usage *usage, const char **argv);

#endif
