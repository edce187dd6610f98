/* Runs trace_processor_shell once under Perfetto's heap profiler, and saves the
 * profile. */
#ifndef TP_HEAP_RUN_H
#define TP_HEAP_RUN_H

#include "cmd/tp-bench/shell.h"

struct heap_request {
	const char *build_folder;
	const char *profile_path;
	int64_t interval; /* mean bytes between sampled allocations */
	bool at_max;	  /* profile the heap at its largest, not at rest */
};

/* The name of a file that heap runs need and the folder lacks, or NULL. */
const char *heap_find_missing_file(const char *build_folder);

/* The shell's request must be set. The profile is filled in on success. */
int heap_run(struct supervisor *sv, const struct heap_request *request,
	     struct shell_run *shell, struct saved_profile *saved);

#endif
