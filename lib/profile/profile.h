/*
 * A profile: weighted samples of call stacks, by thread and time. An applet
 * fills one in, and every report is made from it.
 *
 *	sample -> thread -> process
 *	       -> stack  -> its caller's stack
 *	                 -> frame -> function -> kind
 *
 * Each arrow is an index into one of the profile's arrays, which anyone may
 * read. Functions, frames and stacks are interned, so equal ones have equal
 * indexes. Index 0 of those three is the root, which stands for "none". Texts
 * are numbers from profile_intern_string(), and 0 is "".
 *
 * The profile owns its arrays and texts, but not its struct profile_type.
 * Running out of memory gives index 0 and is remembered, so fill in the whole
 * profile and then call profile_check() once, before you read it.
 */
#ifndef PROFILE_H
#define PROFILE_H

#include "lib/base/hash.h"
#include "lib/format/figure.h"

enum {
	PROFILE_KINDS_MAX = 32,
};

/* A class of code, such as JavaScript, garbage collection or the kernel. */
struct profile_kind {
	const char *key;      /* for JSON */
	const char *label;    /* for people */
	uint32_t color;	      /* 0xRRGGBB; light enough to carry black text */
	bool is_own;	      /* the language that the user writes in */
	bool is_own_fallback; /* it is charged where a stack has no own frame */
	/*
	 * A bit for each kind that counts as this kind when this kind calls it,
	 * as native helpers do under the garbage collector.
	 */
	uint32_t absorbs;
};

/* What an applet's profiles have in common. It must outlive them. */
struct profile_type {
	const struct profile_kind *kinds;
	size_t kind_count;	  /* from 1 to PROFILE_KINDS_MAX */
	const char *own_language; /* as in "JavaScript only"; or NULL */
	bool has_spans; /* a sample lasts from its time for its weight in ns */
	const char *function_noun; /* in a comparison; NULL for "function" */
	/* The variation between runs to assume for a single run; 0 for 5%. */
	double assumed_variation;
};

struct profile_process {
	uint32_t pid, name;
	uint32_t run; /* from 0: the last of profile.runs when it was added */
};

/* The main thread is the one whose tid is its process's pid. */
struct profile_thread {
	uint32_t process, tid, name;
};

/* All five fields identify it. Lines and columns start at 1; 0 is unknown. */
struct profile_function {
	uint32_t name, file, line, column, kind;
};

/* The line is the one being run, in the function's file; 0 is unknown. */
struct profile_frame {
	uint32_t function, line;
};

/* A stack always has a higher index than its caller's stack. */
struct profile_stack {
	uint32_t caller, frame;
	uint32_t
		kind; /* of its function, unless the caller's kind absorbs it */
};

/* Samples may come in any order. The time is in ns, on any one clock. */
struct profile_sample {
	int64_t time;
	uint64_t weight;
	uint32_t thread, stack;
};

#define ALL_THREADS UINT32_MAX

/* A stretch of time worth a look: a blocked event loop, a slow frame. */
struct profile_mark {
	int64_t start, end;
	uint32_t label;
	uint32_t thread; /* or ALL_THREADS */
	bool is_minor;	 /* drawn but not listed, such as an ordinary frame */
};

struct profile_source {
	uint32_t file;
	char *text;
};

/* What a function weighed in an older profile, per run. */
struct profile_baseline {
	double self, total;
	double charged; /* self, plus builtins and native code it called */
	enum change_verdict verdict;
};

struct profile {
	const struct profile_type *type;

	/* The applet may set these. profile_init() gives the defaults. */
	uint32_t label; /* what the weight measures: "cpu-clock" */
	enum unit unit; /* nanoseconds */
	bool has_times; /* true; if false, every time is 0 */
	uint32_t runs;	/* 1; how many runs the samples come from */

	ARRAY(struct profile_process) processes;
	ARRAY(struct profile_thread) threads;
	ARRAY(struct profile_function) functions;
	ARRAY(struct profile_frame) frames;
	ARRAY(struct profile_stack) stacks;
	ARRAY(struct profile_sample) samples;
	ARRAY(struct profile_mark) marks;
	ARRAY(struct profile_source) sources;
	/* By function; empty without a baseline. See profile_get_baseline(). */
	ARRAY(struct profile_baseline) baselines;
	uint64_t weight; /* of all samples */

	/* The rest is the profile's own. */
	struct names strings;
	struct hash thread_index, function_index, frame_index, stack_index;
	bool failed;
};

/* Call profile_destroy() even if this fails. */
int profile_init(struct profile *profile, const struct profile_type *type);
int profile_check(const struct profile *profile);
void profile_destroy(struct profile *profile);

/*
 * Move the functions, frames and stacks into a profile that holds nothing else,
 * for the caller to destroy. The caller interns them anew, and updates the
 * samples.
 */
void profile_move_stacks(struct profile *profile, struct profile *old);

uint32_t profile_intern_string(struct profile *profile, const char *text);
const char *profile_string(const struct profile *profile, uint32_t number);

/* Always a new process, because pids repeat across runs and hosts. */
uint32_t profile_add_process(struct profile *profile, uint32_t pid,
			     const char *name);

/* A name other than NULL replaces the one that the thread had. */
uint32_t profile_intern_thread(struct profile *profile, uint32_t process,
			       uint32_t tid, const char *name);

uint32_t profile_intern_function(struct profile *profile,
				 struct profile_function function);
uint32_t profile_intern_frame(struct profile *profile, uint32_t function,
			      uint32_t line);

/* Build a stack from the outside in, starting with a caller of 0. */
uint32_t profile_intern_stack(struct profile *profile, uint32_t caller,
			      uint32_t frame);

/* The same, but it returns 0 for a stack that is new. */
uint32_t profile_find_stack(const struct profile *profile, uint32_t caller,
			    uint32_t frame);

void profile_append_sample(struct profile *profile,
			   struct profile_sample sample);
void profile_add_mark(struct profile *profile, struct profile_mark mark);

/*
 * The profile takes the text, which is from malloc; NULL counts as a lack of
 * memory. Give each file's text at most once.
 */
void profile_add_source(struct profile *profile, uint32_t file, char *text);

/*
 * Set a function's figures in the older profile. For function 0, give the whole
 * profile's verdict, and its weight in `total`. A function that only the older
 * profile has must be interned first; it then shows as gone.
 */
void profile_set_baseline(struct profile *profile, uint32_t function,
			  struct profile_baseline baseline);

/* All zero for a function that was given none. */
struct profile_baseline profile_get_baseline(const struct profile *profile,
					     uint32_t function);

/* The index of the function that is running in a stack. */
uint32_t profile_leaf_function(const struct profile *profile, uint32_t stack);

/*
 * The innermost frame of a stack that is in the user's own language, or 0. It
 * is charged with the builtins and native code that it called.
 */
uint32_t profile_own_frame(const struct profile *profile, uint32_t stack);

#endif
