/* The built-in sampler and --report, on a native program and on node. */
#include "tests/support/test.h"

#define BUILTIN_NO_RATE                                                        \
	"d8-perf --backend builtin --perf-data-dir out --json j "
#define BUILTIN BUILTIN_NO_RATE LOW_RATE
#define NODE_HOT_JS " node $TESTS/workloads/hot.js "
#define TOP_FUNCTION "jq -r '.report.functions[0].name' "
#define BUILD_ENGINE                                                           \
	"cc -O1 -fno-omit-frame-pointer -Wl,--build-id -o engine $TESTS/workloads/spin.c"

const char *suite_prepare(void)
{
	suite_use_fakes();
	return suite_need_perf();
}

static const struct {
	const char *options, *evlist_text;
} events[] = {
	{ "--freq 500", "sample_freq }: 500," },
	{ "--count 1000000 --event task-clock", "sample_freq }: 1000000," },
	{ LOW_RATE "--event cpu-clock:u", "exclude_kernel: 1" },
	{ LOW_RATE "--clockid CLOCK_MONOTONIC", "clockid: 1" },
};

TEST_ROWS_BY(options_reach_the_event_and_perf_reads_the_file, events, options)
{
	assert_status(run(BUILTIN_NO_RATE "%s spin", events[row].options), 0);
	assert_same(shell(TOP_FUNCTION "j"), "hot_function");
	assert_has(shell("perf evlist -v -i out/*.perf.data"),
		   events[row].evlist_text);
	assert_has(
		shell("perf --buildid-dir /dev/null report -i out/*.perf.data --stdio -q --no-children -g none | head -n 1"),
		"hot_function");
	assert_same(shell("stat -c %%a out/*.perf.data out/*.symbols | uniq"),
		    "600");
}

TEST(default_rate_is_10000_for_events_other_than_clocks)
{
	shell(BUILTIN_NO_RATE "--event page-faults d8");
	assert_has(shell("perf evlist -v -i out/*.perf.data"),
		   "sample_freq }: 10000,");
}

TEST(freq_max_is_the_kernels_limit)
{
	shell(BUILTIN_NO_RATE "--event page-faults --freq max d8");
	assert_same(
		shell("perf evlist -F -i out/*.perf.data | sed 's/.*sample_freq=//'"),
		shell("cat /proc/sys/kernel/perf_event_max_sample_rate"));
}

TEST(count_is_the_number_of_events_for_a_sample)
{
	shell("printf '%%s\\n' \"#!$(command -v puppet) script\" allocate 64 >engine; chmod +x engine");
	shell(BUILTIN_NO_RATE
	      "--event page-faults --count 1 ./engine; mv j all");
	shell(BUILTIN_NO_RATE "--event page-faults --count 8 ./engine");
	assert_same(
		shell("jq -sc '[(.[0].samples / .[1].samples | . > 6 and . < 12), .[1].report.event, .[1].report.all.time_s]' all j"),
		"[true,\"page-faults\",null]");
}

TEST(count_of_a_clock_gives_true_times)
{
	shell(BUILTIN_NO_RATE "--event cpu-clock --count 500000 spin");
	assert_same(shell("jq '.report.all.time_s > 0' j"), "true");
	/*
	 * Each sample must carry its period, or timer ticks that came late
	 * would be missing from the time.
	 */
	assert_has(shell("perf evlist -v -i out/*.perf.data"), "|PERIOD");
}

TEST(no_inherit_leaves_children_out)
{
	shell("printf '#!/bin/sh\\nspin \"$@\"; :' >engine; chmod +x engine;" BUILTIN
	      "./engine");
	assert_same(shell(TOP_FUNCTION "j"), "hot_function");
	assert_lacks(shell(BUILTIN "--no-inherit ./engine; cat j"),
		     "hot_function");
}

TEST(node_that_is_kept_from_its_flags_is_explained)
{
	shell("echo \"child_process.execFileSync(process.execPath, ['$TESTS/workloads/hot.js'], {env: {}})\" >s");
	assert_has(run(BUILTIN "node -e \"$(cat s)\"")->err,
		   "must keep the NODE_OPTIONS that d8-perf sets");
}

TEST(kernel_only_event_says_why_it_has_no_samples)
{
	assert_has(run(BUILTIN "--event cs:u d8")->err,
		   "no samples outside the kernel");
}

TEST(d8_starts_and_stops_the_sampler_within_androids_rules)
{
	assert_keeps_android_rules(BUILTIN "--scope-to-mark-measure d8");
	assert_same(shell("jq -c '[.engine, .samples > 0]' j"),
		    "[\"d8\",true]");
}

static const struct {
	const char *name, *prefix;
} sandboxes[] = {
	{ "no seccomp filter", "" },
	{ "Android's seccomp filter", "/puppet filter android exec" },
};

