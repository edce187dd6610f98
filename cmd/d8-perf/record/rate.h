/*
 * How often to sample. The kernel throttles a hardware counter whose interrupts
 * cost too much, but not the timer behind a clock event, which can take a whole
 * processor. Clock events therefore have a lower default and a limit of ours.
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

/* At most one is set. With neither, the event's default applies. */
struct rate {
	uint64_t hertz;
	uint64_t count; /* events for each sample; a clock's are nanoseconds */
};

/* Read a value of --freq, which has been checked. */
struct rate rate_of_frequency(const char *text);

/* What --freq or --count asks for. */
struct rate rate_requested(const struct sampling_settings *settings);

/* Apply the default and the limit for this kind of event. */
struct rate rate_choose(struct rate request, bool is_clock);

/* Warn if rate_choose() lowers this request for a clock event. */
void rate_warn_of_limit(struct rate request);

#endif
