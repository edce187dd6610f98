/* The threads and fibers of a .tracy file, with their messages and samples. */
#ifndef TRACY_NATIVE_THREADS_H
#define TRACY_NATIVE_THREADS_H

#include "cmd/tracy-capture-run/export/native/stacks.h"
#include "cmd/tracy-capture-run/export/native/zones.h"

/* A thread of the program or of another process, or a fiber. */
struct thread {
	uint64_t id;
	uint16_t number; /* from 1; other sections refer to the thread by it */
	bool is_local;	 /* it has events of the program's own */
	struct thread *fiber; /* the one that this thread runs now */
	uint32_t next_stack;  /* for the next item with has_stack */
	struct zone_tree zones;

	/* The rest is private. */
	uint64_t name_key; /* what the client was asked its name by */
	uint32_t name, external_name, process_name; /* strings, or 0 */
	struct spool messages, samples, switch_samples;
	uint64_t kernel_samples;
	int64_t sample_time;
	frame_ids sample; /* the last one */
};

/* A zeroed table is empty. */
struct threads {
	struct rows rows;
	struct hash fibers;
	struct zones zones;
	struct spool messages;
};

static inline bool thread_is_fiber(const struct thread *thread)
{
	return thread->id >> 32;
}

/* These add a thread that is missing, and return NULL past the limit. */
struct thread *native_threads_find(struct trace *t, struct threads *all,
				   uint64_t id);
struct thread *native_threads_find_local(struct trace *t, struct threads *all,
					 uint32_t id);
struct thread *native_threads_find_fiber(struct trace *t, struct threads *all,
					 uint64_t pointer);

void native_threads_add_message(struct trace *t, struct threads *all,
				struct thread *thread, const struct item *item,
				uint32_t stack);

/* Add a sample with the pending stack. */
void thread_add_sample(struct trace *t, struct stacks *stacks,
		       struct thread *thread, int64_t time, bool at_switch);

/* Whether Tracy shows the thread's context switches. */
bool thread_has_timeline(const struct thread *thread);

/* Call this at the end, even after a failure, and then free the rows. */
void native_threads_finish(struct trace *t, struct threads *all);

/* Call this after trace_finish(). */
void native_threads_name(struct trace *t, const struct threads *all);

void native_threads_write_names(struct output *out, const struct threads *all);

/* Write the messages, and each thread's zones and samples. */
void native_threads_write(struct output *out, const struct threads *all);

#endif
