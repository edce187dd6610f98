/*
 * Each thread and each counter is a track with a packet sequence of its own.
 * The sequence makes that track the default, interns the constant names, and
 * has a clock that counts from the previous packet. So a packet takes about
 * twelve bytes, and a span takes two packets. Perfetto sorts them by time.
 */
#include "lib/format/pftrace.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/format/protobuf.h"

/* The field numbers of Perfetto's trace.proto and the files that it imports. */
enum {
	TRACE_PACKET = 1,
	PACKET_CLOCK_SNAPSHOT = 6,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_CLOCK_ID = 58,
	PACKET_DEFAULTS = 59,
	PACKET_TRACK_DESCRIPTOR = 60,
	SNAPSHOT_CLOCK = 1,
	CLOCK_ID = 1,
	CLOCK_TIMESTAMP = 2,
	CLOCK_IS_INCREMENTAL = 3,
	INTERNED_EVENT_NAME = 2,
	INTERNED_ID = 1,
	INTERNED_TEXT = 2,
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,
	TRACK_PARENT_UUID = 5,
	TRACK_COUNTER = 8,
	OWNER_PID = 1, /* of a process or a thread */
	THREAD_TID = 2,
	THREAD_NAME = 5,
	PROCESS_NAME = 6,
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_NAME_ID = 10,
	EVENT_TRACK_UUID = 11,
	EVENT_NAME = 23,
	EVENT_INTEGER_VALUE = 30,
	EVENT_DOUBLE_VALUE = 44,
	ANNOTATION_INTEGER = 4,
	ANNOTATION_DOUBLE = 5,
	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10,
};

enum event_type {
	TYPE_SLICE_BEGIN = 1,
	TYPE_SLICE_END = 2,
	TYPE_INSTANT = 3,
	TYPE_COUNTER = 4,
};

enum {
	INCREMENTAL_STATE_CLEARED = 1,
	TRACE_CLOCK = 6,     /* BOOTTIME, which Perfetto shows by default */
	SEQUENCE_CLOCK = 64, /* the first id that is private to a sequence */
};

enum {
	FLUSH_SIZE = 1 << 16,
	/* Room for all that one event or argument adds, but for its texts. */
	EVENT_ROOM = 64 * PROTOBUF_FIELD_MAX,
	ARGUMENT_ROOM = 3 * PROTOBUF_FIELD_MAX,
	REMEMBERED_MAX = 1 << 16,
};

struct packet_sequence {
	uint32_t id;
	uint64_t uuid;	   /* of its track */
	int64_t time;	   /* of its clock */
	struct hash names; /* their ids, by their addresses */
};

static uint64_t process_uuid(const struct trace_event *event)
{
	return (uint64_t)event->pid + 1;
}

HOT uint64_t track_uuid(const struct trace_event *event)
{
	if (event->kind == TRACE_COUNTER)
		return hash_bytes(process_uuid(event), event->name,
				  strlen(event->name));
	return event->kind == TRACE_PROCESS_NAME
		       ? process_uuid(event)
		       : ~key_of_pair(event->pid, event->tid);
}

static uint8_t *put_owner(uint8_t *out, const struct trace_event *event)
{
	const bool is_process = event->kind == TRACE_PROCESS_NAME;
	uint8_t *const owner =
		protobuf_begin(out, is_process ? TRACK_PROCESS : TRACK_THREAD);

	out = protobuf_number(owner, OWNER_PID, event->pid);
	if (!is_process)
		out = protobuf_number(out, THREAD_TID, event->tid);
	if (event->kind >= TRACE_PROCESS_NAME)
		out = protobuf_text(out,
				    is_process ? PROCESS_NAME : THREAD_NAME,
				    event->name);
	return protobuf_end(owner, out);
}

/* A packet that describes the event's track. A later one can add the name. */
static uint8_t *put_track(uint8_t *out, const struct trace_event *event)
{
	uint8_t *const packet = protobuf_begin(out, TRACE_PACKET);
	uint8_t *const track = protobuf_begin(packet, PACKET_TRACK_DESCRIPTOR);

	out = protobuf_number(track, TRACK_UUID, track_uuid(event));
	if (event->kind == TRACE_COUNTER) {
		out = protobuf_number(out, TRACK_PARENT_UUID,
				      process_uuid(event));
		out = protobuf_text(out, TRACK_NAME, event->name);
		out = protobuf_header(out, TRACK_COUNTER, 0);
	} else {
		out = put_owner(out, event);
	}
	return protobuf_end(packet, protobuf_end(track, out));
}

/* Every snapshot is of time 0, because they must not go back in time. */
static uint8_t *put_clock(uint8_t *out, uint32_t id)
{
	uint8_t *const clock = protobuf_begin(out, SNAPSHOT_CLOCK);

	out = protobuf_number(clock, CLOCK_ID, id);
	out = protobuf_number(out, CLOCK_TIMESTAMP, 0);
	out = protobuf_number(out, CLOCK_IS_INCREMENTAL, id == SEQUENCE_CLOCK);
	return protobuf_end(clock, out);
}

