/* Result files: never half a one under its name, never a lost earlier one. */
#include "lib/outfile.h"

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
	struct outfile first, second;

	ck_assert(!outfile_create(&first, "x") && freopen("err", "w", stderr));
	ck_assert(outfile_create(&second, "x"));
	commit_text(&first, "first");
	assert_has(shell("cat err"), "in use by another run");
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
