#include "cmd/tracy-capture-run/export/chrome-json.h"

#include "cmd/tracy-capture-run/read/decoder.h"
#include "lib/format/chrome.h"

enum {
	FIRST_SYNTHETIC_TID = 1 << 30, /* for fibers and sets of frames */
};

static uint32_t tid_of(const struct decoder *decoder, uint32_t number)
{
	const struct track *track = &decoder->tracks.list[number];

	return track->kind == QUERY_THREAD ? (uint32_t)track->key
					   : FIRST_SYNTHETIC_TID + number;
}

static const char *name_of(const struct decoder *decoder,
			   const struct tracy_event *event)
{
	const char *name = event->text;

	if (event->kind == TRACY_EVENT_ZONE)
		return event->annotations && event->annotations->name
			       ? event->annotations->name
			       : decoder_location(decoder, event->site).name;
	if (event->kind == TRACY_EVENT_FRAME)
		name = decoder_track_name(decoder, event->track);
	return event->kind == TRACY_EVENT_CRASH ? "crash"
	       : name				? name
						: "Frame";
}

static void write_event(struct chrome *chrome, const struct decoder *decoder,
			const struct tracy_event *event)
{
	static const uint8_t phases[] = {
		[TRACY_EVENT_ZONE] = PHASE_SPAN,
		[TRACY_EVENT_FRAME] = PHASE_SPAN,
		[TRACY_EVENT_PLOT] = PHASE_COUNTER,
		[TRACY_EVENT_MESSAGE] = PHASE_INSTANT,
		[TRACY_EVENT_CRASH] = PHASE_INSTANT,
	};

	chrome_add(chrome, &(struct chrome_event){
				   phases[event->kind], name_of(decoder, event),
				   decoder->recording->welcome.pid,
				   tid_of(decoder, event->track), event->start,
				   event->end });
	if (event->kind == TRACY_EVENT_PLOT)
		chrome_number(chrome, "value", event->value);
	if (event->kind == TRACY_EVENT_CRASH)
		chrome_text(chrome, "report", event->text);
	if (event->annotations) {
		chrome_text(chrome, "text", event->annotations->text);
		chrome_number(chrome, "value", event->annotations->value);
	}
	if (event->unfinished)
		chrome_number(chrome, "unfinished", 1);
}

int export_chrome_json(FILE *out, struct recording *recording)
{
	const struct welcome *welcome = &recording->welcome;
	struct decoder *decoder = decoder_open(recording, true);
	struct chrome chrome;

	if (!decoder)
		return STATUS_FAILURE;
	chrome_begin(&chrome, out);
	chrome_name(&chrome, "process_name", welcome->pid, welcome->pid,
		    welcome->program);
	for (struct tracy_event event = { 0 };
	     !ferror(out) && decoder_next(decoder, &event);)
		write_event(&chrome, decoder, &event);
	for (uint32_t i = 0; i < decoder->tracks.count; i++)
		if (decoder->tracks.list[i].is_used &&
		    decoder_track_name(decoder, i))
			chrome_name(&chrome, "thread_name", welcome->pid,
				    tid_of(decoder, i),
				    decoder_track_name(decoder, i));
	chrome_finish(&chrome);
	decoder_close(decoder);
	return recording->failed;
}
