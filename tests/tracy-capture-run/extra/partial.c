/*
 * With real clients: a partial recording is saved, and warns of what it lacks.
 */
#include "tests/tracy-capture-run/clients.h"

#define RECORD "tracy-capture-run --backend builtin "
#define RECORDING ".tracy/*.tracyrec"
#define AWAIT_ZONES                                                            \
	"until tracy-capture-run --report .tracy/*.part 2>&1 | grep -q '10 .* work'; do sleep 0.01; done"

const char *suite_prepare(void)
{
	return access("/usr/bin/socat", X_OK) ? "socat is not installed"
					      : prepare_for_clients();
}

/* Check that the reason is on stderr and in the JSON file j. */
static void assert_partial(const struct run *r, const char *reason)
{
	assert_has(r->err, reason);
	assert_has(shell("jq -r 'select(.partial).partial_reasons[]' j"),
		   reason);
}

TEST_LABELLED(deadlock_names_the_open_zones_and_their_threads, CLIENTS,
	      client_name(row))
{
	build_client(row, "zones");

	struct run *r = start(RECORD "--json j ./zones 10 deadlock all");

	/* The program sends no more zones, but open_s must keep growing. */
	shell("until tracy-capture-run --report .tracy/*.part --json - 2>/dev/null | "
	      "jq -r '.report.open_zones[]? | select(.open_s > 1).name' | grep -q blocked; do sleep 0.1; done");
	kill(r->pid, SIGTERM);
	finish(r);
	assert_partial(r, "blocked in loader (tid ");
	assert_partial(r, "open in Main thread (tid ");
	assert_partial(r, "zones ended abruptly");
	assert_has(r->err, "  outer  zones.c:");
	assert_same(
		shell("jq -c '.traces[0].report | [.duration_s > 1, (.open_zones | sort_by(.thread) | map([.thread, .name]))]' j"),
		"[true,[[\"Main thread\",\"open\"],[\"loader\",\"blocked\"],[\"loader\",\"outer\"]]]");
}

static const char *const open_endings[] = { "crash", "exit" };

TEST_LABELLED(open_zone_is_named_even_when_quiet, CLIENTS *LENGTH(open_endings),
	      client_label(row % CLIENTS, open_endings[row / CLIENTS]))
{
	build_client(row % CLIENTS, "zones");
	assert_has(run("prlimit --core=0 " RECORD "--quiet ./zones 10 %s all",
		       open_endings[row / CLIENTS])
			   ->err,
		   "ended: open in Main thread (tid ");
}

TEST_LABELLED(zones_are_grouped_by_zone_name, CLIENTS, client_name(row))
{
	build_client(row, "zones");
	assert_has(run(RECORD "--json j ./zones 2 names all")->err,
		   "  task 1  zones.c:");
	assert_same(
		shell("jq -c '[.partial, (.traces[0].report.zones | map(select(.site_name == \"task\") | [.name, .count]) | sort)]' j | sed s/null/false/"),
		"[false,[[\"task\",1],[\"task 0\",2],[\"task 1\",2]]]");
}

TEST(zone_names_past_the_limit_count_under_their_site)
{
	build_client(0, "zones");
	assert_partial(run(RECORD "--quiet --json j ./zones 2000 names"),
		       "too many different names");
	assert_same(
		shell("jq '.traces[0].report.zones | map(select(.site_name == \"task\").count) | add' j"),
		"4001");
}

static const struct {
	const char *name, *ending, *missed;
} children[] = {
	{ "another program", "spawn", "not recorded: other (pid " },
	{ "a fork", "fork", "not recorded: zones (pid " },
};

TEST_LABELLED(instrumented_child_is_said_to_be_missing,
	      CLIENTS *LENGTH(children),
	      client_label(row % CLIENTS, children[row / CLIENTS].name))
{
	build_client(row % CLIENTS, "zones");
	build_client(row % CLIENTS, "other");
	setenv("CHILD", "timeout 2 ./other 5 wait", 1);

	const struct run *r = run(RECORD "--quiet --json j ./zones 3 %s",
				  children[row / CLIENTS].ending);

	assert_status(r, 0);
	assert_partial(r, children[row / CLIENTS].missed);
}

