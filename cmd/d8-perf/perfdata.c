#include "cmd/d8-perf/perfdata.h"

#include <limits.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "lib/path.h"
#include "lib/text.h"

#define MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" */

/* The records that perf adds to the kernel's. */
enum {
	RECORD_AUXTRACE = 71,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

/* Offsets in a record. */
enum {
	MMAP_NAME = 40,
	MMAP2_NAME = 72,
	LOST_COUNT = 16,
	LOST_SAMPLES_COUNT = 8,
	TRAILER_TIME = 8, /* after the pid and tid that follow a name */
};

struct section {
	uint64_t offset, size;
};

/* Right after the data comes one section for each feature bit that is set. */
struct file_header {
	uint64_t magic, size, attr_size;
	struct section attrs, data, event_types;
	uint64_t features[4];
};

struct reader {
	FILE *file;
	struct file_header header;
	uint64_t left; /* of the data */
	union {
		struct perf_event_header head;
		char bytes[UINT16_MAX + 1];
	} record;
};

static const char *open_reader(struct reader *r, const char *path)
{
	r->file = fopen(path, "re");
	if (!r->file)
		return "unreadable";
	if (!fread(&r->header, sizeof r->header, 1, r->file) ||
	    r->header.magic != MAGIC)
		return path_size(path) ? "not a perf.data file" : "empty";
	/* perf fills the size in last. */
	r->left = r->header.data.size;
	if (!r->left || r->header.data.offset > INT64_MAX ||
	    fseeko(r->file, (off_t)r->header.data.offset, SEEK_SET))
		return "unfinished";
	return NULL;
}

static bool read_record(struct reader *r)
{
	struct perf_event_header *head = &r->record.head;

	if (!r->left || !fread(head, sizeof *head, 1, r->file) ||
	    head->size < sizeof *head || head->size > r->left)
		return false;

	size_t body = head->size - sizeof *head;

	if (fread(r->record.bytes + sizeof *head, 1, body, r->file) != body)
		return false;
	r->record.bytes[head->size] = '\0';
	r->left -= head->size;
	return true;
}

static uint64_t field_at(const struct reader *r, size_t offset)
{
	uint64_t value = 0;

	if (offset + sizeof value <= r->record.head.size)
		memcpy(&value, r->record.bytes + offset, sizeof value);
	return value;
}

static size_t padded_size(const char *name)
{
	return (strlen(name) + 8) & ~(size_t)7;
}

/* Where the record has the name of a mapped file, or 0. */
static size_t find_mapped_name(const struct reader *r)
{
	uint32_t type = r->record.head.type;
	size_t offset = type == PERF_RECORD_MMAP2  ? MMAP2_NAME
			: type == PERF_RECORD_MMAP ? MMAP_NAME
						   : 0;

	if (!offset || offset >= r->record.head.size ||
	    offset + padded_size(r->record.bytes + offset) >
		    r->record.head.size)
		return 0;
	return offset;
}

static const struct dump *find_dump(const struct dump *dump, const char *path)
{
	while (dump && strcmp(dump->path, path) != 0)
		dump = dump->next;
	return dump;
}

static bool note_dump(const struct reader *r, struct perfdata *summary)
{
	size_t offset = find_mapped_name(r);
	const char *path = r->record.bytes + offset, *rest = path_base(path);
	uint64_t pid;

	if (!offset || !starts_with(rest, "jit-"))
		return true;
	rest += strlen("jit-");
	if (!scan_number(&rest, UINT32_MAX, &pid) ||
	    strcmp(rest, ".dump") != 0 || find_dump(summary->dumps, path))
		return true;

	size_t size = strlen(path) + 1;
	struct dump *dump = calloc(1, sizeof *dump + size);

	if (!dump)
		return false;
	memcpy(dump->path, path, size);
	dump->pid = (uint32_t)pid;
	dump->time = field_at(r, offset + padded_size(path) + TRAILER_TIME);
	dump->next = summary->dumps;
	summary->dumps = dump;
	return true;
}

static const char *scan_records(struct reader *r, struct perfdata *summary)
{
	/* Recent kernels tell of the same losses twice. */
	uint64_t lost_samples = 0;

	while (!summary->opaque && read_record(r)) {
		uint32_t type = r->record.head.type;

		if (type == PERF_RECORD_SAMPLE)
			summary->samples++;
		else if (type == PERF_RECORD_LOST)
			summary->lost += field_at(r, LOST_COUNT);
		else if (type == PERF_RECORD_LOST_SAMPLES)
			lost_samples += field_at(r, LOST_SAMPLES_COUNT);
		else if (type == RECORD_AUXTRACE || type == RECORD_COMPRESSED ||
			 type == RECORD_COMPRESSED2)
			summary->opaque = true;
		else if (!note_dump(r, summary))
			return "too much for our memory";
	}
	if (lost_samples > summary->lost)
		summary->lost = lost_samples;
	return r->left && !summary->opaque ? "cut short" : NULL;
}

const char *perfdata_scan(const char *path, struct perfdata *summary)
{
	struct reader r;
	const char *fault = open_reader(&r, path);

	*summary = (struct perfdata){ 0 };
	if (!fault)
		fault = scan_records(&r, summary);
	if (r.file)
		fclose(r.file);
	return fault;
}

void perfdata_free(struct perfdata *summary)
{
	for (struct dump *dump; (dump = summary->dumps); free(dump))
		summary->dumps = dump->next;
}

static uint64_t copy_bytes(struct reader *r, FILE *out, uint64_t count)
{
	uint64_t copied = 0;

	for (size_t length = 1; length && copied < count; copied += length) {
		length = count - copied < sizeof r->record
				 ? (size_t)(count - copied)
				 : sizeof r->record;
		length = fread(r->record.bytes, 1, length, r->file);
		fwrite(r->record.bytes, 1, length, out);
	}
	return copied;
}

/* Write the record, redirected if need be, and return its new size. */
static size_t copy_record(struct reader *r, FILE *out, const struct dump *dumps,
			  const char *folder)
{
	const size_t size = r->record.head.size, offset = find_mapped_name(r);
	const char *old = r->record.bytes + offset;
	const struct dump *dump = offset ? find_dump(dumps, old) : NULL;

	if (!dump || !dump->moved)
		return fwrite(r->record.bytes, 1, size, out);

	const size_t trailer = offset + padded_size(old);
	char name[2 * PATH_MAX] = "";

	snprintf(name, sizeof name, "%s/%s", folder, path_base(old));
	r->record.head.size =
		(uint16_t)(offset + padded_size(name) + size - trailer);
	fwrite(r->record.bytes, 1, offset, out);
	fwrite(name, 1, padded_size(name), out);
	fwrite(r->record.bytes + trailer, 1, size - trailer, out);
	return r->record.head.size;
}

static bool copy_feature_table(struct reader *r, FILE *out, uint64_t growth)
{
	for (size_t i = 0; i < LENGTH(r->header.features); i++) {
		for (uint64_t bits = r->header.features[i]; bits;
		     bits &= bits - 1) {
			struct section section;

			if (!fread(&section, sizeof section, 1, r->file))
				return false;
			section.offset += growth;
			fwrite(&section, sizeof section, 1, out);
		}
	}
	return true;
}

static bool copy_file(struct reader *r, FILE *out, const struct dump *dumps,
		      const char *folder)
{
	struct file_header header = r->header;

	rewind(r->file);
	if (header.attrs.offset > header.data.offset ||
	    copy_bytes(r, out, header.data.offset) != header.data.offset)
		return false;
	for (header.data.size = 0; read_record(r);)
		header.data.size += copy_record(r, out, dumps, folder);
	if (r->left ||
	    !copy_feature_table(r, out, header.data.size - r->header.data.size))
		return false;
	copy_bytes(r, out, UINT64_MAX);
	return !ferror(r->file) && !fseeko(out, 0, SEEK_SET) &&
	       fwrite(&header, sizeof header, 1, out);
}

bool perfdata_redirect(const char *path, FILE *out, const struct dump *dumps,
		       const char *folder)
{
	struct reader r;
	bool copied =
		!open_reader(&r, path) && copy_file(&r, out, dumps, folder);

	if (r.file)
		fclose(r.file);
	return copied;
}
