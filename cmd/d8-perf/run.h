/*
 * One run of d8-perf. session.c works out the engine's command; a backend runs
 * it and records into the data file; what follows sees only files.
 */
#ifndef D8_RUN_H
#define D8_RUN_H

#include "lib/base/outfile.h"
#include "lib/base/strvec.h"
#include "lib/proc/supervisor.h"

struct d8_settings {
	const char *folder, *backend, *json;
	double timeout;
	bool scoped, skip_pprof, no_inject, quiet;

	/* For the report. */
	const char *report, *folded;
	bool split_tiers;

	/* For the engine. */
	bool annotate_wasm, no_interpreted_frames;

	/* For the sampler. */
	const char *freq, *call_graph, *clockid, *event;
	int64_t count;
	bool raw_samples, no_inherit;
};

/* perf's control protocol, which d8 speaks too: a word one way, an ack back. */
struct control {
	int command[2], ack[2];
};

struct d8_run {
	struct d8_settings settings;
	struct strvec perf_args; /* the user's own */
	struct supervisor sv;
	struct control control;
	struct strvec argv; /* the engine's, with our flags */
	struct child workload;
	char perf[PATH_MAX]; /* empty for the built-in sampler */
	bool in_a_hurry;     /* the user has called the report off */

	char folder[PATH_MAX];
	char stem[PATH_MAX];	   /* FOLDER/d8_STAMP */
	char jit_folder[PATH_MAX]; /* for the files that V8 names by pid */
	bool dumps_to_cwd;    /* the engine cannot be told of that folder */
	bool has_map_path;    /* the engine writes its perf map there */
	int map_fd;	      /* see dumps_hold_map(); -1 if there is none */
	bool folder_was_lost; /* so the names above have changed */
	struct outfile data;
};

#endif
