/* Monotonic times in nanoseconds, and dates and durations as text. */
#ifndef CLOCK_H
#define CLOCK_H

#include <sys/time.h>
#include <time.h>

#include "lib/base/base.h"

#define NO_DEADLINE INT64_MAX
#define NS_PER_SECOND INT64_C(1000000000)

/* Read clocks through these: Android may kill a 32-bit process for the system
 * call that libc tries first. A clock that does not exist reads 0. */
int64_t clock_read(clockid_t clock);
time_t clock_date(void);

int64_t clock_now(void);
int64_t deadline_in(double seconds);
int64_t earlier_of(int64_t a, int64_t b);
int64_t later_of(int64_t a, int64_t b);
double seconds_between(int64_t start, int64_t end);
double seconds_of(struct timeval time);

struct stamp {
	char text[32];
};

/* The local time, in a strftime format. */
struct stamp stamp_now(const char *format)
	__attribute__((format(strftime, 1, 0)));

/* A length of time for people: "42 s", "3 min 5 s", "2 h 10 min". */
struct stamp stamp_duration(double seconds);

/* A short duration, to three digits: "85 ns", "1.25 ms", "120 s". */
struct stamp stamp_nanoseconds(double ns);

#endif
