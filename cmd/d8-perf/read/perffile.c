#include "cmd/d8-perf/read/perffile.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/path.h"

enum {
	EVENTS_MAX = 1024,
	IDS_MAX = 1 << 20,
	FEATURE_BUILD_IDS = 2,
	ID_HAS_SIZE = 1 << 15,
};

/* Offsets in a record. */
enum {
	COMM_NAME = 16,
	MMAP_NAME = 40,
	MMAP2_ID_SIZE = 40,
	MMAP2_ID = 44,
	MMAP2_NAME = 72,
	LISTED_ID = 12,
	LISTED_ID_SIZE = 32,
	LISTED_NAME = 36,
};

static bool seek(const struct perffile *f, uint64_t offset)
{
	return offset <= INT64_MAX && !fseeko(f->file, (off_t)offset, SEEK_SET);
}

static bool read_at(const struct perffile *f, uint64_t offset, void *out,
		    size_t size)
{
	return seek(f, offset) && fread(out, size, 1, f->file);
}

/* Each ends with the place of the ids that its samples may bear. */
static bool read_attr(struct perffile *f, uint64_t offset)
{
	const uint64_t size = f->header.attr_size - sizeof(struct perf_section);
	struct perf_event_attr attr = { 0 };
	struct perf_section ids;
	uint64_t id;

	if (!read_at(f, offset, &attr,
		     size < sizeof attr ? (size_t)size : sizeof attr) ||
	    !read_at(f, offset + size, &ids, sizeof ids) ||
	    ids.size / sizeof id > IDS_MAX - f->ids.count ||
	    !array_push(&f->attrs, attr) || !seek(f, ids.offset))
		return false;
	for (; ids.size >= sizeof id; ids.size -= sizeof id)
		if (!fread(&id, sizeof id, 1, f->file) ||
		    !hash_set(&f->ids, id, (uint32_t)f->attrs.count))
			return false;
	return true;
}

static bool read_attrs(struct perffile *f)
{
	const struct perf_header *h = &f->header;

	if (h->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct perf_section) ||
	    h->attrs.size / h->attr_size > EVENTS_MAX)
		return false;
	for (uint64_t i = 0; i < h->attrs.size / h->attr_size; i++)
		if (!read_attr(f, h->attrs.offset + i * h->attr_size))
			return false;
	for (size_t i = f->attrs.count; i--;)
		if (!f->attr || f->attrs.list[i].type != PERF_TYPE_SOFTWARE ||
		    f->attrs.list[i].config != PERF_COUNT_SW_DUMMY)
			f->attr = &f->attrs.list[i];
	return f->attr;
}

const char *perffile_open(struct perffile *f, const char *path)
{
	const int fd = open_plain(path);
	struct perf_header *h = &f->header;
	struct stat st;

	*f = (struct perffile){ .file = fd < 0 ? NULL : fdopen(fd, "r") };
	if (!f->file || fstat(fd, &st))
		return "unreadable";
	setvbuf(f->file, f->buffer, _IOFBF, sizeof f->buffer);

	if (!fread(h, 1, sizeof *h, f->file) || h->magic != PERF_MAGIC)
		return st.st_size ? "not a perf.data file" : "empty";
	if (h->size == offsetof(struct perf_header, attr_size))
		return "in perf's format for pipes";
	if (!read_attrs(f) || h->data.offset > (uint64_t)st.st_size)
		return "cut or damaged in its header, or has over 1024 events or 1048576 ids";
	/* The size is filled in last. */
	f->unfinished = !h->data.size;
	if (f->unfinished)
		h->data.size = (uint64_t)st.st_size - h->data.offset;
	return perffile_rewind(f) ? NULL : "unreadable";
}

void perffile_close(struct perffile *f)
{
	if (f->file)
		fclose(f->file);
	free(f->attrs.list);
	hash_free(&f->ids);
}

static bool start_reading(struct perffile *f, struct perf_section section)
{
	f->left = section.size;
	return seek(f, section.offset);
}

bool perffile_rewind(struct perffile *f)
{
	return start_reading(f, f->header.data);
}

bool perffile_next(struct perffile *f)
{
	const size_t head_size = sizeof f->record.head;

	if (!fread(f->record.bytes, head_size, 1, f->file))
		return false;

	const size_t size = f->record.head.size;

	if (size < head_size || size > f->left ||
	    fread(f->record.bytes + head_size, 1, size - head_size, f->file) !=
		    size - head_size)
		return false;
	f->left -= size;
	return true;
}

bool perffile_is_opaque(const struct perffile *f)
{
	const uint32_t type = f->record.head.type;

	return type == RECORD_AUXTRACE || type == RECORD_COMPRESSED ||
	       type == RECORD_COMPRESSED2;
}

uint64_t perffile_word(const struct perffile *f, size_t index)
{
	return index < f->record.head.size / 8U ? f->record.words[index] : 0;
}

size_t padded_size(const char *name)
{
	return (strlen(name) + 8) & ~(size_t)7;
}

static const char *find_text(const struct perffile *f, size_t offset)
{
	const size_t size = f->record.head.size;
	const char *text = f->record.bytes + offset;

	return offset < size && memchr(text, 0, (size - offset) & ~(size_t)7)
		       ? text
		       : NULL;
}

