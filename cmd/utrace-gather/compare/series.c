#include "cmd/utrace-gather/compare/series.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lib/base/message.h"

struct round {
	size_t size;
	const struct shelved *file;
};

typedef ARRAY(struct round) round_list;

/* How many pairs from this one on belong together. */
static size_t measure_round(const struct pairing *p, size_t first)
{
	const struct pair *list = p->pairs.list;
	size_t end = p->drops_outer_frames ? first : p->pairs.count;

	while (end < p->pairs.count && list[end].device == list[first].device &&
	       list[end].frame == list[first].frame)
		end++;
	return end - first;
}

static bool add_rounds(struct side *side, round_list *rounds,
		       const struct pairing *p, const struct shelved *file)
{
	for (size_t i = 0; i < p->pairs.count;
	     i += rounds->list[rounds->count - 1].size)
		if (!array_push(rounds,
				(struct round){ measure_round(p, i), file }))
			return false;
	if (!array_reserve(&side->lengths, p->pairs.count))
		return false;
	for (size_t i = 0; i < p->pairs.count; i++)
		side->lengths.list[side->lengths.count++] =
			p->pairs.list[i].length;
	side->odd_rounds += !p->pairs.count && !p->drops_outer_frames;
	return true;
}

/* The size of most rounds. In a tie the larger, as a cut makes one smaller. */
static size_t find_usual_size(const round_list *rounds, bool *has_room)
{
	struct hash votes = { 0 };
	size_t usual = 0;

	for (size_t i = 0; i < rounds->count; i++) {
		const size_t size = rounds->list[i].size;
		const uint32_t count = hash_get(&votes, size) + 1;

		if (count + (size > usual) > hash_get(&votes, usual))
			usual = size;
		*has_room &= hash_set(&votes, size, count);
	}
	hash_free(&votes);
	return usual;
}

static void drop_odd_rounds(struct side *side, const round_list *rounds)
{
	const double *from = side->lengths.list;

	side->lengths.count = 0;
	for (size_t i = 0; i < rounds->count; from += rounds->list[i++].size) {
		if (rounds->list[i].size != side->events) {
			side->odd_rounds++;
			continue;
		}

		bool has_zero = false, has_time = false;

		for (size_t k = 0; k < side->events; k++) {
			has_zero |= from[k] == 0;
			has_time |= from[k] > 0;
			side->lengths.list[side->lengths.count++] = from[k];
		}
		side->zero_rounds += has_zero && !has_time;
		if (!side->rounds++)
			side->file = rounds->list[i].file;
	}
}

/* From the pairs of a file, unless none of its rounds is of that size. */
static bool take_sightings(struct side *side, const struct pairing *p,
			   size_t size)
{
	size_t first = 0;

	while (first < p->pairs.count && measure_round(p, first) != size)
		first += measure_round(p, first);
	side->sightings.count = 0;
	if (first == p->pairs.count || !array_reserve(&side->sightings, size))
		return first == p->pairs.count;
	for (const struct pair *pair = p->pairs.list + first; size--; pair++)
		side->sightings.list[side->sightings.count++] =
			(struct sighting){ pair->frame,
					   { pair->rows[0], pair->rows[1] } };
	return true;
}

static int read_rounds(struct side *side, struct source *source,
		       struct loops loops, round_list *rounds)
{
	const struct pairing *p = &source->pairing;
	const size_t count = p->drops_outer_frames ? 1 : loops.count;
	bool has_room = true;

