/* Each function is one location, and both have its number plus 1 for an id. */
#include <string.h>

#include "cmd/d8-perf/report/exports.h"

/* The fields of pprof's profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	TYPE_NAME = 1,
	TYPE_UNIT = 2,
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUE = 2,
	ANY_ID = 1,
	MAPPING_HAS_FUNCTIONS = 7,
	LOCATION_MAPPING = 2,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
	FUNCTION_START_LINE = 5,
};

enum {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 2,
	ID_SIZE = 5,	 /* at most */
	SMALL_SIZE = 64, /* of a message of a few numbers */
};

static uint8_t *put_varint(uint8_t *out, uint64_t number)
{
	for (; number > 0x7f; number >>= 7)
		*out++ = (uint8_t)(number | 0x80);
	*out++ = (uint8_t)number;
	return out;
}

static uint8_t *put_field(uint8_t *out, int field, int wire, uint64_t number)
{
	*out++ = (uint8_t)(field << 3 | wire);
	return put_varint(out, number);
}

static uint8_t *put(uint8_t *out, int field, uint64_t number)
{
	return put_field(out, field, WIRE_NUMBER, number);
}

static uint8_t *put_bytes(uint8_t *out, int field, const uint8_t *start,
			  const uint8_t *end)
{
	const size_t size = (size_t)(end - start);

	return mempcpy(put_field(out, field, WIRE_BYTES, size), start, size);
}

static void write_bytes(FILE *out, int field, const void *start,
			const void *end)
{
	const size_t size = (size_t)((const char *)end - (const char *)start);
	uint8_t head[SMALL_SIZE];
	const uint8_t *const body = put_field(head, field, WIRE_BYTES, size);

	fwrite(head, 1, (size_t)(body - head), out);
	fwrite(start, 1, size, out);
}

static void write_string(FILE *out, const char *text)
{
	write_bytes(out, PROFILE_STRING, text, text + strlen(text));
}

/* Strings are known by their place: the profile's names, and then these. */
static void write_type(FILE *out, size_t place, const char *name,
		       const char *unit)
{
	uint8_t type[SMALL_SIZE];
	const uint8_t *const end =
		put(put(type, TYPE_NAME, place), TYPE_UNIT, place + 1);

	write_string(out, name);
	write_string(out, unit);
	write_bytes(out, PROFILE_SAMPLE_TYPE, type, end);
}

static void write_function(FILE *out, const struct function *f, size_t id)
{
	uint8_t bytes[SMALL_SIZE], line[SMALL_SIZE];
	uint8_t *const rest = put(bytes, ANY_ID, id);

	write_bytes(out, PROFILE_FUNCTION, bytes,
		    put(put(put(rest, FUNCTION_NAME, f->label), FUNCTION_FILE,
			    f->file),
			FUNCTION_START_LINE, f->line));
	write_bytes(out, PROFILE_LOCATION, bytes,
		    put_bytes(put(rest, LOCATION_MAPPING, 1), LOCATION_LINE,
			      line,
			      put(put(line, LINE_FUNCTION, id), LINE_NUMBER,
				  f->line)));
}

static void write_sample(FILE *out, const struct node *nodes, size_t node)
{
	uint8_t ids[ID_SIZE * DEPTH_MAX], bytes[sizeof ids + SMALL_SIZE];
	uint8_t *end = ids;

	for (size_t i = node; i; i = nodes[i].parent)
		end = put_varint(end, (uint64_t)nodes[i].function + 1);
	end = put_bytes(bytes, SAMPLE_LOCATIONS, ids, end);
	end = put(end, SAMPLE_VALUE, nodes[node].self.samples);
	end = put(end, SAMPLE_VALUE, nodes[node].self.weight);
	write_bytes(out, PROFILE_SAMPLE, bytes, end);
}

void write_pprof(FILE *out, const struct profile *profile)
{
	const size_t names = profile->names.texts.count + 1;
	const struct node *nodes = profile->tree.nodes.list;
	uint8_t mapping[SMALL_SIZE];
	const uint8_t *const end =
		put(put(mapping, ANY_ID, 1), MAPPING_HAS_FUNCTIONS, true);

	for (uint32_t i = 0; i < names; i++)
		write_string(out, profile_text(profile, i));
	write_type(out, names, "samples", "count");
	write_type(out, names + 2, profile->event,
		   profile->in_nanoseconds ? "nanoseconds" : "count");
	/* So that pprof does not go looking for symbols. */
	write_bytes(out, PROFILE_MAPPING, mapping, end);
	for (size_t i = 0; i < profile->functions.count; i++)
		write_function(out, &profile->functions.list[i], i + 1);
	for (size_t i = 1; i < profile->tree.nodes.count; i++)
		if (nodes[i].self.samples)
			write_sample(out, nodes, i);
}
