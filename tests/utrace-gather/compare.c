/* compare and details, on Mesa's real rows with made-up times. */
#include "tests/utrace-gather/results.h"

#define DETAILS "utrace-gather details --results r --trace-name w --alias a "
#define CHANGED                                                                \
	"jq -c '[.events[] | select(.verdict != \"unchanged\") | [.workload, .index, .verdict, .b.mean_ns - .a.mean_ns]]' j"

static const struct {
	const char *name;
	const char *option, *frames;
	int loops;
} modes[] = {
	{ "default", "", "frames=1", 5 },
	{ "not merged", "--loops-merged false", "frames=1", 3 },
	{ "merged", "--loops-merged True", "frames=7", 1 },
};

/* A render pass spans seven rows of 1000 ns each. */
TEST_ROWS(known_changes_are_reported_exactly, modes)
{
	write_results("one", "a b", modes[row].loops, "%s", modes[row].frames);
	write_results("one", "b", modes[row].loops, "%s pass=2 extra=-700",
		      modes[row].frames);
	write_results("two", "a", modes[row].loops, "%s", modes[row].frames);
	write_results("two", "b", modes[row].loops, "%s pass=0 extra=3500",
		      modes[row].frames);

	const struct run *r = run(COMPARE "--json j %s", modes[row].option);

	assert_status(r, 0);
	assert_same(r->err, "");
	assert_same(
		strstr(r->out, "TOTAL:"),
		"TOTAL: 24 \u2207 1.66667%\nTOTAL HELPED: 1 \u0394 -10.0% (where 'b' is faster than 'a')\n"
		"TOTAL HURT: 1 \u2207 50.0% (where 'b' is slower than 'a')\nFILTER: None\n");
	assert_has(
		r->out,
		"Most hurt, by time:\n[two] start_render_pass [0] 7.00 us to 10.5 us, +50.0%");
	assert_same(shell(CHANGED),
		    "[[\"one\",2,\"helped\",-700],[\"two\",0,\"hurt\",3500]]");
	assert_has(run(COMPARE "--fail-over 1.6%% %s", modes[row].option)->err,
		   "the significant changes is 1.7% over");
	/* The second workload is 4.17% slower. */
	assert_status(run(COMPARE "--fail-over 4.1 %s", modes[row].option), 3);
	assert_status(run(COMPARE "--fail-over 4.2 %s", modes[row].option), 0);
}

/* With three loops, 240 of 2400 are expected: the limit allows for chance. */
static const struct {
	const char *name;
	int loops, flagged_max;
} noise_limits[] = { { "3 loops", 3, 290 }, { "5 loops", 5, 48 } };

TEST_ROWS(noise_alone_is_flagged_within_the_level, noise_limits)
{
	const int loops = noise_limits[row].loops;

	write_results("w", "a b", loops, "frames=200 noise=500");
	shell(COMPARE "--json j");
	ck_assert_int_eq(strtol(shell("jq .total.events j"), NULL, 10), 2400);

	const long flagged =
		strtol(shell("jq '.helped.events + .hurt.events' j"), NULL, 10);

	ck_assert_int_le(flagged, noise_limits[row].flagged_max);
	ck_assert_int_gt(flagged, 0);
}

TEST(too_few_loops_and_zero_times_are_warned_of)
{
	write_results("w", "a b", 2, "frames=1");
	assert_has(run(COMPARE)->err,
		   "too few loops for anything to be significant");
	shell("for file in r/w/*; do cp $TESTS/data/turnip-26.1.6.csv $file; done");
	assert_has(run(COMPARE)->err, "every time is 0");
	assert_has(shell(COMPARE), "TOTAL: 18 \u2207 0.00000%");
}

TEST(workload_with_unequal_events_is_named_and_the_rest_compared)
{
	write_results("good", "a b", 3, "frames=1");
	write_results("odd", "a", 3, "frames=1");
	write_results("odd", "b", 3, "frames=2");
	write_results("single", "a", 3, "frames=1");

	const struct run *r = run(COMPARE);

	assert_status(r, 0);
	assert_has(r->err,
		   "odd is left out: it has 12 events in 'a' and 24 in 'b'");
	assert_has(r->err, "single is left out: it has no loops of 'b'");
	assert_has(r->out, "TOTAL: 12 ");
}

