#include "cmd/utrace-gather/compare/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/hash.h"
#include "lib/base/message.h"

enum {
	DEVICES_MAX = 4096,
	/* nesting depth; past it, the oldest start stays unpaired */
	OPEN_MAX = 64,
};

#define UNPAIRED INFINITY

struct device {
	uint32_t number, first_frame, last_frame;
	size_t open_count;
	struct open_pair {
		size_t pair;
		uint64_t time;
	} open[OPEN_MAX];
};

struct pair_reader {
	struct pairing *pairing;
	struct defects *defects;
	ARRAY(struct device) devices;
	/* device number -> index in devices, plus 1 */
	struct hash device_index;
	size_t current;
	/* The pairs that the last row started and ended: index plus 1, or 0. */
	size_t last[2];
};

static struct device *find_device(struct pair_reader *r, const struct row *row)
{
	if (r->devices.count &&
	    r->devices.list[r->current].number == row->device)
		return &r->devices.list[r->current];

	const uint32_t index = hash_get(&r->device_index, row->device);

	r->current = index ? index - 1 : r->devices.count;
	if (!index && (r->current == DEVICES_MAX ||
		       !array_push(&r->devices,
				   (struct device){ row->device,
						    (uint32_t)row->frame }) ||
		       !hash_set(&r->device_index, row->device,
				 (uint32_t)r->devices.count)))
		return NULL;
	return &r->devices.list[r->current];
}

static bool start_pair(struct pair_reader *r, struct device *d,
		       const struct row *row)
{
	struct pairing *p = r->pairing;

	if (d->open_count == OPEN_MAX)
		memmove(d->open, d->open + 1,
			--d->open_count * sizeof *d->open);
	d->open[d->open_count++] =
		(struct open_pair){ p->pairs.count, row->time };
	r->last[0] = p->pairs.count + 1;
	p->saw_start = true;
	return array_push(&p->pairs,
			  (struct pair){ UNPAIRED, (uint32_t)r->current,
					 (uint32_t)row->frame });
}

static void end_pair(struct pair_reader *r, struct device *d,
		     const struct row *row)
{
	r->pairing->saw_end = true;
	if (!d->open_count) {
		r->defects->ends++;
		return;
	}

	const struct open_pair *start = &d->open[--d->open_count];

	r->pairing->pairs.list[start->pair].duration =
		row->time >= start->time ? (double)(row->time - start->time)
					 : NAN;
	r->last[1] = start->pair + 1;
}

static bool is_named(const struct row *row, const char *name, size_t size)
{
	return row->name_size == size && !memcmp(row->name, name, size);
}

static bool read_rows(struct pair_reader *r, struct csv *csv)
{
	struct pairing *p = r->pairing;
	const size_t start_size = strlen(p->start), end_size = strlen(p->end);

	for (const struct row *row = &csv->row; csv_next(csv);) {
		if (!row->is_continued) {
			struct device *device = find_device(r, row);

			if (!device)
				return false;
			device->last_frame = (uint32_t)row->frame;
			r->last[0] = r->last[1] = 0;
			/*
			 * Handle the end first, because one row may end a pair
			 * and start the next.
			 */
			if (is_named(row, p->end, end_size))
				end_pair(r, device, row);
			if (is_named(row, p->start, start_size) &&
			    !start_pair(r, device, row))
				return false;
		}
		for (int i = 0; i < 2; i++)
			if (r->last[i])
				p->pairs.list[r->last[i] - 1].rows[i] =
					row->params;
	}
	return true;
}

static int by_device(const void *first, const void *second)
{
	const struct pair *a = first, *b = second;

	return a->device != b->device ? ORDER(a->device, b->device)
				      : ORDER((uint64_t)a->rows[0].offset,
					      (uint64_t)b->rows[0].offset);
}

static void drop_unusable_pairs(struct pair_reader *r)
{
	struct pairing *p = r->pairing;
	size_t kept = 0;

	for (size_t i = 0; i < p->pairs.count; i++) {
		struct pair pair = p->pairs.list[i];
		const struct device *d = &r->devices.list[pair.device];

		if (p->loops_merged && (pair.frame == d->first_frame ||
					pair.frame == d->last_frame))
			continue;
		r->defects->starts += pair.duration == UNPAIRED;
		r->defects->backwards += (bool)isnan(pair.duration);
		pair.device = d->number;
		if (pair.duration != UNPAIRED)
			p->pairs.list[kept++] = pair;
	}
	p->pairs.count = kept;
	if (r->devices.count > 1)
		array_sort(&p->pairs, by_device);
}

int pairs_read(struct pairing *pairing, const char *path,
	       struct defects *defects)
{
	struct pair_reader r = { pairing, defects };
	struct csv csv;

	pairing->pairs.count = 0;
	if (!csv_open(&csv, path))
		return fail("cannot read %s: %m", path);

	int status = 0;

	if (!read_rows(&r, &csv))
		status = r.current == DEVICES_MAX
				 ? fail("%s has over %d devices", path,
					DEVICES_MAX)
				 : fail_memory();
	if (!csv_close(&csv) && !status)
		status = fail("cannot read %s: %m", path);
	if (!status && r.devices.count)
		drop_unusable_pairs(&r);
	pairing->stats = csv.seen;
	defects->lines += csv.seen.unusable;
	defects->cut_files += csv.seen.is_cut && csv.pending_lines;
	free(r.devices.list);
	hash_free(&r.device_index);
	return status;
}
