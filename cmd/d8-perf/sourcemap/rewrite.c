#include "cmd/d8-perf/sourcemap/rewrite.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/sourcemap/script.h"
#include "lib/base/message.h"

enum {
	NAME_SIZE = 1024,
};

/*
 * What an old frame becomes. Code from another source than its function's gets
 * a second, inner frame, because a frame's line is in its function's file.
 */
struct new_frames {
	uint32_t outer, inner;
};

const char *last_identifier(const char *name)
{
	const char *start = name + strlen(name);

	while (start > name && is_identifier_part(start[-1]))
		start--;
	return start;
}

/* A script's top level is a function at its very first character. */
static bool is_top_level(const struct profile_function *f)
{
	return f->line == 1 && f->column == 1;
}

static uint32_t rewrite_function(const struct origins *origins,
				 struct profile_function f)
{
	struct profile *profile = &origins->analysis->profile;
	const struct origin *origin = origins_find(
		origins, (struct position){ f.file, f.line, f.column });
	char name[NAME_SIZE];

	if (!origin || !origin->original.file)
		return profile_intern_function(profile, f);

	const char *old = profile_string(profile, f.name);
	const char *identifier = last_identifier(old);

	if (origin->name && *identifier) {
		snprintf(name, sizeof name, "%.*s%s", (int)(identifier - old),
			 old, profile_string(profile, origin->name));
		f.name = profile_intern_string(profile, name);
	}
	f.file = origin->original.file;
	f.line = origin->original.line;
	f.column = origin->original.column;
	return profile_intern_function(profile, f);
}

static uint32_t add_inner_function(struct profile *profile,
				   const struct profile_function *old,
				   uint32_t outer, uint32_t file)
{
	char name[NAME_SIZE] = "(top level)";

	if (!is_top_level(old))
		snprintf(name, sizeof name, "(inlined into %s)",
			 profile_string(profile,
					profile->functions.list[outer].name));
	return profile_intern_function(
		profile,
		(struct profile_function){ profile_intern_string(profile, name),
					   file, .kind = old->kind });
}

static struct new_frames rewrite_frame(const struct origins *origins,
				       const struct profile_function *old,
				       uint32_t function,
				       struct position position)
{
	struct profile *profile = &origins->analysis->profile;
	const struct origin *origin = origins_find(origins, position);
	const bool is_mapped = origin && origin->original.file;

	if (is_mapped)
		position = origin->original;

	const bool is_same_file =
		position.file == profile->functions.list[function].file;
	struct new_frames frames = { profile_intern_frame(
		profile, function, is_same_file ? position.line : 0) };

	if (is_mapped && !is_same_file)
		frames.inner = profile_intern_frame(
			profile,
			add_inner_function(profile, old, function,
					   position.file),
			position.line);
	return frames;
}

/* A stack's caller comes before it, and so has been rewritten already. */
static void rewrite_stacks(struct profile *profile, const struct profile *old,
			   const struct new_frames *frames, uint32_t *stacks)
{
	for (size_t i = 1; i < old->stacks.count && !profile->failed; i++) {
		const struct profile_stack *stack = &old->stacks.list[i];
		const struct new_frames *new = &frames[stack->frame];

		stacks[i] = profile_intern_stack(profile, stacks[stack->caller],
						 new->outer);
		if (new->inner)
			stacks[i] = profile_intern_stack(profile, stacks[i],
							 new->inner);
	}
	for (size_t i = 0; i < profile->samples.count; i++)
		profile->samples.list[i].stack =
			stacks[profile->samples.list[i].stack];
}

int rewrite_profile(const struct origins *origins)
{
	struct analysis *analysis = origins->analysis;
	struct profile *profile = &analysis->profile, old;

	if (!origins->scripts.count && !analysis->positions.count)
		return profile_check(profile);
	analysis_fill_positions(analysis);
	profile_move_stacks(profile, &old);

	uint32_t *functions = calloc(old.functions.count, sizeof *functions);
	struct new_frames *frames = calloc(old.frames.count, sizeof *frames);
	uint32_t *stacks = calloc(old.stacks.count, sizeof *stacks);

	if (functions && frames && stacks && !profile->failed) {
		for (size_t i = 1; i < old.functions.count; i++)
			functions[i] = rewrite_function(origins,
							old.functions.list[i]);
		for (size_t i = 1; i < old.frames.count; i++) {
			const uint32_t function = old.frames.list[i].function;

			frames[i] = rewrite_frame(origins,
						  &old.functions.list[function],
						  functions[function],
						  analysis->positions.list[i]);
		}
		rewrite_stacks(profile, &old, frames, stacks);
	} else {
		profile->failed = true;
	}
	analysis->positions.count = 0;
	free(functions);
	free(frames);
	free(stacks);
	profile_destroy(&old);
	return profile_check(profile);
}
