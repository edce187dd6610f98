#include "cmd/d8-perf/record/rate.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/message.h"

enum {
	PERF_DEFAULT_HZ = 4000, /* an empty --freq means perf's own default */
	CLOCK_MIN_COUNT = NS_PER_SECOND / CLOCK_MAX_HZ,
};

struct rate rate_of_frequency(const char *text)
{
	if (!strcmp(text, "max"))
		return (struct rate){ .hertz = HERTZ_MAX };
	return (struct rate){ .hertz = *text ? strtoull(text, NULL, 10)
					     : PERF_DEFAULT_HZ };
}

struct rate rate_requested(const struct sampling_settings *settings)
{
	if (settings->count || !settings->freq)
		return (struct rate){ .count = (uint64_t)settings->count };
	return rate_of_frequency(settings->freq);
}

static bool exceeds_clock_limit(struct rate rate)
{
	return rate.count ? rate.count < CLOCK_MIN_COUNT
			  : rate.hertz > CLOCK_MAX_HZ;
}

struct rate rate_choose(struct rate request, bool is_clock)
{
	if (!request.hertz && !request.count)
		return (struct rate){ .hertz = is_clock ? CLOCK_DEFAULT_HZ
							: COUNTER_DEFAULT_HZ };
	if (!is_clock || !exceeds_clock_limit(request))
		return request;
	if (request.count)
		return (struct rate){ .count = CLOCK_MIN_COUNT };
	return (struct rate){ .hertz = CLOCK_MAX_HZ };
}

void rate_warn_of_limit(struct rate request)
{
	if (exceeds_clock_limit(request))
		warning("the rate is held to %d samples a second, because the event is a clock and a faster timer can freeze the machine",
			CLOCK_MAX_HZ);
}
