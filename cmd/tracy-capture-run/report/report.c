#include "cmd/tracy-capture-run/report/report.h"

#include <inttypes.h>

#include "lib/base/message.h"

enum {
	TOP_BY_TOTAL = 10,
	TOP_BY_OTHERS = 5,
	FRAME_SETS_SHOWN = 10,
	CRASH_FRAMES_SHOWN = 16,
	UNFINISHED_SHOWN = 20,
	UNFINISHED_IN_WARNING = 4,
};

static const unsigned percentiles[] = { 50, 90, 99 };

/* Each counter sums the items whose roles lie from first to last. */
static const struct counter {
	char key[20];
	uint8_t first, last;
} counters[] = {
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

static uint64_t sum(const struct decoder *decoder,
		    const struct counter *counter)
{
	uint64_t count = 0;

	for (unsigned role = counter->first; role <= counter->last; role++)
		count += decoder->counts[role];
	return count;
}

static uint64_t duration_of(const struct decoder *decoder)
{
	return (uint64_t)(decoder_end(decoder) - decoder_start(decoder));
}

static const char *find_crash(const struct decoder *d)
{
	const char *text =
		answers_name(&d->answers, QUERY_STRING, d->crash.reason);

	if (!d->crash.reason || d->crash.time < d->recording->from ||
	    d->crash.time > d->recording->to)
		return NULL;
	return text ? text : "no reason was given";
}

enum measure {
	BY_COUNT,
	BY_TOTAL,
	BY_SELF,
	BY_MEAN,
	BY_LONGEST,
	MEASURES,
};

static uint64_t measure(const struct zone_stats *z, enum measure by)
{
	const uint64_t values[] = { z->count, z->total, z->self,
				    z->count ? z->total / z->count : 0,
				    z->longest };

	return values[by];
}

static bool is_among_top(const struct tracy_stats *stats,
			 const struct zone_stats *zone, enum measure by)
{
	size_t ahead = 0;

	for (const struct zone_stats *z = stats->zones.list;
	     z < stats->zones.list + stats->zones.count &&
	     ahead < TOP_BY_OTHERS;
	     z++)
		ahead += measure(z, by) > measure(zone, by) ||
			 (measure(z, by) == measure(zone, by) && z < zone);
	return ahead < TOP_BY_OTHERS;
}

static void print_zones(FILE *out, const struct tracy_stats *stats)
{
	size_t left_out = 0;

	report(out, "%s", "");
	report(out, "%10s %9s %9s %9s %9s  %s", "Count", "Total", "Self",
	       "Mean", "Max", "Zone");
	for (size_t i = 0; i < stats->zones.count; i++) {
		const struct zone_stats *z = &stats->zones.list[i];
		bool is_shown = i < TOP_BY_TOTAL;

		for (enum measure by = 0; by < MEASURES && !is_shown; by++)
			is_shown = is_among_top(stats, z, by);
		left_out += z->count && !is_shown;
		if (z->count && is_shown)
			report(out, "%10" PRIu64 " %9s %9s %9s %9s  %s",
			       z->count, time_text(z->total).text,
			       time_text(z->self).text,
			       time_text(measure(z, BY_MEAN)).text,
			       time_text(z->longest).text,
			       label_site(stats->decoder, z->site).text);
	}
	print_rest(out, left_out, 0);
}

static void print_frames(FILE *out, const struct tracy_stats *stats)
{
	for (uint32_t i = 0, shown = 0;
	     i < stats->tracks.count && shown < FRAME_SETS_SHOWN; i++) {
		const struct frame_stats *set = stats->tracks.list[i].frames;
		const char *name = decoder_track_name(stats->decoder, i);

		if (!set)
			continue;
		if (!shown++) {
			report(out, "%s", "");
			report(out, "%10s %9s %9s %9s %9s %9s  %s", "Count",
			       "Mean", "p50", "p90", "p99", "Max", "Frames");
		}
		report(out, "%10" PRIu64 " %9s %9s %9s %9s %9s  %.80s%s",
		       set->count, time_text(set->total / set->count).text,
		       time_text(frame_percentile(set, percentiles[0])).text,
		       time_text(frame_percentile(set, percentiles[1])).text,
		       time_text(frame_percentile(set, percentiles[2])).text,
		       time_text(set->worst->time.length).text,
		       name ? name : "?",
		       set->halvings ? " (the percentiles are estimates)" : "");
	}
}

static void print_gpu_zones(FILE *out, const struct tracy_stats *stats)
{
	if (stats->gpu_zones.count)
		print_heading(
			out,
			"     Count     Total      Mean       Max  GPU zone");
	for (size_t i = 0; i < stats->gpu_zones.count && i < TOP_BY_TOTAL;
	     i++) {
		const struct zone_stats *z = &stats->gpu_zones.list[i];

		report(out, "%10" PRIu64 " %9s %9s %9s  %s  on %s", z->count,
		       time_text(z->total).text,
		       time_text(measure(z, BY_MEAN)).text,
		       time_text(z->longest).text,
		       label_site(stats->decoder, z->site).text,
		       label_track(stats->decoder, z->track).text);
	}
	print_rest(out, stats->gpu_zones.count, TOP_BY_TOTAL);
}

static void print_counters(FILE *out, const struct decoder *decoder)
{
	char text[LENGTH(counters) * 48], *end = text;

	for (size_t i = 0; i < LENGTH(counters); i++)
		if (sum(decoder, &counters[i]))
			end += sprintf(end, "%s%s: %" PRIu64,
				       end > text ? ", " : "", counters[i].key,
				       sum(decoder, &counters[i]));
	for (char *c = text; c < end; c++)
		if (*c == '_')
			*c = ' ';
	if (end > text)
		report(out, "%s", text);
}

static void print_notes(FILE *out, const struct tracy_stats *stats)
{
	const struct decoder *d = stats->decoder;
	const char *crash = find_crash(d);

	if (d->recording->from || d->recording->to < INT64_MAX)
		report(out, "The range is from %.3f to %.3f s.",
		       seconds_between(0, decoder_start(d)),
		       seconds_between(0, decoder_end(d)));
	if (crash) {
		report(out, "The program crashed: %.*s",
		       (int)strcspn(crash, "\n"), crash);
		report(out, "%8.3f s  %s", seconds_between(0, d->crash.time),
		       label_track(d, d->crash.track).text);
		print_callstack(out, d, d->crash.callstack, CRASH_FRAMES_SHOWN);
	}
	if (d->gpu.untimed)
		report(out, "GPU zones whose times never came: %" PRIu64,
		       d->gpu.untimed);
	if (stats->decoder->recording->welcome.on_demand)
		report(out,
		       "The client records on demand, so this starts at the connection, %s into the run.",
		       time_text((uint64_t)stats->decoder->first_time).text);
	if (stats->decoder->unmatched_ends)
		report(out, "Ends of zones that never began: %" PRIu64,
		       stats->decoder->unmatched_ends);
}

static void print_unfinished(FILE *out, const struct tracy_stats *stats)
{
	report(out, "%s", "");
	report(out, "Zones that never ended, innermost first in each thread:");
	report(out, "%10s  %-28s  %s", "Open for", "Thread", "Zone");
	for (size_t i = 0; i < stats->unfinished.count && i < UNFINISHED_SHOWN;
	     i++) {
		const struct unfinished_zone *z = &stats->unfinished.list[i];

		report(out, "%10s  %-28s  %s", time_text(z->open_for).text,
		       label_track(stats->decoder, z->track).text,
		       label_site(stats->decoder, z->site).text);
	}
	print_rest(out, stats->unfinished.count, UNFINISHED_SHOWN);
}

/* The innermost zone of a thread is the one that hangs, so name those. */
static void warn_of_unfinished(const struct tracy_stats *stats)
{
	char text[UNFINISHED_IN_WARNING * 160], *end = text;
	size_t named = 0;

	for (size_t i = 0;
	     i < stats->unfinished.count && named < UNFINISHED_IN_WARNING;
	     i++) {
		const struct unfinished_zone *z = &stats->unfinished.list[i];

		if (!i || z->track != z[-1].track)
			end += sprintf(
				end, "%s%.60s in %s", named++ ? ", " : "",
				decoder_location(stats->decoder, z->site).name,
				label_track(stats->decoder, z->track).text);
	}
	if (named < stats->unfinished.count)
		sprintf(end, " and %zu more", stats->unfinished.count - named);
	warning_partial(
		"the totals leave out the zones that were still open when the recording of %s ended: %s",
		stats->decoder->recording->welcome.program, text);
}

static void warn_of_omissions(const struct tracy_stats *stats)
{
	if (stats->unfinished.count)
		warn_of_unfinished(stats);
	if (stats->decoder->sites.dropped_paths)
		warning_partial(
			"the zones of %s nest too deeply or in too many ways, so some time is counted in the zone around them",
			stats->decoder->recording->welcome.program);
	if (stats->decoder->sites.dropped_names)
		warning_partial(
			"%s gave its zones too many different names with ZoneName(), so the later ones are counted under their names in the source; --convert keeps every name",
			stats->decoder->recording->welcome.program);
}

void tracy_report_print(FILE *out, const struct tracy_stats *stats)
{
	const struct recording *r = stats->decoder->recording;

	report(out, "%s, pid %u, %s: %" PRIu64 " zones in %s",
	       r->welcome.program, r->welcome.pid,
	       release_name(r->release->protocol).text, stats->zone_count,
	       time_text(duration_of(stats->decoder)).text);
	print_counters(out, stats->decoder);
	print_notes(out, stats);
	if (stats->unfinished.count)
		print_unfinished(out, stats);
	slow_frames_print(out, &stats->slow, stats->decoder);
	if (stats->zone_count)
		print_zones(out, stats);
	print_frames(out, stats);
	lock_stats_print(out, &stats->locks, stats->decoder);
	memory_print(out, &stats->memory);
	print_gpu_zones(out, stats);
	log_print(out, &stats->log, stats->decoder);
}

/* The open zones of one track, or with ALL_THREADS of every track. */
static void write_unfinished(struct json *json, const struct tracy_stats *stats,
			     uint32_t track)
{
	json_array(json, "open_zones");
	for (size_t i = 0; i < stats->unfinished.count; i++) {
		const struct unfinished_zone *z = &stats->unfinished.list[i];

		if (track != ALL_THREADS && track != z->track)
			continue;
		json_object(json, NULL);
		write_site(json, stats->decoder, z->site);
		write_track(json, stats->decoder, z->track);
		write_time(json, "open_s", z->open_for);
		json_end(json);
	}
	json_end(json);
}

static void write_crash(struct json *json, const struct tracy_stats *stats)
{
	const struct decoder *d = stats->decoder;

	json_string(json, "crash", find_crash(d));
	if (!find_crash(d)) {
		json_string(json, "crash_site", NULL);
		return;
	}
	json_object(json, "crash_site");
	write_time(json, "time_s", (uint64_t)d->crash.time);
	write_track(json, d, d->crash.track);
	write_unfinished(json, stats, d->crash.track);
	write_callstack(json, d, d->crash.callstack);
	json_end(json);
}

static void write_zones(struct json *json, const struct decoder *decoder,
			const struct zone_stats *list, size_t count,
			bool on_gpu)
{
	json_array(json, "zones");
	for (size_t i = 0; i < count; i++) {
		const struct zone_stats *z = &list[i];

		if (!z->count && !z->unfinished)
			continue;
		json_object(json, NULL);
		write_site(json, decoder, z->site);
		write_count(json, "count", z->count);
		if (on_gpu) {
			json_string(json, "context",
				    label_track(decoder, z->track).text);
		} else {
			write_count(json, "unfinished", z->unfinished);
			write_time(json, "self_s", z->self);
		}
		write_time(json, "total_s", z->total);
		write_time(json, "mean_s", measure(z, BY_MEAN));
		write_time(json, "max_s", z->longest);
		json_end(json);
	}
	json_end(json);
}

static void write_frame_times(struct json *json, const struct frame_stats *set)
{
	write_count(json, "count", set->count);
	write_time(json, "mean_s", set->total / set->count);
	for (size_t i = 0; i < LENGTH(percentiles); i++) {
		char key[16];

		snprintf(key, sizeof key, "p%u_s", percentiles[i]);
		write_time(json, key, frame_percentile(set, percentiles[i]));
	}
	write_time(json, "max_s", set->worst->time.length);
	json_bool(json, "estimated", set->halvings);
}

static void write_tracks(struct json *json, const char *key,
			 const struct tracy_stats *stats, enum query kind)
{
	json_array(json, key);
	for (uint32_t i = 0; i < stats->tracks.count; i++) {
		const struct track *track = &stats->decoder->tracks.list[i];

		if (track->kind != kind || !track->is_used)
			continue;
		json_object(json, NULL);
		json_string(json, "name",
			    decoder_track_name(stats->decoder, i));
		if (kind == QUERY_THREAD)
			json_integer(json, "tid", (int64_t)track->key);
		if (kind == QUERY_FRAME_SET)
			write_frame_times(json, stats->tracks.list[i].frames);
		else
			write_count(json, "zones", stats->tracks.list[i].zones);
		json_end(json);
	}
	json_end(json);
}

static void write_report(struct json *json, const struct tracy_stats *stats)
{
	const struct decoder *decoder = stats->decoder;
	const struct recording *r = decoder->recording;

	json_object(json, "report");
	json_string(json, "program", r->welcome.program);
	json_integer(json, "pid", r->welcome.pid);
	json_string(json, "tracy", r->release->name);
	write_time(json, "duration_s", duration_of(decoder));
	write_time(json, "start_s", (uint64_t)decoder_start(decoder));
	json_bool(json, "on_demand", r->welcome.on_demand);
	json_string(json, "end", end_names[r->end]);
	write_crash(json, stats);
	json_integer(json, "unmatched_ends", (int64_t)decoder->unmatched_ends);
	for (size_t i = 0; i < LENGTH(counters); i++)
		json_integer(json, counters[i].key,
			     (int64_t)sum(decoder, &counters[i]));
	write_tracks(json, "threads", stats, QUERY_THREAD);
	write_tracks(json, "fibers", stats, QUERY_FIBER);
	write_tracks(json, "frames", stats, QUERY_FRAME_SET);
	write_unfinished(json, stats, ALL_THREADS);
	write_zones(json, decoder, stats->zones.list, stats->zones.count,
		    false);
	slow_frames_write(json, &stats->slow, decoder);
	lock_stats_write(json, &stats->locks, decoder);
	memory_write(json, &stats->memory);
	json_object(json, "gpu");
	write_zones(json, decoder, stats->gpu_zones.list,
		    stats->gpu_zones.count, true);
	write_count(json, "untimed_zones", decoder->gpu.untimed);
	json_end(json);
	log_write(json, &stats->log, decoder);
	json_end(json);
}

void tracy_report(const struct tracy_stats *stats, FILE *out, struct json *json)
{
	warn_of_omissions(stats);
	if (out)
		tracy_report_print(out, stats);
	write_report(json, stats);
}
