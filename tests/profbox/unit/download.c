/* What a hostile target can and cannot write on the user's machine. */
#include "cmd/profbox/remote/download.h"
#include "lib/base/path.h"
#include "tests/support/test.h"

static bool selects_prefix(const char *prefix, const char *name)
{
	return !strncmp(path_base(name), prefix, strlen(prefix));
}

static const struct option options[] = {
	{ "file", "FILE", "", .type = OPTION_WORD, .output = true,
	  .sibling = ".rec" },
	{ "folder", "DIR", "", .type = OPTION_WORD, .output_folder = true },
	{ "set", "NAME", "", .type = OPTION_WORD, .selects = selects_prefix },
	{ "read", NULL, "", .type = OPTION_SWITCH, .no_siblings = true },
	{ 0 },
};

static const struct usage usage = { .options = options,
				    .default_output = "made-*" };

/*
 * Each name, relative to the current folder, is sent with the content "new".
 * After a '!', it is reported as a file that the target cannot read.
 */
static int receive(const char *const *arguments, const char *const *names)
{
	char here[PATH_MAX], path[PATH_MAX];
	struct destinations outputs;
	struct download download;

	ck_assert(getcwd(here, sizeof here));
	ck_assert_int_eq(destinations_find(&outputs, &usage, arguments, here),
			 OPTIONS_PROCEED);

	int status = download_open(&download, &outputs, "run", INT64_MAX);

	for (; !status && *names; names++) {
		const bool is_skipped = **names == '!';

		path_join(path, here, *names + is_skipped);

		const struct frame name = { is_skipped ? FRAME_SKIPPED
						       : FRAME_FILE,
					    (uint32_t)strlen(path) + 1, path };
		const struct frame data = { FRAME_DATA, 4, "new\n" };

		status = download_take(&download, &name) ||
			 (!is_skipped && download_take(&download, &data));
	}
	status = status || download_commit(&download) || download.left_out;
	download_close(&download);
	destinations_free(&outputs);
	return status;
}

static const char *list_new_files(void)
{
	return shell("grep -rlx new . | sort | xargs");
}

static const char *const refused[] = {
	"x",
	"../x",
	"out/../x",
	"out/a/../../x",
	"out//x",
	"out/./x",
	"out/",
	"out",
	"outer/x",
	"out/.profile",
	"out/.ssh/keys",
	"made-1/../x",
	"made-1/.x",
	"a.json/x",
	"a.json2",
	"a.jso",
	"out/1/2/3/4/5/6/7/8/9",
};

TEST_STRINGS(name_outside_the_outputs_is_left_out, refused)
{
	shell("mkdir here");
	ck_assert(!chdir("here"));
	ck_assert(receive(STRINGS("--folder", "out", "--file", "a.json"),
			  STRINGS(refused[row], "out/good")));
	ck_assert(!chdir(".."));
	assert_same(list_new_files(), "./here/out/good");
}

TEST(destinations_and_their_siblings_arrive)
{
	shell("echo old >a.json");
	ck_assert(!receive(STRINGS("--folder=out", "--file", "a.json"),
			   STRINGS("a.json", "a.rec.part", "made-1/x", "made-2",
				   "out/a/b")));
	assert_same(list_new_files(),
		    "./a.json ./a.rec.part ./made-1/x ./made-2 ./out/a/b");
}

TEST(folder_is_named_through_links_and_dots)
{
	shell("mkdir -p real/sub; ln -s real/sub link");
	ck_assert(!receive(STRINGS("--folder", "link/.././new//./deeper/"),
			   STRINGS("real/new/deeper/x")));
	assert_same(list_new_files(), "./real/new/deeper/x");
}

static const struct {
	const char *name, *before, *sent;
} collisions[] = {
	{ "file", "echo old >out/x", "x" },
	{ "folder", "mkdir out/x", "x/y" },
	{ "link to a file", "ln -s ../else/y out/x", "x" },
	{ "link to a folder", "ln -s ../else out/x", "x/y" },
};

TEST_ROWS(earlier_result_is_neither_replaced_nor_followed, collisions)
{
	char name[PATH_MAX];

	shell("mkdir out else; %s", collisions[row].before);
	path_join(name, "out", collisions[row].sent);
	ck_assert(!receive(STRINGS("--folder", "out"),
			   STRINGS("out/other", name)));
	assert_same(list_new_files(), shell("echo ./out/run/other ./out/run/%s",
					    collisions[row].sent));
}

TEST(selected_set_is_replaced_but_no_link_is_followed)
{
	shell("mkdir -p out/w else; echo old | tee out/w/a1 out/w/a2 out/w/b1 else/a1; ln -s ../else out/link");
	ck_assert(!receive(STRINGS("--folder", "out", "--set", "a"),
			   STRINGS("out/w/a1")));
	assert_same(shell("grep -r . out/w | sort | xargs"),
		    "out/w/a1:new out/w/b1:old");
	ck_assert(!receive(STRINGS("--folder", "out", "--set", "a"),
			   STRINGS("out/link/a1")));
	assert_same(shell("cat else/a1"), "old");
}

TEST(file_that_is_sent_twice_fails_and_leaves_nothing)
{
	ck_assert(receive(STRINGS("--file", "a"), STRINGS("made-1", "a", "a")));
	ck_assert(receive(STRINGS("--file", "a"),
			  STRINGS("a", "made-1", "made-1")));
	assert_same(shell("ls -A"), "");
}

TEST(file_whose_end_the_target_cannot_read_replaces_nothing)
{
	shell("echo old >a");
	ck_assert(receive(STRINGS("--file", "a"), STRINGS("a", "!a")));
	ck_assert(
		receive(STRINGS("--file", "a"), STRINGS("made-1", "!made-1")));
	assert_same(shell("ls -A; cat a"), "a\nold");
}

TEST(run_that_only_reads_cannot_replace_the_recording_beside_its_output)
{
	shell("echo old >a.rec");
	ck_assert(
		receive((const char *[]){ "--file", "a.json", "--read", NULL },
			(const char *[]){ "a.json", "a.rec", NULL }));
	assert_same(shell("cat a.json a.rec"), "new\nold");
}