	/* The first loop nearly always has the usual size. */
	for (size_t i = 0; i < count && has_room; i++) {
		if (source_read(source, loops.first + i, &side->flaws))
			return STATUS_FAILURE;
		if (p->survey.unusable && !side->first_unusable.cause)
			side->first_unusable =
				(struct blemish){ loops.first[i].loop,
						  p->survey.first_unusable,
						  csv_explain(&p->survey) };
		has_room = add_rounds(side, rounds, p, loops.first + i) &&
			   (i || take_sightings(
					 side, p,
					 find_usual_size(rounds, &has_room))) &&
			   has_room;
	}
	side->events = find_usual_size(rounds, &has_room);
	side->file = loops.first;
	drop_odd_rounds(side, rounds);
	if (has_room && side->file != loops.first) {
		if (source_read(source, side->file, &(struct flaws){ 0 }))
			return STATUS_FAILURE;
		has_room = take_sightings(side, p, side->events);
	}
	if (has_room && side->sightings.count != side->events)
		return fail("the files of %s changed while they were read",
			    side->file->workload);
	return has_room ? 0 : fail_memory();
}

int side_read(struct side *side, struct source *source, struct loops loops)
{
	round_list rounds = { 0 };
	const int status = read_rounds(side, source, loops, &rounds);

	free(rounds.list);
	return status;
}

static void warn_of(const struct side *side, uint64_t count, const char *what,
		    const char *name)
{
	if (count)
		warning_partial("%s, %s: %s%s: %" PRIu64, side->file->workload,
				side->file->alias, what, name, count);
}

static void warn_of_lines(const struct side *side, const struct shelf *shelf)
{
	const struct blemish *first = &side->first_unusable;
	struct shelved file = *side->file;
	char path[PATH_MAX];

	file.loop = first->loop;
	if (!shelf_path(shelf, &file, path))
		warning_partial("%s, %s: lines that cannot be used: %" PRIu64
				"; the first is %s:%" PRIu64 ": %s",
				file.workload, file.alias, side->flaws.lines,
				path, first->line, first->cause);
}

void side_warn(const struct side *side, const struct source *source)
{
	const struct pairing *p = &source->pairing;
	const struct flaws *flaws = &side->flaws;

	warn_of(side, flaws->cut_files, "files that are cut short", "");
	if (flaws->lines)
		warn_of_lines(side, &source->shelf);
	warn_of(side, flaws->starts, "rows with no partner, of ", p->start);
	warn_of(side, flaws->ends, "rows with no partner, of ", p->end);
	warn_of(side, flaws->backwards, "events that end before they start",
		"");
	warn_of(side, side->rounds ? side->odd_rounds : 0,
		p->drops_outer_frames ? "frames" : "loops",
		" left out, for another number of events than the rest");
}

void side_free(struct side *side)
{
	free(side->lengths.list);
	free(side->sightings.list);
	side->lengths.list = NULL;
	side->sightings.list = NULL;
}

size_t side_measurements(const struct side *side, size_t event, double *out)
{
	size_t count = 0;

	for (size_t i = event; i < side->lengths.count; i += side->events)
		if (!isnan(side->lengths.list[i]))
			out[count++] = side->lengths.list[i];
	return count;
}

void side_add_event(const struct side *side, size_t event, double mean,
		    double *totals)
{
	for (size_t i = event; i < side->lengths.count; i += side->events)
		*totals++ += isnan(side->lengths.list[i])
				     ? mean
				     : side->lengths.list[i];
}

const struct params *side_params(const struct side *side, size_t event,
				 struct source *source, int slot)
{
	return source_params(source, slot, side->file,
			     side->sightings.list[event].rows);
}

void side_write_json(struct json *json, const char *key,
		     const struct side *side)
{
	const struct flaws *flaws = &side->flaws;

	json_object(json, key);
	json_integer(json, "events", (int64_t)side->events);
	json_integer(json, "loops", (int64_t)side->rounds);
	json_integer(json, "loops_left_out", (int64_t)side->odd_rounds);
	json_integer(json, "loops_without_time", (int64_t)side->zero_rounds);
	json_integer(json, "cut_files", (int64_t)flaws->cut_files);
	json_integer(json, "unusable_lines", (int64_t)flaws->lines);
	json_integer(json, "unpaired_rows",
		     (int64_t)(flaws->starts + flaws->ends));
	json_integer(json, "backward_events", (int64_t)flaws->backwards);
	json_end(json);
}
