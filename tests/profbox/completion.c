/* Completion, with a Tab typed into the real shells. */
#include "tests/support/test.h"

const char *suite_prepare(void)
{
	return access("/usr/bin/zsh", X_OK) ? "zsh is not installed" : NULL;
}

static const struct {
	const char *typed, *completed;
} lines[] = {
	{ "profbox --doc", "profbox --doctor" },
	{ "./profbox-armv7 gil-trace --meth",
	  "./profbox-armv7 gil-trace --method" },
	{ "gil-trace -o some", "gil-trace -o some-file" },
	{ "gil-trace -- pupp", "gil-trace -- puppet" },
	{ "tracy-capture-run --name a:b=c --qui",
	  "tracy-capture-run --name a:b=c --quiet" },
	{ "profbox tp-b", "profbox tp-bench" },
	{ "profbox --completion z", "profbox --completion zsh" },
	{ "profbox utrace-gather gather_", "profbox utrace-gather gather_all" },
	{ "profbox utrace-gather gather --resum",
	  "profbox utrace-gather gather --resume" },
	{ "utrace-gather gather_all --traces-list some",
	  "utrace-gather gather_all --traces-list some-file" },
	{ "tp-bench --out some", "tp-bench --out some-folder" },
	{ "tp-bench --verbose some-fi", "tp-bench --verbose some-file" },
	{ "d8-perf --backend=p", "d8-perf --backend=perf" },
	{ "d8-perf --timeout some", "d8-perf --timeout some" },
	{ "tracy-capture-run --name x pupp",
	  "tracy-capture-run --name x puppet" },
	{ "tracy-capture-run -- puppet some-fi",
	  "tracy-capture-run -- puppet some-file" },
	{ "tracy-capture-run puppet --qui", "tracy-capture-run puppet --qui" },
};

/*
 * Type the line and a Tab. Then Ctrl-A and Ctrl-E wrap the completed line in an
 * echo, so that it is saved to a file instead of being run.
 */
static void check_line(struct run *r, int row)
{
	await(r, "ready:");
	type(r, lines[row].typed);
	type(r, "\t\001echo \005 >line; exit\r");
	finish(r);
	assert_same(shell("sed 's|[/=]$||' line"), lines[row].completed);
}

static void make_files(int row)
{
	shell(strstr(lines[row].completed, "folder")
		      ? "mkdir some-folder; touch some-file"
		      : "touch some-file");
}

TEST_ROWS_BY(bash_completes, lines, typed)
{
	make_files(row);
	shell("profbox --completion bash >.rc; echo PS1=ready: >>.rc");
	check_line(
		start_on_terminal(
			"env HISTFILE= INPUTRC=/dev/null bash --rcfile .rc -i"),
		row);
}

TEST_ROWS_BY(zsh_completes, lines, typed)
{
	make_files(row);
	shell("mkdir .fpath; profbox --completion zsh >.fpath/_profbox;"
	      "echo 'fpath=($PWD/.fpath $fpath); autoload compinit; compinit -u -D; bindkey -e; PS1=ready:' >.zshrc");
	check_line(start_on_terminal("env ZDOTDIR=. zsh --no-globalrcs -i"),
		   row);
}