TEST(cut_loop_is_left_out_even_if_it_is_the_first)
{
	write_results("w", "a b", 4, "frames=1");
	shell("truncate -s 4096 r/w/trace_w_a_0.csv");

	const struct run *r = run(COMPARE "--json j --filter 'drawCount == 0'");

	assert_has(r->err, "w, a: files that are cut short: 1");
	assert_has(r->err, "w, a: loops left out");
	assert_same(
		shell("jq -c '[.total.events, .workloads[0].a.loops, .workloads[0].a.unusable_lines]' j"),
		"[12,3,1]");
}

TEST(many_workloads_and_devices_are_each_found)
{
	shell("mkdir r; cd r; seq 3000 | xargs mkdir; seq 3000 | awk '{ for (i = 0; i < 3; i++) {"
	      "file = $1 \"/trace_\" $1 \"_\" substr(\"abc\", i + 1, 1) \"_0.csv\";"
	      "print \"0,0,0,start_x,\\n0,0,\" $1 * (i + 1) \",end_x,\" >file; close(file) } }'");
	assert_has(shell(COMPARE "--event-start start_x --quiet"),
		   "TOTAL: 3000 \u2207 100.00000%");
	shell("mkdir r/w; seq 4096 | sed 's/.*/0,0,0,start_x,ctx=&/' >x; sed s/0,start/7,end/ x | cat x - >r/w/trace_w_a_0.csv");
	assert_same(shell(DETAILS "--event-start start_x | grep -c ': 7 ns'"),
		    "4096");
	shell("echo 0,0,0,x,ctx=0 >>r/w/trace_w_a_0.csv");
	assert_has(run(DETAILS "--event-start start_x")->err,
		   "has over 4096 devices");
}

static const char *details(const char *rows, const char *options)
{
	shell("mkdir -p r/w; printf '%s' >r/w/trace_w_a_0.csv", rows);
	return shell(
		DETAILS
		"--event-start start_x %s --json - | jq -c '[.events[] | [.measurements_ns, .params.n]], .read.unpaired_rows'",
		options);
}

TEST(events_nest_and_devices_do_not_mix)
{
	assert_same(
		details("0,0,1,end_x,\n0,0,1,start_x,n=lost, \n0,0,10,start_x,n=outer, \n0,0,12,start_x,\n0,0,15,end_x,n=inner, \n0,0,20,end_x,\n",
			""),
		"[[[10],\"outer\"],[[3],\"inner\"]]\n2");
	assert_same(
		details("0,0,1,start_x,\nframe,batch,time_ns,event,\n0,0,5,end_x,\n0,0,6,start_x,\n0,0,8,end_x,\n",
			""),
		"[[[2],null]]\n2");
	assert_same(
		details("0,0,1,start_x,n=b, ctx=1\n0,0,2,start_x,n=a, ctx=0\n0,0,5,end_x,ctx=1\n0,0,9,end_x,ctx=0\n",
			""),
		"[[[7],\"a\"],[[4],\"b\"]]\n0");
	assert_same(details("0,0,1,start_x,\n1,0,4,start_x,\n2,0,9,start_x,\n",
			    "--event-end start_x"),
		    "[[[3],null],[[5],null]]\n2");
	assert_same(details("0,0,9,start_x,\n0,0,0,end_x,\n", ""),
		    "[[[],null]]\n0");
}

static const struct {
	const char *file, *event, *query, *expected;
} files[] = {
	{ "anv-26.1.6", "intel_begin_blorp", ".events[0].params.op",
	  "SLOW_COLOR_CLEAR" },
	{ "freedreno-gl-26.1.6", "start_render_pass", ".events[0].params.binh",
	  "720" },
	{ "turnip-25.0.7", "start_render_pass", ".events[0].params | length",
	  "0" },
	{ "turnip-26.1.6", "start_render_pass",
	  ".events[0].params | .width + .tilingDisableReason",
	  "256Autotune selected sysmem" },
	{ "turnip-26.1.6-aborted", "start_gmem_clear",
	  ".read | .cut_files + .unusable_lines", "2" },
	{ "turnip-26.1.6-freetext", "start_cmd_buffer",
	  ".events[0].params | .appName + .engineName",
	  "My \"Game\", v2Unknown" },
	{ "turnip-26.1.6-freetext", "start_cmd_buffer_annotation",
	  ".events[3].params | .str + .command_buffer_handle",
	  "shadow,\"pass=1\nline293825373801568" },
	{ "turnip-26.1.6-splitrow", "start_draw_ib_sysmem",
	  "[.events[].params.command_buffer_handle] | unique[]",
	  "93825157761328" },
	{ "turnip-26.1.6-twodevices", "start_render_pass",
	  "[.events[].frame] | join(\"\")", "012012" },
};

