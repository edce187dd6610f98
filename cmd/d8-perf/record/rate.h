/*
 * Chooses the sampling rate. The kernel throttles a hardware counter whose
 * interrupts cost too much, but not the timer behind a clock event, which can
 * take a whole processor. So d8-perf gives clock events a lower default, and
 * limits their rate itself.
 */
#ifndef D8_RATE_H
#define D8_RATE_H

#include "cmd/d8-perf/settings.h"

enum {
	COUNTER_DEFAULT_HZ = 10000,
	CLOCK_DEFAULT_HZ = 2000,
	CLOCK_MAX_HZ = 20000,
};

/* Stands for --freq max, the highest frequency that the kernel allows. */
#define HERTZ_MAX UINT64_MAX

/* At most one member is set. With neither, the event's default applies. */
struct rate {
	uint64_t hertz;
	uint64_t count; /* events per sample; for a clock, nanoseconds */
};

/* Parse a value of --freq that has already been validated. */
struct rate rate_of_frequency(const char *text);

/* What --freq or --count asks for. */
struct rate rate_requested(const struct sampling_settings *settings);

/* Apply the default and the limit for this kind of event. */
struct rate rate_choose(struct rate request, bool is_clock);

/* Warn if rate_choose() lowers this request for a clock event. */
void rate_warn_of_limit(struct rate request);

#endif
