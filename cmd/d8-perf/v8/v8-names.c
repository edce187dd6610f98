#include "cmd/d8-perf/v8/v8-names.h"

#include <string.h>

#include "cmd/d8-perf/symbol/demangle.h"
#include "cmd/d8-perf/symbol/object.h"
#include "cmd/d8-perf/v8/preload.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	NAME_SIZE = 1024,
};

/* Each of these is a list of words, with a NUL after every word. */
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

/* The first word of the list for which test(text, word) holds, or NULL. */
static const char *match(const char *text,
			 bool (*test)(const char *, const char *),
			 const char *list)
{
	for (; *list; list += strlen(list) + 1)
		if (test(text, list))
			return list;
	return NULL;
}

/* Cut ":NUMBER" off the end of the text. */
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

/* Find the space between a name and its script. Both a name, such as "GET /",
 * and a path may hold spaces, so look for the usual starts of a path. */
static char *find_script(char *text)
{
	for (size_t i = strlen(text); i--;)
		if (text[i] == ' ' &&
		    match(text + i, starts_with, script_starts))
			return text + i;
	return strrchr(text, ' ');
}

char *url_unescape(char *url)
{
	char *out = url;

	for (const char *in = url; *in; in++) {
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

uint32_t file_of_script(struct profile *profile, const char *name)
{
	const bool is_url = starts_with(name, "file:///");
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s",
		 name + (is_url ? strlen("file://") : 0));
	return profile_intern_string(profile,
				     is_url ? url_unescape(path) : path);
}

/* Cut " FILE:LINE:COLUMN" or " FILE:LINE" off the text, into the function. */
static void cut_position(struct profile *profile, char *text,
			 struct profile_function *f)
{
	if (!cut_number(text, &f->line))
		return;
	f->column = f->line;
	if (!cut_number(text, &f->line))
		f->column = 0;

	char *space = find_script(text);

	if (space) {
		f->file = file_of_script(profile, space + 1);
		*space = '\0';
	}
}

static uint32_t intern(struct profile *profile, struct profile_function f,
		       const char *name)
{
	f.name = profile_intern_string(profile, name);
	return profile_intern_function(profile, f);
}

/*
 * The length of V8's mark for a tier. An "o" before it stands for on-stack
 * replacement. The name that follows may start with one of these signs too.
 */
static size_t tier_mark_length(const char *entry)
{
	const size_t sign = *entry == 'o';

	if (entry[sign] == '+' || entry[sign] == '*')
		return sign + (entry[sign + 1] == '\'' ? 2 : 1);
	return *entry == '~' || *entry == '^';
}

uint32_t function_of_code(struct profile *profile, const char *entry,
			  bool split_tiers)
{
	const char *tag = match(entry, starts_with, script_tags);
	struct profile_function f = { .kind = KIND_JAVASCRIPT };
	char text[NAME_SIZE + PATH_MAX], name[NAME_SIZE];

	if (!tag) {
		if (!starts_with(entry, "RegExp"))
			f.kind = KIND_V8;
		snprintf(name, sizeof name, "%s", entry);
		return intern(profile, f, name);
	}
	entry += strlen(tag);

	const size_t mark = tier_mark_length(entry);
	const char *tier = match(entry, ends_with, wasm_tiers);

	snprintf(text, sizeof text, "%.*s",
		 (int)(strlen(entry + mark) -
		       (tier && !split_tiers ? strlen(tier) : 0)),
		 entry + mark);
	cut_position(profile, text, &f);
	if (snprintf(name, sizeof name, "%.*s%s", split_tiers ? (int)mark : 0,
		     entry, *text ? text : "(anonymous)") < 0)
		*name = '\0';
	return intern(profile, f, name);
}

uint32_t script_of_code(struct names *scripts, const char *entry)
{
	char text[NAME_SIZE + PATH_MAX];
	uint32_t number;

	snprintf(text, sizeof text, "%s", entry);
	if (!cut_number(text, &number))
		return 0;
	cut_number(text, &number);

	const char *space = find_script(text);

	return space ? names_add(scripts, space + 1, SIZE_MAX) : 0;
}

bool code_has_machine_lines(const char *entry)
{
	const char *tag = match(entry, starts_with, script_tags);

	return tag && entry[strlen(tag)] != '^' && entry[strlen(tag)] != '~';
}

uint32_t function_of_symbol(struct profile *profile, const char *symbol,
			    const char *file)
{
	const bool is_kernel = !strcmp(file, KERNEL_NAME);
	struct profile_function f = { .kind = is_kernel ? KIND_KERNEL
							: KIND_NATIVE };
	char name[NAME_SIZE];

	/* V8 runs two copies of its builtins, and lists only one in the
	 * jitdump. */
	if (symbol && starts_with(symbol, "Builtins_")) {
		snprintf(name, sizeof name, "Builtin:%s",
			 symbol + strlen("Builtins_"));
		return function_of_code(profile, name, false);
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
	f.file = profile_intern_string(profile, file);
	return intern(profile, f, name);
}

static enum kind kind_of_call_frame(struct call_frame frame)
{
	if (*frame.url || frame.line || starts_with(frame.name, "RegExp"))
		return KIND_JAVASCRIPT;
	if (!strcmp(frame.name, "(garbage collector)"))
		return KIND_GC;
	return !strcmp(frame.name, "(program)") ? KIND_V8 : KIND_NATIVE;
}

uint32_t function_of_call_frame(struct profile *profile,
				struct call_frame frame)
{
	char name[NAME_SIZE];

	snprintf(name, sizeof name, "%s",
		 *frame.name ? frame.name : "(anonymous)");
	return intern(profile,
		      (struct profile_function){
			      .file = file_of_script(profile, frame.url),
			      .line = frame.line,
			      .column = frame.column,
			      .kind = kind_of_call_frame(frame) },
		      name);
}

uint32_t function_of_label(struct profile *profile, char *label)
{
	const char *tag = match(label, starts_with, script_tags);
	struct profile_function f = { 0 };

	/* perf script leaves V8's tag and tier on a name. */
	if (tag)
		label += strlen(tag) + tier_mark_length(label + strlen(tag));
	if (strchr(label, ' '))
		cut_position(profile, label, &f);
	return intern(profile, f, *label ? label : "(anonymous)");
}

uint32_t function_of_placeholder(struct profile *profile, const char *name)
{
	return intern(profile,
		      (struct profile_function){ .kind = KIND_UNKNOWN }, name);
}

bool function_is_unnamed(const struct profile *profile, uint32_t function)
{
	const struct profile_function *f = &profile->functions.list[function];

	return f->kind >= KIND_NATIVE &&
	       *profile_string(profile, f->name) == '[';
}

bool file_is_runtime(const char *file)
{
	return starts_with(file, "node:") ||
	       strstr(path_base(file), PRELOAD_NAME);
}

bool function_is_in_program(const struct profile *profile, uint32_t function)
{
	const struct profile_function *f = &profile->functions.list[function];
	const char *file = profile_string(profile, f->file);

	return profile->type->kinds[f->kind].is_own && f->file &&
	       !file_is_runtime(file);
}
