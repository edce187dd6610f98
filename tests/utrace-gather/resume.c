/* A gather over the loops of an earlier one: staging, stopping and --resume. */
#include "tests/utrace-gather/traces.h"

const char *suite_prepare(void)
{
	suite_use_fakes();
	return NULL;
}

TEST(shorter_run_replaces_the_whole_set_and_no_other)
{
	gather_earlier_set();
	shell("touch r/a/trace_a_x_1_0.csv r/a/trace_a_y_0.csv");
	assert_status(run(GATHER "--loops 1 --settle 0"), 0);
	assert_same(
		shell("LC_ALL=C ls -A r/a | xargs"),
		".x.command a_x_0.log trace_a_x_0.csv trace_a_x_1_0.csv trace_a_y_0.csv");
	assert_same(loops_of("a"), "0new");
}

static const struct {
	const char *name;
	const char *trace;
	int status;
} endings[] = {
	{ "crash", "event\nexit 1\nevent", 1 },
	{ "no events", "event\nexit 0\nevent", 1 },
	{ "SIGINT", "event\nevent signal-parent INT pause\nevent", -SIGINT },
	{ "SIGTERM",
	  "event\nevent block TERM signal-parent TERM await TERM\nevent",
	  -SIGTERM },
	{ "SIGKILL", "event\nevent signal-parent KILL pause\nevent", -SIGKILL },
};

TEST_ROWS(unfinished_run_spares_the_earlier_set_until_resumed, endings)
{
	gather_earlier_set();
	add_trace("a", endings[row].trace);
	assert_status(run(GATHER "--loops 2 --settle 0"), endings[row].status);
	if (endings[row].status == -SIGKILL)
		await_orphans();
	assert_same(loops_of("a"), "0old 1old 2old");
	assert_status(run("env FAKE_BUILD=resumed " GATHER
			  "--loops 2 --settle 0 --resume"),
		      0);
	assert_same(loops_of("a"), "0new 1resumed");
	assert_same(shell("LC_ALL=C ls -A r/a | wc -l"), "5");
}

TEST(stop_keeps_finished_loops_and_resume_adds_the_rest)
{
	add_trace("a", "event");
	add_trace(
		"b",
		"event\nevent daemon pause end signal-parent TERM pause\nevent");
	add_trace("c", "event");
	assert_status(run(GATHER "--loops 2 --settle 0"), -SIGTERM);
	assert_same(shell("LC_ALL=C ls -A r/b | xargs"),
		    ".x.command b_x_0.log trace_b_x_0.csv");
	assert_same(shell("jq -r '.traces[].status' j | xargs"),
		    "gathered interrupted not_reached");
	assert_has(shell("FAKE_BUILD=resumed " GATHER
			 "--loops 2 --settle 0 --resume"),
		   "2 gathered, 1 skipped");
	assert_same(loops_of("a"), "0new 1new");
	assert_same(loops_of("b"), "0new 1resumed");
}

TEST(resume_replaces_the_sets_that_a_stopped_run_did_not_reach)
{
	add_trace("b", "event");
	gather_earlier_set();
	add_trace("b", "signal-parent TERM pause\nevent");
	assert_status(run(GATHER "--loops 1 --settle 0"), -SIGTERM);
	assert_has(shell(GATHER "--loops 1 --settle 0 --resume"), "2 gathered");
	assert_same(loops_of("a"), "0new");
	assert_same(loops_of("b"), "0new");
	assert_has(shell(GATHER "--loops 1 --settle 0 --resume"), "2 skipped");
}

#define READ " --results r --event-start start_old --event-end start_old "

static const struct {
	const char *name, *trace;
} unfinished[] = {
	{ "crashed", "exit 1" },
	{ "stopped", "event\nsignal-parent TERM pause" },
};