TEST_ROWS_BY(real_file_is_read_whole_however_it_was_saved, files, file)
{
	shell("mkdir -p r/w; cp $TESTS/data/%s.csv r/w/trace_w_a_0.csv;" DETAILS
	      "--event-start %s --json j",
	      files[row].file, files[row].event);
	assert_same(shell("jq -r '%s' j", files[row].query),
		    files[row].expected);
	assert_same(shell("jq '.events | length' j"),
		    shell("grep -c ,%s, r/w/*", files[row].event));
	assert_same(
		shell("jq '.read | .unusable_lines - .cut_files + .unpaired_rows' j"),
		"0");
	shell("sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' r/w/*;" DETAILS
	      "--event-start %s --json again; cmp j again",
	      files[row].event);
	shell("tr '\\n' '\\r' <$TESTS/data/%s.csv >r/w/trace_w_a_0.csv;" DETAILS
	      "--event-start %s --json again; cmp j again",
	      files[row].file, files[row].event);
}

static const char *const spellings[] = {
	"sub dir_game two.rdc",	     "sub dir/game two.rdc",
	"./sub dir/game two.rdc",    "/sub dir/game two.rdc",
	"\"sub dir\\game two.rdc\"",
};

TEST_STRINGS(trace_name_may_be_spelled_as_in_the_list, spellings)
{
	write_results(spellings[0], "a", 1, "frames=1");
	assert_has(shell(DETAILS
			 "--event-start start_render_pass --trace-name '%s'",
			 spellings[row]),
		   "[sub dir_game two.rdc] start_render_pass [11]");
}

TEST(blank_line_may_land_anywhere_up_to_the_parameters)
{
	static const char rows[] =
		"10,2,100,start_x,n=1, \n10,2,130,end_x,n=2, \n";

	shell("mkdir -p r/w");
	for (size_t at = strlen("10,2,100,start_x,n=1, ");
	     at <= strlen(rows) - strlen("n=2, \n"); at++) {
		char split[sizeof rows + 1];

		snprintf(split, sizeof split, "%.*s\n%s", (int)at, rows,
			 rows + at);
		write_file("r/w/trace_w_a_0.csv", split, sizeof rows);
		assert_same(
			shell(DETAILS "--event-start start_x 2>&1"),
			"[w] start_x [0] in frame 10: 30 ns, the mean of 1\n    n=2");
	}
}

TEST(lines_that_are_not_rows_are_counted)
{
	write_results("w", "a", 1, "frames=1");
	shell("{ echo a driver speaks; head -c 999999 /dev/zero; echo 1,2,3,start_render_pass,; printf %%0999999d 1; echo; cat r/w/*; } >x; mv x r/w/*");
	assert_same(
		shell(DETAILS
		      "--event-start start_render_pass --json - | jq -c '.read | [.events, .unusable_lines]'"),
		"[12,3]");
}

static const struct {
	const char *name;
	const char *rows, *expected;
} shapes[] = {
	{ "blanks", "0 , 0 , 1 , start_x , n=a b , m=1 , \n0,0,3,end_x,\n",
	  "[[[2],\"a b\"]]\n0" },
	{ "Gallium line", "0,0,1,start_x,\nm=1, n=2\n0,0,3,end_x,\n",
	  "[[[2],\"2\"]]\n0" },
	{ "newline in a value",
	  "0,0,1,start_x,m=a\nb, n=2, ctx=0\n0,0,3,end_x,ctx=0\n",
	  "[[[2],\"2\"]]\n0" },
	{ "key that ends in ctx", "0,0,1,start_x,n=1, gl_ctx=5\n0,0,3,end_x,\n",
	  "[[[2],\"1\"]]\n0" },
	{ "damaged row after it",
	  "0,0,1,start_x,n=1, \n0,0,2E+0,y,m=0, n=2, \n0,0,3,end_x,\n",
	  "[[[2],\"1\"]]\n0" },
};

TEST_ROWS(parameters_stay_with_their_row, shapes)
{
	assert_same(details(shapes[row].rows, ""), shapes[row].expected);
}

