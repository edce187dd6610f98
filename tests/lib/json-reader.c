/* The JSON parser, on good text and bad. */
#include "lib/format/json-reader.h"

#include "tests/support/test.h"

static const struct {
	const char *json, *text;
} strings[] = {
	{ "\"\"", "" },
	{ "\"a\\\"\\\\\\/\\n\\t\"", "a\"\\/\n\t" },
	{ "\"\\u00e9\\u20AC\"", "é€" },
	{ "\"\\ud83d\\ude00\"", "😀" },
	{ "\"\\ud83d\\u0041\\ude00\\u0000\"",
	  "\357\277\275A\357\277\275\357\277\275" },
	{ "\357\273\277 \"raw \377\"\r\n", "raw \377" },
};

TEST_ROWS_BY(string_is_unescaped, strings, json)
{
	char *text = strdup(strings[row].json);
	struct json_reader reader = json_reader_open(text);

	assert_same(json_read_string(&reader), strings[row].text);
	ck_assert(json_read_end(&reader));
	free(text);
}

static const struct {
	const char *json, *fault;
} values[] = {
	{ "{\"a\": [1, -2.5e3, {}, [], true, false, null], \"b\": {\"c\": \"]\"}}",
	  "none" },
	{ "", "cut short" },
	{ "{\"a\": [1, 2", "cut short" },
	{ "\"abc", "cut short" },
	{ "\"abc\\", "bad escape" },
	{ "\"\\u12\"", "bad escape" },
	{ "[1 2]", "comma" },
	{ "[[] []]", "comma" },
	{ "[1,]", "number was expected" },
	{ "{\"a\" 1}", "colon" },
	{ "{a: 1}", "string was expected" },
	{ "[nan]", "number was expected" },
	{ "{} {}", "more text follows" },
};

TEST_ROWS_BY(value_is_skipped_or_refused, values, json)
{
	char *text = strdup(values[row].json);
	struct json_reader reader = json_reader_open(text);

	json_read_skip(&reader);
	assert_has(json_read_end(&reader) ? "none" : reader.fault,
		   values[row].fault);
	free(text);
}

TEST(deep_nesting_is_refused)
{
	static char text[100000];
	struct json_reader reader =
		json_reader_open(memset(text, '[', sizeof text - 1));

	json_read_skip(&reader);
	assert_has(reader.fault, "nested over 200 deep");
}

TEST(integer_must_lie_in_its_range)
{
	char text[] = "[7, 1e300]";
	struct json_reader reader = json_reader_open(text);

	ck_assert(json_read_open(&reader, '[') && json_read_element(&reader));
	ck_assert_int_eq(json_read_integer(&reader, 0, 7), 7);
	ck_assert(json_read_element(&reader));
	ck_assert_int_eq(json_read_integer(&reader, 0, INT64_MAX), 0);
	assert_has(reader.fault, "out of range");
}
