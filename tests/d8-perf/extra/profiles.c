/* What other programs make of d8-perf's results: perf, pprof and Chromium. */
#include "tests/support/test.h"

#define BUILTIN                                                                \
	"d8-perf --backend builtin --perf-data-dir out --json j --freq 2000 "
#define COMPILE_TYPESCRIPT " node $TESTS/workloads/compile.js %s/typescript"
#define BROWSE "node $TESTS/support/browser.js out/*.html "

/* A JavaScript function from a name to the middle of its widest frame. */
static const char point_of_frame[] =
	"(name => rows.flatMap((row, y) => row.map(box => ({...box, y})))"
	".filter(box => names[functions[functionOf(box.frame.node)][0]] == name)"
	".sort((a, b) => b.width - a.width).map(({x, y, width}) => "
	"[graph.getBoundingClientRect().x + x + width / 2, graph.getBoundingClientRect().y + y * ROW + 9])[0])";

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

TEST(flame_graph_leaves_no_gap_for_narrow_frames)
{
	shell(BUILTIN COMPILE_TYPESCRIPT, suite_cache());
	shell(BROWSE
	      "key i click 20,100 print \"document.getElementById('tip').hidden\" "
	      "print 'Math.round(rows[1].reduce((sum, box) => sum + box.width, crowds.find(([depth]) => depth == 1)?.[2] ?? 0)) - graph.clientWidth' >seen");
	await_orphans();
	assert_same(shell("xargs <seen"), "true 0");
}

TEST(flame_graph_zooms_searches_and_inverts)
{
	shell(BUILTIN "node $TESTS/workloads/hot.js hostile '</title><!--'");
	shell(BROWSE
	      "move \"%s('</script>')\" "
	      "print \"document.getElementById('tip').textContent\" "
	      "click \"%s('otherFunction')\" "
	      "print 'rows.filter(row => row.length > 1).length < 30 && focus.weight < root.weight / 3' "
	      "key Escape print 'focus === root' "
	      "key / type '</script>' "
	      "print \"document.getElementById('matches').textContent\" "
	      "click \"invert.getBoundingClientRect().x + 5, invert.getBoundingClientRect().y + 5\" "
	      "print '[1, 2].map(y => names[functions[functionOf(rows[y][0].frame.node)][0]]).join()' "
	      "print document.title >seen",
	      point_of_frame, point_of_frame);
	await_orphans();

	const char *share = shell(
		"printf %%.2f%%%% $(jq '.report.functions[] | select(.name == \"</script>\").total.share * 100' j)");

	assert_same(
		shell("sed 's|^/.*/||; s/%s.*/SHARE/; /^Self/d; s/^node .*js//' seen",
		      share),
		"</script>\nhot.js:48\nJavaScript\nTotal: SHARE\ntrue\ntrue\nMatched: SHARE\n"
		"hotFunction,</script>\n hostile '</title><!--'");
}
