#include "cmd/gil-trace/report/ranks.h"

#include "cmd/gil-trace/report/culprits.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"

/*
 * A straggler waits this many times as long as the median of the others, and
 * the difference is at least this share of its wall time.
 */
#define STRAGGLER_FACTOR 2
#define STRAGGLER_SHARE 0.05

enum {
	RANKS_SHOWN = 16,
	STRAGGLERS_SHOWN = 3,
};

static int by_falling_wait(const void *first, const void *second)
{
	const struct rank_row *a = first, *b = second;

	return a->waited != b->waited ? ORDER(b->waited, a->waited)
				      : ORDER(a->number, b->number);
}

static bool add_rows(struct ranks *ranks, struct hash *places)
{
	for (size_t i = 0; i < ranks->paths->processes.count; i++) {
		const struct process_summary *process =
			&ranks->paths->processes.list[i];
		const uint32_t number = process->rank.number;

		if (!process->rank.is_known)
			continue;
		if (!hash_get(places, number) &&
		    !(array_push(&ranks->rows,
				 (struct rank_row){ number, process->host }) &&
		      hash_set(places, number, (uint32_t)ranks->rows.count)))
			return false;

		struct rank_row *row =
			&ranks->rows.list[hash_get(places, number) - 1];

		if ((double)process->wall > row->wall)
			row->wall = (double)process->wall;
		row->held += (double)process->times[HOLDING];
		row->waited += (double)process->times[WAITING];
	}
	return true;
}

int ranks_sum(struct ranks *ranks, const struct paths *paths)
{
	struct hash places = { 0 };

	*ranks = (struct ranks){ paths };

	const bool ok = add_rows(ranks, &places);
	struct rank_row *rows = ranks->rows.list;
	const size_t count = ranks->rows.count;

	hash_free(&places);
	array_sort(&ranks->rows, by_falling_wait);
	if (count > 1)
		ranks->median = (rows[count / 2].waited +
				 rows[(count + 1) / 2].waited) /
				2;
	for (size_t i = 0; i + 1 < count; i++)
		rows[i].is_straggler =
			rows[i].waited > STRAGGLER_FACTOR * ranks->median &&
			rows[i].waited - ranks->median >
				STRAGGLER_SHARE * rows[i].wall;
	return ok ? 0 : fail_memory();
}

static const char *host_of(const struct ranks *ranks,
			   const struct rank_row *row)
{
	return profile_string(&ranks->paths->table.profile, row->host);
}

static struct frame_text describe_line(const struct ranks *ranks,
				       const struct rank_row *row,
				       enum measure measure)
{
	const uint32_t frame =
		culprits_find_line(ranks->paths, measure, row->number);

	return frame ? culprits_describe(ranks->paths, frame)
		     : (struct frame_text){ "-" };
}

static void print_straggler(FILE *out, const struct ranks *ranks,
			    const struct rank_row *row)
{
	report(out,
	       "Rank %u on %s is a straggler: its threads waited %s for the GIL, against a median of %s for the others.",
	       row->number, host_of(ranks, row),
	       stamp_nanoseconds(row->waited).text,
	       stamp_nanoseconds(ranks->median).text);
	if (culprits_find_line(ranks->paths, BLOCKING, row->number))
		report(out, "  They waited most in %s, and most for %s.",
		       describe_line(ranks, row, WAITING).text,
		       describe_line(ranks, row, BLOCKING).text);
}

void ranks_print(FILE *out, const struct ranks *ranks)
{
	const struct rank_row *rows = ranks->rows.list;
	const size_t count = ranks->rows.count;

	if (count < 2)
		return;
	if (!rows->is_straggler)
		report(out,
		       "None of the %zu ranks was seen to wait for the GIL much more than the others.",
		       count);
	for (size_t i = 0; i < STRAGGLERS_SHOWN && rows[i].is_straggler; i++)
		print_straggler(out, ranks, &rows[i]);
	report(out, "%s", "");
	report(out, "  %5s  %-16s %9s %9s %9s  %s", "Rank", "Host", "traced",
	       "held", "waited", "Line that caused most waiting");
	for (size_t i = 0; i < count && i < RANKS_SHOWN; i++)
		report(out, "  %5u  %-16s %9s %9s %9s  %s", rows[i].number,
		       host_of(ranks, &rows[i]),
		       stamp_nanoseconds(rows[i].wall).text,
		       stamp_nanoseconds(rows[i].held).text,
		       stamp_nanoseconds(rows[i].waited).text,
		       describe_line(ranks, &rows[i], BLOCKING).text);
	if (count > RANKS_SHOWN)
		report(out,
		       "  and %zu more that waited less, which --json lists",
		       count - RANKS_SHOWN);
	report(out, "%s", "");
}

void ranks_write_json(struct json *json, const struct ranks *ranks)
{
	const struct paths *paths = ranks->paths;

	json_array(json, "ranks");
	for (size_t i = 0; json->out && i < ranks->rows.count; i++) {
		const struct rank_row *row = &ranks->rows.list[i];

		json_object(json, NULL);
		json_integer(json, "rank", row->number);
		json_string(json, "host", host_of(ranks, row));
		json_number(json, "wall_s", row->wall / 1e9);
		json_number(json, "held_s", row->held / 1e9);
		json_number(json, "wait_s", row->waited / 1e9);
		json_bool(json, "straggler", row->is_straggler);
		culprits_write_frame(
			json, "blocking_line", paths,
			culprits_find_line(paths, BLOCKING, row->number));
		culprits_write_frame(
			json, "waiting_line", paths,
			culprits_find_line(paths, WAITING, row->number));
		json_end(json);
	}
	json_end(json);
}
