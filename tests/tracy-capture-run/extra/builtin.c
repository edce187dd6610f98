/* The built-in recorder with real clients. */
#include "tests/tracy-capture-run/all-events.h"
#include "tests/tracy-capture-run/clients.h"

#define RECORD "tracy-capture-run --backend builtin --json j "
#define RECORDING ".tracy/*.tracyrec"
#define COUNTS                                                                 \
	"jq -r '.traces | map(.report.zones | map(select(.name == \"work\") | \"\\(.name) \\(.count)\") | sort | join(\" \")) | join(\"; \")' j"

const char *suite_prepare(void)
{
	return prepare_for_clients();
}

static const struct {
	const char *ending, *keys;
	int status;
	const char *crash_and_zones, *message;
} endings[] = {
	{ "return", NULL, 0, "[false,[]]", " zones in " },
	{ "wait", "\003", 0, "[false,[[\"late\",1000,0]]]", "late  zones.c:" },
	{ "exit", NULL, 0, "[false,[[\"open\",0,1]]]",
	  "Zones that never ended" },
	{ "crash", NULL, 128 + SIGABRT, "[true,[[\"open\",0,1]]]",
	  "The program crashed: " },
};

TEST_LABELLED(everything_comes_out_exactly, CLIENTS *LENGTH(endings),
	      client_label(row % CLIENTS, endings[row / CLIENTS].ending))
{
	const size_t i = (size_t)(row / CLIENTS);

	build_client(row % CLIENTS, "zones");

	struct run *r = start_on_terminal("prlimit --core=0 " RECORD
					  "./zones 1000 %s all",
					  endings[i].ending);

	await(r, "\nready");
	if (endings[i].keys)
		type(r, endings[i].keys);
	finish(r);
	assert_status(r, endings[i].status);
	assert_has(r->out, endings[i].message);
	check_text(r->out, "warning",
		   !!strstr(endings[i].crash_and_zones, "open"), __FILE__,
		   __LINE__);
	assert_same(strstr(r->out, "trace: /"),
		    shell("printf 'trace: %%s\\r\\n\\n' $PWD/" RECORDING));

	char *bounds = strstr(r->out, "timed 0") + strlen("timed");
	const double least = strtod(bounds, &bounds),
		     most = strtod(bounds, NULL);

	check_report(RECORDING);
	check_timeline(RECORDING);
	assert_same(
		shell("jq -c '.report | [.crash != null, (.zones | map(select(.name | test(\"late|open\")) | [.name, .count, .unfinished]))]' r.json"),
		endings[i].crash_and_zones);

	const double length = strtod(
		shell("jq '.report.zones[] | select(.name == \"timed\").total_s' r.json"),
		NULL);

	/* The client knows its timer's rate only roughly. */
	ck_assert_double_ge(length, least * 0.98);
	ck_assert_double_le(length, most * 1.02);
}

TEST_LABELLED(programs_in_turn_get_a_file_each, CLIENTS, client_name(row))
{
	build_client(row, "zones");
	build_client(!row, "other");
	assert_status(
		run(RECORD
		    "sh -c './zones 300000 return all; ./other 2 return all; exit 3'"),
		3);
	assert_same(shell(COUNTS), "work 300000; work 2");
	shell("test -s .tracy/*-sh.tracyrec; test $(jq -r .trace j) = $PWD/.tracy/*-sh-2.tracyrec");
}

TEST_LABELLED(client_in_the_background_is_waited_for, CLIENTS, client_name(row))
{
	build_client(row, "zones");
	assert_status(run(RECORD "sh -c './zones 5 return all &'"), 0);
	assert_same(shell(COUNTS), "work 5");
}

TEST_LABELLED(attaching_leaves_the_program_running, CLIENTS, client_name(row))
{
	build_client(row, "zones");

	struct run *program = start("./zones 7 forever");
	const struct run *r = run(RECORD "--attach --timeout 1");

	assert_status(r, 0);
	assert_has(r->out, "late  zones.c");
	assert_same(
		shell("jq -c '.traces[0].report | [.end, .program]' j; ls .tracy | cut -d- -f3"),
		"[\"stopped\",\"zones\"]\nzones.tracy\nzones.tracyrec");
	r = run(RECORD "--attach --timeout 1");
	/* Only a client that works on demand takes a second recorder. */
	assert_has(r->status ? r->err : r->out,
		   r->status ? "accepts only one connection" : "late  zones.c");
	kill(program->pid, SIGTERM);
	ck_assert_int_eq(finish(program), 0);
}

TEST_LABELLED(stop_request_saves_an_attached_recording, CLIENTS,
	      client_name(row))
{
	build_client(row, "zones");

	struct run *program = start("./zones 1000 wait all"),
		   *r = start(RECORD "--attach");

	await(program, "ready");
	shell("until tracy-capture-run --report .tracy/*.part 2>&1 | grep -q '1000 .* work'; do sleep 0.01; done");
	kill(r->pid, SIGINT);
	ck_assert_int_eq(finish(r), 0);
	check_report(RECORDING);
	kill(program->pid, SIGTERM);
	ck_assert_int_eq(finish(program), 0);
}

TEST_LABELLED(what_reached_the_disk_survives_sigkill, CLIENTS, client_name(row))
{
	build_client(row, "zones");

	struct run *r = start(RECORD "./zones 1000 wait all");

	await(r, "ready");
	shell("until tracy-capture-run --report .tracy/*.part 2>&1 | grep -q '1000 .* work'; do sleep 0.01; done");
	kill(r->pid, SIGKILL);
	finish(r);
	await_orphans();
	check_report(".tracy/*.part");
	assert_same(shell("jq -r .report.end r.json"), "cut");
}

TEST_LABELLED(full_disk_keeps_the_start_and_spares_the_program, CLIENTS,
	      client_name(row))
{
	build_client(row, "zones");

	const struct run *r = run(
		"prlimit --fsize=400000 " RECORD
		"sh -c './zones 2000000 return all && ./zones 1 return && echo spared'");

	assert_status(r, 1);
	assert_has(r->out, "spared");
	assert_has(r->err, "what was written is in");
	assert_lacks(r->err, "trace: ");
	assert_has(shell("tracy-capture-run --report .tracy/*.part 2>&1"),
		   "is cut short");
}

TEST_LABELLED(wrong_address_is_noticed, CLIENTS, client_name(row))
{
	build_client(row, "zones");

	const struct run *r =
		run(RECORD "--address 127.0.0.2 ./zones 1 return");

	assert_status(r, 1);
	assert_has(r->err, "listens on 127.0.0.1 only");
}