/* The first packet of a sequence. Defaults use the fields that they replace. */
static uint8_t *put_defaults(uint8_t *out, uint32_t id, uint64_t uuid)
{
	uint8_t *const packet = protobuf_begin(out, TRACE_PACKET);
	uint8_t *const clocks = protobuf_begin(packet, PACKET_CLOCK_SNAPSHOT);

	out = put_clock(put_clock(clocks, TRACE_CLOCK), SEQUENCE_CLOCK);
	out = protobuf_number(protobuf_end(clocks, out), PACKET_SEQUENCE_ID,
			      id);
	out = protobuf_number(out, PACKET_SEQUENCE_FLAGS,
			      INCREMENTAL_STATE_CLEARED);

	uint8_t *const defaults = protobuf_begin(out, PACKET_DEFAULTS);
	uint8_t *const event = protobuf_begin(defaults, PACKET_TRACK_EVENT);

	out = protobuf_number(event, EVENT_TRACK_UUID, uuid);
	out = protobuf_number(protobuf_end(event, out), PACKET_CLOCK_ID,
			      SEQUENCE_CLOCK);
	return protobuf_end(packet, protobuf_end(defaults, out));
}

/* A track that is used again after this gets a new sequence. */
static void forget_sequences(struct pftrace *trace)
{
	while (trace->sequences.count)
		hash_free(
			&trace->sequences.list[--trace->sequences.count].names);
	hash_free(&trace->index);
	trace->remembered = 0;
	trace->latest = NULL;
}

/* A new sequence is started at *out. Returns NULL if memory runs out. */
static struct packet_sequence *find_sequence(struct pftrace *trace,
					     const struct trace_event *event,
					     uint8_t **out)
{
	if (trace->remembered >= REMEMBERED_MAX)
		forget_sequences(trace);

	const uint64_t uuid = track_uuid(event);

	if (trace->latest && trace->latest->uuid == uuid)
		return trace->latest;

	const uint32_t known = hash_get(&trace->index, uuid);

	if (known)
		return &trace->sequences.list[known - 1];
	if (!array_push(&trace->sequences,
			(struct packet_sequence){ ++trace->last_id, uuid }) ||
	    !hash_set(&trace->index, uuid, (uint32_t)trace->sequences.count))
		return NULL;
	trace->remembered++;
	*out = put_defaults(put_track(*out, event), trace->last_id, uuid);
	return &trace->sequences.list[trace->sequences.count - 1];
}

/*
 * A span is added when it ends, after the spans inside it. The sequence's clock
 * cannot go back to such a start, which is given on the trace's clock instead.
 */
HOT uint8_t *put_time(uint8_t *out, struct packet_sequence *sequence,
		      int64_t time)
{
	int64_t base = sequence->time;

	if (time < base) {
		out = protobuf_number(out, PACKET_CLOCK_ID, TRACE_CLOCK);
		base = 0;
	} else {
		sequence->time = time;
	}
	out = protobuf_number(out, PACKET_TIMESTAMP, (uint64_t)(time - base));
	return protobuf_number(out, PACKET_SEQUENCE_ID, sequence->id);
}

/* A new name is defined at *out. Returns its id, or 0 if memory runs out. */
static uint32_t intern_name(struct pftrace *trace, struct hash *names,
			    const char *name, uint8_t **out)
{
	uint32_t id = hash_get(names, (uintptr_t)name);

	if (id)
		return id;
	id = (uint32_t)names->count + 1;
	if (!hash_set(names, (uintptr_t)name, id))
		return 0;
	trace->remembered++;

	uint8_t *const data = protobuf_begin(*out, PACKET_INTERNED_DATA);
	uint8_t *const entry = protobuf_begin(data, INTERNED_EVENT_NAME);
	uint8_t *const end = protobuf_text(
		protobuf_number(entry, INTERNED_ID, id), INTERNED_TEXT, name);

	*out = protobuf_end(data, protobuf_end(entry, end));
	return id;
}

/* The cache's entry for a constant name. */
HOT struct recent_name *find_recent(struct pftrace *trace, const char *name)
{
	struct recent_name *recent =
		&trace->recent_names[(uintptr_t)name / 4 %
				     LENGTH(trace->recent_names)];

	if (recent->name != name)
		*recent = (struct recent_name){ name, strlen(name) };
	return recent;
}

HOT uint32_t find_name(struct pftrace *trace, struct packet_sequence *sequence,
		       const char *name, uint8_t **out)
{
	struct recent_name *recent = find_recent(trace, name);

	if (recent->sequence != sequence->id) {
		recent->sequence = sequence->id;
		recent->id = intern_name(trace, &sequence->names, name, out);
	}
	return recent->id;
}

