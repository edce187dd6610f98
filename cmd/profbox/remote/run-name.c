#include "cmd/profbox/remote/run-name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/text.h"

#define PREFIX "profbox-run-"

/* After the prefix come milliseconds and the low bits of our pid, in hex. */
enum {
	DIGITS = 15,
	PID_BITS = 16,
	NS_PER_TICK = 1000000,
};

/* The time is rounded up, so that every file that exists by now is older. */
void run_name_make(char name[NAME_MAX])
{
	const uint64_t ticks =
		(uint64_t)clock_read(CLOCK_REALTIME) / NS_PER_TICK + 1;

	snprintf(name, NAME_MAX, PREFIX "%0*" PRIx64, DIGITS,
		 ticks << PID_BITS | (uint16_t)getpid());
}

int64_t run_name_time(const char *name)
{
	if (!starts_with(name, PREFIX))
		return -1;
	name += strlen(PREFIX);
	if (strspn(name, "0123456789abcdef") != DIGITS || name[DIGITS])
		return -1;

	const int64_t ticks = strtoll(name, NULL, 16) >> PID_BITS;

	return ticks > INT64_MAX / NS_PER_TICK ? -1 : ticks * NS_PER_TICK;
}
