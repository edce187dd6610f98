/* Recordings: --report, --baseline, --html, and the ranks of a job. */
#include "tests/gil-trace/helpers.h"

#define VERSION_1 " $TESTS/data/gil-1.gilrec "

const char *suite_prepare(void)
{
	return need_python();
}

TEST_STRINGS(report_gives_the_same_outputs_again, methods)
{
	shell(TRACE
	      "--quiet --method %s --folded f --html h -- " PYTHON SCRIPT
	      "truth 2>r;"
	      "mkdir again; cd again; gil-trace --report ../t.gilrec -o t --json j --folded f --html h >r",
	      methods[row]);
	assert_has(shell("cat again/r"), "Longest holds");
	shell("grep -q 'spin (gil.py:' f; cmp t again/t; cmp f again/f; grep -q 'Making others wait' again/h");
	assert_same(
		shell("grep -v -e ^recording: -e ^gil-trace: r | diff - again/r || :"),
		"");
	assert_same(
		shell("jq -s 'map(del(.workload, .recording, .wall_s)) | .[0] == .[1]' j again/j"),
		"true");
}

TEST(recording_is_a_tenth_of_the_timeline)
{
	shell(TRACE "-- " PYTHON SCRIPT "floods 2>&1");
	assert_same(shell("echo $(($(wc -c <t) >= 10 * $(wc -c <t.gilrec)))"),
		    "1");
}

TEST(recording_goes_beside_the_timeline_or_where_it_is_told)
{
	shell("gil-trace -o a.json " PYTHON
	      " -c 1; gil-trace -o /dev/null " PYTHON " -c 1;"
	      "gil-trace --no-timeline --record b " PYTHON
	      " -c 1; gil-trace --report b");
	assert_same(shell("ls | xargs"), "a.gilrec a.json b");
}

static const struct {
	const char *name, *opening, *figures;
} versions[] = {
	{ "gil-1.gilrec",
	  "leaf (gil-stacks.py:19) made other threads wait ~216 ms, 79% ",
	  "[false,58,1.083509,0.259076]" },
	{ "gil-1-sampled.gilrec",
	  "leaf (gil-stacks.py:19) made other threads wait ~323 ms, 79% ",
	  "[false,23,0.867275,0.211415]" },
};

TEST_ROWS(saved_recording_opens_whole, versions)
{
	const struct run *r = run("gil-trace --json j --report $TESTS/data/%s",
				  versions[row].name);

	assert_status(r, 0);
	assert_has(r->out, versions[row].opening);
	assert_same(
		shell("jq -c '[.partial, (.processes[0] | .switches, .held_s, .contended_s)]' j"),
		versions[row].figures);
}

TEST(part_of_a_killed_tracer_gives_a_partial_report)
{
	struct run *target = start_python("stuck");
	struct run *r = start_tracing("breakpoint", target);

	shell("until gil-trace --report t.gilrec.part --json - 2>/dev/null | jq -se '.[0].wall_s > 0.9'; do sleep 0.1; done");
	kill(r->pid, SIGKILL);
	finish(r);
	kill(target->pid, SIGKILL);
	finish(target);
	r = run("gil-trace --report t.gilrec.part --json j");
	assert_status(r, 0);
	assert_has(r->err, "was cut short");
	assert_same(
		shell("jq -c '[.partial, .holding_lines[0].function, .processes[0].held_s > 0.8]' j"),
		"[true,\"stuck\",true]");
}

TEST(empty_part_in_a_folder_is_left_out)
{
	shell("mkdir d; touch d/a.gilrec.part");
	assert_has(run("gil-trace --report d")->err,
		   "there is no *.gilrec in d");
	shell("cp" VERSION_1 "d/b.gilrec");

	const struct run *r = run("gil-trace --report d --baseline d --json j");

	assert_status(r, 0);
	assert_has(r->err, "d/a.gilrec.part is left out, because it is empty");
	assert_same(shell("jq -c '[.partial, .comparison.new_runs]' j"),
		    "[true,1]");
}

TEST(every_prefix_is_read_or_refused)
{
	assert_same(
		shell("for size in $(seq 0 97 $(($(wc -c <" VERSION_1
		      ") - 1))); do head -c $size" VERSION_1 ">cut;"
		      " gil-trace --report cut >/dev/null 2>said && grep -c 'cut short' said || echo status $?; done | sort -u | xargs"),
		"1 status 1");
}