const char *perffile_name(const struct perffile *f)
{
	const struct perf_event_header *head = &f->record.head;
	const size_t offset = head->type == PERF_RECORD_MMAP2  ? MMAP2_NAME
			      : head->type == PERF_RECORD_MMAP ? MMAP_NAME
			      : head->type == PERF_RECORD_COMM ? COMM_NAME
							       : 0;

	return offset ? find_text(f, offset) : NULL;
}

uint64_t perffile_time(const struct perffile *f, const char *name)
{
	const size_t end = (size_t)(name - f->record.bytes) + padded_size(name);
	const uint64_t type = f->attr->sample_type;

	return type & PERF_SAMPLE_TIME
		       ? perffile_word(f, end / 8 + !!(type & PERF_SAMPLE_TID))
		       : 0;
}

struct build_id build_id_of(const void *bytes, size_t size)
{
	struct build_id id = { "" };

	for (size_t i = 0; i < size && i < BUILD_ID_MAX; i++)
		snprintf(id.text + 2 * i, 3, "%02x",
			 ((const uint8_t *)bytes)[i]);
	return id;
}

struct build_id perffile_mapped_id(const struct perffile *f)
{
	const bool has_id =
		f->record.head.type == PERF_RECORD_MMAP2 &&
		f->record.head.misc & PERF_RECORD_MISC_MMAP_BUILD_ID;

	return build_id_of(f->record.bytes + MMAP2_ID,
			   has_id ? (uint8_t)f->record.bytes[MMAP2_ID_SIZE]
				  : 0);
}

void perffile_visit_ids(struct perffile *f, id_visitor *visit, void *context)
{
	const struct perf_header *h = &f->header;
	const uint64_t before =
		(h->features[0] & 1) + (h->features[0] >> 1 & 1);
	struct perf_section list;

	if (!(h->features[0] >> FEATURE_BUILD_IDS & 1) ||
	    !read_at(f, h->data.offset + h->data.size + before * sizeof list,
		     &list, sizeof list) ||
	    !start_reading(f, list))
		return;
	while (perffile_next(f) && find_text(f, LISTED_NAME)) {
		const char *bytes = f->record.bytes;

		visit(context, bytes + LISTED_NAME,
		      build_id_of(bytes + LISTED_ID,
				  f->record.head.misc & ID_HAS_SIZE
					  ? (uint8_t)bytes[LISTED_ID_SIZE]
					  : BUILD_ID_MAX));
	}
}

/* The next word of a sample, if its event records that field. */
static uint64_t take(const struct perffile *f, size_t *at, uint64_t is_there)
{
	return is_there ? perffile_word(f, (*at)++) : 0;
}

static void skip_counts(const struct perffile *f, size_t *at, uint64_t format)
{
	const uint64_t times =
		PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	const size_t count =
		format & PERF_FORMAT_GROUP ? (uint16_t)take(f, at, true) : 1;

	/* Each other bit of the format adds a word to each count. */
	*at += count;
	for (uint64_t bit = 1; bit < 1 << 8; bit *= 2)
		if (format & bit && bit != PERF_FORMAT_GROUP)
			*at += bit & times ? 1 : count;
}

/* All events of a file have the id in one place, and may differ after it. */
static const struct perf_event_attr *find_event(const struct perffile *f)
{
	const uint64_t type = f->attr->sample_type;
	size_t at = 1;

	if (f->attrs.count == 1)
		return f->attr;
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		for (uint64_t bit = 1; bit <= PERF_SAMPLE_ADDR; bit *= 2)
			at += !!(type & bit);

	const uint32_t place = hash_get(&f->ids, perffile_word(f, at));

	return place ? &f->attrs.list[place - 1] : f->attr;
}

bool perffile_sample(const struct perffile *f, struct sample *sample)
{
	if (f->record.head.type != PERF_RECORD_SAMPLE)
		return false;

	const struct perf_event_attr *attr = find_event(f);
	const uint64_t type = attr->sample_type;
	const size_t words = f->record.head.size / 8U;
	size_t at = 1;

	sample->in_kernel =
		(f->record.head.misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
		PERF_RECORD_MISC_USER;
	take(f, &at, type & PERF_SAMPLE_IDENTIFIER);
	sample->address = take(f, &at, type & PERF_SAMPLE_IP);
	sample->pid = (uint32_t)take(f, &at, type & PERF_SAMPLE_TID);
	sample->time = take(f, &at, type & PERF_SAMPLE_TIME);
	take(f, &at, type & PERF_SAMPLE_ADDR);
	take(f, &at, type & PERF_SAMPLE_ID);
	take(f, &at, type & PERF_SAMPLE_STREAM_ID);
	take(f, &at, type & PERF_SAMPLE_CPU);
	sample->period = type & PERF_SAMPLE_PERIOD ? take(f, &at, true)
			 : attr->freq		   ? 1
						   : attr->sample_period;
	if (type & PERF_SAMPLE_READ)
		skip_counts(f, &at, attr->read_format);

	const uint64_t depth = take(f, &at, type & PERF_SAMPLE_CALLCHAIN);

	if (at > words || depth > words - at)
		return false;
	sample->chain = f->record.words + at;
	sample->depth = (size_t)depth;
	/* A processor with two kinds of core has the event twice. */
	return attr->type == f->attr->type &&
	       (uint32_t)attr->config == (uint32_t)f->attr->config;
}
