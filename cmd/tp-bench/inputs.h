/* The Perfetto builds and the traces to measure, checked before any run. */
#ifndef TP_INPUTS_H
#define TP_INPUTS_H

#include <limits.h>

#include "cmd/tp-bench/failure.h"
#include "cmd/tp-bench/settings.h"

#define SHELL_NAME "trace_processor_shell"

enum build_role {
	BUILD_OUT,
	BUILD_BASELINE,
	BUILDS,
};

struct build {
	char folder[PATH_MAX], shell[PATH_MAX];
};

struct trace_file {
	char path[PATH_MAX]; /* absolute */
	int64_t bytes;
	bool is_readable;
	struct failure failure; /* why the file is not readable */
};

struct inputs {
	struct build builds[BUILDS];
	size_t build_count;
	struct trace_file *traces;
	size_t trace_count;
};

/*
 * Fill in zeroed inputs from the options and one or more trace paths. A trace
 * that cannot be read stays in the list, and fails this call only if no trace
 * can be read. Call inputs_free() even after a failure.
 */
int inputs_check(struct inputs *inputs, const struct bench_settings *settings,
		 const char *const *paths);
void inputs_free(struct inputs *inputs);

#endif
