/*
 * The built-in recorder and the readers, without a live client. The tests use
 * stored recordings of real clients, which --replay turns back into clients,
 * and fake clients that misbehave.
 */
#include "tests/tracy-capture-run/all-events.h"

#define DATA "$TESTS/data/tracy-"
#define RECORD "tracy-capture-run --backend builtin "

const char *suite_prepare(void)
{
	suite_use_fakes();
	return suite_isolate();
}

static const char *const versions[] = { "0.9.1",  "0.10",   "0.11.0", "0.11.1",
					"0.12.2", "0.13.1", "0.14.0" };

TEST_STRINGS(recording_of_each_release_opens_whole, versions)
{
	shell("cp " DATA "%s.tracyrec r", versions[row]);
	check_report("r");
	check_timeline("r");
	shell("tracy-capture-run --convert r -o - | cmp - t.json");
	assert_same(shell("jq -r .report.end r.json"), "finished");
}

TEST_STRINGS(replayed_recording_is_recorded_the_same, versions)
{
	assert_keeps_android_rules(shell(
		"echo " RECORD "--port 8086 tracy-capture-run --replay " DATA
		"%s.tracyrec",
		versions[row]));
	shell("tracy-capture-run --convert .tracy/*.tracyrec -o again.json; tracy-capture-run --convert " DATA
	      "%s.tracyrec -o - | cmp - again.json",
	      versions[row]);
}

TEST(replay_of_a_truncated_recording_uses_placeholder_names)
{
	shell("for size in $(seq 1300 700 $(stat -c %%s " DATA
	      "0.14.0.tracyrec)); do head -c $size " DATA
	      "0.14.0.tracyrec >cut;" RECORD
	      "--json j --port 8086 tracy-capture-run --replay cut; jq -r '.traces[0].report | .end, .zones[].name' j; done | sort -u >said");
	assert_same(shell("grep -E '^([?(]|finished|hung_up|stopped)' said"),
		    "???\nfinished");
}

TEST(without_the_tool_or_after_a_mismatch_auto_uses_builtin)
{
	const char *const paths[] = { "/nowhere", "$PATH" };

	for (size_t i = 0; i < LENGTH(paths); i++) {
		const struct run *r = run(
			"env PATH=%s $(command -v tracy-capture-run) --json j --port 8086 $(command -v tracy-capture-run) --replay " DATA
			"0.12.2.tracyrec",
			paths[i]);

		assert_status(r, 0);
		assert_has(r->err, "backend: builtin");
		assert_has(r->err, "work  zones.c:");
		assert_same(shell("jq -r .backend j"), "builtin");
	}
	assert_same(shell("ls .tracy | cut -d. -f2- | sort | xargs"),
		    "tracy tracy tracyrec tracyrec");
}

TEST(quiet_prints_only_the_path)
{
	const struct run *r = run(
		RECORD
		"--quiet --no-convert --port 8086 sh -c \"tracy-capture-run --replay " DATA
		"0.13.1.tracyrec 2>said\"");

	assert_same(
		r->err,
		shell("echo tracy-capture-run: trace: $PWD/.tracy/*; echo"));
}

static const struct {
	const char *client, *message, *out;
} failures[] = {
	{ "connect 90 hear", "uses Tracy protocol 90, which",
	  "heard 0 bytes\n" },
	{ "connect 57 hear", "uses Tracy protocol 57, which",
	  "heard 0 bytes\n" },
	{ "connect 999 pause", "an unknown Tracy protocol", "" },
	{ "connect 76 zone $(printf %2000s | tr ' ' x) hear",
	  "patched or unreleased", "heard 13 bytes\n" },
	{ "connect 76 zone short", "accepted the connection, but no", "" },
	{ "", "nothing connected", "" },
};

/* The only 13 bytes that a client may receive are the terminate query. */
TEST_ROWS_BY(unknown_client_gets_no_queries, failures, message)
{
	const struct run *r = run(RECORD "puppet %s", failures[row].client);

	assert_status(r, 1);
	assert_has(r->err, failures[row].message);
	assert_same(r->out, failures[row].out);
	assert_lacks(r->err, "trace: ");
}

TEST(viewer_of_another_release_is_told_and_the_next_is_served)
{
	struct run *r =
		start("tracy-capture-run --replay " DATA "0.14.0.tracyrec");

	await(r, "connect the profiler of Tracy 0.14 to 127.0.0.1:8086");
	assert_status(run("tracy-capture -o t -f -a 127.0.0.1 -p 8086"), 1);
	await(r, "refused a viewer from Tracy 0.13");
	assert_has(shell("tracy-capture-run --attach --address localhost"),
		   " 1605 zones in ");
	ck_assert_int_eq(finish(r), 0);
}

TEST(address_may_be_a_host_name)
{
	struct run *r =
		start("tracy-capture-run --replay " DATA "0.14.0.tracyrec");

	await(r, "connect the profiler");
	assert_has(
		shell("printf '::1 board\\n127.0.0.1 board\\n' >hosts; unshare -rm sh -c "
		      "'mount --bind hosts /etc/hosts && tracy-capture-run --attach --address board'"),
		" 1605 zones in ");
	ck_assert_int_eq(finish(r), 0);
}

