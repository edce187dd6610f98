#include "lib/profile/totals.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/message.h"

enum {
	LABEL_MAX = 4096,
};

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		const uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static void sum_samples(struct totals *totals)
{
	const struct profile *profile = totals->profile;

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct profile_sample *sample = &profile->samples.list[i];
		const struct tally one = tally_of_sample(profile, sample);

		tally_add(&totals->all, one);
		tally_add(&totals->threads[sample->thread], one);
		tally_add(&totals->stacks[sample->stack], one);
		totals->period = common_divisor(sample->weight, totals->period);
	}
	if (profile->unit == UNIT_SAMPLES || !totals->period)
		totals->period = 1;
}

uint32_t totals_charged_frame(const struct profile *profile, uint32_t stack)
{
	const struct profile_stack *stacks = profile->stacks.list;
	const uint32_t own = profile_own_frame(profile, stack);

	if (own)
		return own;
	for (uint32_t at = stack; at; at = stacks[at].caller)
		if (profile->type->kinds[stacks[at].kind].is_own_fallback)
			return stacks[at].frame;
	return stacks[stack].frame;
}

uint32_t totals_charged_function(const struct profile *profile, uint32_t stack)
{
	return profile->frames.list[totals_charged_frame(profile, stack)]
		.function;
}

/*
 * Step from one stack to another, through the caller that they share. Depths
 * counts each function's frames in the current stack. A function's total grows
 * by as much as the sum grows while that count is above 0.
 */
static void change_stack(struct totals *totals, uint32_t *depths,
			 struct tally sum, uint32_t from, uint32_t to)
{
	const struct profile_stack *stacks = totals->profile->stacks.list;
	const struct profile_frame *frames = totals->profile->frames.list;
	const struct tally minus_sum = { -sum.samples, -sum.weight };

	while (from != to) {
		for (; to > from; to = stacks[to].caller) {
			const uint32_t f = frames[stacks[to].frame].function;

			if (!depths[f]++)
				tally_add(&totals->functions[f].total,
					  minus_sum);
		}
		for (; from > to; from = stacks[from].caller) {
			const uint32_t f = frames[stacks[from].frame].function;

			if (!--depths[f])
				tally_add(&totals->functions[f].total, sum);
		}
	}
}

static void sum_stacks(struct totals *totals, uint32_t *depths,
		       struct tally *frames)
{
	const struct profile *profile = totals->profile;
	struct tally sum = { 0 };
	uint32_t last = 0;

	for (uint32_t i = 0; i < profile->stacks.count; i++) {
		const struct tally tally = totals->stacks[i];

		if (!tally.samples)
			continue;
		tally_add(&totals->kinds[profile->stacks.list[i].kind], tally);
		tally_add(&totals->functions[profile_leaf_function(profile, i)]
				   .self,
			  tally);
		tally_add(&frames[totals_charged_frame(profile, i)], tally);
		change_stack(totals, depths, sum, last, i);
		tally_add(&sum, tally);
		last = i;
	}
	change_stack(totals, depths, sum, last, 0);
}

static int by_function_then_weight(const void *first, const void *second)
{
	const struct line_totals *a = first, *b = second;

	if (a->function != b->function)
		return ORDER(a->function, b->function);
	if (a->charged.weight != b->charged.weight)
		return ORDER(b->charged.weight, a->charged.weight);
	return ORDER(a->line, b->line);
}

static bool sum_frames(struct totals *totals, const struct tally *frames)
{
	for (size_t i = 0; i < totals->profile->frames.count; i++) {
		const struct profile_frame *f =
			&totals->profile->frames.list[i];
		const struct line_totals line = { f->function, f->line,
						  frames[i] };

		tally_add(&totals->functions[f->function].charged, frames[i]);
		if (f->line && frames[i].samples &&
		    !array_push(&totals->lines, line))
			return false;
	}
	array_sort(&totals->lines, by_function_then_weight);
	for (uint32_t i = (uint32_t)totals->lines.count; i--;) {
		struct function_totals *function =
			&totals->functions[totals->lines.list[i].function];

		function->first_line = i;
		function->line_count++;
	}
	return true;
}

static bool sum_functions(struct totals *totals)
{
	const struct profile *profile = totals->profile;
	uint32_t *depths = calloc(profile->functions.count, sizeof *depths);
	struct tally *frames = calloc(profile->frames.count, sizeof *frames);
	bool ok = depths && frames;

	if (ok)
		sum_stacks(totals, depths, frames);
	ok = ok && sum_frames(totals, frames);
	free(depths);
	free(frames);
	return ok;
}