static const struct {
	const char *name;
	const char *damage, *warning;
} damages[] = {
	{ "spreadsheet number",
	  "sed -i '3s/^/0,0,1.5E+9,start_y,n=1, \\n/' $file",
	  "1; the first is r/w/trace_w_a_1.csv:3: a row starts with FRAME" },
	{ "NUL bytes", "sed -i '4,5s/^/\\x00\\n/' $file",
	  "2; the first is r/w/trace_w_a_1.csv:4: it has NUL bytes" },
	{ "cut short", "head -n 5 $file | head -c -4 >x; mv x $file",
	  "1; the first is r/w/trace_w_a_1.csv:5: it is cut short" },
};

TEST_ROWS(first_unusable_line_is_named_with_its_cause, damages)
{
	write_results("w", "a", 3, "frames=1");
	shell("file=r/w/trace_w_a_1.csv; %s", damages[row].damage);
	assert_has(run(DETAILS "--event-start start_render_pass")->err,
		   damages[row].warning);
}

TEST(table_has_the_scripts_columns_and_no_formulas)
{
	shell("mkdir -p r/=w; for i in 0 1 2; do for side in 'a 100 y' 'b 9'$i' -1'; do set -- $side;"
	      "printf '0,0,0,start_x,label=@\"q\", n=%%s, \\n0,0,%%s,end_x,\\n' $3 $2 >r/=w/trace_=w_$1_$i.csv; done; done");
	assert_same(
		shell(COMPARE "--event-start start_x --csv - | tr '\\t' '|'"),
		"\"workload\"|\"event_idx\"|\"event_name\"|\"mean_a\"|\"mean_b\"|\"mean_diff\"|\"ks_statistic\"|\"pvalue\"|\"label\"|\"n\"|\"n_a\"|\"n_b\"\n"
		"\"'=w\"|\"0\"|\"start_x\"|\"100\"|\"91\"|\"-9\"|\"1.0\"|\"0.1\"|\"'@\"\"q\"\"\"|\"y\"|\"y\"|\"-1\"");
}

TEST(filter_takes_an_event_that_passes_on_either_side)
{
	write_results("w", "a b", 3, "frames=1");
	shell("sed -i '0,/drawCount=0/s//drawCount=11/' r/w/*_b_*");
	assert_has(shell(COMPARE
			 "--all --filter \"int(params['drawCount']) > 10\""),
		   "    a: drawCount=0\n    b: drawCount=11\n\nTOTAL: 1 ");
}

static const struct refusal refusals[] = {
	{ COMPARE "--alias-b c", 1,
	  "r has no alias 'c'; there are: a, a_1, b" },
	{ COMPARE "--event-start start_renderpass", 1,
	  "no event is called 'start_renderpass'; there are: start_cmd_buffer, " },
	{ COMPARE "--event-end end", 1,
	  "--event-end: no event is called 'end'; there are" },
	{ COMPARE "--event-start end_render_pass", 1, "give --event-end" },
	{ COMPARE "--loops-merged maybe", 2, "takes true or false" },
	{ COMPARE "--results r/w", 1, "has no NAME/trace_NAME_ALIAS_LOOP.csv" },
	{ COMPARE "--results gone", 1, "cannot read --results gone" },
	{ COMPARE "--filter 'width < 0' --csv c", 1,
	  "matches none of the 12 events" },
	{ COMPARE "--fail-over many", 2, "takes a percentage" },
	{ COMPARE "--csv - --json -", 2, "only one of" },
	{ COMPARE "--html no/h", 1, "cannot create no/h" },
	{ DETAILS "--event-start x --trace-name v", 1,
	  "r has no trace 'v'; there are: w" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, message)
{
	write_results("w", "a a_1 b", 3, "frames=1");
	assert_refused("env", &refusals[row]);
}

TEST(events_without_a_time_are_not_blamed_on_a_filter)
{
	shell("mkdir -p r/w; printf '0,0,9,start_x,\\n0,0,1,end_x,\\n' | tee r/w/trace_w_a_0.csv >r/w/trace_w_b_0.csv");
	assert_has(run(COMPARE "--event-start start_x")->err,
		   "there is nothing to compare");
}

TEST(bad_filter_is_pointed_at)
{
	write_results("w", "a b", 3, "frames=1");

	const struct run *r = run(COMPARE "--filter 'width >> 3'");

	assert_status(r, 2);
	assert_same(
		r->err,
		"utrace-gather: --filter, column 8: expected a value\n  width >> 3\n         ^\n");
	r = run(COMPARE "--filter 'draws > 3'");
	assert_status(r, 1);
	assert_has(
		r->err,
		"column 1: there is no parameter 'draws'; there are: maxSamples, ");
}
