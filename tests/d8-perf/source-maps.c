/* --report with a small source map, as tools write it and when it is damaged.
 */
#include "tests/support/test.h"

/* The comment has characters that take one and two of V8's columns. */
static const char script[] = "/*é😀*/function a(e){x}b=e=>{y}\nz()\n w()\n";

/*
 * a is hash in one.ts:3, and b is render in two.ts:5. Both have a parameter
 * that was called text. The second line is one.ts:40, and the third is
 * two.ts:8.
 */
static const char map[] =
	"{\"version\":3,\"sources\":[\"../src/one.ts\",\"../src/two.ts\"],"
	"\"sourcesContent\":[\"1\\n2\\nthe text of one\\n\",null],"
	"\"names\":[\"hash\",\"text\",\"render\"],"
	"\"mappings\":\"OAEA,SAASA,EAAKC,GACb,ECCKC,EAASD,IACd;ADkCD;CChCA\"}";

/* a runs for 3 ms, on lines 2 and 3, and calls b for 1 ms. */
static const char profile[] =
	"{\"nodes\":["
	"{\"id\":1,\"callFrame\":{\"functionName\":\"a\",\"url\":\"dist/min.js\",\"lineNumber\":0,\"columnNumber\":17},"
	"\"children\":[2],\"positionTicks\":[{\"line\":2,\"ticks\":2},{\"line\":3,\"ticks\":1}]},"
	"{\"id\":2,\"callFrame\":{\"functionName\":\"b\",\"url\":\"dist/min.js\",\"lineNumber\":0,\"columnNumber\":25}}],"
	"\"startTime\":0,\"endTime\":4000,\"samples\":[1,1,1,2],\"timeDeltas\":[0,1000,1000,1000]}";

#define LIST                                                                   \
	"jq -r '.report.functions[] | \"\\(.name) \\(.file):\\(.line):\\(.column) \\(.lines | map(.line))\"' j"

#define AS_IT_RAN "a dist/min.js:1:18 [2,3]\nb dist/min.js:1:26 []"

/* The profile is written last, as a real one is. */
static void prepare(const char *change)
{
	shell("mkdir dist src; printf '\\n\\n\\n\\nthe text of two\\n' >src/two.ts");
	write_file("dist/min.js", script, strlen(script));
	write_file("dist/m", map, strlen(map));
	shell("cd dist; link() { echo \"//# sourceMappingURL=$1\" >>min.js; }; %s",
	      change);
	write_file("p.cpuprofile", profile, strlen(profile));
}

static const struct {
	const char *name, *change;
} forms[] = {
	{ "beside the script", "link m" },
	{ "beside the script, without a comment", "mv m min.js.map" },
	{ "on a server, and beside the script",
	  "link https://example.invalid/m; mv m min.js.map" },
	{ "with an escape and a query", "link './a%20b?v=1'; mv m 'a b'" },
	{ "inline",
	  "link \"data:application/json;charset=utf-8;base64,$(base64 -w0 m)\"; rm m" },
	{ "inline without base64",
	  "link \"data:application/json,$(jq -Rr @uri m)\"; rm m" },
	{ "in a block comment", "echo '/*# sourceMappingURL=m */' >>min.js" },
	{ "before other comments",
	  "link gone; link m; printf '//# debugId=1\\n\\n' >>min.js" },
	{ "with a BOM and CRLF",
	  "link 'm '; jq . m >n; mv n m; sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' m min.js" },
	{ "with a source root",
	  "link m; sed -i 's|\\.\\./src/||g; s|}$|,\"sourceRoot\":\"../src\"}|' m" },
	{ "in sections",
	  "link n; jq '{sections: [{offset: {line: 0, column: 0}, map: {sources: [\"x\"], names: [\"y\"], mappings: \"AAAAA\"}},"
	  "{map: (.mappings |= \"A\" + .[1:]), offset: {line: 0, column: 7}}]}' m >n" },
};

