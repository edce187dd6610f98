#include "cmd/gil-trace/report/culprits.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/message.h"

enum {
	LINES_SHOWN = 5,
	PATHS_SHOWN = 3,
	VICTIMS_SHOWN = 2,
	FRAMES_SHOWN = 6,
	LISTED_IN_JSON = 10,
	SMALLEST_PERCENT = 2, /* that is worth a line of the report */
	HANDOVER_PERCENT = 10,
};

/* A stack or a frame, by its index, and its time. */
struct entry {
	uint32_t index;
	uint64_t time;
};

struct ranking {
	const struct paths *paths;
	const struct profile *profile;
	uint64_t *stacks; /* the time of each */
	uint64_t *lines;  /* the time of each frame, until it is taken */
	uint64_t *parts;  /* of one line: by stack, or by frame */
	uint32_t *
		places; /* for each stack, the caller that is charged with it */
	size_t size;	/* of each of these arrays */
};

enum part {
	CALL_PATHS,
	CALLEES,
	VICTIMS,
};

static uint32_t line_of(const struct ranking *r, uint32_t stack)
{
	return r->profile->stacks.list[r->places[stack]].frame;
}

static bool is_own(const struct profile *profile, uint32_t stack)
{
	return profile->stacks.list[stack].kind == CODE_OWN;
}

static bool is_of_rank(const struct paths *paths, uint32_t thread,
		       const uint32_t *wanted)
{
	const struct rank *rank =
		&paths->processes
			 .list[paths->table.profile.threads.list[thread]
				       .process]
			 .rank;

	return !wanted || (rank->is_known && rank->number == *wanted);
}

/* The rank may be NULL, for all processes. Close the ranking even if this
 * fails. */
static int ranking_open(struct ranking *r, const struct paths *paths,
			enum measure measure, const uint32_t *rank)
{
	const struct profile *profile = &paths->table.profile;
	const struct series *series = &paths->series[measure];
	const size_t size = profile->stacks.count + profile->frames.count;

	*r = (struct ranking){ paths,
			       profile,
			       calloc(size, sizeof *r->stacks),
			       calloc(size, sizeof *r->lines),
			       calloc(size, sizeof *r->parts),
			       calloc(size, sizeof *r->places),
			       size };
	if (!r->stacks || !r->lines || !r->parts || !r->places)
		return fail_memory();
	for (size_t i = 0; i < series->spans.count; i++)
		if (is_of_rank(paths, series->spans.list[i].thread, rank))
			r->stacks[series->spans.list[i].stack] +=
				series->spans.list[i].weight;
	for (uint32_t i = 1; i < profile->stacks.count; i++) {
		const uint32_t outer =
			r->places[profile->stacks.list[i].caller];

		r->places[i] = profile->stacks.list[outer].kind >
					       profile->stacks.list[i].kind
				       ? outer
				       : i;
		r->lines[line_of(r, i)] += r->stacks[i];
	}
	return 0;
}

static void ranking_close(struct ranking *r)
{
	free(r->stacks);
	free(r->lines);
	free(r->parts);
	free(r->places);
}

/* Remove the greatest of the times. Returns false if none is left. */
static bool take_heaviest(uint64_t *times, size_t count, struct entry *entry)
{
	*entry = (struct entry){ 0 };
	for (uint32_t i = 1; i < count; i++)
		if (times[i] > entry->time)
			*entry = (struct entry){ i, times[i] };
	times[entry->index] = 0;
	return entry->index;
}

/* Callees are summed by frame, and the other parts by stack. */
static void split_line(const struct ranking *r, uint32_t line, enum part part)
{
	const struct conflict *conflicts = r->paths->conflicts.list;

	memset(r->parts, 0, r->size * sizeof *r->parts);
	for (size_t i = 0; part == VICTIMS && i < r->paths->conflicts.count;
	     i++)
		if (line_of(r, conflicts[i].holder) == line)
			r->parts[conflicts[i].victim] += conflicts[i].time;
	for (uint32_t i = 1; part != VICTIMS && i < r->profile->stacks.count;
	     i++) {
		if (line_of(r, i) != line)
			continue;
		if (part == CALL_PATHS)
			r->parts[r->places[i]] += r->stacks[i];
		else if (r->places[i] != i)
			r->parts[r->profile->stacks.list[i].frame] +=
				r->stacks[i];
	}
}

