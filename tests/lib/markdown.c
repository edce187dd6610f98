/* Untrusted text in Markdown, as GitHub's own parser reads it. */
#include "lib/format/markdown.h"

#include "lib/base/message.h"
#include "lib/format/figure.h"
#include "tests/support/test.h"

#define RENDER "cmark-gfm --unsafe -e table -e autolink -e strikethrough m"

static struct markdown markdown;

static void save(int outcome)
{
	ck_assert(!markdown_save(&markdown, outcome));
	markdown_close(&markdown);
}

static const struct {
	const char *name, *text, *in_paragraph, *in_cell;
} texts[] = {
	{ "bars", "operator||" },
	{ "escaped bar", "a\\|b", "a\\|b", "a\\x5c|b" },
	{ "last backslash", "a\\" },
	{ "backticks", "`a` `" },
	{ "run of backticks", "a```b", "a\\x60\\x60`b" },
	{ "HTML", "<b>&amp;", "&lt;b&gt;&amp;amp;" },
	{ "markup", "*a* _b_ ~~c~~ [d](e) www.example.org @user #1" },
	{ "lines", "a\n\n# b\r", "a\\x0a\\x0a# b\\x0d" },
	{ "bad UTF-8", "\303\251\377\302\233", "\303\251\\xff\\xc2\\x9b" },
	{ "empty", "", "  " },
};

TEST_ROWS(text_stays_text, texts)
{
	const char *shown = texts[row].in_paragraph ? texts[row].in_paragraph
						    : texts[row].text;
	struct figure figure = { .old = 1, .new = 2 };
	char expected[256];

	snprintf(figure.name, sizeof figure.name, "%s", texts[row].text);
	ck_assert(!markdown_open(&markdown, "m"));
	markdown_print_paragraph(markdown.body, "", texts[row].text);
	figure_start_table(markdown.body, "Name");
	figure_print_row(markdown.body, &figure);
	save(0);
	snprintf(expected, sizeof expected,
		 "<p><code>%s</code></p>\n<td><code>%s</code></td>", shown,
		 texts[row].in_cell ? texts[row].in_cell : shown);
	assert_same(shell(RENDER " | grep code"), expected);
}

TEST(plain_body_is_one_block_of_code)
{
	ck_assert(!markdown_open(&markdown, "m"));
	fputs("```\n\n# a\n<b>\n", markdown_plain_body(&markdown));
	save(7);
	assert_same(
		shell(RENDER),
		"<h1>profbox</h1>\n<p>The run failed or was stopped, with exit status 7.</p>\n"
		"<pre><code>```\n\n# a\n&lt;b&gt;\n</code></pre>");
}

TEST(long_body_and_many_problems_fit_a_comment)
{
	static char huge[20000];

	memset(huge, '\377', sizeof huge - 1);
	ck_assert(!markdown_open(&markdown, "m") &&
		  freopen("err", "w", stderr));
	fail("first");
	for (int i = 0; i < 200; i++) {
		markdown_print_paragraph(markdown.body, "## ", huge);
		warning("%s", huge);
	}
	save(0);
	ck_assert_int_lt(strtol(shell("wc -c <m"), NULL, 10), 65536);
	assert_same(
		shell("grep . m | cut -c -14 | uniq"),
		"# profbox\n## `\\xff\\xff\\x\n*The rest is c\nError: `first`\n"
		"Warning: `\\xff\n*The rest is c");
}
