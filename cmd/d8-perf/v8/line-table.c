#include "cmd/d8-perf/v8/line-table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/v8/v8-names.h"

/* node 18 writes this in place of the file name of the entry before. */
#define SAME_FILE "\377"

enum {
	/* V8 adds this to each address, for the ELF header of perf inject. */
	ADDRESS_BIAS = 64,
	PADDING_MAX = 7, /* at the end of a record */
	CODE_OFFSET_MAX = 256 << 20,
	SMALL_TABLE_SIZE = 64 << 10,
	FREED_BYTES = 16, /* what free() overwrites at the start of a block */
};

/* The start of a JIT_CODE_DEBUG_INFO record. */
struct table_header {
	uint32_t type, size;
	uint64_t time, code_address, entry_count;
};

/* The name of the file follows, with its NUL. Entries are not aligned. */
struct table_entry {
	uint64_t address;
	uint32_t line, column;
};

/* One table in memory, and the code that it describes. */
struct reader {
	struct profile *profile;
	struct table_scripts scripts;
	uint64_t first_address;
	const char *at, *end;  /* there is a NUL at the end */
	const char *last_name; /* of the file of the entry before */
};

/* Whether the file name in hand may be this script's, but for its start. */
static bool ends_like(const struct reader *r, size_t length, uint32_t script)
{
	const char *name = names_get(r->scripts.all, script);

	return strlen(name) == length &&
	       (length <= FREED_BYTES ||
		!memcmp(r->at + FREED_BYTES, name + FREED_BYTES,
			length - FREED_BYTES));
}

/* The script that a damaged name was, or 0 if none or several others fit. */
static uint32_t recognise(const struct reader *r, size_t length)
{
	uint32_t found = 0, fits = 0;

	if (ends_like(r, length, r->scripts.own))
		return r->scripts.own;
	for (uint32_t i = 1; i <= r->scripts.all->texts.count; i++)
		if (ends_like(r, length, i)) {
			found = i;
			fits++;
		}
	return fits == 1 ? found : 0;
}

static bool is_entry(const struct reader *r, const char *at)
{
	struct table_entry entry;

	if (r->end - at < (ptrdiff_t)sizeof entry)
		return false;
	memcpy(&entry, at, sizeof entry);
	return entry.address - r->first_address < CODE_OFFSET_MAX;
}

/*
 * Before node 26, V8 often frees a file's name before it writes it. The name
 * then starts with malloc's pointers, which have NULs in them, so it ends only
 * at the NUL that the next entry follows. Returns its length, or SIZE_MAX if no
 * NUL fits.
 */
static size_t measure_name(const struct reader *r, bool is_last)
{
	for (const char *nul = r->at; nul < r->end && nul - r->at < PATH_MAX;
	     nul++) {
		nul += strlen(nul);

		const size_t length = (size_t)(nul - r->at);

		if (is_last ? r->end - nul <= PADDING_MAX + 1 &&
				      recognise(r, length)
			    : is_entry(r, nul + 1))
			return length;
	}
	return SIZE_MAX;
}

/* Returns the entry's file, or 0 if it is unknown, and steps past its name. */
static uint32_t read_file(struct reader *r, uint32_t previous, bool is_last)
{
	const size_t length = measure_name(r, is_last);
	const char *name = r->at;

	if (length != SIZE_MAX && length != strlen(name))
		name = names_get(r->scripts.all, recognise(r, length));
	r->at = length == SIZE_MAX ? r->end : r->at + length + 1;
	if (!strcmp(name, SAME_FILE) ||
	    (r->last_name && !strcmp(name, r->last_name)))
		return previous;
	r->last_name = name;
	return file_of_script(r->profile, name);
}

static bool parse(line_table *table, struct reader *r)
{
	struct table_header header;
	struct table_entry entry;
	struct line_start start = { 0 };

	memcpy(&header, r->at, sizeof header);
	r->at += sizeof header;
	r->first_address = header.code_address + ADDRESS_BIAS;

	const size_t most = (size_t)(r->end - r->at) / sizeof entry;

	if (!array_reserve(table, header.entry_count < most
					  ? (size_t)header.entry_count
					  : most))
		return false;
	while (header.entry_count-- &&
	       r->end - r->at > (ptrdiff_t)sizeof entry) {
		memcpy(&entry, r->at, sizeof entry);
		r->at += sizeof entry;
		start.file = read_file(r, start.file, !header.entry_count);

		const uint64_t offset = entry.address - r->first_address;

		if (offset < start.offset || offset >= CODE_OFFSET_MAX)
			continue;
		start = (struct line_start){ (uint32_t)offset, start.file,
					     entry.line, entry.column };
		if (!array_push(table, start))
			return false;
	}
	return true;
}

void line_table_read(line_table *table, int fd, struct line_table_place place,
		     struct profile *profile, struct table_scripts scripts)
{
	if (place.size < sizeof(struct table_header) ||
	    place.size > LINE_TABLE_SIZE_MAX)
		return;

	/* musl would map and unmap memory for most of these blocks. */
	char small[SMALL_TABLE_SIZE];
	char *bytes = place.size < sizeof small
			      ? small
			      : malloc((size_t)place.size + 1);

	if (!bytes) {
		profile->failed = true;
		return;
	}
	bytes[place.size] = '\0';
	if (pread(fd, bytes, place.size, place.offset) == (ssize_t)place.size)
		profile->failed |= !parse(
			table, &(struct reader){ profile, scripts, .at = bytes,
						 .end = bytes + place.size });
	if (bytes != small)
		free(bytes);
}

const struct line_start *line_table_find(const line_table *table,
					 uint64_t offset)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (table->list[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &table->list[low - 1] : NULL;
}
