/* A frame is a location. Functions and frames have their index for an id. */
#include "lib/profile/pprof.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/format/protobuf.h"

/* The field numbers of pprof's profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	TYPE_UNIT = 2,
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,
	LABEL_STRING = 2,
	LABEL_NUMBER = 3,
	ANY_ID = 1,
	MAPPING_HAS_FUNCTIONS = 7,
	LOCATION_MAPPING = 2,
	LOCATION_LINE = 4,
	LINE_NUMBER = 2,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
	FUNCTION_START_LINE = 5,
};

enum {
	ID_SIZE_MAX = 5,
	SMALL_SIZE = 64, /* room for a message of a few numbers */
};

/* A string is known by its position in the file, counted from 0. */
struct writer {
	FILE *out;
	const struct totals *totals;
	uint64_t strings;
	uint64_t thread_key, tid_key, pid_key, main_name;
};

/* Put a message of two numbers. The first is field 1: a name, a key or an id.
 */
static uint8_t *put_pair(uint8_t *out, uint32_t field, uint64_t first,
			 uint32_t second_field, uint64_t second)
{
	uint8_t *const body = protobuf_begin(out, field);

	return protobuf_end(body,
			    protobuf_number(protobuf_number(body, 1, first),
					    second_field, second));
}

static void write_range(FILE *out, const void *start, const void *end)
{
	fwrite(start, 1, (size_t)((const char *)end - (const char *)start),
	       out);
}

static void write_message(FILE *out, uint32_t field, const void *start,
			  const void *end)
{
	const size_t size = (size_t)((const char *)end - (const char *)start);
	uint8_t head[SMALL_SIZE] = { 0 };

	write_range(out, head, protobuf_header(head, field, size));
	write_range(out, start, end);
}

static uint64_t write_string(struct writer *w, const char *text)
{
	write_message(w->out, PROFILE_STRING, text, text + strlen(text));
	return w->strings++;
}

static void write_sample_type(struct writer *w, const char *name,
			      const char *unit)
{
	const uint64_t name_id = write_string(w, name),
		       unit_id = write_string(w, unit);
	uint8_t bytes[SMALL_SIZE] = { 0 };

	write_range(w->out, bytes,
		    put_pair(bytes, PROFILE_SAMPLE_TYPE, name_id, TYPE_UNIT,
			     unit_id));
}

static void write_function(struct writer *w, uint32_t id)
{
	const struct profile_function *f =
		&w->totals->profile->functions.list[id];
	const uint64_t name =
		w->totals->functions[id].label
			? write_string(w, totals_label(w->totals, id))
			: f->name;
	uint8_t bytes[SMALL_SIZE], *end = protobuf_number(bytes, ANY_ID, id);

	end = protobuf_number(protobuf_number(end, FUNCTION_NAME, name),
			      FUNCTION_FILE, f->file);
	write_message(w->out, PROFILE_FUNCTION, bytes,
		      protobuf_number(end, FUNCTION_START_LINE, f->line));
}

static void write_location(const struct writer *w, uint32_t id)
{
	const struct profile *profile = w->totals->profile;
	const struct profile_frame *frame = &profile->frames.list[id];
	const uint32_t line =
		frame->line ? frame->line
			    : profile->functions.list[frame->function].line;
	uint8_t bytes[SMALL_SIZE];
	uint8_t *end = protobuf_number(protobuf_number(bytes, ANY_ID, id),
				       LOCATION_MAPPING, 1);

	write_message(w->out, PROFILE_LOCATION, bytes,
		      put_pair(end, LOCATION_LINE, frame->function, LINE_NUMBER,
			       line));
}

/* The samples of one thread that have one stack. */
struct group {
	uint32_t thread, stack;
	struct tally tally;
};

static uint8_t *put_labels(uint8_t *out, const struct writer *w,
			   uint32_t thread)
{
	const struct profile *profile = w->totals->profile;
	const struct profile_thread *t = &profile->threads.list[thread];
	const uint32_t pid = profile->processes.list[t->process].pid;

	out = put_pair(out, SAMPLE_LABEL, w->thread_key, LABEL_STRING,
		       t->tid == pid ? w->main_name : t->name);
	out = put_pair(out, SAMPLE_LABEL, w->tid_key, LABEL_NUMBER, t->tid);
	return put_pair(out, SAMPLE_LABEL, w->pid_key, LABEL_NUMBER, pid);
}

/* The location ids of a stack, the leaf's first, at the end of a buffer. */
struct stack_ids {
	uint32_t stack;
	uint8_t *buffer, *start, *end;
};

