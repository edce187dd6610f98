#include "lib/profile/profile.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"

static void add_roots(struct profile *profile)
{
	const struct profile_function root = {
		.name = profile_intern_string(profile, "all"),
	};

	profile->failed |=
		!array_push(&profile->functions, root) ||
		!array_push(&profile->frames, (struct profile_frame){ 0 }) ||
		!array_push(&profile->stacks, (struct profile_stack){ 0 });
}

int profile_init(struct profile *profile, const struct profile_type *type)
{
	*profile = (struct profile){ type, .has_times = true, .runs = 1 };
	add_roots(profile);
	return profile_check(profile);
}

void profile_move_stacks(struct profile *profile, struct profile *old)
{
	*old = (struct profile){ .functions = profile->functions,
				 .frames = profile->frames,
				 .stacks = profile->stacks };
	memset(&profile->functions, 0, sizeof profile->functions);
	memset(&profile->frames, 0, sizeof profile->frames);
	memset(&profile->stacks, 0, sizeof profile->stacks);
	hash_free(&profile->function_index);
	hash_free(&profile->frame_index);
	hash_free(&profile->stack_index);
	add_roots(profile);
}

int profile_check(const struct profile *profile)
{
	return profile->failed || profile->strings.failed ? fail_memory() : 0;
}

void profile_destroy(struct profile *profile)
{
	free(profile->processes.list);
	free(profile->threads.list);
	free(profile->functions.list);
	free(profile->frames.list);
	free(profile->stacks.list);
	free(profile->samples.list);
	free(profile->marks.list);
	while (profile->sources.count)
		free(profile->sources.list[--profile->sources.count].text);
	free(profile->sources.list);
	free(profile->baselines.list);
	names_free(&profile->strings);
	hash_free(&profile->thread_index);
	hash_free(&profile->function_index);
	hash_free(&profile->frame_index);
	hash_free(&profile->stack_index);
	*profile = (struct profile){ 0 };
}

uint32_t profile_intern_string(struct profile *profile, const char *text)
{
	return names_add(&profile->strings, text, SIZE_MAX);
}

const char *profile_string(const struct profile *profile, uint32_t number)
{
	return names_get(&profile->strings, number);
}

static uint32_t remember_failure(struct profile *profile)
{
	profile->failed = true;
	return 0;
}

/* Returns the value, or 0 if there is no memory to store it. */
static uint32_t add_to_index(struct profile *profile, struct hash *index,
			     uint64_t key, size_t value)
{
	return hash_set(index, key, (uint32_t)value)
		       ? (uint32_t)value
		       : remember_failure(profile);
}

uint32_t profile_add_process(struct profile *profile, uint32_t pid,
			     const char *name)
{
	const struct profile_process process = {
		pid, profile_intern_string(profile, name), profile->runs - 1
	};

	if (!array_push(&profile->processes, process))
		return remember_failure(profile);
	return (uint32_t)profile->processes.count - 1;
}

uint32_t profile_intern_thread(struct profile *profile, uint32_t process,
			       uint32_t tid, const char *name)
{
	const struct profile_thread thread = { process, tid };
	const uint64_t key = key_of_pair(process, tid);
	/* The hash stores each thread's index plus 1, because 0 means "not
	 * found". */
	uint32_t number = hash_get(&profile->thread_index, key);

	if (!number && array_push(&profile->threads, thread))
		number = add_to_index(profile, &profile->thread_index, key,
				      profile->threads.count);
	if (!number)
		return remember_failure(profile);
	if (name)
		profile->threads.list[number - 1].name =
			profile_intern_string(profile, name);
	return number - 1;
}

uint32_t profile_intern_function(struct profile *profile,
				 struct profile_function function)
{
	uint64_t key =
		key_of_pair(function.name, function.file) * GOLDEN_RATIO +
		key_of_pair(function.column, function.line);

