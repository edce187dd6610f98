/*
 * tracy-capture-run with a real client and the real tool: $TRACY_CAPTURE, of
 * release 0.11.1 or 0.13.1, with tracy-csvexport beside it.
 */
#include "tests/support/test.h"

#define CAPTURE "tracy-capture-run --capture-tool \"$TRACY_CAPTURE\" "

static const char *const releases[] = { "0.13.1", "0.11.1" };

const char *suite_prepare(void)
{
	if (!getenv("TRACY_CAPTURE"))
		return suite_optional("TRACY_CAPTURE is not set");
	for (size_t i = 0; i < LENGTH(releases); i++) {
		char path[4096];

		snprintf(path, sizeof path, "%s/tracy-%s", suite_cache(),
			 releases[i]);
		if (access(path, F_OK))
			return "the clients are not in the cache; make test-all fetches them with micromamba";
	}
	/* As root, a client would trace the whole machine. */
	setenv("TRACY_NO_SYS_TRACE", "1", 1);
	setenv("TRACY_NO_SAMPLING", "1", 1);
	setenv("TRACY_NO_INVARIANT_CHECK", "1", 1);
	/* And it broadcasts, so it gets no network but loopback. */
	return suite_isolate();
}

/* Leaves ./zones for the tool's release, and ./mismatched for the other. */
static void build_clients(void)
{
	for (size_t i = 0; i < LENGTH(releases); i++)
		shell("lib=%s/tracy-%s/lib; cc -o client $TESTS/workloads/zones.c -L$lib -lTracyClient -Wl,-rpath,$lib;"
		      "if " CAPTURE
		      "--output-dir trial ./client 1 return; then mv client zones; else mv client mismatched; fi",
		      suite_cache(), releases[i]);
}

static const char *count_zones(void)
{
	return shell(
		"\"${TRACY_CAPTURE%%/*}\"/tracy-csvexport .tracy/*.tracy | awk -F, 'NR > 1 && $1 != \"open\" { print $1, $6 }' | sort | xargs");
}

TEST(normal_exit_keeps_every_zone)
{
	build_clients();
	assert_status(run(CAPTURE "./zones 500000 return"), 0);
	assert_same(count_zones(), "work 500000");
}

TEST(wrapper_with_a_tail_is_waited_for)
{
	build_clients();
	assert_status(
		run(CAPTURE
		    "sh -c './zones 1000 return; until [ -e .tracy/*.tracy ]; do sleep 0.01; done; exit 3'"),
		3);
	assert_same(count_zones(), "work 1000");
}

static void stop_when_ready(const char *ending, int signal, const char *cue)
{
	build_clients();

	struct run *r = start_on_terminal(CAPTURE "./zones 200000 %s", ending);

	await(r, cue);
	if (signal == SIGINT)
		type(r, "\003");
	else
		kill(r->pid, signal);
	finish(r);
	assert_status(r, strcmp(ending, "exit") ? 0 : -signal);
}

static const int stops[] = { SIGINT, SIGTERM };

TEST_EACH(stop_keeps_every_zone, stops)
{
	stop_when_ready("wait", stops[row], "\nready");
	assert_same(count_zones(), "late 200000 work 200000");
}

static const char *const open_endings[] = { "exit", "deaf" };

TEST_EACH(one_ctrl_c_recovers_from_exit_inside_a_zone, open_endings)
{
	stop_when_ready(open_endings[row], SIGINT, "Ctrl-C saves the trace");
	assert_same(count_zones(), "work 200000");
}

static const char *const failures[][2] = {
	{ "./mismatched 1 return", "use the tracy-capture of Tracy 0.1" },
	{ "true", "nothing connected" },
	{ "--address 127.0.0.2 ./zones 1 return", "listens on 127.0.0.1 only" },
};

TEST_EACH(hopeless_capture_fails_with_the_reason, failures)
{
	build_clients();

	const struct run *r = run(CAPTURE "%s", failures[row][0]);

	assert_status(r, 1);
	assert_has(r->err, failures[row][1]);
	assert_same(shell("ls .tracy"), "");
}

TEST(full_disk_is_a_failure)
{
	build_clients();

	const struct run *r = run(
		"unshare --mount sh -c 'mkdir .tracy; mount -t tmpfs -o size=16k none .tracy; exec \"$@\"' - " CAPTURE
		"./zones 500000 return");

	assert_status(r, 1);
	assert_has(r->err, "is cut short");
}
