/* Our regular expressions, against those of the C library. */
#include "cmd/utrace-gather/gather/pattern.h"

#include <regex.h>

#include "tests/support/test.h"

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_part(char **end, int depth)
{
	static const char *const simple[] = {
		"a",   "b",   ".", "[ab]", "[^a]", "[]1-3]", "[[:digit:]x]",
		"\\.", "\\w", " "
	};
	static const char *const repeats[] = { "",     "",   "",    "*",
					       "+",    "?",  "{2}", "{1,2}",
					       "{2,}", "{0}" };

	if (depth && draw(4) == 0) {
		*end = stpcpy(*end, "(");
		for (uint32_t count = 1 + draw(3); count--;) {
			add_part(end, depth - 1);
			*end = stpcpy(*end, count && draw(2) ? "|" : "");
		}
		*end = stpcpy(*end, ")");
	} else {
		*end = stpcpy(*end, simple[draw(LENGTH(simple))]);
	}
	*end = stpcpy(*end, repeats[draw(LENGTH(repeats))]);
}

TEST(random_patterns_match_as_in_libc)
{
	int matches = 0;

	for (int round = 0; round < 3000; round++) {
		char pattern[1024], *end = stpcpy(pattern, draw(2) ? "^" : "");
		regex_t theirs;

		for (uint32_t count = 1 + draw(3); count--;)
			add_part(&end, 2);
		stpcpy(end, draw(2) ? "$" : "");
		ck_assert_pstr_eq(pattern_fault(pattern), NULL);
		ck_assert(!regcomp(&theirs, pattern, REG_EXTENDED | REG_NOSUB));
		for (int i = 0; i < 10; i++) {
			char line[8] = "";

			for (uint32_t size = draw(sizeof line); size--;)
				line[size] = "aab2. ]"[draw(7)];

			const bool expected =
				!regexec(&theirs, line, 0, NULL, 0);

			ck_assert_msg(pattern_is_in(pattern, line) == expected,
				      "'%s' in '%s'", pattern, line);
			matches += expected;
		}
		regfree(&theirs);
	}
	ck_assert(matches > 5000 && matches < 25000);
}

TEST(perls_classes_are_known)
{
	ck_assert(pattern_is_in("\\bring \\d+\\s\\S", "a ring 12 x"));
	ck_assert(!pattern_is_in("\\bring", "string"));
}

static const char *const faults[] = { "(",
				      "a)",
				      "[a",
				      "[[:odd:]]",
				      "*a",
				      "a{2",
				      "a{3,2}",
				      "a{256}",
				      "a{",
				      "\\",
				      "(a)\\1",
				      "((((((((((((((((((a))))))))))))))))))",
				      "(((a{255}){255}){255})" };

TEST_EACH(bad_pattern_is_refused, faults)
{
	ck_assert(pattern_fault(faults[row]));
}
