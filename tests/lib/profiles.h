/* Made-up profiles for the tests of lib/profile. */
#ifndef TEST_PROFILES_H
#define TEST_PROFILES_H

#include "lib/profile/totals.h"
#include "tests/support/test.h"

enum {
	SCRIPT,
	NATIVE,
};

static const struct profile_kind test_kinds[] = {
	[SCRIPT] = { "script", "Script", .is_own = true },
	[NATIVE] = { "native", "native" },
};

static const struct profile_type test_type = { test_kinds, LENGTH(test_kinds),
					       "Script" };

/* Parse "NAME" for native code, or "NAME FILE LINE COLUMN [RUNNING-LINE]". */
static inline uint32_t frame_of(struct profile *profile, char *text)
{
	const char *name = strsep(&text, " ");
	struct profile_function f = { .name = profile_intern_string(profile,
								    name),
				      .kind = text ? SCRIPT : NATIVE };
	uint32_t line = 0;

	if (text) {
		f.file = profile_intern_string(profile, strsep(&text, " "));
		ck_assert(text);
		f.line = (uint32_t)strtoul(text, &text, 10);
		f.column = (uint32_t)strtoul(text, &text, 10);
		line = (uint32_t)strtoul(text, NULL, 10);
	}
	return profile_intern_frame(profile,
				    profile_intern_function(profile, f), line);
}

/* Add samples of 1 ms each. The stack's frames are joined by ";". */
static inline void add_samples(struct profile *profile, uint32_t thread,
			       const char *frames, uint32_t count)
{
	struct profile_sample sample = { .weight = 1000000, .thread = thread };
	char *copy = strdup(frames), *rest = copy;

	for (char *frame; (frame = strsep(&rest, ";"));)
		sample.stack = profile_intern_stack(profile, sample.stack,
						    frame_of(profile, frame));
	free(copy);
	while (count--)
		profile_append_sample(profile, sample);
	ck_assert(!profile_check(profile));
}

/* Begin the profile's first or next run, and return its main thread. */
static inline uint32_t begin_run(struct profile *profile)
{
	if (!profile->type)
		ck_assert(!profile_init(profile, &test_type));
	else
		profile->runs++;
	return profile_intern_thread(
		profile, profile_add_process(profile, 7, "app"), 7, "app");
}

#endif
