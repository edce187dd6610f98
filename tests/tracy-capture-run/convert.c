/*
 * The .tracy files that we write ourselves. Tracy's reader found each golden
 * file equal to what tracy-capture makes of the same recording, so a change to
 * one must be checked with Tracy again; see profbox-testing(7).
 */
#include "lib/base/hash.h"
#include "tests/support/test.h"
#include "tests/tracy-capture-run/tracy-content.h"

#define DATA "$TESTS/data/tracy-"
#define SCENE "/usr/bin/python3 $TESTS/workloads/tracy-recording.py "
#define CONVERT "tracy-capture-run --convert r -o t.tracy "
#define RECORD "tracy-capture-run --backend builtin --json j --port 8086 "

const char *suite_prepare(void)
{
	setenv("TZ", "UTC", 1); /* a trace's title has the local time */
	return suite_isolate();
}

/* A test stores one result, so this does not follow changes to hash_bytes(). */
static uint64_t hash_whole_file(const char *path)
{
	FILE *file = fopen(path, "r");

	ck_assert_msg(file, "%s is missing", path);

	const byte_array content = tracy_content(file);
	uint64_t hash = 0;

	for (size_t i = 0; i < content.count; i++)
		hash = (hash ^ hash >> 32 ^ content.list[i]) * GOLDEN_RATIO + 1;
	ck_assert_msg(tracy_content_is_whole(&content), "%s is not whole",
		      path);
	free(content.list);
	fclose(file);
	return hash;
}

static void assert_golden(const char *path, const char *name)
{
	shell("cp %s ours; cp " DATA "%s.tracy golden", path, name);
	ck_assert_uint_eq(hash_whole_file("ours"), hash_whole_file("golden"));
}

static const struct {
	const char *name, *maker, *options;
} goldens[] = {
	{ "0.11.1", "cat " DATA "0.11.1.tracyrec", "" },
	{ "0.13.1", "cat " DATA "0.13.1.tracyrec", "" },
	{ "0.14.0", "cat " DATA "0.14.0.tracyrec", "" },
	{ "sections", SCENE "sections", "" },
	{ "range", SCENE "sections", "--range 3f:3f" },
};

TEST_ROWS(content_equals_the_golden_file, goldens)
{
	shell("%s >r; " CONVERT "--json j %s", goldens[row].maker,
	      goldens[row].options);
	assert_golden("t.tracy", goldens[row].name);
	assert_same(shell("jq -c '[.output, .partial]' j"),
		    "[\"t.tracy\",false]");
}

/* This file is too large to keep, so its hash stands in for it. */
TEST(ends_reach_records_that_have_left_memory)
{
	shell(SCENE "long_lived >r; " CONVERT);
	ck_assert_uint_eq(hash_whole_file("t.tracy"),
			  UINT64_C(4841106201528048011));
	assert_same(shell("ls | xargs"), "r t.tracy");
}

TEST(recording_cut_anywhere_gives_a_whole_file)
{
	shell("cp " DATA "0.14.0.tracyrec whole");
	for (int size = 1200; size < 9000; size += 300) {
		shell("head -c %d whole >r", size);
		assert_has(run(CONVERT)->err, "r is cut short");
		hash_whole_file("t.tracy");
	}
}

TEST(what_is_left_out_is_counted)
{
	shell(SCENE "omissions >r; " CONVERT "--json j");
	hash_whole_file("t.tracy");
	assert_same(shell("jq -r '.partial_reasons[]' j | cut -d' ' -f2-6"),
		    "leaves out 10 source location(s)\n"
		    "leaves out 6 lock event(s),\n"
		    "leaves out 2 event(s) of\n"
		    "leaves out 1 plot value(s)\n"
		    "leaves out 1 frame image(s)\n"
		    "leaves out 1 GPU annotation(s);");
}

/* 512 of the texts fill the 16 MiB, which is free again once they have ended.
 */
TEST(text_of_open_zones_is_limited)
{
	shell(SCENE "open_texts >r");
	assert_has(run(CONVERT)->err, "leaves out 976 text(s)");
	hash_whole_file("t.tracy");
	assert_has(run("tracy-capture-run --convert r -o t.json")->err,
		   "leaves out 976 text(s)");
}

TEST(range_that_selects_nothing_is_refused)
{
	shell(SCENE "sections >r");
	assert_refused(CONVERT,
		       &(struct refusal){ "--range 1:", 1, "selects nothing" });
}

TEST(run_ends_with_both_files)
{
	shell("cp " DATA "0.13.1.tracyrec r");

	const struct run *r =
		run(RECORD
		    "--quiet sh -c 'exec tracy-capture-run --replay r 2>said'");

	assert_same(
		r->err,
		shell("jq -r '.traces[0] | \"tracy-capture-run: converted: \\(.converted)\\ntracy-capture-run: trace: \\(.trace)\\n\"' j"));
	shell("test $(jq -r '.traces[0].converted' j)rec = $(jq -r .trace j); cp .tracy/*.tracy t.tracy");
	hash_whole_file("t.tracy");
	shell("tracy-capture-run --convert .tracy/*.tracyrec -o again.tracy; cmp t.tracy again.tracy");
}

TEST(no_convert_keeps_only_the_recording)
{
	shell(RECORD "--no-convert tracy-capture-run --replay " DATA
		     "0.13.1.tracyrec");
	assert_same(
		shell("ls .tracy | cut -d. -f2-; jq '.traces[0].converted' j"),
		"tracyrec\nnull");
}

/* The disk has an inode for the recording, but none for the .tracy. */
TEST(failed_conversion_keeps_the_recording_and_the_status)
{
	shell("cp " DATA "0.13.1.tracyrec r; mkdir .tracy");

	const struct run *r = run(
		"unshare --mount sh -c 'mount -t tmpfs -o nr_inodes=2 none .tracy; \"$@\" && ls .tracy | cut -d. -f2-' - " RECORD
		"tracy-capture-run --replay r");

	assert_status(r, 0);
	assert_has(r->err, "no .tracy was written, but the recording is saved");
	assert_same(r->out, "tracyrec\n");
}

TEST(full_disk_under_the_temporary_file_is_a_failure)
{
	shell(SCENE "long_lived >r; mkdir small");

	const struct run *r = run(
		"unshare --mount sh -c 'mount -t tmpfs -o size=16k none small; \"$@\" || ls small' - tracy-capture-run --convert r -o small/t.tracy");

	assert_has(
		r->err,
		"cannot use a temporary file beside small/t.tracy: No space");
	assert_same(r->out, "");
}
