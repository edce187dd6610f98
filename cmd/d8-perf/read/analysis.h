/* struct analysis holds what has been loaded from one or more runs: their
 * profile, and how they were sampled. load.h fills it in. */
#ifndef D8_ANALYSIS_H
#define D8_ANALYSIS_H

#include "lib/base/strvec.h"
#include "lib/profile/profile.h"

enum input_format {
	FORMAT_PERF_DATA,
	FORMAT_CPUPROFILE,
	FORMAT_INSPECTOR, /* a file of several; they are read as
			     FORMAT_CPUPROFILE */
	FORMAT_FOLDED,
	FORMAT_TICKS, /* of the engine backend, or one log of V8's --prof */
};

/* These are of all threads, whatever --thread chooses. */
struct sample_counts {
	bool is_known;
	uint64_t samples, lost, throttled, late_ticks;
	uint64_t recovered; /* names that were taken from a perf map */
};

/* A place in a script, as V8 ran it. 0 stands for an unknown part. */
struct position {
	uint32_t file;	       /* a string of the profile */
	uint32_t line, column; /* from 1 */
};

/* A time at which a thread had nothing to do. */
struct idle_moment {
	int64_t time;
	uint32_t thread;
};

/* A zeroed analysis has no runs. */
struct analysis {
	enum input_format format;
	struct profile profile;
	struct sample_counts counts;
	double rate_hz; /* NaN if it is unknown, or samples came every N events
			 */
	uint32_t stack_limit; /* 0 if it is unknown */
	bool lacks_kernel;
	/*
	 * When the first run began, in ns since 1970. A script that was
	 * modified later may not be the one that ran.
	 */
	int64_t date;
	/*
	 * A descriptor of the folder that the program saw as "/", or 0 if that
	 * is our own root. Scripts and source maps are read below it. Whoever
	 * sets it keeps it open until the report is written.
	 */
	int root;
	struct strvec paths; /* of each run; its .maps file is named after it */
	ARRAY(struct position) positions; /* by frame; later frames have none */
	ARRAY(struct idle_moment) idle_moments;
	/*
	 * The texts of original sources. They stay out of the profile until the
	 * page is written, since pprof's file gets all of the profile's
	 * strings.
	 */
	struct names texts;
	struct hash originals; /* from a file to its number in texts */
	/* Its keys are the indexes of child processes that wrote no jitdump. */
	struct hash children_without_dump;
};

struct run_description {
	const char *path;
	enum input_format format;
	const char *event;
	enum unit unit;
};

/* Begin the next run. This fails if the earlier runs measured something else.
 */
int analysis_begin_run(struct analysis *analysis, struct run_description run);

/*
 * Add a frame whose column is known, as a source map needs for minified code.
 * The position's file differs from the function's if V8 inlined the code. Every
 * call makes a new frame, so keep the result; the report merges equal frames.
 */
uint32_t analysis_add_frame(struct analysis *analysis, uint32_t function,
			    struct position position);

struct position analysis_position(const struct analysis *analysis,
				  uint32_t frame);

/* Give every frame its entry in positions. */
void analysis_fill_positions(struct analysis *analysis);

/* Keep the text of a file that a source map names. The text is copied. */
void analysis_add_original(struct analysis *analysis, uint32_t file,
			   const char *text);

/* Returns "" if the file's text was not kept. */
const char *analysis_original(const struct analysis *analysis, uint32_t file);

/*
 * Note that a thread was idle at a time on the samples' clock, in any order.
 * Call this in place of adding each of V8's idle samples, and where sampling
 * was paused. The event loop counts as blocked between two such moments.
 */
void analysis_add_idle(struct analysis *analysis, uint32_t thread,
		       int64_t time);

void analysis_free(struct analysis *analysis);

#endif
