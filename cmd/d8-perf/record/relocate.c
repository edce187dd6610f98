#include "cmd/d8-perf/record/relocate.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "lib/base/message.h"
#include "lib/base/outfile.h"
#include "lib/base/path.h"
#include "lib/base/staging.h"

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

/* False if the file keeps its path. */
static bool find_new_path(char name[2 * PATH_MAX], const char *old,
			  const struct perf_summary *summary,
			  const char *folder)
{
	if (!summary) {
		snprintf(name, PATH_MAX, "%s", old);
		staging_remove_roots(name);
		return strcmp(name, old) != 0;
	}

	const struct dump *dump = summary_find_dump(summary, old);

	return dump && dump->moved &&
	       snprintf(name, 2 * (size_t)PATH_MAX, "%s/%s", folder,
			path_base(old)) > 0;
}

/*
 * Write the current record, with a moved file's new path in it. Returns the
 * size that was written.
 */
static size_t copy_record(struct perffile *f, FILE *out,
			  const struct perf_summary *summary,
			  const char *folder)
{
	const size_t size = f->raw.head.size;
	struct perf_record record;
	const char *old =
		perffile_decode(f, &record) && record.type == PERF_RECORD_MMAP
			? record.mmap.path
			: NULL;
	char name[2 * PATH_MAX];

	if (!old || !find_new_path(name, old, summary, folder))
		return fwrite(f->raw.bytes, 1, size, out);

	const size_t offset = (size_t)(old - f->raw.bytes);
	const size_t trailer = offset + perf_record_string_size(old);
	struct perf_event_header head = f->raw.head;

	memset(name + strlen(name), 0,
	       perf_record_string_size(name) - strlen(name));
	head.size = (uint16_t)(offset + perf_record_string_size(name) + size -
			       trailer);
	fwrite(&head, sizeof head, 1, out);
	fwrite(f->raw.bytes + sizeof head, 1, offset - sizeof head, out);
	fwrite(name, 1, perf_record_string_size(name), out);
	fwrite(f->raw.bytes + trailer, 1, size - trailer, out);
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
		      const struct perf_summary *summary, const char *folder)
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

bool relocate_copy(const char *path, FILE *out,
		   const struct perf_summary *summary, const char *folder)
{
	struct perffile f;
	const bool copied =
		!perffile_open(&f, path) && copy_file(&f, out, summary, folder);

	perffile_close(&f);
	return copied;
}

int relocate_rewrite(const char *path, const struct perf_summary *summary,
		     const char *folder)
{
	struct outfile copy;
	struct stat st;

	if (stat(path, &st))
		return fail("cannot read %s: %m", path);
	if (outfile_create(&copy, path))
		return STATUS_FAILURE;
	fchmod(fileno(copy.stream), st.st_mode & ~(mode_t)S_IFMT);

	const bool is_copied =
		relocate_copy(path, copy.stream, summary, folder);

	/* The copy replaces the only recording, so it must be on disk first. */
	if (fflush(copy.stream) || ferror(copy.stream) ||
	    fsync(fileno(copy.stream)))
		fail("cannot write %s: %m; %s keeps the jitdumps' old paths",
		     copy.part, path_base(path));
	else if (!is_copied)
		fail("%s is damaged, so the jitdumps' paths in it cannot be updated",
		     path);
	else
		return outfile_commit(&copy);
	outfile_discard(&copy);
	return STATUS_FAILURE;
}

int relocate_for_download(const char *path)
{
	return staging_is_active() ? relocate_rewrite(path, NULL, NULL) : 0;
}

bool relocate_find_moved(struct perf_summary *summary, const char *folder)
{
	bool any = false;

	for (size_t i = 0; i < summary->dumps.count; i++) {
		struct dump *dump = &summary->dumps.list[i];
		char path[PATH_MAX];

		dump->moved = access(dump->path, F_OK) &&
			      !jitdump_format_path(path, folder, dump->pid) &&
			      !access(path, F_OK);
		any |= dump->moved;
	}
	return any;
}
