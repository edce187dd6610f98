/*
 * The capture backend with real clients and the real tool. $TRACY_CAPTURE must
 * match the release of one client, and have tracy-csvexport beside it.
 */
#include "tests/tracy-capture-run/clients.h"

#define TOOL "--capture-tool \"$TRACY_CAPTURE\" "
#define CAPTURE "tracy-capture-run --backend capture " TOOL
#define BUILTIN                                                                \
	"tracy-capture-run --backend builtin --no-convert --output-dir rec "
#define EXPORT "\"${TRACY_CAPTURE%%/*}\"/tracy-csvexport "

const char *suite_prepare(void)
{
	return getenv("TRACY_CAPTURE")
		       ? prepare_for_clients()
		       : suite_optional("TRACY_CAPTURE is not set");
}

/*
 * Build ./zones for the tool's release, and ./mismatched for another release.
 */
static void build_clients(void)
{
	for (int i = 0; i < CLIENTS; i++) {
		build_client(i, "client");
		shell("if " CAPTURE
		      "--output-dir trial ./client 1 return; then mv client zones; else mv client mismatched; fi");
	}
}

static const char *count_zones(void)
{
	return shell(
		EXPORT
		".tracy/*.tracy | awk -F, 'NR > 1 && $1 != \"open\" { print $1, $6 }' | sort | xargs");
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

static const struct {
	const char *name;
	int signal;
} stops[] = { { "Ctrl-C", SIGINT }, { "SIGTERM", SIGTERM } };

TEST_ROWS(stop_keeps_every_zone, stops)
{
	stop_when_ready("wait", stops[row].signal, "\nready");
	assert_same(count_zones(), "late 200000 work 200000");
}

static const char *const open_endings[] = { "exit", "deaf" };

TEST_STRINGS(one_ctrl_c_recovers_from_exit_inside_a_zone, open_endings)
{
	stop_when_ready(open_endings[row], SIGINT, "Ctrl-C saves the trace");
	assert_same(count_zones(), "work 200000");
}

static const struct {
	const char *arguments, *message;
} failures[] = {
	{ "./mismatched 1 return", "use the tracy-capture of Tracy 0.1" },
	{ "true", "nothing connected" },
	{ "--address 127.0.0.2 ./zones 1 return", "listens on 127.0.0.1 only" },
};

TEST_ROWS_BY(impossible_capture_fails_with_the_reason, failures, message)
{
	build_clients();

	const struct run *r = run(CAPTURE "%s", failures[row].arguments);

	assert_status(r, 1);
	assert_has(r->err, failures[row].message);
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

TEST(auto_carries_on_after_a_mismatch)
{
	build_clients();

	const struct run *r =
		run("tracy-capture-run " TOOL "./mismatched 1234 return");

	assert_status(r, 0);
	assert_has(r->err, " 1234 ");
	assert_same(shell("ls .tracy | cut -d. -f2-"), "tracy\ntracyrec");
	r = run("tracy-capture-run " TOOL
		"--convert .tracy/*.tracyrec -o t.tracy");
	assert_status(r, 1);
	assert_has(r->err,
		   "but the recording needs the tracy-capture of Tracy 0.1");
	shell("! ls t.*");
}

static const char *describe(const char *trace)
{
	return shell(EXPORT "%s | cut -d, -f1-3,6 | sort; " EXPORT
			    "-m %s | cut -d, -f1 | grep -v ^Loaded",
		     trace, trace);
}

static const char *const endings[] = { "return", "crash" };

TEST_STRINGS(conversion_gives_what_a_direct_capture_does, endings)
{
	build_clients();
	run("prlimit --core=0 " CAPTURE "./zones 300000 %s all", endings[row]);
	run("prlimit --core=0 " BUILTIN "./zones 300000 %s all", endings[row]);
	assert_status(
		run("tracy-capture-run " TOOL "--convert rec/* -o t.tracy"), 0);
	assert_has(describe("t.tracy"), "\nwork,zones.c,");
	assert_same(describe("t.tracy"), describe(".tracy/*"));
}

/* Each zone, message and plot point with its time, and the zones' statistics.
 */
static const char *digest(const char *trace)
{
	return shell(
		"for mode in -u '-u -p' -m -e; do " EXPORT
		"$mode %s | cut -d, -f1-5 | sort; done >%s.csv; cksum <%s.csv",
		trace, trace, trace);
}

static const char *const recordings[] = {
	"prlimit --core=0 " BUILTIN
	"./zones 100000 crash all >said || cp rec/* r",
	"/usr/bin/python3 $TESTS/workloads/tracy-recording.py long_lived >r",
};

TEST_STRINGS(our_own_file_equals_a_replay_into_the_tool, recordings)
{
	build_clients();
	shell("%s; tracy-capture-run --convert r -o ours.tracy; tracy-capture-run " TOOL
	      "--convert r -o theirs.tracy",
	      recordings[row]);
	assert_same(digest("ours.tracy"), digest("theirs.tracy"));
	shell("test $(grep -c ^work, ours.tracy.csv) -ge 40000");
}

TEST(recording_that_is_cut_or_has_open_zones_converts)
{
	build_clients();
	shell(BUILTIN
	      "./zones 1000 exit all; mkdir .tracy; tracy-capture-run --capture-exit-timeout 999 " TOOL
	      "--convert rec/* -o .tracy/t.tracy");
	assert_has(count_zones(), "outer 200 timed 1 work 1000");
	shell("for share in 2 3 4 5 6 7 8 9; do head -c $(($(stat -c %%s rec/*) * share / 10)) rec/* >cut;"
	      "tracy-capture-run " TOOL "--convert cut -o t.tracy; " EXPORT
	      "t.tracy; tracy-capture-run --convert cut -o t.tracy; " EXPORT
	      "t.tracy; done");
}

TEST(replay_serves_a_tool_that_the_user_starts)
{
	build_clients();
	shell(BUILTIN "./zones 1000 return; mkdir .tracy");

	struct run *r = start("tracy-capture-run --replay rec/*");

	await(r, "127.0.0.1:8086");
	shell("\"$TRACY_CAPTURE\" -o .tracy/t.tracy");
	ck_assert_int_eq(finish(r), 0);
	assert_same(count_zones(), "work 1000");
}

TEST(trace_survives_the_deletion_of_its_folder)
{
	build_clients();
	setenv("CHILD", "rm -r .tracy", 1);
	assert_status(run(CAPTURE "./zones 1000 spawn"), 0);
	shell("mkdir .tracy; mv ./*.tracy .tracy");
	assert_same(count_zones(), "work 1000");
}

TEST(instrumented_child_is_said_to_be_missing)
{
	build_clients();
	setenv("CHILD", "timeout 2 ./mismatched 5 wait", 1);
	assert_has(run(CAPTURE "--quiet ./zones 3 spawn")->err,
		   "were not recorded: zones (pid ");
}

TEST(trace_without_zones_names_the_likely_cause)
{
	build_clients();
	assert_has(run(CAPTURE "--quiet ./zones 0 return")->err,
		   "TRACY_ON_DEMAND");
}

TEST(lost_connection_is_noticed)
{
	build_clients();

	/* socat has to retry, because the tool gives up on a hang-up. */
	struct run *forwarder = start_forwarder(",forever,interval=0.05");
	struct run *r = start(
		CAPTURE
		"--quiet --port 9000 sh -c 'TRACY_PORT=9001 exec ./zones 10 wait all'");

	await(r, "\nready");
	stop_forwarder(forwarder);
	await(r, "the connection was lost while zones ran on");
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), 0);
}
