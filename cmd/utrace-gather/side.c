#include "cmd/utrace-gather/side.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/path.h"

enum {
	NAMES_MAX = 1000,
};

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

/* The size of most rounds. In a tie the larger, since a cut makes one smaller.
 */
static size_t find_usual_size(const round_list *rounds, bool *has_room)
{
	struct table votes = { 0 };
	size_t usual = 0;

	for (size_t i = 0; i < rounds->count; i++) {
		const size_t size = rounds->list[i].size;
		const uint32_t count = table_get(&votes, size) + 1;

		if (count + (size > usual) > table_get(&votes, usual))
			usual = size;
		*has_room &= table_set(&votes, size, count);
	}
	table_free(&votes);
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
		for (size_t k = 0; k < side->events; k++)
			side->lengths.list[side->lengths.count++] = from[k];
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

static int read_file(struct source *source, const struct shelved *file,
		     struct flaws *flaws)
{
	const struct csv_survey *survey = &source->pairing.survey;
	char path[PATH_MAX];

	progress("reading %s, %s, loop %u", file->workload, file->alias,
		 file->loop);
	if (supervisor_stopping(&source->sv) ||
	    shelf_path(&source->shelf, file, path) ||
	    pairs_read(&source->pairing, path, flaws))
		return STATUS_FAILURE;
	if (!survey->events)
		warning("%s has no events: %s", path, csv_explain(survey));
	return 0;
}

static int read_rounds(struct side *side, struct source *source,
		       struct loops loops, round_list *rounds)
{
	const struct pairing *p = &source->pairing;
	const size_t count = p->drops_outer_frames ? 1 : loops.count;
	bool has_room = true;

	/* The first loop nearly always has the usual size. */
	for (size_t i = 0; i < count && has_room; i++) {
		if (read_file(source, loops.first + i, &side->flaws))
			return STATUS_FAILURE;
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
		if (read_file(source, side->file, &(struct flaws){ 0 }))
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
		warning("%s, %s: %s%s: %" PRIu64, side->file->workload,
			side->file->alias, what, name, count);
}

void side_warn(const struct side *side, const struct source *source)
{
	const struct pairing *p = &source->pairing;
	const struct flaws *flaws = &side->flaws;

	warn_of(side, flaws->cut_files, "files that are cut short", "");
	warn_of(side, flaws->lines, "lines that cannot be used", "");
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

static void close_opened(struct opened *opened)
{
	if (opened->file && opened->fd >= 0)
		close(opened->fd);
}

const struct params *side_params(const struct side *side, size_t event,
				 struct source *source, int slot)
{
	struct opened *opened = &source->opened[slot];
	char path[PATH_MAX];

	if (opened->file != side->file) {
		close_opened(opened);
		opened->file = side->file;
		opened->fd = shelf_path(&source->shelf, side->file, path)
				     ? -1
				     : open_plain(path);
	}
	if (opened->fd >= 0 && params_load(&opened->params, opened->fd,
					   side->sightings.list[event].rows))
		return &opened->params;
	fail("cannot read the parameters of %s: %m", side->file->workload);
	return NULL;
}

static void list_events(struct names *names, const char *path)
{
	struct csv csv;

	if (!csv_open(&csv, path))
		return;
	while (names->texts.count < NAMES_MAX && csv_next(&csv))
		if (!csv.row.runs_on)
			names_add(names, csv.row.name, csv.row.name_size);
	csv_close(&csv);
}

int source_check_events(struct source *source, const char *workload,
			const char *alias)
{
	const struct pairing *p = &source->pairing;
	const struct shelf *shelf = &source->shelf;
	struct names names = { 0 };
	char path[PATH_MAX];

	if (p->saw_start && p->saw_end)
		return 0;
	if (p->saw_start && !*p->end)
		return fail("'%s' has no partner by its name; give --event-end",
			    p->start);
	for (size_t i = 0;
	     i < shelf->files.count && !supervisor_stopping(&source->sv); i++) {
		const struct shelved *file = &shelf->files.list[i];

		if (file == shelf_find(shelf,
				       workload ? workload : file->workload,
				       alias)
				    .first &&
		    !shelf_path(shelf, file, path))
			list_events(&names, path);
	}
	return fail_with_choices(&names, "no event is called '%s'",
				 p->saw_start ? p->end : p->start);
}

const char *source_explain_no_events(const struct source *source)
{
	return source->pairing.drops_outer_frames
		       ? "no such event between its first and last frames"
		       : "no such event";
}

void source_close(struct source *source)
{
	for (size_t i = 0; i < LENGTH(source->opened); i++) {
		close_opened(&source->opened[i]);
		params_free(&source->opened[i].params);
	}
	free(source->pairing.pairs.list);
	shelf_close(&source->shelf);
	supervisor_close(&source->sv);
}
