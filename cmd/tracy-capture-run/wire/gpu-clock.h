/* Convert the timestamps of a GPU context to the CPU's time, as Tracy does. */
#ifndef TRACY_GPU_CLOCK_H
#define TRACY_GPU_CLOCK_H

#include "cmd/tracy-capture-run/wire/stream.h"

struct gpu_clock {
	double period; /* nanoseconds per GPU tick */
	double rate;   /* CPU time per GPU time; 1 unless it is calibrated */
	bool is_calibrated;
	/* One moment on both clocks: in GPU ticks, and in CPU nanoseconds. */
	uint64_t gpu_origin;
	int64_t cpu_origin;
	/* A GPU's counter may be narrower than 64 bits, and wrap around. */
	uint64_t last_ticks, modulus, wraps;
};

/* The context that an item of any ROLE_GPU_ role is about. */
uint8_t item_gpu_context(const struct item *item);

/*
 * These two take a ROLE_GPU_CONTEXT, ROLE_GPU_CALIBRATION or ROLE_GPU_SYNC. The
 * caller converts the CPU's ticks to the nanoseconds that the second takes.
 */
uint64_t gpu_clock_cpu_ticks(const struct item *item);
void gpu_clock_set(struct gpu_clock *clock, const struct item *item,
		   int64_t cpu_time);

/*
 * A ROLE_GPU_TIME holds the ticks since the previous one of any context; pass
 * their running sum. The result is from 0 to 2 to the power of 61.
 */
int64_t gpu_clock_convert(struct gpu_clock *clock, uint64_t ticks);

#endif
