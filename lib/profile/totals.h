/*
 * A profile's samples, summed by thread, kind, function, frame and stack. Each
 * array is indexed like the profile's array of the same name.
 */
#ifndef TOTALS_H
#define TOTALS_H

#include "lib/profile/profile.h"

struct tally {
	uint64_t samples, weight;
};

static inline void tally_add(struct tally *sum, struct tally part)
{
	sum->samples += part.samples;
	sum->weight += part.weight;
}

/* A line of folded stacks is one sample here, which stands for many. */
static inline struct tally tally_of_sample(const struct profile *profile,
					   const struct profile_sample *sample)
{
	return (struct tally){ profile->unit == UNIT_SAMPLES ? sample->weight
							     : 1,
			       sample->weight };
}

struct function_totals {
	struct tally self;  /* it was running */
	struct tally total; /* it was on the stack; recursion counts once */
	/*
	 * It was the innermost function in the user's own language, or it was
	 * running in a stack that has none. Each sample is charged exactly
	 * once.
	 */
	struct tally charged;
	uint32_t first_line, line_count; /* its part of totals.lines */
	uint32_t label;			 /* see totals_label() */
	bool shares_line; /* with another function, as in minified code */
};

/* What was charged to one source line of a function. */
struct line_totals {
	uint32_t function, line;
	struct tally charged;
};

struct totals {
	const struct profile
		*profile; /* borrowed; it may gain only functions */
	struct tally all, kinds[PROFILE_KINDS_MAX];
	struct tally *threads, *stacks;
	struct function_totals *functions;
	size_t function_count;
	ARRAY(struct line_totals) lines; /* by function, the heaviest first */
	uint64_t period; /* every sample's weight is a multiple of it */
	struct names labels;
};

/* Call totals_free() even if this fails. */
int totals_compute(struct totals *totals, const struct profile *profile);
void totals_free(struct totals *totals);

/* The tally's part of the whole profile's weight, from 0 to 1. */
double totals_share(const struct totals *totals, struct tally tally);

/*
 * A function's name, followed by its place if another function has that name.
 * Tools such as pprof know a function by its name alone.
 */
const char *totals_label(const struct totals *totals, uint32_t function);

/* The frame, and the function, that a sample of this stack is charged to. */
uint32_t totals_charged_frame(const struct profile *profile, uint32_t stack);
uint32_t totals_charged_function(const struct profile *profile, uint32_t stack);

enum ranking {
	BY_SELF,
	BY_TOTAL,
	BY_CHARGED,
};

/*
 * The indexes of the sampled functions, the heaviest first, and then a 0. The
 * caller frees the list. Returns NULL after printing that memory ran out.
 */
uint32_t *totals_rank(const struct totals *totals, enum ranking ranking);

#endif
