#include "cmd/tracy-capture-run/export/timeline.h"

#include <stdlib.h>

#include "cmd/tracy-capture-run/report/format.h"
#include "lib/base/message.h"
#include "lib/format/trace-writer.h"

enum {
	FIRST_SYNTHETIC_TID = 1 << 30, /* for tracks that are no threads */
	FIRST_LOCK_TID = FIRST_SYNTHETIC_TID + (1 << 20),
	LOCK_ROWS_MAX = 16, /* for one thread and one site */
};

struct lock_row {
	int64_t end;   /* of its latest span */
	uint32_t next; /* the row for spans that overlap that one, or 0 */
};

struct timeline {
	struct trace_writer writer;
	const struct decoder *decoder;
	ARRAY(struct lock_row) lock_rows; /* numbered from 1 */
	struct hash first_lock_rows;	  /* by site and track */
	bool failed;			  /* memory ran out */
	/* A cache in front of decoder_location(), for speed. */
	struct site_name {
		uint32_t site;
		const char *name;
	} site_names[256];
};

/* What the event that is being written points to. */
struct details {
	struct trace_argument arguments[4];
	size_t count;
	struct label label;
	char stack[4096];
};

static uint32_t tid_of(const struct decoder *decoder, uint32_t number)
{
	const struct track *track = &decoder->tracks.list[number];

	return track->kind == QUERY_THREAD ? (uint32_t)track->key
					   : FIRST_SYNTHETIC_TID + number;
}

static void write_name(struct timeline *t, enum trace_kind kind, uint32_t tid,
		       const char *name)
{
	trace_writer_add(
		&t->writer,
		&(struct trace_event){
			kind, name, t->decoder->recording->welcome.pid, tid });
}

static const char *name_of_site(struct timeline *t, uint32_t site)
{
	struct site_name *known = &t->site_names[site % LENGTH(t->site_names)];

	if (known->site != site || !known->name)
		*known = (struct site_name){
			site, decoder_location(t->decoder, site).name
		};
	return known->name;
}

/* Returns 0 if memory runs out. */
static uint32_t add_lock_row(struct timeline *t,
			     const struct tracy_event *event)
{
	char name[200];

	if (!array_push(&t->lock_rows, (struct lock_row){ 0 }))
		return 0;
	snprintf(name, sizeof name, "Lock %.80s: %.80s",
		 name_of_site(t, event->site),
		 label_track(t->decoder, event->track).text);
	write_name(t, TRACE_THREAD_NAME,
		   FIRST_LOCK_TID + (uint32_t)t->lock_rows.count - 1, name);
	return (uint32_t)t->lock_rows.count;
}

/*
 * Holding a lock need not nest with zones, so each thread has a row for each
 * site. Nor need the holds of two locks from one site nest, so a span that
 * overlaps the row's latest goes on a further row. Returns 0 if memory runs
 * out.
 */
static uint32_t find_lock_row(struct timeline *t,
			      const struct tracy_event *event)
{
	const uint64_t key = key_of_pair(event->site, event->track);
	uint32_t row = hash_get(&t->first_lock_rows, key);

	if (!row && (!(row = add_lock_row(t, event)) ||
		     !hash_set(&t->first_lock_rows, key, row)))
		return 0;
	for (int rows = 1; rows < LOCK_ROWS_MAX &&
			   t->lock_rows.list[row - 1].end > event->start;
	     rows++) {
		uint32_t next = t->lock_rows.list[row - 1].next;

		if (!next && !(next = add_lock_row(t, event)))
			return 0;
		row = t->lock_rows.list[row - 1].next = next;
	}
	t->lock_rows.list[row - 1].end = event->end;
	return row;
}

static void add_argument(struct details *details, const char *key,
			 const char *text, double number)
{
	details->arguments[details->count++] =
		(struct trace_argument){ key, text, number };
}

/* A wait that no holder caused is left out. */
static bool describe_lock(struct timeline *t, const struct tracy_event *event,
			  struct trace_event *out, struct details *details)
{
	const bool waits = event->kind == TRACY_EVENT_LOCK_WAIT;

	if (waits && !event->key)
		return false;

	const uint32_t row = find_lock_row(t, event);

	t->failed |= !row;
	out->name = waits ? "waiting" : "holding";
	out->tid = FIRST_LOCK_TID + row - 1;
	if (waits) {
		details->label = label_track(t->decoder, (uint32_t)event->key);
		add_argument(details, "holder", details->label.text, NAN);
	}
	return true;
}

