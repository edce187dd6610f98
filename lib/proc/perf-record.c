#include "lib/proc/perf-record.h"

#include <string.h>

enum {
	WORD = sizeof(uint64_t),
	/* An MMAP2 record has a device and an inode here, or a build id. */
	MMAP2_FILE_WORDS = 3,
	BUILD_ID_OFFSET = 4, /* after a byte for its size, and padding */
	BUILD_ID_SIZE_MAX = 20,
	READ_FORMAT_BITS = 8,
};

/* Reads a record word by word. Past the end it reads zeros. */
struct cursor {
	const union perf_raw *raw;
	size_t at, end;
};

static struct cursor start_after_header(const union perf_raw *raw)
{
	return (struct cursor){ raw, 1, raw->head.size / WORD };
}

/* With -Os these two would stay calls, which doubles the cost of a sample. */
HOT uint64_t take(struct cursor *c)
{
	return c->at++ < c->end ? c->raw->words[c->at - 1] : 0;
}

HOT uint64_t take_if(struct cursor *c, bool is_present)
{
	return is_present ? take(c) : 0;
}

/* Two 32-bit fields share a word. All our machines are little-endian. */
static void set_ids(struct perf_record *record, uint64_t word)
{
	record->pid = (uint32_t)word;
	record->tid = (uint32_t)(word >> 32);
}

size_t perf_record_string_size(const char *text)
{
	return (strlen(text) / WORD + 1) * WORD;
}

const char *perf_record_string(const union perf_raw *raw, size_t offset)
{
	const size_t size = raw->head.size;

	return offset < size && memchr(raw->bytes + offset, 0,
				       (size - offset) / WORD * WORD)
		       ? raw->bytes + offset
		       : NULL;
}

static const char *take_string(struct cursor *c)
{
	const char *text = perf_record_string(c->raw, c->at * WORD);

	if (text)
		c->at += perf_record_string_size(text) / WORD;
	return text;
}

/* With attr.sample_id_all, other records end with some fields of a sample. */
static uint64_t take_trailing_time(struct cursor *c, uint64_t sample_type)
{
	take_if(c, sample_type & PERF_SAMPLE_TID);
	return take_if(c, sample_type & PERF_SAMPLE_TIME);
}

static void skip_counter_values(struct cursor *c, uint64_t format)
{
	const uint64_t times =
		PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	const size_t count = format & PERF_FORMAT_GROUP ? (uint16_t)take(c) : 1;

	/* A time is stored once, and every other field once for each counter.
	 */
	c->at += count;
	for (uint64_t bit = 1; bit < 1 << READ_FORMAT_BITS; bit *= 2)
		if (format & bit && bit != PERF_FORMAT_GROUP)
			c->at += bit & times ? 1 : count;
}

