#include "cmd/tracy-capture-run/read/range.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cmd/tracy-capture-run/read/decoder.h"
#include "lib/base/message.h"

#define BOUND_MAX 1e9

struct range {
	double from, to;
	bool in_frames;
};

/* Returns the bound's unit, 's' or 'f', or 0 if the bound names none. */
static char scan_bound(const char **text, double *bound)
{
	char *end;

	if (strspn(*text, "0123456789.")) {
		*bound = strtod(*text, &end);
		*text = end;
		if (*end == 's' || *end == 'f')
			return *(*text)++;
	}
	return 0;
}

static bool parse(const char *text, struct range *range)
{
	*range = (struct range){ 0, BOUND_MAX };

	const char first = scan_bound(&text, &range->from);

	if (*text++ != ':')
		return false;

	const char second = scan_bound(&text, &range->to);

	range->in_frames = first == 'f' || second == 'f';
	if (*text || (first && second && first != second) ||
	    range->to > BOUND_MAX)
		return false;
	if (!range->in_frames)
		return range->from < range->to;
	return range->from <= range->to && range->from == floor(range->from) &&
	       range->to == floor(range->to);
}

int range_check(const char *text)
{
	if (!text || parse(text, &(struct range){ 0 }))
		return 0;
	return fail_usage(
		"--range takes FROM:TO in rising order, in seconds as in 1.5:2 or in frames as in 120f:130f, not '%s'",
		text);
}

/* The numbers and times of the first and last frame that a set has in range. */
struct frame_span {
	uint64_t count, lowest, highest;
	int64_t from, to;
};

static void add_frame(struct frame_span *span, const struct tracy_event *frame,
		      const struct range *range)
{
	if (!span->count++)
		span->lowest = frame->key;
	span->highest = frame->key;
	if ((double)frame->key < range->from || (double)frame->key > range->to)
		return;
	if (!span->to)
		span->from = frame->start;
	span->to = frame->end;
}

/* Frames are those of FrameMark or, if there are none, of the first set. */
static int find_frames(struct recording *r, const struct range *range)
{
	struct decoder *d = decoder_open(r, FOR_TOTALS);
	struct frame_span span = { 0 };
	uint32_t set = 0;

	if (!d)
		return STATUS_FAILURE;
	for (struct tracy_event event; decoder_next(d, &event);) {
		if (event.kind != TRACY_EVENT_FRAME)
			continue;
		if (set != d->main_frames)
			span = (struct frame_span){ 0 };
		set = d->main_frames;
		if (event.track == set)
			add_frame(&span, &event, range);
	}
	decoder_close(d);
	recording_rewind(r);
	if (r->failed)
		return STATUS_FAILURE;
	if (!span.count)
		return fail("%s has no frames, so give --range in seconds",
			    r->path);
	if (!span.to)
		return fail("--range selects no frame: %s has frames %" PRIu64
			    " to %" PRIu64,
			    r->path, span.lowest, span.highest);
	r->from = span.from;
	r->to = span.to;
	return 0;
}

int range_select(struct recording *recording, const char *text)
{
	struct range range;

	if (!text || !parse(text, &range))
		return 0;
	if (range.in_frames)
		return find_frames(recording, &range);
	recording->from = (int64_t)(range.from * 1e9);
	if (range.to < BOUND_MAX)
		recording->to = (int64_t)(range.to * 1e9);
	return 0;
}