TEST_ROWS(outdated_loops_are_not_judged, unfinished)
{
	gather_earlier_set();
	shell("FAKE_BUILD=old " GATHER "--loops 3 --settle 0 --alias y");
	add_trace("a", unfinished[row].trace);
	ck_assert_int_ne(run(GATHER "--loops 3 --settle 0")->status, 0);

	const struct refusal readers[] = {
		{ "compare --alias-a y --alias-b x" READ, 1,
		  "the loops of a under 'x' are from an earlier gather" },
		{ "compare --alias-a x --alias-b y" READ, 1,
		  "r/a/.x.outdated" },
		{ "details --trace-name a --alias x" READ, 1, "--resume" },
	};

	for (size_t i = 0; i < LENGTH(readers); i++)
		assert_refused("utrace-gather", &readers[i]);
	assert_has(
		run("utrace-gather details --trace-name a --alias y" READ)->err,
		"a has no such event");
	add_trace("a", "event");
	shell(GATHER "--loops 3 --settle 0 --resume");
	assert_has(run("utrace-gather %s", readers[0].arguments)->err,
		   "there is nothing to compare");
}

static const struct {
	const char *name;
	bool has_earlier_set;
} loop_states[] = { { "final", false }, { "staged", true } };

TEST_ROWS(resume_refuses_another_launcher, loop_states)
{
	if (loop_states[row].has_earlier_set)
		gather_earlier_set();
	add_trace("a", "event\nexit 1\nevent");
	assert_status(run(GATHER "--loops 2 --settle 0"), 1);
	assert_refused(GATHER "--loops 2 --settle 0 --resume",
		       &(struct refusal){ "--launcher 'FAKE_BUILD=z replay'", 1,
					  "--resume would mix two commands" });
	assert_status(
		run(GATHER
		    "--loops 2 --settle 0 --resume --launcher \" 'replay'\""),
		0);
	assert_same(loops_of("a"), "0new 1new");
}

TEST(resume_takes_any_launcher_if_no_loop_was_kept)
{
	gather_earlier_set();
	assert_status(run(GATHER "--loops 1 --settle 0 --launcher false"), 1);
	shell(GATHER "--loops 1 --settle 0 --resume --launcher 'env replay'");
	assert_same(loops_of("a"), "0new");
}

TEST(resume_continues_a_folder_with_no_record_of_its_command)
{
	gather_earlier_set();
	shell("rm -f r/a/.x.command");
	assert_has(run(GATHER "--loops 4 --settle 0 --resume")->err,
		   "no record of the command");
	assert_same(loops_of("a"), "0old 1old 2old 3new");
}

TEST(resume_drops_the_staged_loops_of_the_run_before_last)
{
	add_trace("b", "event");
	gather_earlier_set();
	add_trace("a", "event\nexit 1\nevent");
	assert_status(
		run("env FAKE_BUILD=stale " GATHER "--loops 2 --settle 0"), 1);
	add_trace("b", "signal-parent TERM pause\nevent");
	assert_status(run(GATHER "--loops 2 --settle 0"), -SIGTERM);
	shell(GATHER "--loops 2 --settle 0 --resume");
	assert_same(loops_of("a"), "0new 1new");
}

TEST(resume_with_fewer_loops_counts_them_sensibly)
{
	gather_earlier_set();
	assert_has(shell(GATHER "--loops 2 --resume"),
		   "skipped, 3 loops, more than the 2 asked for\n");
}

TEST(failed_resume_spares_the_loops_past_a_gap)
{
	gather_earlier_set();
	add_trace("a", "exit 1");
	shell("rm r/a/trace_a_x_1.csv");
	assert_status(run(GATHER "--loops 3 --settle 0 --resume"), 1);
	assert_same(loops_of("a"), "0old 2old");
}

TEST(resume_does_not_trust_an_emptied_file)
{
	gather_earlier_set();
	shell(": >r/a/trace_a_x_1.csv; " GATHER
	      "--loops 3 --settle 0 --resume");
	assert_same(loops_of("a"), "0old 1new 2new");
}
