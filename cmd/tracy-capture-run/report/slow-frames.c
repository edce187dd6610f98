#include "cmd/tracy-capture-run/report/slow-frames.h"

#include <inttypes.h>

#include "lib/base/message.h"

#define SLOW_RATIO 1.25 /* a slow frame is longer than so many medians */
#define CAUSE_SHARE                                                            \
	0.05 /* a cause explains this much of the frame's excess               \
	      */

enum {
	FRAMES_SHOWN = 5,
	CAUSES_SHOWN = 3,
	CAUSES_MAX = 10,
};

/* The self time of one site on one track, by the column of a window. */
struct frame_zone {
	uint32_t track, site;
	uint64_t self[WORST_FRAMES + 1];
};

struct cause {
	const struct frame_zone *zone;
	uint64_t self, usual;
	double growth;
};

static int by_start(const void *first, const void *second)
{
	const struct frame_window *a = first, *b = second;

	return ORDER(a->start, b->start);
}

static struct frame_window window_of(struct frame_time time, size_t column)
{
	return (struct frame_window){ time.start,
				      time.start + (int64_t)time.length,
				      (uint32_t)column };
}

void slow_frames_choose(struct slow_frames *slow, const struct frame_stats *set)
{
	const size_t half = (set->times.count + 1) / 2;
	const size_t usual = half < USUAL_FRAMES ? half : USUAL_FRAMES;
	const struct frame_time *middle =
		set->times.list + (set->times.count - usual) / 2;

	slow->set = set;
	slow->median = frame_percentile(set, 50);

	const double limit = SLOW_RATIO * (double)slow->median;
	struct frame_window *window = slow->windows;

	for (; slow->count < WORST_FRAMES &&
	       (double)set->worst[slow->count].time.length > limit;
	     slow->count++)
		*window++ =
			window_of(set->worst[slow->count].time, slow->count);
	for (; slow->usual_count < usual &&
	       (double)middle[slow->usual_count].length <= limit;
	     slow->usual_count++)
		*window++ = window_of(middle[slow->usual_count], WORST_FRAMES);
	sort(slow->windows, slow->count + slow->usual_count, sizeof *window,
	     by_start);
}

bool slow_frames_add(struct slow_frames *slow, const struct tracy_event *event)
{
	if (event->start >= slow->gap_start && event->end <= slow->gap_end)
		return true;

	const struct frame_window *const all = slow->windows;
	const size_t count = slow->count + slow->usual_count;
	size_t i = 0;

	for (size_t high = count; i < high;) {
		const size_t middle = (i + high) / 2;

		if (all[middle].end <= event->start)
			i = middle + 1;
		else
			high = middle;
	}
	slow->gap_start = i ? all[i - 1].end : 0;
	slow->gap_end = i < count ? all[i].start : INT64_MAX;
	for (; i < count && all[i].start < event->end; i++) {
		struct frame_zone *zone = rows_find(
			&slow->zones, key_of_pair(event->track, event->site));
		const int64_t start = event->start > all[i].start
					      ? event->start
					      : all[i].start;

		if (!zone)
			return false;
		zone->track = event->track;
		zone->site = event->site;
		zone->self[all[i].column] +=
			(uint64_t)(earlier_of(event->end, all[i].end) - start);
	}
	return true;
}

/*
 * A thread that is always busy has more time in any longer frame. To put the
 * real cause first, rank zones by how far they outgrew their usual share.
 */
static size_t find_causes(const struct slow_frames *slow, size_t rank,
			  struct cause causes[CAUSES_MAX + 1])
{
	const double length = (double)slow->set->worst[rank].time.length;
	const double median = (double)slow->median;
	size_t count = 0;

	for (size_t i = 0; i < slow->zones.count; i++) {
		const struct frame_zone *zone = &slow->zones.list[i];
		const uint64_t self = zone->self[rank];
		const uint64_t usual =
			slow->usual_count
				? zone->self[WORST_FRAMES] / slow->usual_count
				: 0;
		const struct cause cause = { zone, self, usual,
					     (double)self * median -
						     (double)usual * length };
		size_t at = count;

		if ((double)self - (double)usual <
		    CAUSE_SHARE * (length - median))
			continue;
		for (; at && causes[at - 1].growth < cause.growth; at--)
			causes[at] = causes[at - 1];
		causes[at] = cause;
		count += count < CAUSES_MAX;
	}
	return count;
}

void slow_frames_print(FILE *out, const struct slow_frames *slow,
		       const struct decoder *decoder)
{
	struct cause causes[CAUSES_MAX + 1];

	if (!slow->count)
		return;
	report(out, "%s", "");
	report(out,
	       "Slow frames (a usual one takes %s), and the zones that took longer than usual:",
	       time_text(slow->median).text);
	for (size_t i = 0; i < slow->count && i < FRAMES_SHOWN; i++) {
		const struct numbered_frame *frame = &slow->set->worst[i];
		const size_t count = find_causes(slow, i, causes);

		report(out, "%10s  frame %" PRIu64 ", at %.3f s%s",
		       time_text(frame->time.length).text, frame->number,
		       seconds_between(0, frame->time.start),
		       count ? "" : "; no zone explains it");
		for (const struct cause *c = causes;
		     c < causes + count && c < causes + CAUSES_SHOWN; c++)
			report(out, "%12s+%-8s %s  in %s", "",
			       time_text(c->self - c->usual).text,
			       label_site(decoder, c->zone->site).text,
			       label_track(decoder, c->zone->track).text);
	}
	print_rest(out, slow->count, FRAMES_SHOWN);
}

void slow_frames_write(struct json *json, const struct slow_frames *slow,
		       const struct decoder *decoder)
{
	struct cause causes[CAUSES_MAX + 1];

	json_array(json, "slow_frames");
	for (size_t i = 0; i < slow->count; i++) {
		const struct numbered_frame *frame = &slow->set->worst[i];
		const size_t count = find_causes(slow, i, causes);

		json_object(json, NULL);
		json_string(json, "set",
			    decoder_track_name(decoder, decoder->main_frames));
		write_count(json, "frame", frame->number);
		write_time(json, "start_s", (uint64_t)frame->time.start);
		write_time(json, "duration_s", frame->time.length);
		write_time(json, "usual_s", slow->median);
		json_array(json, "zones");
		for (const struct cause *c = causes; c < causes + count; c++) {
			json_object(json, NULL);
			write_site(json, decoder, c->zone->site);
			write_track(json, decoder, c->zone->track);
			write_time(json, "self_s", c->self);
			write_time(json, "usual_s", c->usual);
			write_time(json, "excess_s", c->self - c->usual);
			json_end(json);
		}
		json_end(json);
		json_end(json);
	}
	json_end(json);
}
