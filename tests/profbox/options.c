/* profbox's own options, and the help and manual of every applet. */
#include "tests/support/test.h"

static const char *const commands[] = {
	"profbox",
	"d8-perf",
	"gil-trace",
	"tp-bench",
	"tracy-capture-run",
	"utrace-gather gather_all",
	"utrace-gather gather",
	"utrace-gather compare",
	"utrace-gather details",
	"utrace-gather",
};

TEST_STRINGS(help_fits_a_screen, commands)
{
	const struct run *help = run("%s --help", commands[row]);

	assert_status(help, 0);
	assert_has(help->out, commands[row]);
	assert_has(help->out, "\nexample:\n");
	assert_same(help->err, "");
	assert_same(run("%s -h", commands[row])->out, help->out);
	assert_same(shell("%s --help | awk 'length > 80 || NR > 42'",
			  commands[row]),
		    "");
	assert_same(shell("%s --version", commands[row]), "profbox " VERSION);
}

/* The last command is left out, because only its subcommands have options. */
TEST_LABELLED(manual_has_every_option, LENGTH(commands) - 1, commands[row])
{
	/* A help text without options yields the flag "none", which fails. */
	assert_same(
		shell("set -- %s; for flag in $(\"$@\" --help | grep -oP '^  --\\K[a-z-]+' || echo none); do"
		      " grep -qE \"^\\.It Fl -$flag( |$)\" $TESTS/../man/$1.1 || echo $flag; done",
		      commands[row]),
		"");
}

TEST(list_names_the_applets)
{
	assert_same(
		shell("profbox --list | xargs"),
		"d8-perf gil-trace tp-bench tracy-capture-run utrace-gather");
}

TEST(name_selects_the_applet)
{
	shell("cp $(command -v profbox) other; cp other tp-bench");
	assert_has(shell("./other --help"), "usage: profbox ");
	assert_has(shell("./other gil-trace --help"), "usage: gil-trace ");
	assert_has(shell("./tp-bench --help"), "usage: tp-bench ");
}

TEST(binary_is_static)
{
	const char *elf = shell("readelf -ld $(command -v profbox)");

	assert_has(elf, "LOAD");
	assert_lacks(elf, "INTERP");
	assert_lacks(elf, "NEEDED");
}

static const struct refusal refusals[] = {
	{ "", 2, "give one applet or one option" },
	{ "nothing", 2, "no applet is called nothing" },
	{ "--list gil-trace", 2, "give one applet or one option" },
	{ "--install", 2, "--install needs a value" },
	{ "--install /dev/null/x", 1, "cannot create the folder /dev/null" },
	{ "--lis", 2, "unknown option --lis" },
	{ "-x", 2, "unknown option -x" },
	{ "--list=1", 2, "--list takes no value" },
	{ "--list >/dev/full", 1, "cannot write to stdout" },
	{ "\"$(printf 'a\\nb\\033')\"", 2, "a\\x0ab\\x1b" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	assert_refused("profbox", &refusals[row]);
}

TEST(install_makes_links_and_can_be_repeated)
{
	shell("cp $(command -v profbox) box; ./box --install a/b; ./box --install a/b");
	assert_same(shell("ls a/b"), shell("profbox --list"));
	assert_same(shell("readlink a/b/* | uniq"), shell("echo $PWD/box"));
}

TEST(install_replaces_only_its_own_links)
{
	shell("echo mine >d8-perf; ln -s /bin/sh gil-trace; ln -s /gone/profbox tp-bench; ln -s /gone/profbox-armv7 utrace-gather");

	const struct run *install = run("profbox --install .");

	assert_status(install, 1);
	assert_has(install->err, "d8-perf is not a link to profbox");
	assert_same(shell("cat d8-perf; readlink gil-trace"), "mine\n/bin/sh");
	shell("./tp-bench --help; ./utrace-gather --help");
}

TEST(make_install_honours_prefix_and_destdir)
{
	shell("make -s -C $TESTS/.. -o build/profbox install DESTDIR=\"$PWD/a root\" PREFIX=/opt/p");
	assert_same(shell("cd a*/opt/p/bin; ls | grep -vx profbox"),
		    shell("profbox --list"));
	assert_same(shell("cd a*/opt/p/bin; readlink tp-bench"), "profbox");
	shell("cd a*/opt/p; for name in $(ls bin); do bin/$name --help; test -s share/man/man1/$name.1; test -s share/bash-completion/completions/$name; done; test -s share/zsh/site-functions/_profbox");
}
