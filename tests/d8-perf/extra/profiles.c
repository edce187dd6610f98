/* What other programs make of d8-perf's results: perf, pprof and Chromium. */
#include "tests/support/test.h"

#define BUILTIN                                                                \
	"d8-perf --backend builtin --perf-data-dir out --json j --freq 2000 "
#define COMPILE_TYPESCRIPT " node $TESTS/workloads/compile.js %s/typescript"
#define BROWSE "node $TESTS/support/browser.js out/*.html "

const char *suite_prepare(void)
{
	char path[4096];

	snprintf(path, sizeof path, "%s/typescript", suite_cache());
	if (access(path, F_OK))
		return "TypeScript is not in the cache; make test-all fetches it with npm";
	return suite_need_perf();
}

/*
 * Each file gets one line for each sample, so comm counts the samples that
 * d8-perf and perf name alike.
 */
TEST(javascript_leaves_are_named_as_perf_names_them)
{
	shell("d8-perf --backend perf --split-tiers --freq 2000 --perf-data-dir out --json j" COMPILE_TYPESCRIPT,
	      suite_cache());
	shell("perf --buildid-dir /dev/null script -i out/*.jitted -G -F ip,sym | "
	      "sed -nE 's/^ *[0-9a-f]+ (JS|LazyCompile|InterpretedFunction|Eval|Script|Function)://p' >theirs;"
	      "jq -r '.report.functions[] | select(.kind == \"javascript\") | range(.self.samples) as $_ |"
	      "\"\\(.name | rtrimstr(\"(anonymous)\")) \\(.file // \"\"):\\(.line):\\(.column)\"' j >ours;"
	      "sort -o ours ours; sort -o theirs theirs");

	const long all = strtol(shell("wc -l <theirs"), NULL, 10);
	const long same =
		strtol(shell("comm -12 ours theirs | wc -l"), NULL, 10);

	printf("%ld of %ld JavaScript leaves have perf's name\n", same, all);
	fflush(stdout);
	ck_assert_int_gt(all, 200);
	ck_assert_int_ge(same * 100, all * 99);
}

TEST(pprof_agrees_with_our_table)
{
	shell(BUILTIN COMPILE_TYPESCRIPT, suite_cache());
	shell("HOME=$PWD go tool pprof -top -nodefraction=0 -nodecount=99999 -sample_index=samples out/*.pb 2>errors |"
	      "sed -nE 's/^ *([0-9]+) +[^ ]+%% +[^ ]+%% +([0-9]+) +[^ ]+%%  (.*)/\\1 \\2 \\3/p' | sort >theirs;"
	      "jq -r '.report.functions[] | \"\\(.self.samples) \\(.total.samples) \\(.label)\"' j | sort >ours");
	assert_same(shell("diff ours theirs | head; cat errors"), "");
	ck_assert_int_gt(strtol(shell("wc -l <ours"), NULL, 10), 1000);
}

TEST(pprof_has_our_lines_and_threads)
{
	shell(BUILTIN "node $TESTS/workloads/lines.js worker");
	assert_same(
		shell("HOME=$PWD go tool pprof -top -lines -cum -sample_index=samples -tagfocus=thread=main out/*.pb |"
		      "grep -E ' (parseAll|spinInWorker) ' | head -n 1 | grep -o 'lines.js.*'"),
		shell("echo lines.js:$(grep -n 'the slow line' $TESTS/workloads/lines.js | cut -d: -f1)"));
	assert_has(shell("HOME=$PWD go tool pprof -tags out/*.pb"), "Worker");
}

/* lib/extra/viewer.c tests the page itself; this is about what d8-perf puts in.
 */
TEST(page_of_a_real_run_agrees_with_the_report)
{
	shell(BUILTIN "node $TESTS/workloads/hot.js hostile '</title><!--'");
	shell(BROWSE
	      "print document.title key / type '</script>' key Enter "
	      "print 'new Promise(done => setTimeout(done, 500)).then(() => document.body.innerText)' >seen");
	await_orphans();
	assert_has(shell("head -n 1 seen"), "hot.js hostile '</title><!--'");
	assert_has(
		shell("cat seen"),
		shell("printf %%.2f%%%% $(jq '.report.functions[] | select(.name == \"</script>\").total.share * 100' j)"));
	assert_has(shell("cat seen"), "hotFunction(500);");
}

TEST(pprof_counts_each_sample_of_folded_stacks)
{
	shell("printf 'a;b 30\\na 10\\n' >p.folded; d8-perf --report p.folded");
	assert_has(
		shell("HOME=$PWD go tool pprof -top -sample_index=samples p.pb"),
		"of 40 total");
}

TEST(page_jumps_to_the_longest_block)
{
	shell(BUILTIN "node $TESTS/workloads/blocks.js");
	shell(BROWSE
	      "key m print 'new Promise(done => setTimeout(done, 500)).then(() => "
	      "document.getElementById(\"marks\").selectedOptions[0].text + location.hash)' >seen");
	await_orphans();
	assert_has(shell("cat seen"), "Blocked by longBlock: ");
	assert_has(shell("cat seen"), "range=");
}
