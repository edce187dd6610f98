#include "cmd/tracy-capture-run/report/report.h"

#include <inttypes.h>

#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	TOP_BY_TOTAL = 10,
	TOP_BY_OTHERS = 5,
	FRAME_SETS_SHOWN = 10,
	UNFINISHED_SHOWN = 20,
	UNFINISHED_IN_WARNING = 4,
};

static const unsigned percentiles[] = { 50, 90, 99 };

/* Each counts the roles from its first to its last. */
static const struct tally {
	char key[20];
	uint8_t first, last;
} tallies[] = {
	{ "messages", ROLE_MESSAGE, ROLE_MESSAGE },
	{ "plot_points", ROLE_PLOT_INTEGER, ROLE_PLOT_DOUBLE },
	{ "lock_events", ROLE_LOCK, ROLE_LOCK },
	{ "memory_events", ROLE_MEMORY, ROLE_MEMORY },
	{ "gpu_zones", ROLE_GPU_ZONE, ROLE_GPU_ZONE },
	{ "fiber_switches", ROLE_FIBER_ENTER, ROLE_FIBER_ENTER },
	{ "call_stacks", ROLE_STACK, ROLE_STACK },
	{ "samples", ROLE_SAMPLE, ROLE_SAMPLE },
	{ "context_switches", ROLE_CONTEXT_SWITCH, ROLE_CONTEXT_SWITCH },
};

static const char end_names[][12] = {
	[END_FINISHED] = "finished", [END_HUNG_UP] = "hung_up",
	[END_STOPPED] = "stopped",   [END_CUT] = "cut",
	[END_DAMAGED] = "damaged",
};

static uint64_t sum(const struct story *story, const struct tally *tally)
{
	uint64_t count = 0;

	for (unsigned role = tally->first; role <= tally->last; role++)
		count += story->counts[role];
	return count;
}

static uint64_t duration_of(const struct story *story)
{
	return (uint64_t)(story->last_time - story->first_time);
}

static const char *find_crash(const struct story *story)
{
	const char *text =
		answers_name(&story->answers, QUERY_STRING, story->crash);

	return text ? text : story->crash ? "no reason was given" : NULL;
}

enum measure {
	BY_COUNT,
	BY_TOTAL,
	BY_SELF,
	BY_MEAN,
	BY_LONGEST,
	MEASURES,
};

static uint64_t measure(const struct zone_figures *z, enum measure by)
{
	const uint64_t values[] = { z->count, z->total, z->self,
				    z->count ? z->total / z->count : 0,
				    z->longest };

	return values[by];
}

static bool is_among_top(const struct figures *f,
			 const struct zone_figures *zone, enum measure by)
{
	size_t ahead = 0;

	for (const struct zone_figures *z = f->zones.list;
	     z < f->zones.list + f->zones.count && ahead < TOP_BY_OTHERS; z++)
		ahead += measure(z, by) > measure(zone, by) ||
			 (measure(z, by) == measure(zone, by) && z < zone);
	return ahead < TOP_BY_OTHERS;
}

static struct stamp time_text(uint64_t ns)
{
	return stamp_nanoseconds((double)ns);
}

static void print_zones(FILE *out, const struct figures *f)
{
	size_t left_out = 0;

	report(out, "%s", "");
	report(out, "%10s %9s %9s %9s %9s  %s", "Count", "Total", "Self",
	       "Mean", "Max", "Zone");
	for (size_t i = 0; i < f->zones.count; i++) {
		const struct zone_figures *z = &f->zones.list[i];
		const struct place place = story_place(f->story, z->site);
		bool is_shown = i < TOP_BY_TOTAL;

		for (enum measure by = 0; by < MEASURES && !is_shown; by++)
			is_shown = is_among_top(f, z, by);
		left_out += z->count && !is_shown;
		if (z->count && is_shown)
			report(out,
			       "%10" PRIu64 " %9s %9s %9s %9s  %.80s  %s:%u",
			       z->count, time_text(z->total).text,
			       time_text(z->self).text,
			       time_text(measure(z, BY_MEAN)).text,
			       time_text(z->longest).text, place.name,
			       place.file ? path_base(place.file) : "?",
			       place.line);
	}
	if (left_out)
		report(out, "and %zu more, which --json lists", left_out);
}

