/* Writes the data that viewer/data.js describes and reads. */
#include "lib/profile/page.h"

#include <stdlib.h>

#include "lib/base/message.h"
#include "lib/format/html.h"
#include "lib/profile/page-files.h"

/* clang-format off */
static const char style[] = {
#include "lib/profile/viewer/style.css.inc"
	0 };
static const char body[] = {
#include "lib/profile/viewer/body.html.inc"
	0 };
static const char script[] = {
#include "lib/profile/viewer/data.js.inc"
#include "lib/profile/viewer/tree.js.inc"
#include "lib/profile/viewer/view.js.inc"
#include "lib/profile/viewer/baseline.js.inc"
#include "lib/profile/viewer/tracks.js.inc"
#include "lib/profile/viewer/timeline.js.inc"
#include "lib/profile/viewer/frames.js.inc"
#include "lib/profile/viewer/flame.js.inc"
#include "lib/profile/viewer/table.js.inc"
#include "lib/profile/viewer/details.js.inc"
#include "lib/profile/viewer/search.js.inc"
#include "lib/profile/viewer/main.js.inc"
	0 };
/* clang-format on */

enum {
	TICKS_PER_SAMPLE = 30, /* at least, between two samples on average */
	TICKS_MIN = 30000000,  /* in a page, if it lasts as many ns */
};

/* The page's times count from start. Those of samples are in whole ticks. */
struct time_axis {
	int64_t start, end, tick;
};

static void extend_axis(struct time_axis *axis, int64_t start, int64_t end)
{
	if (start < axis->start)
		axis->start = start;
	if (end > axis->end)
		axis->end = end;
}

static struct time_axis find_axis(const struct page *page)
{
	struct time_axis axis = { INT64_MAX, INT64_MIN, 1 };
	uint64_t ticks = TICKS_MIN;

	for (size_t i = 0; i < page->profile_count; i++) {
		const struct profile *profile = page->profiles[i].profile;

		if (!profile->has_times)
			continue;
		for (size_t j = 0; j < profile->samples.count; j++)
			extend_axis(&axis, profile->samples.list[j].time,
				    profile->samples.list[j].time);
		for (size_t j = 0; j < profile->marks.count; j++)
			extend_axis(&axis, profile->marks.list[j].start,
				    profile->marks.list[j].end);
		if (profile->samples.count > ticks / TICKS_PER_SAMPLE)
			ticks = (uint64_t)profile->samples.count *
				TICKS_PER_SAMPLE;
	}
	if (axis.start > axis.end)
		return (struct time_axis){ .tick = 1 };

	const uint64_t length = (uint64_t)axis.end - (uint64_t)axis.start;

	while (length / ticks / 10 >= (uint64_t)axis.tick)
		axis.tick *= 10;
	return axis;
}

/* Unsigned, because the times of a damaged recording may be any distance apart.
 */
static uint64_t since_start(const struct time_axis *axis, int64_t time)
{
	return (uint64_t)time - (uint64_t)axis->start;
}

/* The greatest common divisor of the weights, which is often the period. */
static uint64_t find_weight_step(const struct profile *profile)
{
	uint64_t step = 0;

	for (size_t i = 0; i < profile->samples.count && step != 1; i++) {
		for (uint64_t other = profile->samples.list[i].weight; other;) {
			const uint64_t rest = step % other;

			step = other;
			other = rest;
		}
	}
	return step ? step : 1;
}

/* Twice the difference, less one if it is negative. */
static void pack_change(struct json *data, uint64_t *last, uint64_t value)
{
	html_pack(data, value >= *last ? 2 * (value - *last)
				       : 2 * (*last - value) - 1);
	*last = value;
}

static bool pack_thread_counts(struct json *data, const struct profile *profile)
{
	uint32_t *counts = calloc(profile->threads.count + 1, sizeof *counts);

	if (!counts)
		return false;
	for (size_t i = 0; i < profile->samples.count; i++)
		counts[profile->samples.list[i].thread]++;
	for (size_t i = 0; i < profile->threads.count; i++)
		html_pack(data, counts[i]);
	free(counts);
	return true;
}

static bool write_samples(struct json *data, const struct profile *profile,
			  const struct time_axis *axis)
{
	const uint64_t step = find_weight_step(profile);
	uint64_t last_tick = 0, last_weight = 0;

	json_number(data, "weightStep", (double)step);
	html_begin_packed(data, "samples");

	const bool is_whole = pack_thread_counts(data, profile);

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct profile_sample *sample = &profile->samples.list[i];

		html_pack(data, sample->thread);
		html_pack(data, sample->stack);
		pack_change(data, &last_weight, sample->weight / step);
		if (profile->has_times)
			pack_change(data, &last_tick,
				    since_start(axis, sample->time) /
					    (uint64_t)axis->tick);
	}
	html_end_packed(data);
	return is_whole;
}

