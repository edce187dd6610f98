#include "cmd/tracy-capture-run/report/format.h"

#include <inttypes.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/format/figure.h"

enum {
	FRAMES_MAX = 128,
};

struct stamp time_text(uint64_t ns)
{
	return stamp_nanoseconds((double)ns);
}

struct stamp bytes_text(uint64_t bytes)
{
	struct stamp stamp = format_amount(UNIT_BYTES, (double)bytes);

	if (bytes < 1000)
		snprintf(stamp.text, sizeof stamp.text, "%u B",
			 (unsigned)bytes);
	return stamp;
}

struct label label_site(const struct decoder *decoder, uint32_t site)
{
	const struct source_location at = decoder_location(decoder, site);
	struct label label;

	snprintf(label.text, sizeof label.text, "%.80s  %.150s:%u", at.name,
		 at.file ? path_base(at.file) : "?", at.line);
	return label;
}

struct label label_track(const struct decoder *decoder, uint32_t number)
{
	const struct track *track = &decoder->tracks.list[number];
	const char *name = decoder_track_name(decoder, number);
	struct label label;

	if (track->kind == TRACK_GPU)
		snprintf(label.text, sizeof label.text, "GPU %u%s%.40s",
			 (unsigned)(track->key >> 32), name ? ": " : "",
			 name ? name : "");
	else if (track->kind == QUERY_FIBER)
		snprintf(label.text, sizeof label.text, "%.40s (fiber)",
			 name ? name : UNNAMED);
	else
		snprintf(label.text, sizeof label.text,
			 "%.40s (tid %" PRIu64 ")", name ? name : UNNAMED,
			 track->key);
	return label;
}

const char *pool_name(const struct decoder *decoder, uint64_t pointer)
{
	return pointer ? decoder_name(decoder, QUERY_STRING, pointer)
		       : "default";
}

void print_heading(FILE *out, const char *heading)
{
	report(out, "%s", "");
	report(out, "%s", heading);
}

void print_rest(FILE *out, size_t count, size_t shown)
{
	if (count > shown)
		report(out, "and %zu more, which --json lists", count - shown);
}

static struct label label_tail(struct tail tail)
{
	struct label label;

	snprintf(label.text, sizeof label.text, "%.*s", (int)tail.size,
		 tail.bytes);
	return label;
}

/* Returns the number of frames, of which the first *skipped are Tracy's. */
static size_t list_frames(const struct decoder *d, uint32_t callstack,
			  struct stack_frame frames[FRAMES_MAX],
			  size_t *skipped)
{
	const size_t count =
		callstacks_frames(&d->callstacks, callstack, d->recording,
				  &d->answers, frames, FRAMES_MAX);

	*skipped = 0;
	for (size_t i = 0; i < count && i == *skipped; i++) {
		const struct label name = label_tail(frames[i].function);

		if (starts_with(name.text, "tracy::") ||
		    starts_with(name.text, "___tracy_") ||
		    strstr(label_tail(frames[i].image).text, "libTracyClient"))
			*skipped = i + 1;
	}
	if (*skipped == count)
		*skipped = 0;
	return count;
}

void print_callstack(FILE *out, const struct decoder *decoder,
		     uint32_t callstack, size_t limit)
{
	struct stack_frame frames[FRAMES_MAX];
	size_t i;
	const size_t count = list_frames(decoder, callstack, frames, &i);

	for (; i < count && limit--; i++) {
		const struct stack_frame *f = &frames[i];

		if (f->line)
			report(out, "%12sat %.100s  %s:%u", "",
			       label_tail(f->function).text,
			       path_base(label_tail(f->file).text), f->line);
		else
			report(out, "%12sat %.100s  %s 0x%" PRIx64, "",
			       label_tail(f->function).text,
			       path_base(label_tail(f->image).text),
			       f->address);
	}
}

void write_time(struct json *json, const char *key, uint64_t ns)
{
	json_number(json, key, (double)ns / 1e9);
}

void write_count(struct json *json, const char *key, uint64_t count)
{
	json_integer(json, key, count < INT64_MAX ? (int64_t)count : INT64_MAX);
}

void write_site(struct json *json, const struct decoder *decoder, uint32_t site)
{
	const struct source_location location = decoder_location(decoder, site);

	json_string(json, "name", location.name);
	json_string(json, "site_name", location.site_name);
	json_string(json, "function", location.function);
	json_string(json, "file", location.file);
	json_integer(json, "line", location.line);
}

void write_track(struct json *json, const struct decoder *decoder,
		 uint32_t number)
{
	const struct track *track = &decoder->tracks.list[number];

	json_string(json, "thread", decoder_track_name(decoder, number));
	if (track->kind == QUERY_THREAD)
		write_count(json, "tid", track->key);
}

void write_callstack(struct json *json, const struct decoder *decoder,
		     uint32_t callstack)
{
	struct stack_frame frames[FRAMES_MAX];
	size_t i;
	const size_t count =
		list_frames(decoder, json->out ? callstack : 0, frames, &i);

	json_array(json, "stack");
	for (; i < count; i++) {
		char address[24];

		snprintf(address, sizeof address, "0x%" PRIx64,
			 frames[i].address);
		json_object(json, NULL);
		json_string(json, "function",
			    label_tail(frames[i].function).text);
		json_string(json, "file", label_tail(frames[i].file).text);
		json_integer(json, "line", frames[i].line);
		json_string(json, "image", label_tail(frames[i].image).text);
		json_string(json, "address", address);
		json_end(json);
	}
	json_end(json);
}
