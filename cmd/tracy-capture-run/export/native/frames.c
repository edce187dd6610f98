#include "cmd/tracy-capture-run/export/native/frames.h"

#include <stdlib.h>

/* A set of vsyncs has this bit and a number in place of a name's pointer. */
#define VSYNC_NAME (UINT64_C(1) << 63)

enum {
	SETS_MAX = 1 << 16,
	NO_IMAGE = -1,
	FIRST_LATE_FRAME =
		2, /* after the initialisation and the missed frames */
	DXT1_BLOCK_SIZE = 8,
};

/* A frame of a continuous set lasts until the next one starts. */
struct PACKED mark_record {
	int64_t start;
	int32_t image;
};

struct PACKED span_record {
	int64_t start, end;
	int32_t image;
};

struct PACKED image_item {
	uint8_t item_type;
	uint32_t frame;
	uint16_t width, height;
	uint8_t is_flipped;
};

struct frame_set {
	uint64_t name;
	bool is_known, is_continuous, in_frame;
	int64_t start;
	struct spool frames;
};

static struct frame_set *find_set(struct trace *t, struct frames *f,
				  enum role role, uint64_t name)
{
	const uint64_t key = role == ROLE_VSYNC
				     ? VSYNC_NAME | name
				     : trace_name_key(t, QUERY_FRAME_SET, name);
	struct frame_set *set =
		rows_find(t, &f->sets, key, sizeof *set, SETS_MAX);

	if (!set || set->is_known)
		return set;
	set->is_known = true;
	set->is_continuous = role == ROLE_FRAME_MARK || role == ROLE_VSYNC;
	set->name = role == ROLE_VSYNC ? VSYNC_NAME | f->vsync_sets++ : name;
	if (role != ROLE_VSYNC)
		trace_add_name(t, QUERY_FRAME_SET, name);
	return set;
}

static void put_mark(struct trace *t, struct frame_set *set, int64_t time)
{
	spool_push(&t->spill, &set->frames, struct mark_record, time, NO_IMAGE);
}

void native_frames_open(struct trace *t, struct frames *f, int64_t initialised)
{
	const struct welcome *welcome = &t->recording->welcome;
	struct frame_set *set = find_set(t, f, ROLE_FRAME_MARK, 0);

	if (!set)
		return;
	f->starts_late = welcome->on_demand || t->from > initialised;
	f->missed = welcome->earlier_frames;
	put_mark(t, set, 0);
	put_mark(t, set, initialised);
	if (f->starts_late)
		put_mark(t, set,
			 trace_clip(t, trace_time(t, welcome->first_tick)));
}

/* All marks before the span that is written become one mark at its start. */
static void add_mark(struct trace *t, struct frames *f, struct frame_set *set,
		     int64_t time)
{
	const bool is_early = t->from && time <= t->from;

	f->missed += is_early && !set->name;
	if (is_early ? !spool_size(&set->frames) : time < t->to)
		put_mark(t, set, trace_clip(t, time));
}

static void end_frame(struct trace *t, struct frame_set *set, int64_t end)
{
	if (set->in_frame && trace_clip_span(t, &set->start, &end))
		spool_push(&t->spill, &set->frames, struct span_record,
			   set->start, end, NO_IMAGE);
	set->in_frame = false;
}

/* The client's encoder numbers a block's four colours in its own order. */
static void reorder_colors(byte_array *pixels)
{
	for (size_t at = 4; at + 4 <= pixels->count; at += DXT1_BLOCK_SIZE) {
		const uint32_t flipped = ~read32(pixels->list + at);
		const uint32_t high = flipped & 0xaaaaaaaa,
			       low = flipped ^ high;
		const uint32_t indices = (low << 1 ^ high) | high >> 1;

		memcpy(pixels->list + at, &indices, sizeof indices);
	}
}

