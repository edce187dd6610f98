/* The five comparisons have the same flags, words, JSON keys and statuses. */
#include "tests/support/test.h"

/* It names a function, a zone, a workload or a trace. */
#define NAME "a|`b`<i>@c"

#define PYTHON "/usr/bin/python3 -S $TESTS/workloads/"

/*
 * Each script stores run number $i, which takes $s seconds, of the side $side.
 *
 * tp-bench has no stored input, so a scripted shell gives its load times. Every
 * other load is slower and larger by far, which keeps the wall-clock time and
 * the peak memory within their noise.
 */
static const struct applet {
	const char *name, *store, *report;
} applets[] = {
	{ "d8-perf", "echo \"$name ${s}000\" >$side/$i.folded",
	  "d8-perf --report new" },
	{ "gil-trace", PYTHON "gil-recording.py \"$name\" $s >$side/$i.gilrec",
	  "gil-trace --report new" },
	{
		"tp-bench",
		"touch \"$name\"; echo $s.00 >>$side/times; cp shell $side/trace_processor_shell",
		"tp-bench --no-heap --runs 3 --warmup 0 --out new a*",
	},
	{ "tracy-capture-run",
	  PYTHON "tracy-recording.py one_zone \"$name\" $s >$side/$i.tracyrec",
	  "tracy-capture-run --report new" },
	{
		"utrace-gather",
		"mkdir -p \"r/$name\"; printf '0,0,0,start_x,\\n0,0,%s,end_x,\\n' ${s}00000000$i >\"r/$name/trace_${name}_${side}_$i.csv\"",
		"utrace-gather compare --results r --event-start start_x --alias-b new",
	},
};

static const char scripted_shell[] =
	"#!/bin/sh\n"
	"case $* in *--version) exit 1;; esac\n"
	"echo >>loads; echo >>$0.loads\n"
	"odd=$(($(wc -l <loads) % 2)) n=$((($(wc -l <$0.loads) - 1) % 3 + 1))\n"
	"exec puppet sleep $((odd * 30)) allocate $((1 + odd * 8))"
	" warn \"Trace loaded: 1.00 MB in $(sed -n ${n}p ${0%/*}/times)s\" read\n";

static void store_runs(const struct applet *applet, const char *old,
		       const char *new)
{
	write_file("shell", scripted_shell, strlen(scripted_shell));
	shell("chmod +x shell; name='" NAME "';"
	      "store() { side=$1 i=0; mkdir $side; for s in $2; do %s; i=$((i + 1)); done; };"
	      "store old '%s'; store new '%s'",
	      applet->store, old, new);
}

/* The limit is far beyond what a busy machine does to tp-bench's own clock. */
#define LIMIT "--fail-over 1000"

static const struct outcome {
	const char *name, *old, *new, *flags, *word, *percent;
	int status;
} outcomes[] = {
	{ "same", "1 1 1", "1 1 1", LIMIT " --strict", "same", "+0.0", 0 },
	{ "faster", "2 2 2", "1 1 1", LIMIT " --strict", "faster", "-50.0", 0 },
	{ "no limit", "1 1 1", "20 20 20", "", "slower", "+1900.0", 0 },
	{ "within", "1 1 1", "2 2 2", LIMIT " --strict", "slower", "+100.0",
	  0 },
	{ "over", "1 1 1", "20 20 20", LIMIT " --strict", "slower", "+1900.0",
	  3 },
	{ "noisy", "1 1 1", "1 1 58", LIMIT, "inconclusive", "+1900.0", 0 },
	{ "noisy and strict", "1 1 1", "1 1 58", LIMIT " --strict",
	  "inconclusive", "+1900.0", 1 },
};

