/* The demangler against c++filt, on every C++ symbol of this machine's node. */
#include "cmd/d8-perf/symbol/demangle.h"
#include "lib/base/text.h"
#include "tests/support/test.h"

enum {
	SYMBOLS_MIN = 10000,
	AGREEMENT_MIN = 98, /* percent */
};

const char *suite_prepare(void)
{
	/* NOLINTNEXTLINE(cert-env33-c): run() works only inside a test. */
	if (system("(node --version && nm --version && c++filt --version) >/dev/null 2>&1"))
		return "node or binutils is not installed";
	return NULL;
}

/*
 * The angle brackets of these operators do not enclose template arguments. Each
 * operator comes before any that is a prefix of it.
 */
static const char *const operators[] = {
	"operator<=>", "operator<<", "operator>>",
	"operator->",  "operator<",  "operator>",
};

static size_t token_length(const char *text)
{
	for (size_t i = 0; i < LENGTH(operators); i++)
		if (starts_with(text, operators[i]))
			return strlen(operators[i]);

	const size_t word = strspn(text, "abcdefghijklmnopqrstuvwxyz_");

	return word ? word : 1;
}

/* Turn vector<int> into vector<>, as our demangler prints it. */
static void empty_template_arguments(char *name)
{
	char *out = name;
	int depth = 0;

	for (size_t length; *name; name += length) {
		const char first = *name;

		length = token_length(name);
		depth -= first == '>';
		if (!depth)
			out = (char *)memmove(out, name, length) + length;
		depth += first == '<';
	}
	*out = '\0';
}

/*
 * Returns lines of a symbol, a tab, and c++filt's name for the symbol. Some
 * builds of node keep V8 in libnode, and some have only dynamic symbols.
 */
static FILE *open_symbols_and_names(void)
{
	shell("node=$(node -p process.execPath);"
	      "for file in \"$node\" $(ldd \"$node\" | grep -o '/[^ ]*/libnode[^ ]*'); do"
	      "  nm --defined-only \"$file\"; nm --defined-only --dynamic \"$file\";"
	      "done | sed -n 's/@.*//; s/.* _Z/_Z/p' | sort -u >symbols;"
	      "c++filt -p <symbols | paste symbols - >both");
	return fopen("both", "re");
}

TEST(names_agree_with_cxxfilt)
{
	FILE *both = open_symbols_and_names();
	char *symbol = NULL, name[4096];
	size_t capacity = 0, count = 0, agreed = 0;

	ck_assert(both);
	for (; getline(&symbol, &capacity, both) > 0; count++) {
		char *expected = symbol + strcspn(symbol, "\t");

		*expected++ = '\0';
		expected[strcspn(expected, "\n")] = '\0';
		empty_template_arguments(expected);
		agreed += !strcmp(demangle(symbol, name, sizeof name) ? name
								      : symbol,
				  expected);
	}
	free(symbol);
	fclose(both);
	ck_assert_uint_ge(count, SYMBOLS_MIN);
	printf("%zu of %zu names (%.2f%%) agree with c++filt\n", agreed, count,
	       100.0 * (double)agreed / (double)count);
	fflush(stdout);
	ck_assert_uint_ge(100 * agreed, AGREEMENT_MIN * count);
}
