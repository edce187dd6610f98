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
	DEFAULT_ID_SIZE = 20,
};

/* Offsets in a record of the list of build ids. */
enum {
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

/*
 * Read an attr, and the list of ids that its samples can carry. The section
 * that locates the list follows the attr.
 */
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
	/*
	 * A recorder writes the data size last, so 0 means that it did not
	 * finish.
	 */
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
	const size_t head_size = sizeof f->raw.head;

	if (!fread(f->raw.bytes, head_size, 1, f->file))
		return false;

	const size_t size = f->raw.head.size;

	if (size < head_size || size > f->left ||
	    fread(f->raw.bytes + head_size, 1, size - head_size, f->file) !=
		    size - head_size)
		return false;
	f->left -= size;
	return true;
}

bool perffile_is_opaque(const struct perffile *f)
{
	const uint32_t type = f->raw.head.type;

	return type == RECORD_AUXTRACE || type == RECORD_COMPRESSED ||
	       type == RECORD_COMPRESSED2;
}

void perffile_visit_build_ids(struct perffile *f, build_id_visitor *visit,
			      void *context)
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
	while (perffile_next(f) && perf_record_string(&f->raw, LISTED_NAME)) {
		const uint8_t *bytes = (const uint8_t *)f->raw.bytes;

		visit(context, f->raw.bytes + LISTED_NAME, bytes + LISTED_ID,
		      f->raw.head.misc & ID_HAS_SIZE ? bytes[LISTED_ID_SIZE]
						     : DEFAULT_ID_SIZE);
	}
}

/* Returns the attr of the event that took the sample that was read last. */
static const struct perf_event_attr *find_event(const struct perffile *f)
{
	const uint32_t number =
		f->attrs.count > 1
			? hash_get(&f->ids,
				   perf_record_sample_id(&f->raw, f->attr))
			: 0;

	return number ? &f->attrs.list[number - 1] : f->attr;
}

bool perffile_decode(const struct perffile *f, struct perf_record *record)
{
	const struct perf_event_attr *attr =
		f->raw.head.type == PERF_RECORD_SAMPLE ? find_event(f)
						       : f->attr;

	/*
	 * A processor with two kinds of core has the event twice. Those two
	 * differ only in the upper half of the config.
	 */
	return attr->type == f->attr->type &&
	       (uint32_t)attr->config == (uint32_t)f->attr->config &&
	       perf_record_decode(record, &f->raw, attr);
}