TEST_ROWS(map_gives_files_lines_names_and_text, forms)
{
	prepare(forms[row].change);

	const struct run *r = run(
		"d8-perf --quiet --report p.cpuprofile --json j --folded f");

	assert_status(r, 0);
	assert_lacks(r->err, "source map");
	assert_same(shell(LIST),
		    "hash src/one.ts:3:10 [40]\n"
		    "render src/two.ts:5:16 []\n"
		    "(inlined into hash) src/two.ts:null:null [8]");
	assert_same(shell("cat f"),
		    "hash 2\nhash;(inlined into hash) 1\nhash;render 1");
	assert_same(shell("grep -o 'the text of [a-z]*' p.html | sort"),
		    "the text of one\nthe text of two");
	/* pprof's file may be uploaded, so it must not hold the sources. */
	assert_same(shell("grep -ao 'src/one.ts\\|the text' p.pb"),
		    "src/one.ts");
}

static const struct {
	const char *name, *change, *message;
} damages[] = {
	{ "missing", "rm m", "No such file or directory" },
	{ "a folder", "rm m; mkdir m", "Is a directory" },
	{ "empty", ": >m", "it is cut short" },
	{ "cut short", "truncate -s 100 m", "it is cut short" },
	{ "a web page", "echo '<html>' >m", "an object was expected" },
	{ "other JSON", "echo {} >m", "it has no \"mappings\"" },
	{ "UTF-16", "iconv -t utf-16 m >n; mv n m",
	  "it has NUL bytes, and must be UTF-8 text" },
	{ "version 2", "sed -i s/:3,/:2,/ m", "its version is not 3" },
	{ "bad digit", "sed -i 's/;/!;/' m", "its \"mappings\" are damaged" },
	{ "line before the first", "sed -i 's/;/;AA5HA;/' m",
	  "its \"mappings\" are damaged" },
	{ "too few names", "sed -i 's/,\"render\"//' m",
	  "its \"mappings\" use a source or a name that it does not list" },
	{ "too large", "truncate -s 257M m", "it is over 256 MiB" },
	{ "script rebuilt", "touch -d tomorrow min.js",
	  "the script was modified after the recording" },
};

TEST_ROWS(unusable_map_gets_one_warning, damages)
{
	prepare(shell("cat <<'END'\nlink m; %s\nEND", damages[row].change));

	const struct run *r = run("d8-perf --report p.cpuprofile --json j");
	const char *warning =
		strstr(r->err, "cannot use the source map dist/m: ");

	assert_status(r, 0);
	ck_assert_msg(warning, "no warning in: %s", r->err);
	assert_has(warning, damages[row].message);
	assert_lacks(strchr(warning, '\n'), "source map");
	assert_same(shell(LIST), AS_IT_RAN);
}

static const struct {
	const char *name, *change, *options;
} unmapped[] = {
	{ "turned off", "link m", "--no-source-maps" },
	{ "comment of a bundled module", "link m; echo 'more()' >>min.js", "" },
	{ "words in a string",
	  "echo 'x = \"//# sourceMappingURL=\" + m' >>min.js", "" },
};

TEST_ROWS(script_is_shown_as_it_ran, unmapped)
{
	prepare(unmapped[row].change);
	assert_lacks(run("d8-perf --report p.cpuprofile --json j %s",
			 unmapped[row].options)
			     ->err,
		     "source map");
	assert_same(shell(LIST), AS_IT_RAN);
}

TEST(minified_line_without_a_column_is_not_guessed)
{
	prepare("link m");
	shell("sed -i 's/\"line\":[23]/\"line\":1/g' p.cpuprofile; d8-perf --report p.cpuprofile --json j");
	assert_same(shell(LIST),
		    "hash src/one.ts:3:10 []\nrender src/two.ts:5:16 []");
}

TEST(folded_stacks_with_positions_are_mapped)
{
	prepare("link m");
	shell("echo 'JS:*a dist/min.js:1:18;JS:~b dist/min.js:1:26 5' >stacks; d8-perf --report stacks --folded f");
	assert_same(shell("cat f"), "hash;render 5");
}

TEST(saved_maps_of_version_1_stand_in_for_the_scripts)
{
	prepare("rm -r m min.js ../src");
	shell("cp $TESTS/data/d8-1.maps p.maps; d8-perf --report p.cpuprofile --json j; grep -q 'the text of one' p.html");
	assert_has(shell(LIST),
		   "hash src/one.ts:3:10 [40]\nrender src/two.ts:5:16 []");

	shell("truncate -s 30 p.maps");
	assert_has(run("d8-perf --report p.cpuprofile --json j")->err,
		   "p.maps: it is cut short");
	assert_same(shell(LIST), AS_IT_RAN);
}
