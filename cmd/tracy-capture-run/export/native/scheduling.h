/*
 * The sections of a .tracy file that come from the system: context switches,
 * which include those of fibers, hardware samples and the CPU topology.
 */
#ifndef TRACY_NATIVE_SCHEDULING_H
#define TRACY_NATIVE_SCHEDULING_H

#include "cmd/tracy-capture-run/export/native/threads.h"

struct cpu {
	int64_t start;
	uint16_t thread; /* the number of the one that runs now, or 0 */
	struct spool runs;
};

/* A zeroed struct scheduling is empty. */
struct scheduling {
	struct rows threads, addresses;
	ARRAY(struct cpu_place) topology;
	struct cpu cpus[UINT8_MAX + 1];
};

/* Add a context switch, a wake-up, a fiber's switch or a thread's process. */
void scheduling_add(struct trace *t, struct scheduling *s,
		    struct threads *threads, const struct item *item,
		    int64_t time);
void scheduling_add_hardware_sample(struct trace *t, struct scheduling *s,
				    const struct item *item);
void scheduling_add_cpu(struct trace *t, struct scheduling *s,
			const struct item *item);

/* Add the runs that never ended. */
void scheduling_finish(struct trace *t, struct scheduling *s);

void scheduling_write_topology(struct output *out, const struct scheduling *s);
void scheduling_write_switches(struct output *out, const struct scheduling *s);
void scheduling_write_hardware_samples(struct output *out,
				       const struct scheduling *s);
void scheduling_free(struct scheduling *s);

#endif
