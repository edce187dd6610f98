/* Deadlines hold when the date is set. Here it leaps each time it is read. */
#include <sys/syscall.h>
#include <time.h>

#include "lib/supervisor.h"
#include "tests/support/test.h"

static time_t leap;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	static time_t offset;
	int status = (int)syscall(SYS_clock_gettime, clock, now);

	if (clock == CLOCK_REALTIME)
		now->tv_sec += offset += leap;
	return status;
}

static const struct {
	time_t leap;
	double timeout;
	const char *sleep_ms;
	bool timed_out;
} steps[] = {
	{ 86400, 3600, "100", false },
	{ -86400, 0.1, "-1", true },
};

TEST_EACH(deadline_ignores_the_date, steps)
{
	const struct command command = {
		.argv = WORDS("puppet", "sleep", steps[row].sleep_ms),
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
