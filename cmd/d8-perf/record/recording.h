/*
 * One recording: run the command once under a backend, and leave
 * STEM.perf.data and V8's jitdumps, or STEM.ticks and V8's logs, in the output
 * folder.
 */
#ifndef D8_RECORDING_H
#define D8_RECORDING_H

#include "cmd/d8-perf/record/backend.h"
#include "cmd/d8-perf/v8/engine.h"

/* What to record. One plan can serve any number of recordings. */
struct recording_plan {
	const struct engine *engine;
	const struct engine_settings *engine_settings;
	const struct backend *backend;
	const struct sampling_settings *sampling;
	double timeout;
	const char *stem; /* FOLDER/NAME; a number is added if that is taken */
	bool is_last_run; /* the workload gets our inherited descriptors */
};

struct recording {
	bool is_saved; /* data.path holds the finished recording */
	bool has_node; /* some node ran below the command */
	struct outfile data;
	/* These differ from the plan's if the folder was deleted meanwhile. */
	char folder[PATH_MAX], stem[PATH_MAX];
	struct perf_summary summary;
	struct engine_command command;
	struct workload workload; /* its child's pid is 0 if it never ran */
	struct dump_files dumps;
};

/*
 * Make a recording. A failure after the samples were saved leaves is_saved set.
 * Call recording_free() whatever this returns.
 */
int recording_make(struct recording *recording, struct supervisor *sv,
		   const struct recording_plan *plan);

/* Free the memory, and remove the scratch files. The recording's files stay. */
void recording_free(struct recording *recording);

#endif
