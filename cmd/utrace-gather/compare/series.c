#include "cmd/utrace-gather/compare/series.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lib/base/message.h"

struct round {
	size_t size;
	const struct csv_file *file;
};

typedef ARRAY(struct round) round_list;

/* The number of pairs in the round that starts at this pair. */
static size_t measure_round(const struct pairing *p, size_t first)
{
	const struct pair *list = p->pairs.list;
	size_t end = p->loops_merged ? first : p->pairs.count;

	while (end < p->pairs.count && list[end].device == list[first].device &&
	       list[end].frame == list[first].frame)
		end++;
	return end - first;
}

static bool add_rounds(struct series *series, round_list *rounds,
		       const struct pairing *p, const struct csv_file *file)
{
	for (size_t i = 0; i < p->pairs.count;
	     i += rounds->list[rounds->count - 1].size)
		if (!array_push(rounds,
				(struct round){ measure_round(p, i), file }))
			return false;
	if (!array_reserve(&series->durations, p->pairs.count))
		return false;
	for (size_t i = 0; i < p->pairs.count; i++)
		series->durations.list[series->durations.count++] =
			p->pairs.list[i].duration;
	series->dropped_rounds += !p->pairs.count && !p->loops_merged;
	return true;
}

/*
 * The most common size of a round. A tie goes to the larger size, because a
 * file that was cut short has a smaller one.
 */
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

static void drop_unusual_rounds(struct series *series, const round_list *rounds)
{
	const double *from = series->durations.list;

	series->durations.count = 0;
	for (size_t i = 0; i < rounds->count; from += rounds->list[i++].size) {
		if (rounds->list[i].size != series->events) {
			series->dropped_rounds++;
			continue;
		}

		bool has_zero = false, has_time = false;

		for (size_t k = 0; k < series->events; k++) {
			has_zero |= from[k] == 0;
			has_time |= from[k] > 0;
			series->durations.list[series->durations.count++] =
				from[k];
		}
		series->zero_rounds += has_zero && !has_time;
		if (!series->rounds++)
			series->file = rounds->list[i].file;
	}
}

/*
 * Record the events' locations from the file's first round of this size, if it
 * has one. Returns false if out of memory.
 */
static bool locate_events(struct series *series, const struct pairing *p,
			  size_t size)
{
	size_t first = 0;

	while (first < p->pairs.count && measure_round(p, first) != size)
		first += measure_round(p, first);
	series->locations.count = 0;
	if (first == p->pairs.count || !array_reserve(&series->locations, size))
		return first == p->pairs.count;
	for (const struct pair *pair = p->pairs.list + first; size--; pair++)
		series->locations.list[series->locations.count++] =
			(struct event_location){
				pair->frame, { pair->rows[0], pair->rows[1] }
			};
	return true;
}

static int read_rounds(struct series *series, struct reader *reader,
		       struct loops loops, round_list *rounds)
{
	const struct pairing *p = &reader->pairing;
	const size_t count = p->loops_merged ? 1 : loops.count;
	bool has_room = true;

	/*
	 * Locate the events in the first loop, which nearly always has the
	 * usual size. If it does not, another file is read again below.
	 */
	for (size_t i = 0; i < count && has_room; i++) {
		if (reader_read(reader, loops.first + i, &series->defects))
			return STATUS_FAILURE;
		if (p->stats.unusable && !series->first_unusable.cause)
			series->first_unusable =
				(struct bad_line){ loops.first[i].loop,
						   p->stats.first_unusable,
						   csv_explain(&p->stats) };
		has_room = add_rounds(series, rounds, p, loops.first + i) &&
			   (i || locate_events(
					 series, p,
					 find_usual_size(rounds, &has_room))) &&
			   has_room;
	}
	if (has_room)
		series->events = find_usual_size(rounds, &has_room);
	if (!has_room)
		return fail_memory();
	series->file = loops.first;
	drop_unusual_rounds(series, rounds);
	if (series->file != loops.first) {
		if (reader_read(reader, series->file, &(struct defects){ 0 }))
			return STATUS_FAILURE;
		has_room = locate_events(series, p, series->events);
	}
	if (has_room && series->locations.count != series->events)
		return fail("the files of %s changed while they were read",
			    series->file->workload);
	return has_room ? 0 : fail_memory();
}

int series_read(struct series *series, struct reader *reader,
		struct loops loops)
{
	round_list rounds = { 0 };
	const int status = read_rounds(series, reader, loops, &rounds);

	free(rounds.list);
	return status;
}

static void warn_of(const struct series *series, uint64_t count,
		    const char *what, const char *name)
{
	if (count)
		warning_partial("%s, %s: %s%s: %" PRIu64,
				series->file->workload, series->file->alias,
				what, name, count);
}

static void warn_of_lines(const struct series *series,
			  const struct result_dir *dir)
{
	const struct bad_line *first = &series->first_unusable;
	struct csv_file file = *series->file;
	char path[PATH_MAX];

	file.loop = first->loop;
	if (!result_dir_path(dir, &file, path))
		warning_partial("%s, %s: lines that cannot be used: %" PRIu64
				"; the first is %s:%" PRIu64 ": %s",
				file.workload, file.alias,
				series->defects.lines, path, first->line,
				first->cause);
}

void series_warn(const struct series *series, const struct reader *reader)
{
	const struct pairing *p = &reader->pairing;
	const struct defects *defects = &series->defects;

	warn_of(series, defects->cut_files, "files that are cut short", "");
	if (defects->lines)
		warn_of_lines(series, &reader->dir);
	warn_of(series, defects->starts, "start rows with no end, of ",
		p->start);
	warn_of(series, defects->ends, "end rows with no start, of ", p->end);
	warn_of(series, defects->backwards, "events that end before they start",
		"");
	warn_of(series, series->rounds ? series->dropped_rounds : 0,
		p->loops_merged ? "frames" : "loops",
		" left out because their number of events is unusual");
}

void series_free(struct series *series)
{
	free(series->durations.list);
	free(series->locations.list);
	series->durations.list = NULL;
	series->locations.list = NULL;
}

size_t series_measurements(const struct series *series, size_t event,
			   double *out)
{
	size_t count = 0;

	for (size_t i = event; i < series->durations.count; i += series->events)
		if (!isnan(series->durations.list[i]))
			out[count++] = series->durations.list[i];
	return count;
}

void series_add_event(const struct series *series, size_t event, double mean,
		      double *totals)
{
	for (size_t i = event; i < series->durations.count; i += series->events)
		*totals++ += isnan(series->durations.list[i])
				     ? mean
				     : series->durations.list[i];
}

const struct params *series_params(const struct series *series, size_t event,
				   struct reader *reader, int slot)
{
	return reader_params(reader, slot, series->file,
			     series->locations.list[event].rows);
}

void series_write_json(struct json *json, const char *key,
		       const struct series *series)
{
	const struct defects *defects = &series->defects;

	json_object(json, key);
	json_integer(json, "events", (int64_t)series->events);
	json_integer(json, "loops", (int64_t)series->rounds);
	json_integer(json, "loops_left_out", (int64_t)series->dropped_rounds);
	json_integer(json, "loops_without_time", (int64_t)series->zero_rounds);
	json_integer(json, "cut_files", (int64_t)defects->cut_files);
	json_integer(json, "unusable_lines", (int64_t)defects->lines);
	json_integer(json, "unpaired_rows",
		     (int64_t)(defects->starts + defects->ends));
	json_integer(json, "backward_events", (int64_t)defects->backwards);
	json_end(json);
}
