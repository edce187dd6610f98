#include "lib/base/clock.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int64_t clock_read(clockid_t clock)
{
	struct timespec now = { 0 };

#ifdef SYS_clock_gettime32
	/* musl tries clock_gettime64 first, which Android's filter may trap.
	 */
	uint32_t old[2];

	if (!syscall(SYS_clock_gettime32, clock, old))
		return old[0] * NS_PER_SECOND + old[1];
#endif
	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

time_t clock_date(void)
{
	return (time_t)(clock_read(CLOCK_REALTIME) / NS_PER_SECOND);
}

int64_t deadline_in(double seconds)
{
	return clock_now() + (int64_t)(seconds * NS_PER_SECOND);
}

int64_t earlier_of(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

int64_t later_of(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

double seconds_between(int64_t start, int64_t end)
{
	return (double)(end - start) / NS_PER_SECOND;
}

double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct stamp stamp_now(const char *format)
{
	struct stamp stamp = { "" };
	time_t now = clock_date();
	struct tm local;

	if (localtime_r(&now, &local))
		strftime(stamp.text, sizeof stamp.text, format, &local);
	return stamp;
}

struct stamp stamp_duration(double seconds)
{
	unsigned whole = seconds < 1e9 ? (unsigned)(seconds + 0.5) : 1000000000;
	struct stamp stamp;

	if (whole < 60)
		snprintf(stamp.text, sizeof stamp.text, "%u s", whole);
	else if (whole < 3600)
		snprintf(stamp.text, sizeof stamp.text, "%u min %u s",
			 whole / 60, whole % 60);
	else
		snprintf(stamp.text, sizeof stamp.text, "%u h %u min",
			 whole / 3600, whole / 60 % 60);
	return stamp;
}

struct stamp stamp_nanoseconds(double ns)
{
	static const char units[][3] = { "ns", "us", "ms", "s" };
	size_t unit = 0;
	struct stamp stamp;

	for (; ns >= 999.5 && unit < LENGTH(units) - 1; unit++)
		ns /= 1000;
	snprintf(stamp.text, sizeof stamp.text, "%.*f %s",
		 !unit	      ? 0
		 : ns < 9.995 ? 2
			      : ns < 99.95,
		 ns, units[unit]);
	return stamp;
}
