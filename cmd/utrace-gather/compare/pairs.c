#include "cmd/utrace-gather/compare/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/hash.h"
#include "lib/base/message.h"

enum {
	DEVICES_MAX = 4096,
	OPEN_MAX = 64, /* pairs inside each other; an older start is given up */
};

#define UNPAIRED INFINITY

struct device {
	uint32_t number, first_frame, last_frame;
	size_t open_count;
	struct opening {
		size_t pair;
		uint64_t time;
	} open[OPEN_MAX];
};

struct reading {
	struct pairing *pairing;
	struct flaws *flaws;
	ARRAY(struct device) devices;
	struct hash places; /* from a number to its device, from 1 */
	size_t current;
	size_t last[2]; /* the pairs, from 1, that the last row starts, ends */
};

static struct device *find_device(struct reading *r, const struct row *row)
{
	if (r->devices.count &&
	    r->devices.list[r->current].number == row->device)
		return &r->devices.list[r->current];

	const uint32_t place = hash_get(&r->places, row->device);

	r->current = place ? place - 1 : r->devices.count;
	if (!place &&
	    (r->current == DEVICES_MAX ||
	     !array_push(
		     &r->devices,
		     (struct device){ row->device, (uint32_t)row->frame }) ||
	     !hash_set(&r->places, row->device, (uint32_t)r->devices.count)))
		return NULL;
	return &r->devices.list[r->current];
}

static bool start_pair(struct reading *r, struct device *d,
		       const struct row *row)
{
	struct pairing *p = r->pairing;

	if (d->open_count == OPEN_MAX)
		memmove(d->open, d->open + 1,
			--d->open_count * sizeof *d->open);
	d->open[d->open_count++] =
		(struct opening){ p->pairs.count, row->time };
	r->last[0] = p->pairs.count + 1;
	p->saw_start = true;
	return array_push(&p->pairs,
			  (struct pair){ UNPAIRED, (uint32_t)r->current,
					 (uint32_t)row->frame });
}

static void end_pair(struct reading *r, struct device *d, const struct row *row)
{
	r->pairing->saw_end = true;
	if (!d->open_count) {
		r->flaws->ends++;
		return;
	}

	const struct opening *start = &d->open[--d->open_count];

	r->pairing->pairs.list[start->pair].length =
		row->time >= start->time ? (double)(row->time - start->time)
					 : NAN;
	r->last[1] = start->pair + 1;
}

static bool is_named(const struct row *row, const char *name, size_t size)
{
	return row->name_size == size && !memcmp(row->name, name, size);
}

static bool read_rows(struct reading *r, struct csv *csv)
{
	struct pairing *p = r->pairing;
	const size_t start_size = strlen(p->start), end_size = strlen(p->end);

	for (const struct row *row = &csv->row; csv_next(csv);) {
		if (!row->runs_on) {
			struct device *device = find_device(r, row);

			if (!device)
				return false;
			device->last_frame = (uint32_t)row->frame;
			r->last[0] = r->last[1] = 0;
			/* The end comes first: one row may be both. */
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

static void sift(struct reading *r)
{
	struct pairing *p = r->pairing;
	size_t kept = 0;

	for (size_t i = 0; i < p->pairs.count; i++) {
		struct pair pair = p->pairs.list[i];
		const struct device *d = &r->devices.list[pair.device];

		if (p->drops_outer_frames && (pair.frame == d->first_frame ||
					      pair.frame == d->last_frame))
			continue;
		r->flaws->starts += pair.length == UNPAIRED;
		r->flaws->backwards += (bool)isnan(pair.length);
		pair.device = d->number;
		if (pair.length != UNPAIRED)
			p->pairs.list[kept++] = pair;
	}
	p->pairs.count = kept;
	if (r->devices.count > 1)
		array_sort(&p->pairs, by_device);
}

int pairs_read(struct pairing *pairing, const char *path, struct flaws *flaws)
{
	struct reading r = { pairing, flaws };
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
		sift(&r);
	pairing->survey = csv.seen;
	flaws->lines += csv.seen.unusable;
	flaws->cut_files += csv.seen.is_cut && csv.doubtful;
	free(r.devices.list);
	hash_free(&r.places);
	return status;
}