static void describe_crash(const struct decoder *d, const char *reason,
			   struct details *details)
{
	FILE *out = fmemopen(memset(details->stack, 0, sizeof details->stack),
			     sizeof details->stack - 1, "w");

	add_argument(details, "report", reason, NAN);
	if (!out)
		return;
	print_callstack(out, d, d->crash.callstack, SIZE_MAX);
	fclose(out);
	add_argument(details, "stack", details->stack, NAN);
}

static void describe_annotations(const struct annotations *annotations,
				 struct trace_event *out,
				 struct details *details)
{
	if (annotations->name) {
		out->name = annotations->name;
		out->name_is_constant = false;
	}
	add_argument(details, "text", annotations->text, NAN);
	add_argument(details, "value", NULL, annotations->value);
}

/* Returns false for an event that the timeline does not show. */
static bool describe(struct timeline *t, const struct tracy_event *event,
		     struct trace_event *out, struct details *details)
{
	const struct decoder *d = t->decoder;

	switch (event->kind) {
	case TRACY_EVENT_ZONE:
	case TRACY_EVENT_GPU_ZONE:
		out->name = name_of_site(t, event->site);
		if (event->annotations)
			describe_annotations(event->annotations, out, details);
		return true;
	case TRACY_EVENT_FRAME:
		out->name = decoder_track_name(d, event->track);
		out->name = out->name ? out->name : "Frame";
		add_argument(details, "frame", NULL, (double)event->key);
		return true;
	case TRACY_EVENT_MEMORY:
		snprintf(details->label.text, sizeof details->label.text,
			 "Memory: %s", pool_name(d, event->key));
		out->name = details->label.text;
		/* fall through */
	case TRACY_EVENT_PLOT:
		out->kind = TRACE_COUNTER;
		out->name_is_constant = false;
		add_argument(details, "value", NULL, event->value);
		return true;
	case TRACY_EVENT_CRASH:
		out->name = "crash";
		describe_crash(d, event->text, details);
		/* fall through */
	case TRACY_EVENT_MESSAGE:
		out->kind = TRACE_INSTANT;
		out->name_is_constant = event->key; /* a literal */
		return true;
	case TRACY_EVENT_LOCK_WAIT:
	case TRACY_EVENT_LOCK_HOLD:
		return describe_lock(t, event, out, details);
	default:
		return false;
	}
}

static void write_event(struct timeline *t, const struct tracy_event *event)
{
	struct details details;
	struct trace_event out = { TRACE_SPAN,
				   event->text,
				   t->decoder->recording->welcome.pid,
				   tid_of(t->decoder, event->track),
				   event->start,
				   event->end,
				   details.arguments,
				   true };

	details.count = 0;
	if (!describe(t, event, &out, &details))
		return;
	if (event->unfinished)
		add_argument(&details, "unfinished", NULL, 1);
	details.arguments[details.count].key = NULL;
	trace_writer_add(&t->writer, &out);
}

static void name_tracks(struct timeline *t)
{
	const struct decoder *d = t->decoder;

	for (uint32_t i = 0; i < d->tracks.count; i++) {
		const struct track *track = &d->tracks.list[i];

		if (track->is_used && track->kind == TRACK_GPU)
			write_name(t, TRACE_THREAD_NAME, tid_of(d, i),
				   label_track(d, i).text);
		else if (track->is_used && decoder_track_name(d, i))
			write_name(t, TRACE_THREAD_NAME, tid_of(d, i),
				   decoder_track_name(d, i));
	}
}

int export_timeline(FILE *out, const char *path, struct recording *recording)
{
	const struct welcome *welcome = &recording->welcome;
	struct decoder *decoder = decoder_open(recording, FOR_TIMELINE);
	struct timeline t = { .decoder = decoder };

	if (!decoder)
		return STATUS_FAILURE;
	trace_writer_begin(&t.writer, out, path);
	write_name(&t, TRACE_PROCESS_NAME, welcome->pid, welcome->program);
	for (struct tracy_event event = { 0 };
	     !ferror(out) && decoder_next(decoder, &event);)
		write_event(&t, &event);
	name_tracks(&t);

	const int status = trace_writer_finish(&t.writer);

	decoder_warn(decoder);
	decoder_close(decoder);
	free(t.lock_rows.list);
	hash_free(&t.first_lock_rows);
	return status || recording->failed || (t.failed && fail_memory());
}