static void add_image(struct trace *t, struct frames *f,
		      const struct image_item *image)
{
	struct frame_set *set = f->sets.all.list[0];
	const uint64_t count =
		spool_size(&set->frames) / sizeof(struct mark_record);
	/* A range adds a frame that a client which ran from the start lacks. */
	const bool is_shifted =
		f->starts_late && !t->recording->welcome.on_demand;
	const int64_t frame =
		(int64_t)(image->frame - f->missed + 1 + is_shifted);

	if ((f->starts_late && frame < FIRST_LATE_FRAME) ||
	    t->last_time < t->from ||
	    ((uint64_t)frame >= count && t->last_time >= t->to))
		return;
	if ((uint64_t)frame >= count || (uint64_t)frame <= f->last_with_image ||
	    f->pixels.count != (size_t)image->width * image->height / 2) {
		t->omitted[OMITTED_IMAGE]++;
		return;
	}
	f->last_with_image = (uint64_t)frame;
	spool_patch(&t->spill, &set->frames,
		    (uint64_t)frame * sizeof(struct mark_record) +
			    offsetof(struct mark_record, image),
		    &f->image_count, sizeof f->image_count);
	f->image_count++;
	reorder_colors(&f->pixels);
	spool_write(&t->spill, &f->images,
		    (const char *)image + offsetof(struct image_item, width),
		    sizeof *image - offsetof(struct image_item, width));
	spool_write(&t->spill, &f->images, f->pixels.list, f->pixels.count);
}

static void add_edge(struct trace *t, struct frames *f, const struct item *item)
{
	const enum role role = item->type->role;
	const int64_t time = trace_time(t, read64(item->bytes + AT_FIRST));
	struct frame_set *set =
		find_set(t, f, role,
			 role == ROLE_VSYNC ? read32(item->bytes + AT_SECOND)
					    : item_pointer(item));

	if (!set)
		return;
	if (role == ROLE_FRAME_END && !set->in_frame) {
		t->omitted[OMITTED_UNMATCHED] +=
			!t->recording->welcome.on_demand;
	} else if (set->is_continuous) {
		add_mark(t, f, set, time);
	} else {
		end_frame(t, set, time);
		set->in_frame = role != ROLE_FRAME_END;
		set->start = time;
	}
}

void native_frames_add(struct trace *t, struct frames *f,
		       const struct item *item)
{
	const struct tail tail = item_tail(item);

	if (item->type->role == ROLE_IMAGE_DATA) {
		f->pixels.count = 0;
		spill_check(&t->spill,
			    bytes_append(&f->pixels, tail.bytes, tail.size));
	} else if (item->type->role == ROLE_FRAME_IMAGE) {
		add_image(t, f, (const struct image_item *)item->bytes);
	} else {
		add_edge(t, f, item);
	}
}

void native_frames_finish(struct trace *t, struct frames *f)
{
	for (size_t i = 0; i < f->sets.all.count; i++)
		end_frame(t, f->sets.all.list[i], NEVER);
}

static bool has_frames(const void *row)
{
	return spool_size(&((const struct frame_set *)row)->frames);
}

static void write_set(struct output *out, const void *row)
{
	static const struct series layouts[] = {
		{ sizeof(struct span_record), .times = 2 },
		{ sizeof(struct mark_record), .times = 1 },
	};
	const struct frame_set *set = row;

	output64(out, set->name);
	output_number(out, set->is_continuous, 1);
	output_series(out, &set->frames, &layouts[set->is_continuous], 0);
}

void native_frames_write(struct output *out, const struct frames *f)
{
	output_rows(out, &f->sets, has_frames, write_set);
}

void native_frames_write_images(struct output *out, const struct frames *f)
{
	output_number(out, 0,
		      4); /* the size of a dictionary to compress them with */
	output_list(out, f->image_count, &f->images);
}

void native_frames_free(struct frames *f)
{
	rows_free(&f->sets);
	free(f->pixels.list);
}
