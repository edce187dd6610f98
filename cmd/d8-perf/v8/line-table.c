#include "cmd/d8-perf/v8/line-table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/v8/v8-names.h"

enum {
	/* V8 adds this to each address, for the ELF header of perf inject. */
	ADDRESS_BIAS = 64,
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

/* The bytes are followed by a NUL. */
static bool parse(line_table *table, const char *bytes, size_t size,
		  struct profile *profile)
{
	struct table_header header;
	struct table_entry entry;
	size_t at = sizeof header;
	uint64_t last_offset = 0;
	const char *last_name = "";
	uint32_t file = 0;

	memcpy(&header, bytes, sizeof header);
	while (header.entry_count-- && at + sizeof entry < size) {
		const char *name = bytes + at + sizeof entry;

		memcpy(&entry, bytes + at, sizeof entry);
		at += sizeof entry + strlen(name) + 1;

		const uint64_t offset =
			entry.address - header.code_address - ADDRESS_BIAS;

		if (offset < last_offset || offset > UINT32_MAX)
			continue;
		last_offset = offset;
		if (strcmp(name, last_name) != 0)
			file = file_of_script(profile, name);
		last_name = name;
		if (!array_push(table, (struct line_start){ (uint32_t)offset,
							    file, entry.line,
							    entry.column }))
			return false;
	}
	return true;
}

void line_table_read(line_table *table, int fd, struct line_table_place place,
		     struct profile *profile)
{
	if (place.size < sizeof(struct table_header) ||
	    place.size > LINE_TABLE_SIZE_MAX)
		return;

	char *bytes = calloc(1, (size_t)place.size + 1);
	const bool ok = bytes && (pread(fd, bytes, place.size, place.offset) !=
					  (ssize_t)place.size ||
				  parse(table, bytes, place.size, profile));

	free(bytes);
	profile->failed |= !ok;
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