static uint8_t *put_value(uint8_t *out, uint32_t integer_field,
			  uint32_t double_field, double value)
{
	return value >= 0 && value < 0x1p63 && (double)(int64_t)value == value
		       ? protobuf_number(out, integer_field,
					 (uint64_t)(int64_t)value)
		       : protobuf_double(out, double_field, value);
}

static uint8_t *put_arguments(uint8_t *out,
			      const struct trace_argument *argument)
{
	for (; argument && argument->key; argument++) {
		if (!trace_argument_is_set(argument))
			continue;

		uint8_t *const body = protobuf_begin(out, EVENT_ANNOTATION);

		out = protobuf_text(body, ANNOTATION_NAME, argument->key);
		if (argument->text)
			out = protobuf_text(out, ANNOTATION_STRING,
					    argument->text);
		else
			out = put_value(out, ANNOTATION_INTEGER,
					ANNOTATION_DOUBLE, argument->number);
		out = protobuf_end(body, out);
	}
	return out;
}

/* The packet of an instant, of a counter's value or of a span's start. */
static uint8_t *put_start(uint8_t *out, struct pftrace *trace,
			  struct packet_sequence *sequence,
			  const struct trace_event *event, int64_t time)
{
	static const uint8_t types[] = {
		[TRACE_SPAN] = TYPE_SLICE_BEGIN,
		[TRACE_INSTANT] = TYPE_INSTANT,
		[TRACE_COUNTER] = TYPE_COUNTER,
	};
	uint8_t *const packet = protobuf_begin(out, TRACE_PACKET);

	out = put_time(packet, sequence, time);

	const uint32_t name =
		event->name_is_constant
			? find_name(trace, sequence, event->name, &out)
			: 0;
	uint8_t *const body = protobuf_begin(out, PACKET_TRACK_EVENT);

	out = protobuf_number(body, EVENT_TYPE, types[event->kind]);
	if (event->kind == TRACE_COUNTER)
		out = put_value(out, EVENT_INTEGER_VALUE, EVENT_DOUBLE_VALUE,
				event->arguments->number);
	else
		out = put_arguments(
			name ? protobuf_number(out, EVENT_NAME_ID, name)
			     : protobuf_text(out, EVENT_NAME, event->name),
			event->arguments);
	return protobuf_end(packet, protobuf_end(body, out));
}

static uint8_t *put_end(uint8_t *out, struct packet_sequence *sequence,
			int64_t time)
{
	uint8_t *const packet = protobuf_begin(out, TRACE_PACKET);
	uint8_t *const body = protobuf_begin(put_time(packet, sequence, time),
					     PACKET_TRACK_EVENT);

	out = protobuf_number(body, EVENT_TYPE, TYPE_SLICE_END);
	return protobuf_end(packet, protobuf_end(body, out));
}

/* Returns NULL if memory runs out. */
static uint8_t *put_event(uint8_t *out, struct pftrace *trace,
			  const struct trace_event *event)
{
	if (event->kind >= TRACE_PROCESS_NAME)
		return put_track(out, event);

	struct packet_sequence *sequence = trace->latest =
		find_sequence(trace, event, &out);
	const int64_t start = event->start > 0 ? event->start : 0;

	if (!sequence)
		return NULL;
	out = put_start(out, trace, sequence, event, start);
	if (event->kind != TRACE_SPAN)
		return out;
	return put_end(out, sequence, event->end > start ? event->end : start);
}

static size_t room_for(struct pftrace *trace, const struct trace_event *event)
{
	const size_t length = event->name_is_constant
				      ? find_recent(trace, event->name)->length
				      : strlen(event->name);
	size_t room = EVENT_ROOM + 2 * length;

	for (const struct trace_argument *a = event->arguments; a && a->key;
	     a++)
		room += ARGUMENT_ROOM + strlen(a->key) +
			(a->text ? 2 * strlen(a->text) : 0);
	return room;
}

static void flush(struct pftrace *trace)
{
	if (trace->buffer.count)
		fwrite(trace->buffer.list, 1, trace->buffer.count, trace->out);
	trace->buffer.count = 0;
}

void pftrace_add(struct pftrace *trace, const struct trace_event *event)
{
	const size_t room = room_for(trace, event);
	const uint8_t *const end =
		array_reserve(&trace->buffer, room)
			? put_event(trace->buffer.list + trace->buffer.count,
				    trace, event)
			: NULL;

	if (end)
		trace->buffer.count = (size_t)(end - trace->buffer.list);
	else
		trace->failed = true;
	if (trace->buffer.count >= FLUSH_SIZE)
		flush(trace);
}

int pftrace_finish(struct pftrace *trace)
{
	const bool failed = trace->failed;

	flush(trace);
	pftrace_free(trace);
	return failed ? fail_memory() : 0;
}

void pftrace_free(struct pftrace *trace)
{
	forget_sequences(trace);
	free(trace->sequences.list);
	free(trace->buffer.list);
	*trace = (struct pftrace){ 0 };
}
