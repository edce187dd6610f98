/* The default rate of a clock event and its limit, in both backends. */
#include "cmd/d8-perf/needs.h"
#include "tests/support/test.h"

/*
 * The event is opened but never enabled, because the engine sets no mark. These
 * tests can therefore ask for rates that would be dangerous to run.
 */
#define RECORD_NOTHING                                                         \
	"d8-perf --perf-data-dir out --json j --no-inject --scope-to-mark-measure --backend %s %s d8 --no-marks"
#define LIMIT_WARNING "the rate is held to 20000 samples a second"

const char *suite_prepare(void)
{
	suite_use_fakes();
	return suite_need_perf();
}

static const char *const backends[] = { "builtin", "perf" };

struct rate_case {
	const char *options, *recorded;
	bool is_limited;
};

static void check_rate(const char *backend, const struct rate_case *c)
{
	const struct run *r = run(RECORD_NOTHING, backend, c->options);

	assert_status(r, 0);
	assert_same(
		shell("perf evlist -F -i out/*.perf.data | sed -n '/dummy/!s/.*sample_//p' | xargs; jq .samples j"),
		shell("echo %s; echo 0", c->recorded));
	check_text(r->err, LIMIT_WARNING, c->is_limited, __FILE__, __LINE__);
}

static const struct rate_case rates[] = {
	{ "--event cpu-clock", "freq=2000" },
	{ "--event task-clock:u", "freq=2000" },
	{ "--event cpu-clock --freq=", "freq=4000" },
	{ "--event cpu-clock --freq 20000", "freq=20000" },
	{ "--event cpu-clock --freq 20001", "freq=20000", true },
	{ "--event task-clock --freq max", "freq=20000", true },
	{ "--event cpu-clock --count 50000", "period=50000" },
	{ "--event cpu-clock --count 1", "period=50000", true },
	{ "--event page-faults --count 1", "period=1" },
};

TEST_ROWS_BY(builtin_clock_has_its_own_default_and_limit, rates, options)
{
	check_rate("builtin", &rates[row]);
}

TEST_ROWS_BY(perf_clock_has_its_own_default_and_limit, rates, options)
{
	check_rate("perf", &rates[row]);
}

TEST_STRINGS(default_event_gets_the_clocks_rates_where_cycles_are_missing,
	     backends)
{
	const bool is_clock = !can_sample_cycles();

	assert_status(run(RECORD_NOTHING, backends[row], ""), 0);
	assert_same(shell("jq .report.rate_hz j"), is_clock ? "2000" : "10000");
	check_text(run(RECORD_NOTHING, backends[row], "--freq max")->err,
		   LIMIT_WARNING, is_clock, __FILE__, __LINE__);
	assert_same(shell("jq '.report.rate_hz == 20000' j"),
		    is_clock ? "true" : "false");
}

static const struct rate_case perf_rates[] = {
	{ "-- -e cpu-clock", "freq=2000" },
	{ "-- -ecpu-clock -F 99", "freq=99" },
	{ "-- --event=cpu-clock -gF50000", "freq=20000", true },
	{ "--event cpu-clock -- --freq max", "freq=20000", true },
	{ "--event cpu-clock -- --count=9", "period=50000", true },
	{ "--event page-faults,task-clock", "freq=2000 freq=2000" },
	{ "--event cpu-clock/freq=50000/", "freq=20000", true },
	{ "-- -e cpu-clock/period=0x10/,page-faults/period=1/",
	  "period=50000 period=1", true },
};

TEST_ROWS_BY(perfs_own_ways_to_set_a_rate_are_limited, perf_rates, options)
{
	check_rate("perf", &perf_rates[row]);
}

TEST_STRINGS(report_gives_the_rate_and_its_cost, backends)
{
	const struct run *r = run(
		"d8-perf --backend %s --no-inject --json j --event cpu-clock --count 1000000 spin",
		backends[row]);

	assert_has(r->err, "Sampled at 1000 Hz, which takes an estimated 1.6%");
	assert_same(
		shell("jq -c '.report | [.rate_hz, .estimated_cost_share]' j"),
		"[1000,0.016]");
}