static const struct refusal refusals[] = {
	{ "--report missing", 1, "cannot read missing" },
	{ "--report empty", 1, "no *.gilrec in empty" },
	{ "--report timeline", 1, "is not a recording" },
	{ "--report newer", 1, "use a newer profbox" },
	{ "--report rec --html rec", 1, "name another file" },
	{ "--report rec --pid 1", 2, "--pid has no effect with --report" },
	{ "--report rec --fail-over 5", 2, "needs a --baseline" },
	{ "--report rec --json - --folded -", 2, "can write to stdout" },
	{ "--html - puppet", 2, "a file of its own" },
	{ "--baseline timeline puppet append ran 1", 1, "is not a recording" },
	{ "--baseline rec --record rec puppet append ran 1", 1,
	  "name another file" },
	{ "--backend systrace --html h", 2, "sysTrace cannot" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	shell("mkdir empty; echo '{\"traceEvents\":[]}' >timeline; printf 'GILREC\\002' >newer; cp" VERSION_1
	      "rec");
	assert_refused("gil-trace", &refusals[row]);
}

TEST(program_that_fails_early_is_not_called_faster)
{
	shell(PYTHON " -S $TESTS/workloads/gil-recording.py f 5 >old.gilrec");

	const struct run *r = run(TRACE "--baseline old.gilrec -- " PYTHON
					" -c 'sum(range(10**7)); exit(4)'");

	assert_status(r, 4);
	assert_has(r->err, "Inconclusive: ");
}

TEST(baseline_shows_a_fix_and_fails_a_regression)
{
	shell("gil-trace -o slow " PYTHON STACKS "parses 0.5 2>&1");

	const struct run *r = run(
		"gil-trace -o fixed --baseline slow.gilrec --fail-over 10 " PYTHON
			STACKS "idles 0.1");

	assert_status(r, 0);
	assert_has(r->err, "Faster: ");
	r = run("gil-trace --report slow.gilrec --baseline fixed.gilrec --fail-over 10 --json j --html h");
	assert_status(r, 3);
	assert_same(
		shell("jq -c '[.exit_status, (.comparison | .verdict, .functions[0].name)]' j"),
		"[3,\"slower\",\"parse\"]");
	r = run("gil-trace --report slow.gilrec slow.gilrec --baseline slow.gilrec --baseline slow.gilrec --fail-over 0");
	assert_status(r, 0);
	assert_has(r->out, "Same: ");
	assert_has(r->out, "2 runs against 2");
}

TEST(stretches_of_unequal_length_are_compared_by_the_second)
{
	struct run *target = start_python("rivals");

	shell("gil-trace -o short --duration 0.3 --pid %d", target->pid);

	const struct run *r = run(
		TRACE
		"--duration 1.2 --baseline short.gilrec --fail-over 100 --pid %d",
		target->pid);

	assert_status(r, 0);
	assert_has(r->err, "are scaled to");
	kill(target->pid, SIGKILL);
	finish(target);
}

static const struct {
	const char *name, *command, *files;
} namings[] = {
	{ "torchrun",
	  "RANK=3 WORLD_SIZE=4 SLURM_PROCID=0 gil-trace -o a.json --html b",
	  "a-H-rank3.gilrec a-H-rank3.json b-H-rank3" },
	{ "MPICH", "PMI_RANK=1 PMI_SIZE=2 gil-trace",
	  "gil-trace-T-H-rank1.gilrec gil-trace-T-H-rank1.json" },
	{ "srun", "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 gil-trace -o a",
	  "a-H-rank0 a-H-rank0.gilrec" },
	{ "alone", "SLURM_PROCID=0 gil-trace -o a", "a a.gilrec" },
	{ "named by rank", "RANK=12 WORLD_SIZE=16 gil-trace -o a12",
	  "a12 a12.gilrec" },
	{ "named by another rank too",
	  "RANK=3 WORLD_SIZE=16 gil-trace -o a3-8b",
	  "a3-8b-H-rank3 a3-8b-H-rank3.gilrec" },
	{ "named by run, rank and year",
	  "RANK=3 WORLD_SIZE=4 gil-trace -o a1-3-2026",
	  "a1-3-2026 a1-3-2026.gilrec" },
	{ "no number", "RANK=high WORLD_SIZE=2 gil-trace -o a", "a a.gilrec" },
};

TEST_ROWS(rank_names_its_files, namings)
{
	shell("%s " PYTHON " -c 1 2>&1", namings[row].command);
	assert_same(
		shell("ls | sed -E \"s/-$(uname -n)-/-H-/; s/[0-9]{8}-[0-9]{6}/T/\" | LC_ALL=C sort | xargs"),
		namings[row].files);
}

TEST(ranks_of_a_traced_launcher_are_compared)
{
	const struct run *r = run(
		TRACE
		"--quiet -- sh -c 'for rank in 1 2 3; do OMPI_COMM_WORLD_RANK=$rank " PYTHON
			STACKS "one_rank_lags 0.5; done'");

	assert_has(r->err, "Rank 2 on ");
	assert_same(shell("jq -c '.ranks | map([.rank, .straggler])' j"),
		    "[[2,true],[1,false],[3,false]]");
}

/* All 256 recordings have the same pid. */
TEST(many_recordings_share_one_timeline)
{
	shell("mkdir all; for i in $(seq 256); do ln -s" VERSION_1
	      "all/$i.gilrec; done;"
	      "gil-trace --report all/1.gilrec -o one; gil-trace --report all -o t --json j >r");
	assert_same(shell("jq -c '[.partial, (.processes | length)]' j"),
		    "[false,256]");
	assert_same(
		shell("grep process_name t | cut -d, -f1 | sort -u | wc -l"),
		"256");
	assert_same(
		shell("echo $(($(grep -c hold_gil t) / $(grep -c hold_gil one)))"),
		"256");
}
