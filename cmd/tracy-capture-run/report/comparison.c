#include "cmd/tracy-capture-run/report/comparison.h"

#include <stdlib.h>

#include "lib/base/message.h"
#include "lib/profile/diff-report.h"

enum {
	FRAME_SETS_MAX = 64,
};

enum statistic {
	MEAN,
	P99,
	STATISTICS,
};

static const char statistic_names[][5] = { "mean", "p99" };

/* The figures of one set of frames, with a value for each run that has it. */
struct frame_runs {
	char name[128];
	uint32_t last_run;
	ARRAY(double) values[STATISTICS];
};

struct frame_change {
	const char *name;
	enum statistic statistic;
	struct change change;
};

static struct frame_runs *find_set(const struct side *side, const char *name)
{
	for (size_t i = 0; i < side->frame_sets.count; i++)
		if (!strcmp(side->frame_sets.list[i].name, name))
			return &side->frame_sets.list[i];
	return NULL;
}

static bool add_set(struct side *side, const char *name,
		    const struct frame_stats *frames)
{
	struct frame_runs empty = { "" };

	snprintf(empty.name, sizeof empty.name, "%s", name);
	if (!find_set(side, empty.name) &&
	    side->frame_sets.count < FRAME_SETS_MAX &&
	    !array_push(&side->frame_sets, empty))
		return false;

	struct frame_runs *set = find_set(side, empty.name);

	/* A second program of the same run is no independent measurement. */
	if (!set || set->last_run == side->zones.profile.runs)
		return true;
	set->last_run = side->zones.profile.runs;
	return array_push(&set->values[MEAN],
			  (double)frames->total / (double)frames->count) &&
	       array_push(&set->values[P99],
			  (double)frame_percentile(frames, 99));
}

int side_add_frames(struct side *side, const struct tracy_stats *stats)
{
	for (uint32_t i = 0; i < stats->tracks.count; i++) {
		const struct frame_stats *frames = stats->tracks.list[i].frames;
		const char *name = decoder_track_name(stats->decoder, i);

		if (frames && name && !add_set(side, name, frames))
			return fail_memory();
	}
	return 0;
}

void side_free(struct side *side)
{
	for (size_t i = 0; i < side->frame_sets.count; i++)
		for (enum statistic s = 0; s < STATISTICS; s++)
			free(side->frame_sets.list[i].values[s].list);
	free(side->frame_sets.list);
	totals_free(&side->totals);
	zone_profile_free(&side->zones);
}

static bool compare_set(struct tracy_comparison *c,
			const struct frame_runs *old,
			const struct frame_runs *new)
{
	for (enum statistic s = 0; s < STATISTICS; s++) {
		const size_t counts[] = { old->values[s].count,
					  new->values[s].count };
		struct frame_change row = {
			new->name, s,
			change_of((double *[]){ old->values[s].list,
						new->values[s].list },
				  counts)
		};

		/* A tail varies far more than is assumed for a single run. */
		if (s == P99 && (counts[0] == 1 || counts[1] == 1))
			row.change.verdict = CHANGE_INCONCLUSIVE;
		if (!array_push(&c->frames, row))
			return false;
	}
	return true;
}

int tracy_comparison_make(struct tracy_comparison *c, const struct side *old,
			  const struct side *new)
{
	if (!old->totals.all.weight || !new->totals.all.weight)
		return fail("cannot compare: the %s has no zones",
			    old->totals.all.weight ? "new recording"
						   : "baseline");
	if (diff_make(&c->diff, &old->totals, &new->totals))
		return STATUS_FAILURE;
	for (size_t i = 0; i < new->frame_sets.count; i++) {
		const struct frame_runs *set = &new->frame_sets.list[i];
		const struct frame_runs *old_set = find_set(old, set->name);

		if (old_set && !compare_set(c, old_set, set))
			return fail_memory();
	}
	return 0;
}

void tracy_comparison_free(struct tracy_comparison *c)
{
	diff_free(&c->diff);
	free(c->frames.list);
}

static struct figure frame_figure(const struct tracy_comparison *c,
				  const struct frame_change *row)
{
	struct figure figure = diff_figure(&c->diff, &row->change);

	snprintf(figure.name, sizeof figure.name, "%.80s, %s", row->name,
		 statistic_names[row->statistic]);
	return figure;
}

static void print_frames(FILE *out, FILE *markdown,
			 const struct tracy_comparison *c)
{
	report(out, "    Change       Old       New  Verdict      Frames");
	if (markdown)
		figure_start_table(markdown, "Frames");
	for (size_t i = 0; i < c->frames.count; i++) {
		const struct figure figure =
			frame_figure(c, &c->frames.list[i]);

		report(out, "%+9.1f%% %9s %9s  %-12s %s",
		       figure_percent(&figure),
		       stamp_nanoseconds(figure.old).text,
		       stamp_nanoseconds(figure.new).text,
		       change_verdict_name(figure.verdict), figure.name);
		if (markdown)
			figure_print_row(markdown, &figure);
	}
}

void tracy_comparison_print(FILE *out, const struct tracy_comparison *c,
			    struct verdict *verdict)
{
	diff_add_whole(verdict, &c->diff, "time in zones");
	for (size_t i = 0; i < c->frames.count; i++) {
		const struct frame_change *row = &c->frames.list[i];

		if (row->statistic == MEAN)
			verdict_add(verdict,
				    diff_figure(&c->diff, &row->change),
				    "the mean of %s", row->name);
	}
	diff_print(out, &c->diff, verdict);
	if (c->frames.count)
		print_frames(out, verdict->markdown.body, c);
}

void tracy_comparison_write(struct json *json, const struct tracy_comparison *c,
			    const struct verdict *verdict)
{
	diff_begin_json(json, &c->diff, verdict);
	json_array(json, "frames");
	for (size_t i = 0; i < c->frames.count; i++) {
		const struct frame_change *row = &c->frames.list[i];
		const struct figure figure = frame_figure(c, row);

		json_object(json, NULL);
		json_string(json, "name", row->name);
		json_string(json, "statistic", statistic_names[row->statistic]);
		figure_write_json(json, &figure);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}