static void print_frames(FILE *out, const struct figures *f)
{
	for (uint32_t i = 0, shown = 0;
	     i < f->tracks.count && shown < FRAME_SETS_SHOWN; i++) {
		const struct track_figures *set = &f->tracks.list[i];
		const char *name = story_track_name(f->story, i);

		if (!set->lengths.count)
			continue;
		if (!shown++) {
			report(out, "%s", "");
			report(out, "%10s %9s %9s %9s %9s %9s  %s", "Count",
			       "Mean", "p50", "p90", "p99", "Max", "Frames");
		}
		report(out, "%10" PRIu64 " %9s %9s %9s %9s %9s  %.80s%s",
		       set->count, time_text(set->total / set->count).text,
		       time_text(figures_percentile(set, percentiles[0])).text,
		       time_text(figures_percentile(set, percentiles[1])).text,
		       time_text(figures_percentile(set, percentiles[2])).text,
		       time_text(set->longest).text, name ? name : "?",
		       set->thinnings ? " (the percentiles are estimates)"
				      : "");
	}
}

static void print_tallies(FILE *out, const struct story *story)
{
	char text[LENGTH(tallies) * 48], *end = text;

	for (size_t i = 0; i < LENGTH(tallies); i++)
		if (sum(story, &tallies[i]))
			end += sprintf(end, "%s%s: %" PRIu64,
				       end > text ? ", " : "", tallies[i].key,
				       sum(story, &tallies[i]));
	for (char *c = text; c < end; c++)
		if (*c == '_')
			*c = ' ';
	if (end > text)
		report(out, "%s", text);
}

static void print_doubts(FILE *out, const struct figures *f)
{
	const char *crash = find_crash(f->story);

	if (crash)
		report(out, "The program crashed: %.*s",
		       (int)strcspn(crash, "\n"), crash);
	if (f->story->recording->welcome.on_demand)
		report(out,
		       "The client records on demand, so this starts at the connection, %s into the run.",
		       time_text((uint64_t)f->story->first_time).text);
	if (f->story->strays)
		report(out, "Ends of zones that never began: %" PRIu64,
		       f->story->strays);
}

struct track_label {
	char text[80];
};

static struct track_label label_track(const struct story *story,
				      uint32_t number)
{
	const struct track *track = &story->tracks.list[number];
	const char *name = story_track_name(story, number);
	struct track_label label;

	if (track->kind == QUERY_FIBER)
		snprintf(label.text, sizeof label.text, "%.40s (fiber)",
			 name ? name : UNNAMED);
	else
		snprintf(label.text, sizeof label.text,
			 "%.40s (tid %" PRIu64 ")", name ? name : UNNAMED,
			 track->key);
	return label;
}

static void print_unfinished(FILE *out, const struct figures *f)
{
	report(out, "%s", "");
	report(out, "Zones that never ended, innermost first in each thread:");
	report(out, "%10s  %-28s  %s", "Open for", "Thread", "Zone");
	for (size_t i = 0; i < f->unfinished.count && i < UNFINISHED_SHOWN;
	     i++) {
		const struct unfinished_zone *z = &f->unfinished.list[i];
		const struct place place = story_place(f->story, z->site);

		report(out, "%10s  %-28s  %.80s  %s:%u",
		       time_text(z->open_for).text,
		       label_track(f->story, z->track).text, place.name,
		       place.file ? path_base(place.file) : "?", place.line);
	}
	if (f->unfinished.count > UNFINISHED_SHOWN)
		report(out, "and %zu more, which --json lists",
		       f->unfinished.count - UNFINISHED_SHOWN);
}

/* The innermost zone of a thread is the one that hangs, so name those. */
static void warn_of_unfinished(const struct figures *f)
{
	char text[UNFINISHED_IN_WARNING * 160], *end = text;
	size_t named = 0;

	for (size_t i = 0;
	     i < f->unfinished.count && named < UNFINISHED_IN_WARNING; i++) {
		const struct unfinished_zone *z = &f->unfinished.list[i];

		if (!i || z->track != z[-1].track)
			end += sprintf(end, "%s%.60s in %s",
				       named++ ? ", " : "",
				       story_place(f->story, z->site).name,
				       label_track(f->story, z->track).text);
	}
	if (named < f->unfinished.count)
		sprintf(end, " and %zu more", f->unfinished.count - named);
	warning_partial(
		"the totals leave out the zones that were still open when the recording of %s ended: %s",
		f->story->recording->welcome.program, text);
}

void figures_warn(const struct figures *f)
{
	if (f->unfinished.count)
		warn_of_unfinished(f);
	if (f->story->sites.dropped_names)
		warning_partial(
			"%s gave its zones too many different names with ZoneName(), so the later ones are counted under their names in the source; --convert keeps every name",
			f->story->recording->welcome.program);
}

