/* The language of --filter. */
#include "cmd/utrace-gather/compare/filter/filter.h"

#include "tests/support/test.h"

static struct filter_result apply(const char *filter)
{
	char text[] =
		"drawCount=12, width=256, lrz=false, format=b8g8r8a8_unorm, hash=0x5550, why=, load=0.5, ";
	struct params params = { 0 };
	const struct filter_result form = filter_apply(filter, NULL);

	params_parse(&params, text);
	return form.column ? form : filter_apply(filter, &params);
}

static const char *const truths[] = {
	"int(params['drawCount']) > 10",
	"float(params[\"load\"]) * 2 == 1 and not int(params.get('height', 0))",
	"params.get('height') is None and params.get('why') is not None",
	"params['lrz'] == 'false' and params['lrz'] and not lrz and lrz == false and lrz != True",
	"drawCount > 10 and params['drawCount'] > 9 and params['drawCount'] < '9'",
	"int('0xf000000000000000', 16) == 0xf000000000000000 and int('-ff', 16) == -255",
	"params['width'] + params['drawCount'] == '25612' and why + 'a' + why + 'b' == 'ab' and params['width'] + 1 == 257",
	"1 < drawCount <= 12 != 13",
	"-7 // 2 == -4 and -7 % 3 == 2 and 7 / 2 == 3.5 and 1 + 2 * 3 - 4 == 3",
	"-2 ** 2 == -4 and 2 ** 3 ** 2 == 512 and 2 ** -1 == .5 and 1e3 == 1000",
	"hash == 0x5550 and int(params['hash'], 16) & 0xff | 1 == 0x51",
	"'8a8' in format and 'x' not in params['format'] and 'b8' in (format)",
	"width in (128, 256) and params['width'] in ['256',] and width not in {} and '25' not in (params['width'],)",
	"'lrz' in params and 'x' not in params and 'why' in params.keys()",
	"format.startswith('b8') and params['format'].endswith(('srgb', 'unorm')) and 'A\\''.lower() == \"a'\"",
	"len(params['why']) == 0 and len('\303\251') == 1 and str(width + 1) == '257' and str(4 / 2) == '2.0'",
	"'height' in params and int(params['height']) / 0 or True",
	"(0 or 5) == 5 and (why or 'none') == 'none' and not not width and int(-2.7) == -2",
};

TEST_STRINGS(filter_passes_and_its_negation_does_not, truths)
{
	char negation[256];

	snprintf(negation, sizeof negation, "not (%s)", truths[row]);
	assert_same(apply(truths[row]).problem, "");
	ck_assert(apply(truths[row]).passes);
	ck_assert(!apply(negation).passes && !apply(negation).column);
}

static const struct {
	const char *filter;
	size_t column;
	const char *problem;
} mistakes[] = {
	{ "width >", 8, "expected a value" },
	{ "width = 3", 7, "write ==" },
	{ "width > 1 && lrz", 11, "write 'and'" },
	{ "int(params['width'] > 3", 24, "expected ')'" },
	{ "'\303\251' == 'x", 8, "not closed" },
	{ "open('x')", 1, "the functions are" },
	{ "format.split()", 8, "the methods are" },
	{ "params", 7, "expected params['NAME']" },
	{ "12abc", 1, "not a number" },
	{ "1 if lrz else 2", 3, "expected an operator" },
	{ "1 + params['height']", 5, "no parameter 'height'" },
	{ "int(format)", 1, "'b8g8r8a8_unorm' is not a number" },
	{ "format > 1", 8, "cannot be compared" },
	{ "width % 0", 7, "division by zero" },
	{ "9 ** 999", 3, "too large" },
	{ "params.get('x').lower()", 17, "None is not a string" },
	{ "len(params.get('x')) > 0", 1, "None is not a string" },
	{ "'on' in params.get('x')", 24, "None is not a string" },
	{ "'None'.endswith(None)", 21, "None is not a string" },
	{ "width < 1e999", 9, "not a number" },
};

TEST_ROWS_BY(mistake_is_pointed_at, mistakes, filter)
{
	const struct filter_result result = apply(mistakes[row].filter);

	assert_has(result.problem, mistakes[row].problem);
	ck_assert_uint_eq(result.column, mistakes[row].column);
	ck_assert(result.lacks_parameter ==
		  !!strstr(mistakes[row].problem, "no parameter"));
}

static struct filter_result apply_repeated(const char *part, size_t length)
{
	char filter[2 * FILTER_LENGTH_MAX] = "", *end = filter;

	while (end < filter + length)
		end = stpcpy(end, part);
	return apply(filter);
}

static const char *const openings[] = {
	"(", "-", "1**", "int(", "1 in [", "params[", "''.startswith("
};

TEST_STRINGS(depth_is_limited, openings)
{
	assert_has(apply_repeated(openings[row], FILTER_LENGTH_MAX / 2).problem,
		   "nested over 64");
}

TEST(length_is_limited)
{
	assert_has(apply_repeated("1+", FILTER_LENGTH_MAX + 1).problem,
		   "longer than 4096");
}

static const char *nest(int depth)
{
	return shell("f=1; for i in $(seq %d); do f=\"($f)\"; done; echo $f",
		     depth);
}

TEST(filter_may_nest_64_deep)
{
	ck_assert(!apply(nest(64)).column);
	assert_has(apply(nest(65)).problem, "nested over 64");
}