static void write_stacks(struct json *data, const struct profile *profile)
{
	html_begin_packed(data, "frames");
	html_pack(data, profile->frames.count);
	for (size_t i = 0; i < profile->frames.count; i++) {
		html_pack(data, profile->frames.list[i].function);
		html_pack(data, profile->frames.list[i].line);
	}
	html_end_packed(data);
	html_begin_packed(data, "stacks");
	html_pack(data, profile->stacks.count);
	for (size_t i = 1; i < profile->stacks.count; i++) {
		html_pack(data, i - profile->stacks.list[i].caller);
		html_pack(data, profile->stacks.list[i].frame);
	}
	html_end_packed(data);
}

static void write_functions(struct json *data, const struct profile *profile)
{
	json_array(data, "functions");
	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct profile_function *f = &profile->functions.list[i];

		json_array(data, NULL);
		json_string(data, NULL, profile_string(profile, f->name));
		json_integer(data, NULL, f->file);
		json_integer(data, NULL, f->line);
		json_integer(data, NULL, f->column);
		json_integer(data, NULL, f->kind);
		json_end(data);
	}
	json_end(data);
	json_array(data, "baselines");
	for (size_t i = 0; i < profile->baselines.count; i++) {
		const struct profile_baseline *b = &profile->baselines.list[i];
		const double row[] = { b->self, b->charged, b->total,
				       b->verdict };

		json_numbers(data, NULL, row, LENGTH(row));
	}
	json_end(data);
}

static void write_threads(struct json *data, const struct profile *profile)
{
	json_array(data, "processes");
	for (size_t i = 0; i < profile->processes.count; i++) {
		const struct profile_process *p = &profile->processes.list[i];

		json_object(data, NULL);
		json_integer(data, "pid", p->pid);
		json_string(data, "name", profile_string(profile, p->name));
		json_end(data);
	}
	json_end(data);
	json_array(data, "threads");
	for (size_t i = 0; i < profile->threads.count; i++) {
		const struct profile_thread *t = &profile->threads.list[i];

		json_object(data, NULL);
		json_integer(data, "process", t->process);
		json_integer(data, "tid", t->tid);
		json_string(data, "name", profile_string(profile, t->name));
		json_end(data);
	}
	json_end(data);
}

static void write_marks(struct json *data, const struct profile *profile,
			const struct time_axis *axis)
{
	json_array(data, "marks");
	for (size_t i = 0; profile->has_times && i < profile->marks.count;
	     i++) {
		const struct profile_mark *m = &profile->marks.list[i];

		json_object(data, NULL);
		json_number(data, "start", (double)since_start(axis, m->start));
		json_number(data, "end", (double)since_start(axis, m->end));
		json_string(data, "label", profile_string(profile, m->label));
		if (m->thread != ALL_THREADS)
			json_integer(data, "thread", m->thread);
		json_bool(data, "isMinor", m->is_minor);
		json_end(data);
	}
	json_end(data);
}

static void write_type(struct json *data, const struct profile_type *type)
{
	json_string(data, "ownLanguage", type->own_language);
	json_bool(data, "hasSpans", type->has_spans);
	json_array(data, "kinds");
	for (size_t i = 0; i < type->kind_count; i++) {
		json_object(data, NULL);
		json_string(data, "label", type->kinds[i].label);
		json_integer(data, "color", type->kinds[i].color);
		json_bool(data, "isOwn", type->kinds[i].is_own);
		json_integer(data, "absorbs", type->kinds[i].absorbs);
		json_end(data);
	}
	json_end(data);
}

static bool write_profile(struct json *data, const struct page_profile *entry,
			  const struct time_axis *axis)
{
	static const char units[][8] = {
		[UNIT_NANOSECONDS] = "ns",
		[UNIT_BYTES] = "bytes",
		[UNIT_EVENTS] = "events",
		[UNIT_SAMPLES] = "samples",
	};
	const struct profile *profile = entry->profile;

	json_object(data, NULL);
	json_string(data, "label", profile_string(profile, profile->label));
	json_string(data, "unit", units[profile->unit]);
	json_bool(data, "hasTimes", profile->has_times);
	json_integer(data, "runs", profile->runs);
	json_integer(data, "stripColor", entry->strip_color);
	write_type(data, profile->type);
	write_threads(data, profile);
	write_marks(data, profile, axis);
	write_functions(data, profile);
	write_stacks(data, profile);

	const bool is_whole = write_samples(data, profile, axis) &&
			      page_write_files(data, profile);

	json_end(data);
	return is_whole;
}

int page_write(FILE *out, const struct page *page)
{
	const struct html_page html = { page->title, style, body,
					STRINGS(script) };
	const struct time_axis axis = find_axis(page);
	struct json data;
	bool is_whole = true;

	html_begin(&data, out, &html);
	json_strings(&data, "warnings", page->warnings);
	json_strings(&data, "notes", page->notes);
	json_integer(&data, "tick", axis.tick);
	json_array(&data, "profiles");
	for (size_t i = 0; i < page->profile_count; i++)
		is_whole &= write_profile(&data, &page->profiles[i], &axis);
	json_end(&data);
	html_finish(&data, &html);
	return is_whole ? 0 : fail_memory();
}