void figures_print(FILE *out, const struct figures *f)
{
	const struct recording *r = f->story->recording;

	report(out, "%s, pid %u, %s: %" PRIu64 " zones in %s",
	       r->welcome.program, r->welcome.pid,
	       release_name(r->release->protocol).text, f->zone_count,
	       time_text(duration_of(f->story)).text);
	print_tallies(out, f->story);
	print_doubts(out, f);
	if (f->unfinished.count)
		print_unfinished(out, f);
	if (f->zone_count)
		print_zones(out, f);
	print_frames(out, f);
}

static void write_time(struct json *json, const char *key, uint64_t ns)
{
	json_number(json, key, (double)ns / 1e9);
}

static void write_place(struct json *json, struct place place)
{
	json_string(json, "name", place.name);
	json_string(json, "site_name", place.site_name);
	json_string(json, "function", place.function);
	json_string(json, "file", place.file);
	json_integer(json, "line", place.line);
}

static void write_unfinished(struct json *json, const struct story *story,
			     const struct unfinished_zone *z)
{
	const struct track *track = &story->tracks.list[z->track];

	json_object(json, NULL);
	write_place(json, story_place(story, z->site));
	json_string(json, "thread", story_track_name(story, z->track));
	if (track->kind == QUERY_THREAD)
		json_integer(json, "tid", (int64_t)track->key);
	write_time(json, "open_s", z->open_for);
	json_end(json);
}

static void write_zone(struct json *json, const struct figures *f,
		       const struct zone_figures *z)
{
	json_object(json, NULL);
	write_place(json, story_place(f->story, z->site));
	json_integer(json, "count", (int64_t)z->count);
	json_integer(json, "unfinished", (int64_t)z->unfinished);
	write_time(json, "total_s", z->total);
	write_time(json, "self_s", z->self);
	write_time(json, "mean_s", measure(z, BY_MEAN));
	write_time(json, "max_s", z->longest);
	json_end(json);
}

static void write_frame_times(struct json *json,
			      const struct track_figures *set)
{
	write_time(json, "mean_s", set->total / set->count);
	for (size_t i = 0; i < LENGTH(percentiles); i++) {
		char key[16];

		snprintf(key, sizeof key, "p%u_s", percentiles[i]);
		write_time(json, key, figures_percentile(set, percentiles[i]));
	}
	write_time(json, "max_s", set->longest);
	json_bool(json, "estimated", set->thinnings);
}

static void write_tracks(struct json *json, const char *key,
			 const struct figures *f, enum query kind)
{
	json_array(json, key);
	for (uint32_t i = 0; i < f->tracks.count; i++) {
		const struct track *track = &f->story->tracks.list[i];

		if (track->kind != kind || !track->is_used)
			continue;
		json_object(json, NULL);
		json_string(json, "name", story_track_name(f->story, i));
		if (kind == QUERY_THREAD)
			json_integer(json, "tid", (int64_t)track->key);
		json_integer(json, kind == QUERY_FRAME_SET ? "count" : "zones",
			     (int64_t)f->tracks.list[i].count);
		if (kind == QUERY_FRAME_SET)
			write_frame_times(json, &f->tracks.list[i]);
		json_end(json);
	}
	json_end(json);
}

void figures_write_json(struct json *json, const struct figures *f)
{
	const struct story *story = f->story;
	const struct recording *r = story->recording;

	json_object(json, "report");
	json_string(json, "program", r->welcome.program);
	json_integer(json, "pid", r->welcome.pid);
	json_string(json, "tracy", r->release->name);
	write_time(json, "duration_s", duration_of(story));
	json_bool(json, "on_demand", r->welcome.on_demand);
	json_string(json, "end", end_names[r->end]);
	json_string(json, "crash", find_crash(story));
	json_integer(json, "unmatched_ends", (int64_t)story->strays);
	for (size_t i = 0; i < LENGTH(tallies); i++)
		json_integer(json, tallies[i].key,
			     (int64_t)sum(story, &tallies[i]));
	write_tracks(json, "threads", f, QUERY_THREAD);
	write_tracks(json, "fibers", f, QUERY_FIBER);
	write_tracks(json, "frames", f, QUERY_FRAME_SET);
	json_array(json, "open_zones");
	for (size_t i = 0; i < f->unfinished.count; i++)
		write_unfinished(json, story, &f->unfinished.list[i]);
	json_end(json);
	json_array(json, "zones");
	for (size_t i = 0; i < f->zones.count; i++)
		if (f->zones.list[i].count || f->zones.list[i].unfinished)
			write_zone(json, f, &f->zones.list[i]);
	json_end(json);
	json_end(json);
}
