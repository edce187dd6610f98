/* The sums of a profile, its threads, and its folded stacks. */
#include "lib/profile/folded.h"
#include "lib/profile/table.h"
#include "lib/profile/threads.h"
#include "tests/lib/profiles.h"

static struct profile profile;
static struct totals totals;

static void make_profile(void)
{
	const uint32_t main_thread = begin_run(&profile);

	add_samples(&profile, main_thread, "f a.js 1 9 2;f a.js 1 9 3", 10);
	add_samples(&profile, main_thread, "f a.js 1 9 2;f a.js 1 9 4;memcpy",
		    30);
	add_samples(&profile, main_thread, "f a.js 1 9 2;f a.js 1 9 2", 2);
	add_samples(&profile, main_thread, "t m.js 1 50 1", 5);
	add_samples(&profile, main_thread, "t m.js 1 90 1", 3);
	add_samples(&profile, profile_intern_thread(&profile, 0, 8, "pool"),
		    "memcpy", 20);
	add_samples(&profile, profile_intern_thread(&profile, 0, 9, "pool"),
		    "memcpy", 30);
	ck_assert(!totals_compute(&totals, &profile) &&
		  freopen("out", "w", stdout));
}

TEST(recursion_counts_once_and_native_code_is_charged_to_its_caller)
{
	make_profile();

	const struct function_totals *f = &totals.functions[1], *copy = f + 1;

	ck_assert(f->self.samples == 12 && f->total.samples == 42 &&
		  f->charged.samples == 42);
	ck_assert(copy->self.samples == 80 && copy->charged.samples == 50);
	ck_assert(totals.kinds[NATIVE].samples == 80 &&
		  totals.period == 1000000);
	ck_assert(!table_print_own_functions(stdout, &totals));
	assert_same(shell("sed -n 2,4p out"), " 42.00%  30.00%  f  a.js:4\n"
					      "  5.00%   5.00%  t  m.js:1:50\n"
					      "  3.00%   3.00%  t  m.js:1:90");
}

static bool has_function(uint32_t stack, uint32_t function)
{
	while (stack && profile_leaf_function(&profile, stack) != function)
		stack = profile.stacks.list[stack].caller;
	return stack;
}

TEST(totals_of_random_stacks_are_those_of_a_plain_count)
{
	enum {
		FUNCTIONS = 12,
		SAMPLES = 2000
	};
	const uint32_t thread = begin_run(&profile);
	unsigned seed = 1;

	for (int i = 0; i < SAMPLES; i++) {
		char frames[64] = "a", *end = frames + 1;

		for (int depth = rand_r(&seed) % 8; depth--;)
			end += sprintf(end, ";%c",
				       'a' + rand_r(&seed) % FUNCTIONS);
		add_samples(&profile, thread,
			    frames + (end > frames + 1 && i % 2 ? 2 : 0), 1);
	}
	ck_assert(!totals_compute(&totals, &profile));
	for (uint32_t function = 1; function <= FUNCTIONS; function++) {
		uint64_t count = 0;

		for (size_t i = 0; i < SAMPLES; i++)
			count += has_function(profile.samples.list[i].stack,
					      function);
		ck_assert_uint_eq(totals.functions[function].total.samples,
				  count);
		ck_assert_uint_eq(totals.functions[function].total.weight,
				  count * 1000000);
	}
}

TEST(threads_of_one_name_share_a_row)
{
	make_profile();
	ck_assert(!threads_print(stdout, &totals));
	assert_same(shell("cat out"), "  Share  Threads\n"
				      " 50.00%  main (tid 7) of app\n"
				      " 50.00%  pool (2 threads) of app\n");
}

static const struct {
	const char *choice, *another;
	size_t samples; /* 0 if it is refused */
} choices[] = {
	{ "main", NULL, 50 }, { "pool", NULL, 50 }, { "9", NULL, 30 },
	{ "8", "main", 70 },  { "poo", NULL, 0 },   { "main", "10", 0 },
};

TEST_ROWS_BY(thread_is_chosen_by_name_or_id, choices, choice)
{
	make_profile();
	ck_assert(freopen("err", "w", stderr));

	const int status = threads_select(
		&profile, STRINGS(choices[row].choice, choices[row].another));

	ck_assert_int_eq(status, !choices[row].samples);
	if (status)
		assert_has(shell("cat err"), "pool (2 threads)");
	else
		ck_assert(profile.samples.count == choices[row].samples &&
			  profile.weight == choices[row].samples * 1000000);
}

TEST(folded_stacks_merge_lines_and_threads)
{
	make_profile();
	ck_assert(!folded_write(stdout, &totals) && !fflush(stdout));
	assert_same(
		shell("cat out"),
		"f;f 12\nf;f;memcpy 30\nt m.js:1:50 5\nt m.js:1:90 3\nmemcpy 50");
}

static uint32_t
name_label(void *context,
	   char *label) /* NOLINT(readability-non-const-parameter) */
{
	return profile_intern_function(
		context, (struct profile_function){
				 profile_intern_string(context, label) });
}

static const struct {
	const char *name, *text, *message;
} foldings[] = {
	{ "clean", "a;b c 2\na 3\n" },
	{ "CRLF, BOM and stray spaces", "\357\273\277a; b c  2 \r\n\r\n a\t3" },
	{ "CR alone", "a;b c 2\ra 3\r" },
	{ "comment, zero and empty frame", "# x\na;;b c 2\nz 0\na 3\n" },
	{ "no count", "a 1\na;b\n",
	  "line 2, is no folded stack: it does not end in a space and a whole number" },
	{ "fraction", "a 1.5\n", "whole number" },
	{ "no function", "; 4\n", "names no function" },
	{ "counts that overflow", "a 9223372036854775807\nb 1\n", "line 2" },
};

TEST_ROWS(folded_stacks_are_read_or_refused, foldings)
{
	const uint32_t thread = begin_run(&profile);

	write_file("in", foldings[row].text, strlen(foldings[row].text));
	ck_assert(freopen("in", "r", stdin) && freopen("out", "w", stdout) &&
		  freopen("err", "w", stderr));
	ck_assert_int_eq(folded_read(&profile, thread, stdin, "in", name_label,
				     &profile),
			 !!foldings[row].message);
	if (foldings[row].message) {
		assert_has(shell("cat err"), foldings[row].message);
		return;
	}
	ck_assert(!totals_compute(&totals, &profile) &&
		  !folded_write(stdout, &totals) && !fflush(stdout));
	assert_same(shell("cat out"), "a 3\na;b c 2");
}