static const struct refusal refusals[] = {
	{ "--convert r other -o t.json", 2, "so 'other' is an extra argument" },
	{ "--attach puppet", 2, "give only one of" },
	{ "--report r --replay r", 2, "give only one of" },
	{ "--replay r --address 0.0.0.0", 2,
	  "--address has no effect with --replay" },
	{ "--output-dir d --convert r -o t.json", 2,
	  "--output-dir has no effect with --convert" },
	{ "--report r --timeout 1", 2, "--timeout has no effect" },
	{ "--attach --backend capture", 2, "needs --backend builtin" },
	{ "--attach --address no..name", 1,
	  "cannot look up --address no..name" },
	{ "--convert r", 2, "--convert and -o go together" },
	{ "--convert r -o t.txt", 2, "ends in .pftrace, .json or .tracy" },
	{ "--convert r -o no/t.json", 1, "cannot create no/t.json" },
	{ "--convert same.json -o same.json", 1, "is the recording itself" },
	{ "--convert r -o t.tracy --json ./r", 1, "./r is the recording;" },
	{ "--replay r --timeout 1 --json r", 1, "r is the recording;" },
	{ "--convert r -o t.tracy --capture-tool typo", 1,
	  "cannot use --capture-tool typo" },
	{ "--convert r -o t.tracy --capture-tool tracy-capture", 1,
	  "is from Tracy 0.13, but the recording needs the tracy-capture of Tracy 0.14" },
	{ "--convert r -o t.json --capture-tool typo", 1,
	  "cannot use --capture-tool typo" },
	{ "--convert r -o - --capture-tool typo", 1,
	  "cannot use --capture-tool typo" },
	{ "--backend builtin --capture-tool typo puppet", 1,
	  "cannot use --capture-tool typo" },
	{ "--attach --capture-tool typo", 1, "cannot use --capture-tool typo" },
	{ "--report typo", 1, "cannot read typo: No such file" },
	{ "--report .", 1, "there is no *.tracyrec in ." },
	{ "--report /dev/null", 1, "it is not a file" },
	{ "--report /etc/passwd", 1, "is not a .tracyrec file" },
	{ "--report tracy", 1, "for Tracy's own tools" },
	{ "--report newer", 1,
	  "has format version 2, and needs a newer profbox" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	shell("cp " DATA
	      "0.14.0.tracyrec r; cp r same.json; printf 'tr\\375P' >tracy; { printf 'TRACYREC\\2'; tail -c +10 r; } >newer");
	assert_refused("tracy-capture-run", &refusals[row]);
}

TEST(timeout_without_a_peer_is_a_failure)
{
	assert_has(run("tracy-capture-run --attach --timeout 0.2")->err,
		   "no client answered at 127.0.0.1:8086");
	assert_status(run("tracy-capture-run --timeout 0.2 --replay " DATA
			  "0.14.0.tracyrec"),
		      1);
}

/* A tick is 1 ns. The connection is at tick 4096, and a frame mark at 4352. */
TEST(duration_on_demand_counts_from_the_connection)
{
	shell("zeros() { head -c $1 /dev/zero; }; { "
	      "printf 'TRACYREC\\1\\0\\0\\0R\\0\\0\\0\\242\\4\\0W'; zeros 6; printf '\\360?';"
	      "zeros 56; printf '\\1'; zeros 1114; printf '\\20'; zeros 6;"
	      "printf '\\23\\0\\0\\0\\360\\2S\\0\\21'; zeros 14; } >r");
	assert_has(run("tracy-capture-run --report r")->out,
		   "0 zones in 256 ns");
}

static const char *const readers[] = { "--report r", "--convert r -o t.json" };

TEST_STRINGS(bytes_after_the_end_get_a_warning, readers)
{
	shell("cat " DATA "0.14.0.tracyrec " DATA "0.13.1.tracyrec >r");
	assert_has(
		run("tracy-capture-run --quiet --json j %s", readers[row])->err,
		"r holds more than one recording");
	shell("$(jq -r 'select(.partial).partial_reasons[]' j | sed 's/.*run: //') | cmp - " DATA
	      "0.13.1.tracyrec");
	shell("{ cat " DATA "0.14.0.tracyrec; echo; } >r");
	assert_has(run("tracy-capture-run %s", readers[row])->err,
		   "r has 1 more byte(s) after the end");
}

TEST(cut_recording_is_partial)
{
	assert_same(
		shell("head -c 5000 " DATA
		      "0.14.0.tracyrec >r; tracy-capture-run --report r --json j >/dev/null 2>&1; jq .partial j"),
		"true");
}

/*
 * No packaged client is built with TRACY_ON_DEMAND, so this test replays the
 * welcome message of one.
 */
TEST(on_demand_client_that_we_launched_is_said_to_lose_zones)
{
	shell("zeros() { head -c $1 /dev/zero; }; { "
	      "printf 'TRACYREC\\1\\0\\0\\0R\\0\\0\\0\\242\\4\\0W'; zeros 6; printf '\\360?';"
	      "zeros 56; printf '\\1'; zeros 1121; printf '\\1\\0\\0E\\0'; } >r");
	assert_has(
		run(RECORD "--quiet --port 8086 tracy-capture-run --replay r")
			->err,
		"built with TRACY_ON_DEMAND");
	assert_has(run("tracy-capture-run --report .tracy/*.tracyrec")->err,
		   "built with TRACY_ON_DEMAND");
	/*
	 * A recording made with --attach gets no warning about earlier zones.
	 */
	assert_same(run("tracy-capture-run --report r")->err, "");
}
