/* The profile model: interning, kinds, and what is charged to whom. */
#include "lib/profile/profile.h"

#include "tests/support/test.h"

enum {
	GC,
	SCRIPT,
	NATIVE,
};

static const struct profile_kind kinds[] = {
	[GC] = { "gc", "collector", .absorbs = 1 << NATIVE },
	[SCRIPT] = { "script", "script", .is_own = true },
	[NATIVE] = { "native", "native" },
};
static const struct profile_type with_kinds = { kinds, LENGTH(kinds) };
static struct profile profile;

static uint32_t function_of(const char *name, uint32_t kind)
{
	return profile_intern_function(
		&profile,
		(struct profile_function){
			profile_intern_string(&profile, name), .kind = kind });
}

static uint32_t call(uint32_t caller, const char *name, uint32_t kind,
		     uint32_t line)
{
	return profile_intern_stack(
		&profile, caller,
		profile_intern_frame(&profile, function_of(name, kind), line));
}

TEST(every_field_tells_functions_apart)
{
	static const struct profile_function functions[] = {
		{ 1, 1, 1, 1, 1 }, { 0, 1, 1, 1, 1 }, { 1, 0, 1, 1, 1 },
		{ 1, 1, 2, 1, 1 }, { 1, 1, 1, 2, 1 }, { 1, 1, 1, 1, 2 },
		{ 1, 0, 0, 0, 0 }, /* the same fields as the root */
	};

	ck_assert(!profile_init(&profile, &with_kinds));
	for (size_t i = 0; i < 2 * LENGTH(functions); i++)
		ck_assert_uint_eq(
			profile_intern_function(
				&profile, functions[i % LENGTH(functions)]),
			1 + i % LENGTH(functions));
	profile_destroy(&profile);
}

TEST(equal_stacks_have_one_index)
{
	enum {
		DEPTH = 6,
		LINES = 3,
		PATHS = 729
	};
	uint32_t known[PATHS] = { 0 };

	ck_assert(!profile_init(&profile, &with_kinds));
	for (int round = 0; round < 20 * PATHS; round++) {
		const uint32_t path = draw(PATHS);
		uint32_t stack = 0;

		for (uint32_t i = 0, rest = path; i < DEPTH; i++, rest /= LINES)
			stack = call(stack, "f", SCRIPT, rest % LINES);
		ck_assert(!known[path] || known[path] == stack);
		known[path] = stack;
	}
	ck_assert_uint_eq(profile.stacks.count, (LINES * PATHS - 1) / 2);
	ck_assert_uint_eq(profile.frames.count, 1 + LINES);
	for (size_t i = 1; i < profile.stacks.count; i++)
		ck_assert_uint_lt(profile.stacks.list[i].caller, i);
	ck_assert(!profile_check(&profile));
	profile_destroy(&profile);
}

TEST(native_code_is_charged_to_the_nearest_own_caller)
{
	ck_assert(!profile_init(&profile, &with_kinds));

	const uint32_t outside = call(0, "start", NATIVE, 0);
	const uint32_t inner =
		call(call(outside, "outer", SCRIPT, 3), "inner", SCRIPT, 7);
	const uint32_t leaf = call(inner, "memcpy", NATIVE, 0);
	const struct profile_frame charged =
		profile.frames.list[profile_own_frame(&profile, leaf)];

	ck_assert_uint_eq(charged.function, function_of("inner", SCRIPT));
	ck_assert_uint_eq(charged.line, 7);
	ck_assert_uint_eq(profile_leaf_function(&profile, leaf),
			  function_of("memcpy", NATIVE));
	ck_assert_uint_eq(profile_own_frame(&profile, outside), 0);
	profile_destroy(&profile);
}

TEST(a_kind_absorbs_only_the_kinds_that_it_names)
{
	ck_assert(!profile_init(&profile, &with_kinds));

	const uint32_t outside = call(0, "start", NATIVE, 0);
	const uint32_t helper =
		call(call(call(outside, "gc", GC, 0), "a", NATIVE, 0), "b",
		     NATIVE, 0);
	const uint32_t callback = call(helper, "finalizer", SCRIPT, 0);

	ck_assert_uint_eq(profile.stacks.list[outside].kind, NATIVE);
	ck_assert_uint_eq(profile.stacks.list[helper].kind, GC);
	ck_assert_uint_eq(profile.stacks.list[callback].kind, SCRIPT);
	profile_destroy(&profile);
}

TEST(threads_belong_to_a_process_and_keep_their_last_name)
{
	ck_assert(!profile_init(&profile, &with_kinds));

	const uint32_t first = profile_add_process(&profile, 7, "node");
	const uint32_t second = profile_add_process(&profile, 7, "node");

	ck_assert_uint_eq(profile_intern_thread(&profile, first, 7, "a"), 0);
	ck_assert_uint_eq(profile_intern_thread(&profile, second, 7, "b"), 1);
	ck_assert_uint_eq(profile_intern_thread(&profile, first, 7, "c"), 0);
	ck_assert_uint_eq(profile_intern_thread(&profile, first, 7, NULL), 0);
	assert_same(profile_string(&profile, profile.threads.list[0].name),
		    "c");
	profile_destroy(&profile);
}

TEST(functions_without_a_baseline_weighed_nothing)
{
	ck_assert(!profile_init(&profile, &with_kinds));
	profile_set_baseline(&profile, 5, (struct profile_baseline){ 2, 3 });
	ck_assert(profile_get_baseline(&profile, 5).total == 3);
	ck_assert(profile_get_baseline(&profile, 4).total == 0);
	ck_assert(profile_get_baseline(&profile, 6).total == 0);
	profile_destroy(&profile);
}