TEST_ROWS(sampler_works_in_an_empty_root, sandboxes)
{
	shell("cp $(command -v profbox) $(command -v puppet) $(command -v spin) .");
	assert_status(
		run("env -i $(command -v unshare) $([ $(id -u) = 0 ] || echo -r) --root . %s /profbox d8-perf --json j" LOW_RATE
		    "/spin",
		    sandboxes[row].prefix),
		0);
	assert_same(shell(TOP_FUNCTION "j"), "hot_function");
}

/*
 * The sampler opens descriptors for each CPU. A limit of 14 here stands for the
 * usual limit of 1024 on a machine with hundreds of CPUs.
 */
TEST(descriptor_limit_is_raised_for_the_sampler_but_not_the_program)
{
	shell("printf '#!/bin/sh\\nulimit -Sn' >engine; chmod +x engine");

	const struct run *r = run("prlimit --nofile=14: " BUILTIN "./engine");

	assert_status(r, 0);
	assert_same(r->out, "14\n");
	assert_has(run("prlimit --nofile=14 " BUILTIN "./engine")->err,
		   "raise ulimit -Hn");
}

TEST(lost_samples_and_cut_stacks_are_counted)
{
	/* On one CPU all samples go to one ring buffer, which overflows. */
	keep_to_one_cpu();

	struct run *r = start(BUILTIN_NO_RATE
			      "--freq 2000 --timeout 60" NODE_HOT_JS "deep");

	await(r, "warm");
	kill(r->pid, SIGSTOP);
	await(r, "done");
	kill(r->pid, SIGCONT);
	ck_assert_int_eq(finish(r), 0);
	assert_has(r->err, "over 5% of the samples were lost");
	assert_same(
		shell("jq -c '[.lost_samples > 1000, .report.cut_stacks.samples > 100]' j"),
		"[true,true]");
}

TEST(full_disk_stops_the_program_and_leaves_a_readable_part_file)
{
	/*
	 * With several CPUs, the cut could drop the mappings from one ring
	 * buffer and keep the samples from another, which would have no names.
	 */
	keep_to_one_cpu();
	/* Repeated execs fill the ring buffer sooner than samples alone do. */
	shell("printf '#!/bin/sh\\n[ $# = 1 ] && exit; spin; while env true; do :; done' >engine; chmod +x engine");

	const struct run *r = run("prlimit --fsize=100000 " BUILTIN "./engine");

	assert_status(r, 1);
	assert_has(r->err, ".perf.data.part");
	r = run("d8-perf --report out");
	assert_status(r, 0);
	assert_has(r->err, "is unfinished");
	assert_has(r->out, "hot_function");
}

TEST(report_is_the_same_after_a_move_and_without_the_program)
{
	shell("cp $(command -v node) engine;" BUILTIN
	      "./engine $TESTS/workloads/hot.js; mv out moved; rm engine");

	const struct run *r = run("d8-perf --report moved --json again");

	assert_status(r, 0);
	assert_has(r->out, "hotFunction");
	assert_lacks(r->err, "warning:");
	shell("jq -e .report j >a; jq -e .report again | cmp - a; cmp moved/*[0-9][0-9].pb moved/*-2.pb; test -s moved/*-2.html");
}

TEST(perf_map_replaces_a_missing_jitdump)
{
	shell(BUILTIN NODE_HOT_JS "; rm out/*.dump");
	assert_has(run("d8-perf --report out --json j")->err,
		   "names come from the perf map");
	assert_same(shell(TOP_FUNCTION "j"), "hotFunction");
	shell("rm out/*.map");
	assert_has(run("d8-perf --report out --json j")->err,
		   "its code has no names");
	assert_same(shell("jq '.report.unnamed.share > 0.5' j"), "true");
}

TEST(tiers_are_split_on_request_and_folded_stacks_add_up)
{
	shell(BUILTIN "--folded f --event cpu-clock" NODE_HOT_JS);
	assert_same(shell("awk '{ sum += $NF } END { print sum }' f"),
		    shell("jq '.samples + .late_ticks' j"));
	assert_has(shell("grep -o ';plain;hotFunction [0-9]' f"), "hot");
	shell("d8-perf --report out/*.perf.data --split-tiers --folded - >f");
	assert_has(shell("cat f | grep -o ';.hotFunction [0-9]' | sort -u"),
		   ";*hotFunction");
}

TEST(debug_file_is_found_by_build_id)
{
	shell(BUILD_ENGINE
	      "; objcopy --only-keep-debug engine debug; strip engine;" BUILTIN
	      "./engine");
	assert_same(shell(TOP_FUNCTION "j"), "[engine]");
	shell("id=$(readelf -n engine | sed -n 's|.*Build ID: \\(..\\)|\\1/|p');"
	      "install -D debug out/.build-id/$id.debug; rm engine; d8-perf --report out --json j");
	assert_same(shell(TOP_FUNCTION "j"), "hot_function");
}