static void check_outcome(const struct applet *applet, const struct outcome *o)
{
	char expected[256];

	store_runs(applet, o->old, o->new);

	const struct run *r =
		run("%s --baseline old %s --json j --markdown m >text",
		    applet->report, o->flags);

	assert_status(r, o->status);
	snprintf(expected, sizeof expected, "%s %s\n%s %s", o->word, o->percent,
		 o->word, o->percent);
	ck_assert_msg(
		!strcmp(shell("sed -nE 's/^[*]{0,2}([A-Z][a-z]+):[*]{0,2} .+ is [0-9.]+ [a-z]+, against [0-9.]+ [a-z]+ in the baseline [(](.*)%%[)]$/\\L\\1 \\2/p' text m"),
			expected),
		"%s:\n%.3000s", o->name, shell("cat text m"));
	snprintf(expected, sizeof expected, "[\"%s\",%.0f,%s,%s,%d]", o->word,
		 strtod(o->percent, NULL), o->status == 3 ? "true" : "false",
		 strcmp(o->word, "inconclusive") ? "true" : "false", o->status);
	assert_same(
		shell("jq -c '[(.comparison | .verdict, (.change_percent | round) + 0, .over_limit, .all_judged), .exit_status]' j"),
		expected);
	assert_same(
		shell("jq '.comparison | .name == .figures[0].name and .verdict == .figures[0].verdict and (.old_s // .old_count) > 0' j"),
		"true");
}

TEST_LABELLED(outcome_reads_the_same, LENGTH(applets) * LENGTH(outcomes),
	      applets[(size_t)row / LENGTH(outcomes)].name)
{
	check_outcome(&applets[(size_t)row / LENGTH(outcomes)],
		      &outcomes[(size_t)row % LENGTH(outcomes)]);
}

TEST_ROWS(markdown_on_stdout_renders_a_name_as_text, applets)
{
	store_runs(&applets[row], "1 1 1", "20 20 20");

	const struct run *r = run("%s --baseline old " LIMIT " --markdown - >m",
				  applets[row].report);
	const char *html = shell("cmark-gfm --unsafe -e table m");

	assert_status(r, 3);
	assert_has(r->err, "Slower: ");
	assert_same(shell("sed -n '1s/# //p' m"), applets[row].name);
	assert_has(html, "<td align=\"right\">+1900.0%</td>");
	assert_has(html, "limit of 1000% is <strong>crossed");
	assert_has(html, "a|`b`&lt;i&gt;@c");
	assert_lacks(
		shell("cmark-gfm --unsafe -e table m | sed 's/<code>[^<]*<.code>//g'"),
		"@c");
}

/* The last applet always compares. */
TEST_LABELLED(markdown_without_a_baseline_has_the_report, LENGTH(applets) - 1,
	      applets[row].name)
{
	store_runs(&applets[row], "", "1 1 1");
	shell("%s --quiet --markdown m --json j", applets[row].report);
	assert_same(shell("jq -c '[has(\"comparison\"), .comparison]' j"),
		    "[true,null]");
	assert_has(shell("cmark-gfm --unsafe -e table m"), "a|`b`&lt;i&gt;@c");
	assert_refused(applets[row].report,
		       &(struct refusal){ "--fail-over 5", 2,
					  "--fail-over needs a --baseline" });
	assert_refused(applets[row].report,
		       &(struct refusal){ "--strict", 2,
					  "--strict needs a --baseline" });
}

static const struct refusal refusals[] = {
	{ "--markdown - --json -", 2, "can write to stdout" },
	{ "--markdown x --json ./x", 1, "x is named for two outputs" },
	{ "--markdown no/m", 1, "cannot create no/m" },
	{ "--fail-over -1", 2, "--fail-over takes a percentage" },
};

TEST_ROWS(bad_outputs_are_refused, applets)
{
	char command[256];

	store_runs(&applets[row], "1 1 1", "1 1 1");
	snprintf(command, sizeof command, "%s --baseline old",
		 applets[row].report);
	for (size_t i = 0; i < LENGTH(refusals); i++)
		assert_refused(command, &refusals[i]);
	assert_status(run("%s --markdown /dev/full", command), 1);
}
