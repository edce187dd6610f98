/*
 * Finds out whether a program is d8 or node and which flags it has, and builds
 * the command line that makes V8 name its generated code.
 */
#ifndef D8_ENGINE_H
#define D8_ENGINE_H

#include "cmd/d8-perf/settings.h"
#include "cmd/d8-perf/v8/launch.h"
#include "cmd/d8-perf/v8/preload.h"
#include "lib/proc/supervisor.h"

struct engine {
	struct launch launch;
	bool is_node;
	bool has_dump;	    /* --perf-prof; a program without it is no engine */
	bool has_dump_path; /* --perf-prof-path */
	bool has_map;	    /* --perf-basic-prof */
	bool has_map_path;  /* --perf-basic-prof-path */
	bool has_logfile;   /* --logfile */
};

/* What one run asks of the engine. */
struct engine_request {
	const struct engine_settings *settings;
	const char *stem;	 /* scratch files are named STEM.EXTENSION */
	const char *dump_folder; /* for the jitdumps, or the tick logs */
	/* For V8's own sampler; 0 if the kernel samples. */
	unsigned tick_interval_us;
	bool follows_children;
	bool is_scoped;
	int command_fd, ack_fd; /* the engine's ends of the control pipes */
};

/* The command line of one run. */
struct engine_command {
	struct strvec argv;
	bool dumps_to_cwd; /* the jitdump cannot be sent to dump_folder */
	bool has_map_path; /* the perf map is sent there */
	char log[PATH_MAX], script[PATH_MAX]; /* scratch files, or "" */
	struct preload preload;
};

/*
 * Find the program, and run it to list its flags. Fails with 126 or 127 as a
 * shell would. Call engine_free() whatever this returns. With must_be_engine,
 * any script is taken for a wrapper around an engine.
 */
int engine_probe(struct engine *engine, struct supervisor *sv,
		 const char *const *command, bool must_be_engine);
void engine_free(struct engine *engine);

/* Returns "node", "d8", or NULL for a program that is neither. */
const char *engine_name(const struct engine *engine);

/* Call engine_command_free() whatever this returns. */
int engine_build_command(struct engine_command *command,
			 const struct engine *engine,
			 const struct engine_request *request);

/* Free the command, and remove its scratch files. */
void engine_command_free(struct engine_command *command);

#endif
