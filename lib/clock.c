#include "lib/clock.h"

#include <stdio.h>
#include <time.h>

int64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t deadline_in(double seconds)
{
	return clock_now() + (int64_t)(seconds * NS_PER_SECOND);
}

int64_t earlier_of(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

double seconds_between(int64_t start, int64_t end)
{
	return (double)(end - start) / NS_PER_SECOND;
}

struct stamp stamp_now(const char *format)
{
	struct stamp stamp = { "" };
	time_t now = time(NULL);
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