static bool decode_sample(struct perf_record *record, struct cursor *c,
			  const struct perf_event_attr *attr)
{
	const uint64_t type = attr->sample_type;
	struct perf_sample *sample = &record->sample;

	sample->user_register = 0;
	sample->in_kernel =
		(c->raw->head.misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
		PERF_RECORD_MISC_USER;
	sample->period = attr->freq ? 1 : attr->sample_period;
	take_if(c, type & PERF_SAMPLE_IDENTIFIER);
	sample->address = take_if(c, type & PERF_SAMPLE_IP);
	set_ids(record, take_if(c, type & PERF_SAMPLE_TID));
	record->time = take_if(c, type & PERF_SAMPLE_TIME);
	take_if(c, type & PERF_SAMPLE_ADDR);
	take_if(c, type & PERF_SAMPLE_ID);
	take_if(c, type & PERF_SAMPLE_STREAM_ID);
	take_if(c, type & PERF_SAMPLE_CPU);
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = take(c);
	if (type & PERF_SAMPLE_READ)
		skip_counter_values(c, attr->read_format);

	const uint64_t depth = take_if(c, type & PERF_SAMPLE_CALLCHAIN);

	if (c->at > c->end || depth > c->end - c->at)
		return false;
	sample->chain = c->raw->words + c->at;
	sample->depth = (size_t)depth;
	c->at += sample->depth;
	if (type & PERF_SAMPLE_REGS_USER &&
	    !(type & (PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK)) &&
	    take(c) != PERF_SAMPLE_REGS_ABI_NONE)
		sample->user_register = take(c);
	return true;
}

static bool decode_mmap(struct perf_record *record, struct cursor *c,
			uint64_t sample_type)
{
	const struct perf_event_header *head = &c->raw->head;
	struct perf_mmap *map = &record->mmap;

	record->type = PERF_RECORD_MMAP;
	set_ids(record, take(c));
	*map = (struct perf_mmap){ .start = take(c) };
	map->size = take(c);
	map->offset = take(c);

	const uint8_t *file = (const uint8_t *)&c->raw->words[c->at];

	if (head->type == PERF_RECORD_MMAP2)
		c->at += MMAP2_FILE_WORDS + 1; /* and one for prot and flags */
	map->path = take_string(c);
	if (!map->path)
		return false;
	if (head->type == PERF_RECORD_MMAP2 &&
	    head->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		map->build_id = file + BUILD_ID_OFFSET;
		map->build_id_size =
			*file < BUILD_ID_SIZE_MAX ? *file : BUILD_ID_SIZE_MAX;
	}
	record->time = take_trailing_time(c, sample_type);
	return true;
}

static bool decode_comm(struct perf_record *record, struct cursor *c,
			uint64_t sample_type)
{
	set_ids(record, take(c));
	record->comm.name = take_string(c);
	record->comm.is_exec = c->raw->head.misc & PERF_RECORD_MISC_COMM_EXEC;
	record->time = take_trailing_time(c, sample_type);
	return record->comm.name;
}

static bool decode_fork_or_exit(struct perf_record *record, struct cursor *c)
{
	const uint64_t pid_and_parent = take(c);

	record->pid = (uint32_t)pid_and_parent;
	record->parent = (uint32_t)(pid_and_parent >> 32);
	record->tid = (uint32_t)take(c);
	record->time = take(c);
	return c->at <= c->end;
}

static bool decode_lost(struct perf_record *record, struct cursor *c,
			uint64_t sample_type)
{
	take_if(c, record->type == PERF_RECORD_LOST); /* the event's id */
	record->lost = take(c);
	if (c->at > c->end)
		return false;
	record->time = take_trailing_time(c, sample_type);
	return true;
}

static bool decode_switch(struct perf_record *record, struct cursor *c,
			  uint64_t sample_type)
{
	const uint16_t misc = c->raw->head.misc;

	record->goes_to_sleep = misc & PERF_RECORD_MISC_SWITCH_OUT &&
				!(misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	set_ids(record, take_if(c, sample_type & PERF_SAMPLE_TID));
	record->time = take_if(c, sample_type & PERF_SAMPLE_TIME);
	return c->at <= c->end;
}

bool perf_record_decode(struct perf_record *record, const union perf_raw *raw,
			const struct perf_event_attr *attr)
{
	struct cursor c = start_after_header(raw);

	/* Zeroing the whole record would cost as much as decoding a sample. */
	record->type = raw->head.type;
	record->pid = record->tid = 0;
	record->time = 0;
	switch (raw->head.type) {
	case PERF_RECORD_SAMPLE:
		return decode_sample(record, &c, attr);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return decode_mmap(record, &c, attr->sample_type);
	case PERF_RECORD_COMM:
		return decode_comm(record, &c, attr->sample_type);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return decode_fork_or_exit(record, &c);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return decode_lost(record, &c, attr->sample_type);
	case PERF_RECORD_SWITCH:
		return decode_switch(record, &c, attr->sample_type);
	default:
		return false;
	}
}

uint64_t perf_record_sample_id(const union perf_raw *raw,
			       const struct perf_event_attr *attr)
{
	struct cursor c = start_after_header(raw);

	if (!(attr->sample_type & PERF_SAMPLE_IDENTIFIER))
		for (uint64_t bit = 1; bit <= PERF_SAMPLE_ADDR; bit *= 2)
			take_if(&c, attr->sample_type & bit);
	return take(&c);
}
