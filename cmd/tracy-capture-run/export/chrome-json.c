#include "cmd/tracy-capture-run/export/chrome-json.h"

#include "cmd/tracy-capture-run/report/format.h"
#include "lib/base/message.h"
#include "lib/format/chrome.h"

enum {
	FIRST_SYNTHETIC_TID = 1 << 30, /* for tracks that are no threads */
	FIRST_LOCK_TID = FIRST_SYNTHETIC_TID + (1 << 20),
};

struct timeline {
	struct chrome chrome;
	const struct decoder *decoder;
	struct hash lock_rows; /* by site and track */
	bool failed;	       /* memory ran out */
};

static uint32_t tid_of(const struct decoder *decoder, uint32_t number)
{
	const struct track *track = &decoder->tracks.list[number];

	return track->kind == QUERY_THREAD ? (uint32_t)track->key
					   : FIRST_SYNTHETIC_TID + number;
}

static void name_row(struct timeline *t, uint32_t tid, const char *name)
{
	chrome_name(&t->chrome, "thread_name",
		    t->decoder->recording->welcome.pid, tid, name);
}

/* Holding a lock need not nest with zones, so each use has a row of its own. */
static uint32_t lock_tid(struct timeline *t, const struct tracy_event *event)
{
	const uint64_t key = key_of_pair(event->site, event->track);
	uint32_t tid = hash_get(&t->lock_rows, key);
	char name[200];

	if (tid)
		return tid;
	tid = FIRST_LOCK_TID + (uint32_t)t->lock_rows.count;
	t->failed |= !hash_set(&t->lock_rows, key, tid);
	snprintf(name, sizeof name, "Lock %.80s: %.80s",
		 decoder_location(t->decoder, event->site).name,
		 label_track(t->decoder, event->track).text);
	name_row(t, tid, name);
	return tid;
}

/* Returns false for an event that the timeline does not show. */
static bool describe(struct timeline *t, const struct tracy_event *event,
		     struct chrome_event *out, struct label *buffer)
{
	const struct decoder *d = t->decoder;

	switch (event->kind) {
	case TRACY_EVENT_ZONE:
	case TRACY_EVENT_GPU_ZONE:
		out->name = event->annotations && event->annotations->name
				    ? event->annotations->name
				    : decoder_location(d, event->site).name;
		return true;
	case TRACY_EVENT_FRAME:
		out->name = decoder_track_name(d, event->track);
		out->name = out->name ? out->name : "Frame";
		return true;
	case TRACY_EVENT_MEMORY:
		snprintf(buffer->text, sizeof buffer->text, "Memory: %s",
			 pool_name(d, event->key));
		out->name = buffer->text;
		out->phase = PHASE_COUNTER;
		return true;
	case TRACY_EVENT_PLOT:
		out->phase = PHASE_COUNTER;
		return true;
	case TRACY_EVENT_CRASH:
	case TRACY_EVENT_MESSAGE:
		out->name =
			event->kind == TRACY_EVENT_CRASH ? "crash" : out->name;
		out->phase = PHASE_INSTANT;
		return true;
	case TRACY_EVENT_LOCK_WAIT:
	case TRACY_EVENT_LOCK_HOLD:
		out->name = event->kind == TRACY_EVENT_LOCK_WAIT ? "waiting"
								 : "holding";
		out->tid = lock_tid(t, event);
		return event->kind == TRACY_EVENT_LOCK_HOLD || event->key;
	default:
		return false;
	}
}

static void write_crash(struct timeline *t, const char *reason)
{
	char stack[4096] = "";
	FILE *out = fmemopen(stack, sizeof stack - 1, "w");

	chrome_text(&t->chrome, "report", reason);
	if (!out)
		return;
	print_callstack(out, t->decoder, t->decoder->crash.callstack, SIZE_MAX);
	fclose(out);
	chrome_text(&t->chrome, "stack", stack);
}

static void write_event(struct timeline *t, const struct tracy_event *event)
{
	struct chrome *chrome = &t->chrome;
	struct chrome_event out = { PHASE_SPAN,
				    event->text,
				    t->decoder->recording->welcome.pid,
				    tid_of(t->decoder, event->track),
				    event->start,
				    event->end };
	struct label buffer;

	if (!describe(t, event, &out, &buffer))
		return;
	chrome_add(chrome, &out);
	if (out.phase == PHASE_COUNTER)
		chrome_number(chrome, "value", event->value);
	if (event->kind == TRACY_EVENT_FRAME)
		chrome_number(chrome, "frame", (double)event->key);
	if (event->kind == TRACY_EVENT_LOCK_WAIT)
		chrome_text(chrome, "holder",
			    label_track(t->decoder, (uint32_t)event->key).text);
	if (event->kind == TRACY_EVENT_CRASH)
		write_crash(t, event->text);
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
	struct decoder *decoder = decoder_open(recording, FOR_TIMELINE);
	struct timeline t = { .decoder = decoder };

	if (!decoder)
		return STATUS_FAILURE;
	chrome_begin(&t.chrome, out);
	chrome_name(&t.chrome, "process_name", welcome->pid, welcome->pid,
		    welcome->program);
	for (struct tracy_event event = { 0 };
	     !ferror(out) && decoder_next(decoder, &event);)
		write_event(&t, &event);
	for (uint32_t i = 0; i < decoder->tracks.count; i++) {
		const struct track *track = &decoder->tracks.list[i];

		if (track->is_used && track->kind == TRACK_GPU)
			name_row(&t, tid_of(decoder, i),
				 label_track(decoder, i).text);
		else if (track->is_used && decoder_track_name(decoder, i))
			name_row(&t, tid_of(decoder, i),
				 decoder_track_name(decoder, i));
	}
	chrome_finish(&t.chrome);
	decoder_warn(decoder);
	decoder_close(decoder);
	hash_free(&t.lock_rows);
	return recording->failed || (t.failed && fail_memory());
}
