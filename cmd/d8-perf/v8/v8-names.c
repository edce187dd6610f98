#include "cmd/d8-perf/v8/v8-names.h"

#include <string.h>

#include "cmd/d8-perf/symbol/demangle.h"
#include "cmd/d8-perf/symbol/object.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	NAME_SIZE = 1024,
};

/* Each of these is a list of NUL-terminated words. */
static const char script_tags[] =
	"JS:\0LazyCompile:\0InterpretedFunction:\0Function:\0Script:\0Eval:\0";
static const char script_starts[] = " /\0 file:\0 node:\0 http:\0 https:\0";
static const char wasm_tiers[] = "-liftoff\0-turbofan\0";
static const char v8_prefixes[] = "v8::\0heap::\0cppgc::\0unibrow::\0";
static const char gc_words[] =
	"Garbage\0Scaveng\0MarkCompact\0Marking\0Sweep\0Evacuat\0PointersUpdating\0";

static bool contains(const char *text, const char *word)
{
	return strstr(text, word);
}

/* The first word of the list that passes the test, or NULL. */
static const char *match(const char *text,
			 bool (*test)(const char *, const char *),
			 const char *list)
{
	for (; *list; list += strlen(list) + 1)
		if (test(text, list))
			return list;
	return NULL;
}

/* Remove ":NUMBER" from the end of the text, and store the number. */
static bool cut_number(char *text, uint32_t *out)
{
	char *colon = strrchr(text, ':');
	const char *rest = colon ? colon + 1 : "";
	uint64_t number;

	if (!colon || !scan_number(&rest, UINT32_MAX, &number) || *rest)
		return false;
	*colon = '\0';
	*out = (uint32_t)number;
	return true;
}

/*
 * Find the space before the script's path. A path and a name, such as "GET /",
 * can both contain spaces, so this is a guess.
 */
static char *find_script(char *text)
{
	for (size_t i = strlen(text); i--;)
		if (match(text + i, starts_with, script_starts))
			return text + i;
	return strrchr(text, ' ');
}

/* V8 names an ES module by its URL. Turn a file URL into a path, in place. */
static char *decode_url(char *url)
{
	if (!starts_with(url, "file:///"))
		return url;

	char *out = url;

	for (const char *in = url + strlen("file://"); *in; in++) {
		char digits[3] = { 0 };
		const char *rest = digits;
		uint64_t byte;

		if (*in == '%' && in[1])
			memcpy(digits, in + 1, 2);
		if (scan_hex(&rest, &byte) && rest == digits + 2 && byte) {
			*out++ = (char)byte;
			in += 2;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return url;
}

static void cut_position(struct names *names, char *text, struct function *f)
{
	if (!cut_number(text, &f->line))
		return;
	f->column = f->line;
	if (!cut_number(text, &f->line))
		f->column = 0;

	char *space = find_script(text);

	if (space) {
		f->file = names_add(names, decode_url(space + 1), SIZE_MAX);
		*space = '\0';
	}
}

/*
 * Returns the length of V8's tier mark at the start of an entry. An "o" before
 * the mark stands for on-stack replacement. The function's name can start with
 * one of the marks' characters too.
 */
static size_t tier_mark_length(const char *entry)
{
	const size_t sign = *entry == 'o';

	if (entry[sign] == '+' || entry[sign] == '*')
		return sign + (entry[sign + 1] == '\'' ? 2 : 1);
	return *entry == '~' || *entry == '^';
}

struct function function_of_code(struct names *names, const char *entry,
				 bool split_tiers)
{
	const char *tag = match(entry, starts_with, script_tags);
	struct function f = { .kind = KIND_JAVASCRIPT };
	char text[NAME_SIZE + PATH_MAX], name[NAME_SIZE];

	if (!tag) {
		f.name = names_add(names, entry, NAME_SIZE - 1);
		if (!starts_with(entry, "RegExp"))
			f.kind = KIND_V8;
		return f;
	}
	entry += strlen(tag);

	const size_t mark = tier_mark_length(entry);
	const char *tier = match(entry, ends_with, wasm_tiers);

	snprintf(text, sizeof text, "%.*s",
		 (int)(strlen(entry + mark) -
		       (tier && !split_tiers ? strlen(tier) : 0)),
		 entry + mark);
	cut_position(names, text, &f);
	if (snprintf(name, sizeof name, "%.*s%s", split_tiers ? (int)mark : 0,
		     entry, *text ? text : "(anonymous)") > 0)
		f.name = names_add(names, name, SIZE_MAX);
	return f;
}

struct function function_of_symbol(struct names *names, const char *symbol,
				   const char *file)
{
	const bool is_kernel = !strcmp(file, KERNEL_NAME);
	struct function f = { .kind = is_kernel ? KIND_KERNEL : KIND_NATIVE,
			      .unnamed = !symbol };
	char name[NAME_SIZE];

	/*
	 * V8 runs two copies of its builtins: one has native symbols, and one
	 * is in the jitdump. Give both the jitdump's name.
	 */
	if (symbol && starts_with(symbol, "Builtins_")) {
		snprintf(name, sizeof name, "Builtin:%s",
			 symbol + strlen("Builtins_"));
		return function_of_code(names, name, false);
	}
	if (is_kernel)
		file = "[kernel]";
	if (!symbol)
		snprintf(name, sizeof name, *file == '[' ? "%s" : "[%s]",
			 path_base(file));
	else if (!demangle(symbol, name, sizeof name))
		snprintf(name, sizeof name, "%.*s", (int)strcspn(symbol, "@"),
			 symbol);
	if (match(name, starts_with, v8_prefixes))
		f.kind = match(name, contains, gc_words) ? KIND_GC : KIND_V8;
	f.name = names_add(names, name, SIZE_MAX);
	f.file = names_add(names, file, SIZE_MAX);
	return f;
}