struct frame_text culprits_describe(const struct paths *paths, uint32_t frame)
{
	return stack_table_describe(&paths->table,
				    paths->table.profile.frames.list[frame]);
}

struct path_text {
	char text[FRAMES_SHOWN * (sizeof(struct frame_text) + 16)];
};

/*
 * From the inside out. Library frames are elided if the user's own follow. A
 * path without own frames ends early, since its outer frames are a framework's.
 */
static struct path_text describe_path(const struct ranking *r, uint32_t stack)
{
	const struct profile_stack *stacks = r->profile->stacks.list;
	struct path_text out = { "" };
	char *end = out.text;

	for (int i = 0; stack && i < FRAMES_SHOWN; i++) {
		const uint32_t caller = stacks[stack].caller,
			       next = r->places[caller];
		const bool is_last = i == FRAMES_SHOWN - 1 ||
				     (i && !is_own(r->profile, stack));

		end = stpcpy(
			end,
			culprits_describe(r->paths, stacks[stack].frame).text);
		if (is_own(r->profile, stack) && !is_own(r->profile, next))
			break;
		if (next)
			end = stpcpy(end, is_last	   ? " < ..."
					  : next != caller ? " < ... < "
							   : " < ");
		stack = is_last ? 0 : next;
	}
	return out;
}

/* A part of the waiting is no holder's fault: it passes while the GIL is free.
 */
static uint64_t total_of(const struct paths *paths, enum measure measure)
{
	const uint64_t own = paths->series[measure].total,
		       waited = paths->series[WAITING].total;

	return measure == BLOCKING && waited > own ? waited : own;
}

static double percent_of(uint64_t part, uint64_t whole)
{
	return 100 * (double)part / (double)whole;
}

static void print_parts(FILE *out, const struct ranking *r, struct entry line,
			enum part part)
{
	static const struct {
		const char *words;
		int count;
	} forms[] = {
		[CALL_PATHS] = { "called from", PATHS_SHOWN },
		[CALLEES] = { "inside", 1 },
		[VICTIMS] = { "victims in", VICTIMS_SHOWN },
	};
	struct entry entry;

	split_line(r, line.index, part);
	for (int i = 0;
	     i < forms[part].count && take_heaviest(r->parts, r->size, &entry);
	     i++) {
		const double percent = percent_of(entry.time, line.time);
		const uint32_t stack =
			part == CALL_PATHS
				? r->profile->stacks.list[entry.index].caller
				: entry.index;

		if (stack && percent >= SMALLEST_PERCENT)
			report(out, "  %3.0f%% %s %s", percent,
			       forms[part].words,
			       part == CALLEES ? culprits_describe(r->paths,
								   entry.index)
							 .text
					       : describe_path(r, stack).text);
	}
}

static void print_lines(FILE *out, const struct ranking *r,
			enum measure measure)
{
	const uint64_t total = total_of(r->paths, measure);
	const uint64_t handover = total - r->paths->series[measure].total;
	const bool blocks = measure == BLOCKING;
	struct entry line;
	int count = 0;

	for (; count < LINES_SHOWN && take_heaviest(r->lines, r->size, &line) &&
	       (!count || percent_of(line.time, total) >= SMALLEST_PERCENT);
	     count++) {
		report(out, "%s %s ~%s, %.0f%% of all %s",
		       culprits_describe(r->paths, line.index).text,
		       blocks ? "made other threads wait" : "held the GIL",
		       stamp_nanoseconds((double)line.time).text,
		       percent_of(line.time, total),
		       blocks ? "waiting" : "holding");
		print_parts(out, r, line, CALLEES);
		print_parts(out, r, line, CALL_PATHS);
		if (blocks)
			print_parts(out, r, line, VICTIMS);
	}
	if (count && percent_of(r->stacks[0], total) >= SMALLEST_PERCENT)
		report(out,
		       "%.0f%% was in threads whose stacks had not been sampled yet.",
		       percent_of(r->stacks[0], total));
	if (count && percent_of(handover, total) >= HANDOVER_PERCENT)
		report(out,
		       "%.0f%% passed while the GIL was free and the waiter had yet to wake up.",
		       percent_of(handover, total));
	if (count)
		report(out, "%s", "");
}

