#include "cmd/d8-perf/read/summary.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/read/event-names.h"
#include "cmd/d8-perf/read/perffile.h"
#include "lib/base/clock.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	DUMPS_MAX = 1 << 14,
	LOST_COUNT = 2, /* words into the record */
	LOST_SAMPLES_COUNT = 1,
};

static const struct dump *find_dump(const struct perfdata *summary,
				    const char *path)
{
	for (size_t i = 0; path && i < summary->dumps.count; i++)
		if (!strcmp(summary->dumps.list[i].path, path))
			return &summary->dumps.list[i];
	return NULL;
}

static bool note_dump(const struct perffile *f, struct perfdata *summary)
{
	const char *path = perffile_name(f), *rest;
	uint64_t pid;

	if (!path || *path != '/' || !starts_with(path_base(path), "jit-"))
		return true;
	rest = path_base(path) + strlen("jit-");
	if (!scan_number(&rest, UINT32_MAX, &pid) ||
	    strcmp(rest, ".dump") != 0 || find_dump(summary, path))
		return true;
	if (summary->dumps.count == DUMPS_MAX ||
	    !array_reserve(&summary->dumps, 1))
		return false;

	const struct dump dump = { .pid = (uint32_t)pid,
				   .owner = f->record.mmap.pid,
				   .time = perffile_time(f, path),
				   .path = strdup(path) };

	summary->dumps.list[summary->dumps.count] = dump;
	return dump.path && ++summary->dumps.count;
}

/* A recent kernel adds missed ticks to the next period, yet calls them lost. */
static uint64_t count_late_ticks(const struct perffile *f)
{
	const struct perf_event_attr *attr = f->attr;
	const uint64_t tick =
		attr->freq && attr->sample_freq
			? (uint64_t)NS_PER_SECOND / attr->sample_freq
			: attr->sample_period;
	struct sample sample;

	return tick && event_is_clock(attr) && perffile_sample(f, &sample) &&
			       sample.period > tick
		       ? sample.period / tick - 1
		       : 0;
}

static const char *scan_records(struct perffile *f, struct perfdata *summary)
{
	/* Recent kernels tell of the same losses twice. */
	uint64_t lost_samples = 0;

	while (!summary->opaque && perffile_next(f)) {
		const uint32_t type = f->record.head.type;

		summary->late_ticks += count_late_ticks(f);
		if (type == PERF_RECORD_SAMPLE)
			summary->samples++;
		else if (type == PERF_RECORD_LOST)
			summary->lost += perffile_word(f, LOST_COUNT);
		else if (type == PERF_RECORD_LOST_SAMPLES)
			lost_samples += perffile_word(f, LOST_SAMPLES_COUNT);
		else if (type == PERF_RECORD_THROTTLE)
			summary->throttled++;
		else if (perffile_is_opaque(f))
			summary->opaque = true;
		else if (!note_dump(f, summary))
			return "of over 16384 processes with a jitdump";
	}
	if (lost_samples > summary->lost + summary->late_ticks)
		summary->lost = lost_samples - summary->late_ticks;
	summary->readable = true;
	summary->whole = !f->unfinished && !f->left;
	if (f->unfinished)
		return "unfinished";
	return f->left && !summary->opaque ? "cut short or damaged" : NULL;
}

const char *perfdata_scan(const char *path, struct perfdata *summary)
{
	struct perffile f;
	const char *fault = perffile_open(&f, path);

	*summary = (struct perfdata){ 0 };
	if (!fault)
		fault = scan_records(&f, summary);
	perffile_close(&f);
	return fault;
}

void perfdata_free(struct perfdata *summary)
{
	while (summary->dumps.count)
		free(summary->dumps.list[--summary->dumps.count].path);
	free(summary->dumps.list);
}

static uint64_t copy_bytes(struct perffile *f, FILE *out, uint64_t count)
{
	char block[1 << 14];
	uint64_t copied = 0;

	for (size_t length = 1; length && copied < count; copied += length) {
		length = count - copied < sizeof block
				 ? (size_t)(count - copied)
				 : sizeof block;
		length = fread(block, 1, length, f->file);
		fwrite(block, 1, length, out);
	}
	return copied;
}

/* Write the record, redirected if need be, and return its new size. */
static size_t copy_record(struct perffile *f, FILE *out,
			  const struct perfdata *summary, const char *folder)
{
	const size_t size = f->record.head.size;
	const char *old = perffile_name(f);
	const struct dump *dump = find_dump(summary, old);

	if (!dump || !dump->moved)
		return fwrite(f->record.bytes, 1, size, out);

	const size_t offset = (size_t)(old - f->record.bytes);
	const size_t trailer = offset + padded_size(old);
	char name[2 * PATH_MAX] = "";

	snprintf(name, sizeof name, "%s/%s", folder, path_base(old));

	struct perf_event_header head = f->record.head;

	head.size = (uint16_t)(offset + padded_size(name) + size - trailer);
	fwrite(&head, sizeof head, 1, out);
	fwrite(f->record.bytes + sizeof head, 1, offset - sizeof head, out);
	fwrite(name, 1, padded_size(name), out);
	fwrite(f->record.bytes + trailer, 1, size - trailer, out);
	return head.size;
}

static bool copy_feature_table(struct perffile *f, FILE *out, uint64_t growth)
{
	for (size_t i = 0; i < LENGTH(f->header.features); i++) {
		for (uint64_t bits = f->header.features[i]; bits;
		     bits &= bits - 1) {
			struct perf_section section;

			if (!fread(&section, sizeof section, 1, f->file))
				return false;
			section.offset += growth;
			fwrite(&section, sizeof section, 1, out);
		}
	}
	return true;
}

static bool copy_file(struct perffile *f, FILE *out,
		      const struct perfdata *summary, const char *folder)
{
	struct perf_header header = f->header;

	rewind(f->file);
	if (header.attrs.offset > header.data.offset ||
	    copy_bytes(f, out, header.data.offset) != header.data.offset)
		return false;
	for (header.data.size = 0; perffile_next(f);)
		header.data.size += copy_record(f, out, summary, folder);
	if (f->left ||
	    fseeko(f->file, (off_t)(header.data.offset + f->header.data.size),
		   SEEK_SET) ||
	    !copy_feature_table(f, out, header.data.size - f->header.data.size))
		return false;
	copy_bytes(f, out, UINT64_MAX);
	return !ferror(f->file) && !fseeko(out, 0, SEEK_SET) &&
	       fwrite(&header, sizeof header, 1, out);
}

bool perfdata_redirect(const char *path, FILE *out,
		       const struct perfdata *summary, const char *folder)
{
	struct perffile f;
	const bool copied =
		!perffile_open(&f, path) && copy_file(&f, out, summary, folder);

	perffile_close(&f);
	return copied;
}
