/* --report on a .cpuprofile, folded stacks and an .inspector, whole and
 * damaged. */
#include "tests/support/test.h"

/* f runs for 3 ms on two lines and calls parse for 2 ms; V8 idles for 10 ms. */
static const char profile[] =
	"{\"nodes\":["
	"{\"id\":1,\"callFrame\":{\"functionName\":\"(root)\",\"url\":\"\",\"lineNumber\":-1},\"children\":[2,4]},"
	"{\"id\":2,\"callFrame\":{\"functionName\":\"f</script>\\\"\377\",\"url\":\"file:///a%20b.js\",\"lineNumber\":4,\"columnNumber\":9},"
	"\"children\":[3],\"positionTicks\":[{\"line\":6,\"ticks\":1},{\"line\":7,\"ticks\":2}]},"
	"{\"id\":3,\"callFrame\":{\"functionName\":\"parse\",\"url\":\"\",\"lineNumber\":-1}},"
	"{\"id\":4,\"callFrame\":{\"functionName\":\"(idle)\",\"url\":\"\",\"lineNumber\":-1}}],"
	"\"startTime\":1000,\"endTime\":16500,\"samples\":[2,2,4,3,2],\"timeDeltas\":[500,1000,1000,10000,2000]}";

static const struct {
	const char *name, *maker, *path;
} savings[] = {
	{ "as V8 writes it", "cp p p.cpuprofile", "p.cpuprofile" },
	{ "under another name", ":", "p" },
	{ "in a folder", "mkdir d; cp p d/p.cpuprofile", "d" },
	{ "with a BOM and CRLF",
	  "{ printf '\\357\\273\\277'; sed 's/,/,\\r\\n  /g' p; } >p.json",
	  "p.json" },
};

static const struct {
	const char *path, *shown;
} package_files[] = {
	{ "/a/node_modules/p/i.js", "  p/i.js:7\n" },
	{ "/node_modules/p/node_modules/@scope/long-package-name/dist/cjs/index.js",
	  "  @scope/long-package-name/dist/cjs/index.js:7\n" },
	{ "/my_node_modules/i.js", "  /my_node_modules/i.js:7\n" },
};

TEST_ROWS_BY(file_of_a_package_starts_with_its_name, package_files, path)
{
	write_file("p", profile, strlen(profile));
	assert_has(shell("sed -i 's|/a%%20b.js|%s|' p; d8-perf --report p",
			 package_files[row].path),
		   package_files[row].shown);
}

TEST(preloaded_script_is_not_listed_as_the_programs)
{
	write_file("p", profile, strlen(profile));
	assert_has(shell("d8-perf --report p"), "The program's JavaScript");
	shell("sed -i 's|/a%%20b.js|/tmp/d8-perf-preload-1.cjs|' p");
	assert_has(shell("d8-perf --report p"), "Functions, by total");
}

TEST(self_time_of_a_timer_is_blamed_on_its_callback)
{
	write_file("p", profile, strlen(profile));
	assert_lacks(run("d8-perf --report p")->err, "callback");
	shell("sed -i 's|file:///a%%20b.js|node:internal/timers|' p");
	assert_has(run("d8-perf --report p")->err,
		   "warning: the 60% in node's f");
}

TEST_ROWS(cpuprofile_gives_times_lines_and_kinds, savings)
{
	write_file("p", profile, strlen(profile));
	shell("%s; d8-perf --report %s --json j --folded f --html page.html",
	      savings[row].maker, savings[row].path);
	assert_same(
		shell("jq -c '.report | .all.time_s, (.functions[] | [.name, .kind, .file, .line, .column, "
		      ".self.time_s, .charged.time_s, (.lines | map([.line, .samples]))])' j"),
		"0.005\n"
		"[\"f</script>\\\"ÿ\",\"javascript\",\"/a b.js\",5,10,0.003,0.005,[[7,2],[6,1]]]\n"
		"[\"parse\",\"native\",null,null,null,0.002,0,[]]");
	assert_same(shell("cat f"),
		    "f</script>\"\377 3\nf</script>\"\377;parse 2");
	assert_same(
		shell("grep -c 'f</script>' page.html || grep -c 'f.u003c/script>' page.html"),
		"0\n1");
}

static const struct {
	const char *name, *damage, *message;
} damages[] = {
	{ "cut short", "head -c 200",
	  "is not a whole .cpuprofile: it is cut short, at byte 200" },
	{ "empty", "head -c 0", "it is cut short" },
	{ "two joined", "sed '$a{}'", "more text follows its end" },
	{ "other JSON", "sed 's/.*/{\"traceEvents\":[]}/'",
	  "it has no \"nodes\"" },
	{ "UTF-16", "iconv -f latin1 -t utf-16", "must be UTF-8 text" },
	{ "unknown node", "sed 's/\\[2,2,4/[2,2,9/'",
	  "a sample is of a node that it does not have" },
	{ "missing time", "sed 's/500,1000,1000/500,1000/'",
	  "differ in length" },
	{ "node is its own parent",
	  "sed 's/\"children\":.3./\"children\":[2,3]/'", "form a loop" },
	{ "text for a number", "sed 's/\"id\":3/\"id\":\"3\"/'",
	  "a number was expected" },
};

TEST_ROWS(damaged_cpuprofile_gets_one_line, damages)
{
	write_file("p", profile, strlen(profile));
	shell("%s <p >p.cpuprofile", damages[row].damage);
	assert_refused("d8-perf", &(struct refusal){ "--report p.cpuprofile", 1,
						     damages[row].message });
}

TEST(folded_stacks_give_functions_and_their_places)
{
	shell("printf 'node;JS:*walk /a.js:3:9;memcpy 30\\nnode;JS:~walk /a.js:3:9 10\\n' >stacks");

	const struct run *r =
		run("d8-perf --report stacks --json j --folded again");

	assert_status(r, 0);
	assert_has(r->out, "40 samples of folded stacks\n");
	assert_has(r->out, " 25.00% 100.00%  ?       walk  /a.js:3\n");
	assert_same(
		shell("jq -c '[.samples, (.report.functions[] | [.name, .self.samples])]' j"),
		"[40,[\"memcpy\",30],[\"walk\",10],[\"node\",0]]");
	assert_same(shell("cat again"), "node;walk 10\nnode;walk;memcpy 30");
}

/* This is tests/workloads/attach.js with a worker, on node 20 at 50 Hz. */
TEST(inspector_file_of_version_1_is_read_whole_and_when_it_is_cut)
{
	assert_same(
		shell("cp $TESTS/data/d8-1.inspector .; d8-perf --report . --json - | jq -c '[.samples, [.report.threads[].name]]'"),
		"[11,[\"main\",\"worker 1\"]]");

	const struct run *r = run(
		"sh -c 'head -c -9 d8-1.inspector >cut; d8-perf --report cut'");

	assert_status(r, 0);
	assert_has(r->err, "cut short");
	assert_has(r->out, "Function");
}
