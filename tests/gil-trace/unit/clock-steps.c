/*
 * Deadlines and the timeline under a fake clock_gettime, whose date jumps at
 * every reading or is slow to return.
 */
#include <sys/syscall.h>
#include <time.h>

#include "cmd/gil-trace/analyse/timeline.h"
#include "lib/proc/supervisor.h"
#include "tests/support/test.h"

static time_t leap, stall;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	static time_t offset, stalled;
	int status = (int)syscall(SYS_clock_gettime, clock, now);

	if (clock == CLOCK_REALTIME) {
		now->tv_sec += offset += leap;
		stalled += stall;
		stall /= 4;
	}
	now->tv_sec += stalled;
	return status;
}

static const struct {
	const char *name;
	time_t leap;
	double timeout;
	const char *sleep_ms;
	bool timed_out;
} steps[] = {
	{ "forwards", 86400, 3600, "100", false },
	{ "backwards", -86400, 0.1, "-1", true },
};

TEST_ROWS(deadline_ignores_the_date, steps)
{
	const struct command command = {
		.argv = STRINGS("puppet", "sleep", steps[row].sleep_ms),
		.timeout = steps[row].timeout,
	};
	struct supervisor sv;
	struct child child;

	leap = steps[row].leap;
	ck_assert(!supervisor_open(&sv) && !child_start(&sv, &child, &command));
	child_wait(&sv, &child);
	ck_assert(child.timed_out == steps[row].timed_out);
	supervisor_close(&sv);
}

TEST(interruption_does_not_shift_the_timeline)
{
	struct timeline calm = { 0 }, interrupted = { 0 };

	timeline_begin(&calm);
	stall = 64;
	timeline_begin(&interrupted);
	ck_assert_int_gt(calm.epoch, 0);
	ck_assert_int_lt(llabs(interrupted.epoch - calm.epoch),
			 NS_PER_SECOND / 4);
}