static bool has_stacks(const struct series *series)
{
	for (size_t i = 0; i < series->spans.count; i++)
		if (series->spans.list[i].stack)
			return true;
	return false;
}

int culprits_print(FILE *out, const struct paths *paths)
{
	const enum measure measure =
		has_stacks(&paths->series[BLOCKING]) ? BLOCKING : HOLDING;
	struct ranking r;
	const int status = ranking_open(&r, paths, measure, NULL);

	if (!status)
		print_lines(out, &r, measure);
	ranking_close(&r);
	return status;
}

uint32_t culprits_find_line(const struct paths *paths, enum measure measure,
			    uint32_t rank)
{
	struct ranking r;
	struct entry line = { 0 };

	if (!ranking_open(&r, paths, measure, &rank))
		take_heaviest(r.lines, r.size, &line);
	ranking_close(&r);
	return line.index;
}

static void write_place(struct json *json, const struct profile *profile,
			uint32_t index)
{
	const struct profile_frame *frame = &profile->frames.list[index];
	const struct profile_function *f =
		&profile->functions.list[frame->function];

	json_string(json, "function", profile_string(profile, f->name));
	json_string(json, "file", profile_string(profile, f->file));
	json_integer(json, "line", frame->line ? frame->line : f->line);
}

void culprits_write_frame(struct json *json, const char *key,
			  const struct paths *paths, uint32_t frame)
{
	if (!frame) {
		json_string(json, key, NULL);
		return;
	}
	json_object(json, key);
	write_place(json, &paths->table.profile, frame);
	json_end(json);
}

static void write_parts(struct json *json, const struct ranking *r,
			uint32_t line, enum part part)
{
	const struct profile_stack *stacks = r->profile->stacks.list;
	struct entry entry;

	split_line(r, line, part);
	json_array(json, part == VICTIMS ? "victims" : "paths");
	for (int i = 0;
	     i < LISTED_IN_JSON && take_heaviest(r->parts, r->size, &entry);
	     i++) {
		json_object(json, NULL);
		json_number(json, "time_s", (double)entry.time / 1e9);
		json_array(json, "stack");
		for (uint32_t at = entry.index; at; at = stacks[at].caller)
			culprits_write_frame(json, NULL, r->paths,
					     stacks[at].frame);
		json_end(json);
		json_end(json);
	}
	json_end(json);
}

static void write_lines(struct json *json, const struct ranking *r,
			enum measure measure)
{
	struct entry line;

	for (int i = 0;
	     i < LISTED_IN_JSON && take_heaviest(r->lines, r->size, &line);
	     i++) {
		json_object(json, NULL);
		write_place(json, r->profile, line.index);
		json_number(json, "time_s", (double)line.time / 1e9);
		json_number(json, "share",
			    (double)line.time /
				    (double)total_of(r->paths, measure));
		write_parts(json, r, line.index, CALL_PATHS);
		if (measure == BLOCKING)
			write_parts(json, r, line.index, VICTIMS);
		json_end(json);
	}
}

int culprits_write_json(struct json *json, const struct paths *paths)
{
	static const char *const keys[MEASURES] = { "blocking_lines",
						    "holding_lines",
						    "waiting_lines" };
	int status = 0;

	for (enum measure measure = 0; measure < MEASURES && json->out;
	     measure++) {
		struct ranking r;

		json_array(json, keys[measure]);
		if (ranking_open(&r, paths, measure, NULL))
			status = STATUS_FAILURE;
		else
			write_lines(json, &r, measure);
		ranking_close(&r);
		json_end(json);
	}
	return status;
}
