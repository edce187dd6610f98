/*
 * Reads STEM.processes, to which each node of a run has added a line with its
 * pid, a space and a name such as "node src/app.js". A zeroed list is empty.
 */
#ifndef D8_PROCESS_NAMES_H
#define D8_PROCESS_NAMES_H

#include "lib/base/hash.h"

#define PROCESSES_EXTENSION ".processes"

struct process_names {
	char *text;
	struct hash offsets; /* from a pid to its name's place in the text */
	ARRAY(uint32_t) pids;
};

/* A missing file gives an empty list, and a damaged line is skipped. */
void process_names_read(struct process_names *names, const char *stem);

const char *process_names_get(const struct process_names *names, uint32_t pid,
			      const char *otherwise);
void process_names_free(struct process_names *names);

#endif
