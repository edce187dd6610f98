/* Foreign text stays text: on a terminal, in JSON, and in a shell. */
#include "lib/base/text.h"
#include "lib/base/clock.h"
#include "lib/base/strvec.h"
#include "lib/format/json.h"
#include "tests/support/test.h"

static const struct {
	const char *name;
	const char *raw, *printed, *json;
} texts[] = {
	{ "UTF-8", "plain é € 😀", "plain é € 😀", "plain é € 😀" },
	{ "control characters", "a\nb\033[2J", "a\\x0ab\\x1b[2J",
	  "a\nb\033[2J" },
	{ "quotes and DEL", "\"\\\177", "\"\\\\x7f", "\"\\\177" },
	{ "Latin-1", "caf\351", "caf\\xe9", "café" },
	{ "C1 control", "\302\233", "\\xc2\\x9b", "\302\233" },
	{ "overlong form", "\300\257", "\\xc0\\xaf", "À¯" },
	{ "surrogate", "\355\241\241", "\\xed\\xa1\\xa1", "í¡¡" },
	{ "past U+10FFFF", "\364\241\241\241", "\\xf4\\xa1\\xa1\\xa1", "ô¡¡¡" },
	{ "cut short", "\342\242", "\\xe2\\xa2", "â¢" },
};

TEST_ROWS(terminal_gets_no_controls, texts)
{
	char printed[64] = "";
	FILE *out = fmemopen(printed, sizeof printed, "w");

	text_print(out, texts[row].raw);
	fclose(out);
	assert_same(printed, texts[row].printed);
}

TEST_ROWS(json_reads_back, texts)
{
	struct json json;

	ck_assert(!json_open(&json, "out"));
	json_begin(&json);
	json_string(&json, "text", texts[row].raw);
	ck_assert(!json_finish(&json, 0));
	assert_same(shell("iconv -f utf-8 -t utf-8 out | jq -r .text"),
		    texts[row].json);
}

TEST(json_nests)
{
	struct json json;

	ck_assert(!json_open(&json, "out"));
	json_begin(&json);
	json_array(&json, "a");
	json_object(&json, NULL);
	json_end(&json);
	json_strings(&json, NULL, NULL);
	json_number(&json, NULL, __builtin_nan(""));
	json_number(&json, NULL, 0.25);
	json_bool(&json, NULL, true);
	json_end(&json);
	ck_assert_int_eq(json_finish(&json, -SIGINT), -SIGINT);
	assert_same(shell("jq -c '[.schema, .a, .exit_status]' out"),
		    "[1,[{},[],null,0.25,true],130]");
}

TEST(quoted_words_survive_a_shell)
{
	char *line = argv_quote(
		STRINGS("printf", "[%s]", "", "a b", "it's", "$x*", "-a=b"));

	assert_same(shell("%s", line), "[][a b][it's][$x*][-a=b]");
	free(line);
}

static const struct {
	const char *text;
	uint64_t max;
	bool good;
} numbers[] = {
	{ "7", 7, true },
	{ "8", 7, false },
	{ "", 9, false },
	{ "-1", 9, false },
	{ "18446744073709551615", UINT64_MAX, true },
	{ "18446744073709551616", UINT64_MAX, false },
};

TEST_ROWS_BY(numbers_are_bounded, numbers, text)
{
	const char *text = numbers[row].text;
	uint64_t number;

	ck_assert(scan_number(&text, numbers[row].max, &number) ==
		  numbers[row].good);
	ck_assert(!numbers[row].good || number == numbers[row].max);
}

TEST(durations_read_well)
{
	assert_same(stamp_duration(41.6).text, "42 s");
	assert_same(stamp_duration(185).text, "3 min 5 s");
	assert_same(stamp_duration(7800).text, "2 h 10 min");
}
