/* d8 or node: what it can do, and the flags that make it name its code. */
#ifndef D8_ENGINE_H
#define D8_ENGINE_H

#include "cmd/d8-perf/run.h"
#include "cmd/d8-perf/v8/launch.h"

struct engine {
	struct launch launch;
	bool is_node;
	bool has_dump;	    /* --perf-prof; a program without it is no engine */
	bool has_dump_path; /* --perf-prof-path */
	bool has_map;	    /* --perf-basic-prof */
	bool has_map_path;  /* --perf-basic-prof-path */
	bool has_logfile;
	char log[PATH_MAX], script[PATH_MAX]; /* scratch files, or empty */
};

/* Find the program and ask what it is. Fails with 126 or 127 as a shell would.
 */
int engine_probe(struct engine *engine, struct supervisor *sv,
		 const char *const *command);

/* Fill in run->argv, and say in the run where the dump will go. */
int engine_prepare(struct engine *engine, struct d8_run *run);

/* "node", "d8", or NULL for a program that is neither. */
const char *engine_name(const struct engine *engine);

void engine_clean_up(struct engine *engine);

#endif