static const char *const backends[] = { "builtin", "perf" };

TEST_STRINGS(names_never_come_from_a_rebuilt_program, backends)
{
	shell(BUILD_ENGINE
	      "; d8-perf --backend %s --no-inject --perf-data-dir out" LOW_RATE
	      "./engine;" BUILD_ENGINE
	      " -Dhot_function=cold_function; d8-perf --report out --json j",
	      backends[row]);
	assert_same(shell(TOP_FUNCTION "j; ls out | grep -c jitted || :"),
		    "hot_function\n0");
	shell("rm out/*.symbols");
	assert_has(run("d8-perf --report out --json j")->err,
		   "not the file that was recorded");
	assert_same(shell(TOP_FUNCTION "j"), "[engine]");
}

TEST(oversized_symbol_tables_are_skipped_with_a_warning)
{
	shell(BUILD_ENGINE ";" BUILTIN
			   "./engine; truncate -s 256M out/*.symbols");
	/* Set a high byte of sh_size in the section header of .symtab. */
	shell("set -- $(readelf -hSW engine | sed -n 's/.*Start of section headers: *\\([0-9]*\\).*/\\1/p; s/.*\\[ *\\([0-9]*\\)] .symtab .*/\\1/p');"
	      "printf x | dd of=engine bs=1 seek=$(($1 + 64 * $2 + 36)) conv=notrunc");

	const struct run *r = run("d8-perf --report out");

	assert_status(r, 0);
	assert_has(r->err, "over 256 MB");
	assert_has(r->err, "engine is damaged, over 1 GB");
}

TEST(symbols_file_may_have_a_bom_crlf_and_trailing_spaces)
{
	shell(BUILD_ENGINE
	      ";" BUILTIN
	      "./engine; rm engine; sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/ \\r/' out/*.symbols");
	assert_lacks(run("d8-perf --report out --json j")->err, "warning:");
	assert_same(shell(TOP_FUNCTION "j"), "hot_function");
}

TEST(latest_recording_of_a_folder_is_taken)
{
	shell(BUILTIN
	      "d8; cd out; mv *.perf.data d8_1.perf.data; cp d8_1.perf.data d8_1-2.perf.data; cp d8_1.perf.data d8_1-10.perf.data");
	assert_has(run("d8-perf --report out --perf-data-dir other")->err,
		   "using d8_1-10.perf.data, the latest of the folder's 3");
	assert_same(shell("ls other | xargs"), "d8_1-10.html d8_1-10.pb");
}

TEST(recording_is_never_overwritten_by_an_output)
{
	shell(BUILTIN "d8; cp out/*.perf.data copy");
	assert_has(run("d8-perf --report out --json out/*.perf.data")->err,
		   "is the recording");
	assert_status(run("d8-perf --report out --folded out/*.perf.data"), 1);
	shell("cmp copy out/*.perf.data");
}

TEST(unreadable_recording_gives_permission_denied)
{
	shell("touch x.perf.data; chmod 0 x.perf.data");
	assert_has(run("%s d8-perf --report .", unprivileged())->err,
		   "x.perf.data: Permission denied");
}

static const struct refusal refusals[] = {
	{ BUILTIN "--call-graph dwarf d8", 2,
	  "--call-graph dwarf needs --backend perf" },
	{ BUILTIN "--clockid realtime d8", 2, "--clockid realtime needs" },
	{ BUILTIN "--raw-samples d8", 2, "--raw-samples needs" },
	{ BUILTIN "--event cycles,cs d8", 2, "--event cycles,cs needs" },
	{ BUILTIN "-- -a d8", 2, "the argument -a needs" },
	{ BUILTIN "--folded - d8", 2, "stdout belongs to the command" },
	{ "d8-perf --folded no/f d8", 1, "cannot create no/f" },
	{ "d8-perf --report . d8", 2, "runs nothing" },
	{ "d8-perf --report . --scope-to-mark-measure", 2,
	  "--scope-to-mark-measure has no effect with --report" },
	{ "d8-perf --event cs --report .", 2, "--event has no effect" },
	{ "d8-perf --report . --json - --folded -", 2, "only one of --json" },
	{ "d8-perf --report .", 1, "there is no *.perf.data in" },
	{ "d8-perf --report nothing", 1, "cannot read nothing" },
	{ "d8-perf --report /etc/passwd", 1, "line 1, is no folded stack" },
	{ "d8-perf --report /bin/sh", 1, "is not a perf.data file" },
	{ "d8-perf --report /dev/zero", 1, "is not a regular file" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	assert_refused("env", &refusals[row]);
}