/* Keep the ids of the callers that the two stacks share, and encode the rest.
 */
static void change_stack(struct stack_ids *ids,
			 const struct profile_stack *stacks, uint32_t to)
{
	uint8_t *added_end = ids->buffer, *start = ids->start;
	uint32_t from = ids->stack;

	ids->stack = to;
	while (from != to) {
		for (; to > from; to = stacks[to].caller)
			added_end =
				protobuf_varint(added_end, stacks[to].frame);
		for (; from > to; from = stacks[from].caller)
			while (*start++ & 0x80)
				;
	}

	const size_t size = (size_t)(added_end - ids->buffer);

	ids->start = memmove(start - size, ids->buffer, size);
}

static void write_sample(const struct writer *w, const struct group *group,
			 struct stack_ids *ids)
{
	uint8_t fields[4 * SMALL_SIZE], *fields_end;
	uint8_t head[SMALL_SIZE] = { 0 };

	change_stack(ids, w->totals->profile->stacks.list, group->stack);

	const size_t ids_size = (size_t)(ids->end - ids->start);

	fields_end =
		protobuf_number(fields, SAMPLE_VALUE, group->tally.samples);
	fields_end =
		protobuf_number(fields_end, SAMPLE_VALUE, group->tally.weight);
	fields_end = put_labels(fields_end, w, group->thread);
	fields_end = protobuf_header(fields_end, SAMPLE_LOCATIONS, ids_size);
	write_range(w->out, head,
		    protobuf_header(head, PROFILE_SAMPLE,
				    (size_t)(fields_end - fields) + ids_size));
	write_range(w->out, fields, fields_end);
	write_range(w->out, ids->start, ids->end);
}

static int write_samples(const struct writer *w)
{
	const struct profile *profile = w->totals->profile;
	ARRAY(struct group) groups = { 0 };
	struct hash index = { 0 };
	/*
	 * A change needs room for both stacks, with shared callers counted
	 * once. That is at most one id for each stack. Unused pages cost
	 * nothing.
	 */
	struct stack_ids ids = { .buffer = calloc(profile->stacks.count,
						  ID_SIZE_MAX) };
	bool ok = ids.buffer;

	if (ok)
		ids.start = ids.end =
			ids.buffer + profile->stacks.count * ID_SIZE_MAX;
	for (size_t i = 0; ok && i < profile->samples.count; i++) {
		const struct profile_sample *s = &profile->samples.list[i];
		const uint64_t key = key_of_pair(s->thread, s->stack);
		const uint32_t known = hash_get(&index, key);
		const struct tally tally = tally_of_sample(profile, s);

		if (known && groups.list) {
			tally_add(&groups.list[known - 1].tally, tally);
		} else {
			ok = array_push(&groups,
					(struct group){ s->thread, s->stack,
							tally }) &&
			     hash_set(&index, key, (uint32_t)groups.count);
		}
	}
	for (size_t i = 0; ok && i < groups.count; i++)
		write_sample(w, &groups.list[i], &ids);
	free(groups.list);
	hash_free(&index);
	free(ids.buffer);
	return ok ? 0 : fail_memory();
}

int pprof_write(FILE *out, const struct totals *totals)
{
	static const char *const units[] = {
		[UNIT_NANOSECONDS] = "nanoseconds",
		[UNIT_BYTES] = "bytes",
		[UNIT_EVENTS] = "count",
		[UNIT_SAMPLES] = "count",
	};
	const struct profile *profile = totals->profile;
	struct writer w = { out, totals };
	uint8_t mapping[SMALL_SIZE] = { 0 };

	/* The profile's own strings come first, and so keep their numbers. */
	for (uint32_t i = 0; i <= profile->strings.texts.count; i++)
		write_string(&w, profile_string(profile, i));
	w.thread_key = write_string(&w, "thread");
	w.tid_key = write_string(&w, "tid");
	w.pid_key = write_string(&w, "pid");
	w.main_name = write_string(&w, "main");
	write_sample_type(&w, "samples", "count");
	write_sample_type(&w, profile_string(profile, profile->label),
			  units[profile->unit]);
	/* Without this mapping, pprof would go looking for symbols. */
	write_range(out, mapping,
		    put_pair(mapping, PROFILE_MAPPING, 1, MAPPING_HAS_FUNCTIONS,
			     true));
	for (uint32_t i = 1; i < totals->function_count; i++)
		write_function(&w, i);
	for (uint32_t i = 1; i < profile->frames.count; i++)
		write_location(&w, i);
	return write_samples(&w);
}
