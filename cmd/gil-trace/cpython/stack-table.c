#include "cmd/gil-trace/cpython/stack-table.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"

#define SEVERAL_FILES UINT32_MAX

enum {
	SUFFIX_MAX = 120,
};

static const struct profile_kind kinds[] = {
	[CODE_LIBRARY] = { "library", "standard library", 0x86bdea },
	[CODE_PACKAGE] = { "package", "packages", 0x9ed48a,
			   .is_own_fallback = true },
	[CODE_OWN] = { "own", "own code", 0xf7d154, .is_own = true },
};
/* Two traces of one server can differ by a third in their waiting. */
static const struct profile_type python_stacks = { kinds, LENGTH(kinds),
						   "Own code", true,
						   .assumed_variation = 0.15 };

void stack_table_init(struct stack_table *table)
{
	*table = (struct stack_table){ 0 };
	profile_init(&table->profile, &python_stacks);
}

void stack_table_free(struct stack_table *table)
{
	profile_destroy(&table->profile);
	names_free(&table->suffixes);
	hash_free(&table->suffix_files);
}

/* A script in a bin folder, such as gunicorn's, only calls into its package. */
static enum code_kind classify(const char *file)
{
	static const struct {
		const char *text;
		enum code_kind kind;
	} marks[] = {
		{ "-packages/", CODE_PACKAGE },
		{ "/lib/python3", CODE_LIBRARY },
		{ "/lib64/python3", CODE_LIBRARY },
		{ "<frozen ", CODE_LIBRARY },
		{ "/bin/", CODE_PACKAGE },
	};

	for (size_t i = 0; i < LENGTH(marks); i++)
		if (strstr(file, marks[i].text))
			return marks[i].kind;
	return *file ? CODE_OWN : CODE_LIBRARY;
}

static const char *next_suffix(const char *path)
{
	const char *slash = strchr(path, '/');

	return slash ? slash + 1 : NULL;
}

/* The most of a path that is ever shown. */
static const char *longest_suffix(const char *path)
{
	const size_t length = strlen(path);

	return length > SUFFIX_MAX ? path + length - SUFFIX_MAX : path;
}

static void add_suffixes(struct stack_table *table, const char *path,
			 uint32_t file)
{
	for (; path && *path; path = next_suffix(path)) {
		const uint32_t suffix =
			names_add(&table->suffixes, path, SIZE_MAX);
		const uint32_t other = hash_get(&table->suffix_files, suffix);

		if (other == file)
			return;
		table->profile.failed |=
			!suffix || !hash_set(&table->suffix_files, suffix,
					     other ? SEVERAL_FILES : file);
	}
}

uint32_t stack_table_add_function(struct stack_table *table, const char *name,
				  const char *file, uint32_t first_line)
{
	struct profile *profile = &table->profile;
	const struct profile_function function = {
		profile_intern_string(profile, name),
		profile_intern_string(profile, file),
		first_line,
		.kind = classify(file),
	};

	if (function.file)
		add_suffixes(table, longest_suffix(file), function.file);
	return profile_intern_function(profile, function);
}

/* Every package has an __init__.py, so that name alone never says enough. */
static const char *shorten(const struct stack_table *table, uint32_t file)
{
	const char *path = longest_suffix(
			   profile_string(&table->profile, file)),
		   *next;

	while ((next = next_suffix(path)) && !starts_with(next, "__") &&
	       hash_get(&table->suffix_files,
			names_find(&table->suffixes, next)) == file)
		path = next;
	return path;
}

struct frame_text stack_table_describe(const struct stack_table *table,
				       struct profile_frame frame)
{
	const struct profile_function *function =
		&table->profile.functions.list[frame.function];
	struct frame_text out;

	snprintf(out.text, sizeof out.text,
		 function->file ? "%.100s (%s:%u)" : "%.100s",
		 profile_string(&table->profile, function->name),
		 shorten(table, function->file),
		 frame.line ? frame.line : function->line);
	return out;
}