	/* Where two functions have one hash, the later takes the next key. */
	for (uint32_t known; (known = hash_get(&profile->function_index, key));
	     key++)
		if (!memcmp(&profile->functions.list[known], &function,
			    sizeof function))
			return known;
	if (!array_push(&profile->functions, function))
		return remember_failure(profile);
	return add_to_index(profile, &profile->function_index, key,
			    profile->functions.count - 1);
}

uint32_t profile_intern_frame(struct profile *profile, uint32_t function,
			      uint32_t line)
{
	const struct profile_frame frame = { function, line };
	const uint64_t key = key_of_pair(function, line);
	const uint32_t known = hash_get(&profile->frame_index, key);

	if (known)
		return known;
	if (!array_push(&profile->frames, frame))
		return remember_failure(profile);
	return add_to_index(profile, &profile->frame_index, key,
			    profile->frames.count - 1);
}

static uint32_t kind_of_frame(const struct profile *profile, uint32_t frame)
{
	return profile->functions.list[profile->frames.list[frame].function]
		.kind;
}

static uint32_t kind_under(const struct profile *profile, uint32_t caller,
			   uint32_t frame)
{
	const uint32_t outer = profile->stacks.list[caller].kind;
	const uint32_t inner = kind_of_frame(profile, frame);

	return caller && profile->type->kinds[outer].absorbs >> inner & 1
		       ? outer
		       : inner;
}

/*
 * Most stacks are added right after their caller's stack. Those are found by
 * their position, which saves both a search and their room in the index.
 */
uint32_t profile_find_stack(const struct profile *profile, uint32_t caller,
			    uint32_t frame)
{
	if (caller + 1 == profile->stacks.count)
		return 0;

	const struct profile_stack *next = &profile->stacks.list[caller + 1];

	return next->caller == caller && next->frame == frame
		       ? caller + 1
		       : hash_get(&profile->stack_index,
				  key_of_pair(caller, frame));
}

uint32_t profile_intern_stack(struct profile *profile, uint32_t caller,
			      uint32_t frame)
{
	const uint64_t key = key_of_pair(caller, frame);
	const bool follows_caller = caller + 1 == profile->stacks.count;
	const uint32_t known = profile_find_stack(profile, caller, frame);

	if (known)
		return known;

	const struct profile_stack stack = {
		caller, frame, kind_under(profile, caller, frame)
	};

	if (!array_push(&profile->stacks, stack))
		return remember_failure(profile);
	return follows_caller ? caller + 1
			      : add_to_index(profile, &profile->stack_index,
					     key, profile->stacks.count - 1);
}

void profile_append_sample(struct profile *profile,
			   struct profile_sample sample)
{
	profile->failed |= !array_push(&profile->samples, sample);
	profile->weight += sample.weight;
}

void profile_add_mark(struct profile *profile, struct profile_mark mark)
{
	profile->failed |= !array_push(&profile->marks, mark);
}

void profile_add_source(struct profile *profile, uint32_t file, char *text)
{
	if (text && array_push(&profile->sources,
			       (struct profile_source){ file, text }))
		return;
	free(text);
	profile->failed = true;
}

void profile_set_baseline(struct profile *profile, uint32_t function,
			  struct profile_baseline baseline)
{
	while (profile->baselines.count <= function) {
		if (!array_push(&profile->baselines,
				(struct profile_baseline){ 0 })) {
			profile->failed = true;
			return;
		}
	}
	profile->baselines.list[function] = baseline;
}

struct profile_baseline profile_get_baseline(const struct profile *profile,
					     uint32_t function)
{
	return function < profile->baselines.count
		       ? profile->baselines.list[function]
		       : (struct profile_baseline){ 0 };
}

uint32_t profile_leaf_function(const struct profile *profile, uint32_t stack)
{
	return profile->frames.list[profile->stacks.list[stack].frame].function;
}

uint32_t profile_own_frame(const struct profile *profile, uint32_t stack)
{
	for (; stack; stack = profile->stacks.list[stack].caller) {
		const uint32_t frame = profile->stacks.list[stack].frame;

		if (profile->type->kinds[kind_of_frame(profile, frame)].is_own)
			return frame;
	}
	return 0;
}