static bool label_namesakes(struct totals *totals)
{
	const struct profile *profile = totals->profile;
	const struct profile_function *list = profile->functions.list;
	uint32_t *uses = calloc(profile->strings.texts.count + 1, sizeof *uses);
	char label[LABEL_MAX];

	if (!uses)
		return false;
	for (size_t i = 0; i < profile->functions.count; i++)
		uses[list[i].name]++;
	for (size_t i = 0; i < profile->functions.count; i++) {
		if (uses[list[i].name] == 1)
			continue;
		snprintf(label, sizeof label,
			 list[i].line ? "%s %s:%u:%u" : "%s %s",
			 profile_string(profile, list[i].name),
			 profile_string(profile, list[i].file), list[i].line,
			 list[i].column);
		totals->functions[i].label =
			names_add(&totals->labels, label, SIZE_MAX);
	}
	free(uses);
	return !totals->labels.failed;
}

/* A file's top level, at column 1, does not count as another function. */
static bool find_shared_lines(struct totals *totals)
{
	const struct profile_function *list = totals->profile->functions.list;
	struct hash firsts = { 0 }; /* from a file and a line to a function */
	bool ok = true;

	for (uint32_t i = 1; ok && i < totals->function_count; i++) {
		const uint64_t key = key_of_pair(list[i].file, list[i].line);
		const uint32_t first = hash_get(&firsts, key);

		if (list[i].column <= 1)
			continue;
		if (!first)
			ok = hash_set(&firsts, key, i);
		else if (list[first].column != list[i].column)
			totals->functions[first].shares_line =
				totals->functions[i].shares_line = true;
	}
	hash_free(&firsts);
	return ok;
}

int totals_compute(struct totals *totals, const struct profile *profile)
{
	*totals = (struct totals){
		.profile = profile,
		.function_count = profile->functions.count,
		.threads = calloc(profile->threads.count + 1,
				  sizeof *totals->threads),
		.stacks = calloc(profile->stacks.count, sizeof *totals->stacks),
		.functions = calloc(profile->functions.count,
				    sizeof *totals->functions),
	};
	if (!totals->threads || !totals->stacks || !totals->functions)
		return fail_memory();
	sum_samples(totals);
	return sum_functions(totals) && label_namesakes(totals) &&
			       find_shared_lines(totals)
		       ? 0
		       : fail_memory();
}

void totals_free(struct totals *totals)
{
	free(totals->threads);
	free(totals->stacks);
	free(totals->functions);
	free(totals->lines.list);
	names_free(&totals->labels);
	*totals = (struct totals){ 0 };
}

double totals_share(const struct totals *totals, struct tally tally)
{
	return tally.weight ? (double)tally.weight / (double)totals->all.weight
			    : 0;
}

const char *totals_label(const struct totals *totals, uint32_t function)
{
	const struct profile *profile = totals->profile;
	const uint32_t label = totals->functions[function].label;

	return label ? names_get(&totals->labels, label)
		     : profile_string(profile,
				      profile->functions.list[function].name);
}

struct rank {
	uint64_t weight, tie_breaker;
	uint32_t function;
};

static int by_rank(const void *first, const void *second)
{
	const struct rank *a = first, *b = second;

	if (a->weight != b->weight)
		return ORDER(b->weight, a->weight);
	if (a->tie_breaker != b->tie_breaker)
		return ORDER(b->tie_breaker, a->tie_breaker);
	return ORDER(a->function, b->function);
}

uint32_t *totals_rank(const struct totals *totals, enum ranking ranking)
{
	const size_t room = totals->function_count;
	struct rank *ranks = calloc(room, sizeof *ranks);
	uint32_t *order = ranks ? calloc(room, sizeof *order) : NULL;
	size_t count = 0;

	for (uint32_t i = 1; order && i < room; i++) {
		const struct function_totals *f = &totals->functions[i];
		const struct rank by[] = {
			[BY_SELF] = { f->self.weight, f->total.weight, i },
			[BY_TOTAL] = { f->total.weight, f->self.weight, i },
			[BY_CHARGED] = { f->charged.weight, f->total.weight,
					 i },
		};

		if (f->total.samples)
			ranks[count++] = by[ranking];
	}
	sort(ranks, count, sizeof *ranks, by_rank);
	for (size_t i = 0; i < count; i++)
		order[i] = ranks[i].function;
	free(ranks);
	if (!order)
		fail_memory();
	return order;
}