TEST(plain_children_and_programs_in_turn_are_not_missing)
{
	build_client(0, "zones");
	setenv("CHILD", "sleep 1", 1);

	const struct run *r = run(
		RECORD
		"sh -c './zones 3 spawn; unshare --pid --fork ./zones 3 spawn'");

	assert_status(r, 0);
	assert_has(r->err, "-sh-2.tracyrec");
	assert_lacks(r->err, "warning:");
}

/* The client has port 9001, behind the forwarder's 9000. */
#define FORWARDED "--quiet --json j --port 9000 env TRACY_PORT=9001 ./zones 10 "

static const struct {
	int signal;
	const char *reason;
} outages[] = {
	{ SIGKILL, "the connection was lost before zones had finished" },
	{ SIGSTOP, "the connection to zones stalled" },
};

TEST_ROWS_BY(failed_forwarder_is_not_blamed_on_the_program, outages, reason)
{
	build_client(0, "zones");

	struct run *forwarder = start_forwarder(""),
		   *r = start(RECORD "--capture-exit-timeout 2 " FORWARDED
				     "forever");

	shell(AWAIT_ZONES);
	kill(-forwarder->pid, outages[row].signal);
	shell("until [ -e " RECORDING " ]; do sleep 0.01; done");
	stop_forwarder(forwarder);
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), 0);
	assert_partial(r, outages[row].reason);
	assert_lacks(r->err, "abruptly");
	assert_partial(run("tracy-capture-run --convert " RECORDING
			   " -o t.json --json j"),
		       outages[row].reason);
}

TEST(attachment_ends_when_the_forwarder_stalls)
{
	build_client(0, "zones");

	struct run *program = start("env TRACY_PORT=9001 ./zones 10 forever"),
		   *forwarder = start_forwarder("");

	await(program, "ready");

	struct run *r =
		start(RECORD
		      "--attach --port 9000 --capture-exit-timeout 2 --json j");

	shell(AWAIT_ZONES);
	kill(-forwarder->pid, SIGSTOP);
	ck_assert_int_eq(finish(r), 0);
	assert_partial(r, "the connection to zones stalled");
	stop_forwarder(forwarder);
	kill(program->pid, SIGTERM);
	finish(program);
}

TEST(stopped_client_is_waited_for)
{
	build_client(0, "zones");

	struct run *r = start(
		RECORD
		"--capture-exit-timeout 1 --json j sh -c 'echo $$ >pid; exec ./zones 10 wait'");

	shell(AWAIT_ZONES "; kill -STOP $(cat pid)");
	await(r, "a debugger has stopped the client");
	shell("kill -CONT $(cat pid); kill $(cat pid)");
	ck_assert_int_eq(finish(r), 0);
	assert_same(
		shell("jq -r '.traces[].report | .end, .zones[].count' j | xargs"),
		"finished 10 10");
}

TEST(open_port_without_a_client_gets_no_adb_advice)
{
	struct run *forwarder = start_forwarder("");
	const struct run *r = run(RECORD "--attach --port 9000 --timeout 1");

	assert_status(r, 1);
	assert_has(r->err,
		   "accepted the connection, but no Tracy client answered");
	assert_lacks(r->err, "adb forward");
	stop_forwarder(forwarder);
}

TEST(forwarder_that_stalls_before_the_handshake_is_noticed)
{
	build_client(0, "zones");

	struct run *forwarder = start_forwarder("");

	kill(-forwarder->pid, SIGSTOP);

	struct run *r =
		start(RECORD "--capture-exit-timeout 1 " FORWARDED "return");

	await(r, "a forwarder has stalled");
	kill(-forwarder->pid, SIGCONT);
	ck_assert_int_eq(finish(r), 0);
	stop_forwarder(forwarder);
}

TEST(recordings_survive_the_deletion_of_their_folder)
{
	build_client(0, "zones");
	setenv("CHILD",
	       "until [ -s .tracy/*.part ]; do sleep 0.01; done; rm -r .tracy",
	       1);

	const struct run *r = run(
		RECORD "--json j sh -c './zones 3 spawn; ./zones 4 return'");

	assert_status(r, 0);
	assert_has(r->err,
		   "was deleted or moved during the run; saving it as ");
	assert_same(
		shell("for f in $(jq -r '.traces[].trace' j); do tracy-capture-run --report $f --json - | jq .report.zones[0].count; done 2>/dev/null | xargs"),
		"3 4");
}
