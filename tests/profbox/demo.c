/* The script of make demo. */
#include "tests/support/test.h"

#define DEMO "$TESTS/demo/run out"

/* Attaching opens node's inspector, which nobody else should reach. */
const char *suite_prepare(void)
{
	const char *missing = suite_need_perf();

	return missing ? missing : suite_isolate();
}

static const struct {
	const char *name, *filter;
	bool is_root;
} users[] = {
	{ "root", "", true },
	{ "without capabilities", "" },
	{ "without perf events", "puppet filter docker exec" },
};

TEST_ROWS(demo_shows_guilty_lines_and_a_gain, users)
{
	const struct run *r =
		run("%s %s " DEMO, users[row].is_root ? "" : unprivileged(),
		    users[row].filter);

	assert_status(r, 0);
	assert_same(r->err, "");
	assert_has(r->out, "/orders.js:9\n");
	assert_has(r->out, "\n9c9\n");
	assert_has(r->out, "\nFaster: ");
	assert_has(r->out, "\nload_orders (threads.py:16) ");
	assert_same(shell("cd out; echo *.html"),
		    "change.html service.html threads.html");
}

TEST(stopped_demo_ends_its_service)
{
	struct run *r = start(DEMO);

	await(r, "$ d8-perf --pid");
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), 1);
	assert_lacks(r->out, "--runs");
}
