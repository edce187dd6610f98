/* Result files: never half a one under its name, never a lost earlier one. */
#include "lib/base/outfile.h"

#include <sys/resource.h>

#include "tests/support/test.h"

static void commit_text(struct outfile *file, const char *text)
{
	fputs(text, file->stream);
	ck_assert(!outfile_commit(file));
}

TEST(generated_names_count_up)
{
	struct outfile first, second;

	shell("echo earlier >x.a.b");
	ck_assert(!outfile_create_new(&first, "x", ".a.b"));
	ck_assert(!outfile_create_new(&second, "x", ".a.b"));
	commit_text(&second, "3");
	assert_same(shell("echo *"), "x-2.a.b.part x-3.a.b x.a.b");
	commit_text(&first, "2");
	assert_same(shell("cat x-2.a.b x-3.a.b x.a.b"), "23earlier");
}

TEST(chosen_name_is_replaced_only_by_a_commit)
{
	struct outfile file;

	shell("echo earlier >x; echo from a crash >x.part");
	ck_assert(!outfile_create(&file, "x"));
	outfile_discard(&file);
	assert_same(shell("echo *; cat x"), "x\nearlier");
	shell("echo from a crash >x.part");
	ck_assert(!outfile_create(&file, "x"));
	commit_text(&file, "new");
	assert_same(shell("echo *; cat x"), "x\nnew");
}

TEST(live_part_is_not_taken_over)
{
	struct run *other =
		start("flock -F x.part sh -c 'echo locked; exec sleep 60'");
	struct outfile file;

	await(other, "locked");
	ck_assert(freopen("err", "w", stderr) && outfile_create(&file, "x"));
	kill(other->pid, SIGKILL);
	finish(other);
	assert_has(shell("cat err"), "x.part is in use by another run");
}

TEST(one_name_for_two_outputs_is_refused)
{
	struct outfile first, second;

	ck_assert(!outfile_create(&first, "x") && freopen("err", "w", stderr));
	ck_assert(outfile_create(&second, "./x"));
	commit_text(&first, "first");
	assert_has(shell("cat err"), "./x is named for two outputs");
	assert_same(shell("cat x"), "first");
}

TEST(link_is_written_through)
{
	struct outfile file;

	shell("echo a longer earlier text >target; ln -s target x");
	ck_assert(!outfile_create(&file, "x"));
	commit_text(&file, "new");
	assert_same(shell("readlink x; cat target"), "target\nnew");
}

TEST(own_output_is_appended_to)
{
	struct outfile file;

	shell("echo earlier >log");
	ck_assert(freopen("log", "a", stderr) &&
		  !outfile_create(&file, "/dev/stderr"));
	commit_text(&file, "new");
	assert_same(shell("cat log"), "earlier\nnew");
}

TEST(named_pipe_with_no_reader_is_not_waited_for)
{
	struct outfile file;

	shell("mkfifo x");
	ck_assert(freopen("err", "w", stderr) && outfile_create(&file, "x"));
}

TEST(failed_write_is_a_failure)
{
	const struct rlimit limit = { 1 << 20, 1 << 20 };
	struct outfile file;

	shell("echo earlier >x");
	signal(SIGXFSZ, SIG_IGN);
	ck_assert(!outfile_create(&file, "x") && freopen("err", "w", stderr));
	ck_assert(!setrlimit(RLIMIT_FSIZE, &limit));
	fprintf(file.stream, "%*s", 2 << 20, "");
	ck_assert(outfile_commit(&file));
	assert_has(shell("cat err"), "cannot write x");
	assert_same(shell("echo x*; cat x"), "x\nearlier");
}

static const struct {
	const char *name, *damage, *saved_as;
} losses[] = {
	{ "part deleted", "rm out/x.a.b.part", "out/x.a.b" },
	{ "folder deleted", "rm -r out", "x.a.b" },
	{ "folder moved", "mv out moved", "x.a.b" },
	{ "folder replaced by a file", "rm -r out; touch out", "x.a.b" },
	{ "name taken", "rm -r out; echo earlier >x.a.b", "x-2.a.b" },
};

TEST_ROWS(deleted_part_is_saved_elsewhere, losses)
{
	struct outfile file;

	shell("mkdir out");
	ck_assert(!outfile_create(&file, "out/x.a.b") &&
		  freopen("err", "w", stderr));
	fprintf(file.stream, "%*s", 1 << 20, "");
	shell("%s", losses[row].damage);
	commit_text(&file, "end");
	assert_same(file.path, shell("realpath %s", losses[row].saved_as));
	assert_same(shell("wc -c <%s; tail -c 3 %s", file.path, file.path),
		    "1048579\nend");
	assert_has(shell("cat err"), file.path);
}

TEST(deleted_current_folder_falls_back_to_tmpdir)
{
	struct outfile file;
	char tmp[PATH_MAX];

	shell("mkdir here tmp");
	ck_assert(freopen("err", "w", stderr) && realpath("tmp", tmp) &&
		  !setenv("TMPDIR", tmp, 1) && !chdir("here") &&
		  !outfile_create(&file, "x"));
	shell("rm -r ../here");
	fputs("half", file.stream);
	outfile_abandon(&file);
	ck_assert(!chdir(tmp));
	assert_same(shell("cat x.part"), "half");
	assert_has(shell("cat ../err"), "/tmp/x.part");
}
