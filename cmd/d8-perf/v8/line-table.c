#include "cmd/d8-perf/v8/line-table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* Whether V8's name for some code ends in " FILE:LINE:COLUMN" with this file.
 */
static bool is_in_file(const char *code_name, const char *file)
{
	const char *end = code_name + strlen(code_name);
	const size_t length = strlen(file);

	for (int i = 0; i < 2 && end; i++)
		end = memrchr(code_name, ':', (size_t)(end - code_name));
	return end && (size_t)(end - code_name) > length &&
	       *(end - length - 1) == ' ' &&
	       !memcmp(end - length, file, length);
}

/* The bytes are followed by a NUL. */
static bool parse(line_table *table, const char *bytes, size_t size,
		  const char *code_name)
{
	struct table_header header;
	struct table_entry entry;
	size_t at = sizeof header;
	uint64_t last_offset = 0;

	memcpy(&header, bytes, sizeof header);
	while (header.entry_count-- && at + sizeof entry < size) {
		const char *file = bytes + at + sizeof entry;

		memcpy(&entry, bytes + at, sizeof entry);
		at += sizeof entry + strlen(file) + 1;

		const uint64_t offset =
			entry.address - header.code_address - ADDRESS_BIAS;
		const struct line_start start = { (uint32_t)offset,
						  is_in_file(code_name, file)
							  ? entry.line
							  : 0 };

		if (offset < last_offset || offset > UINT32_MAX)
			continue;
		last_offset = offset;
		if (!array_push(table, start))
			return false;
	}
	return true;
}

bool line_table_read(line_table *table, int fd, struct line_table_place place,
		     const char *code_name)
{
	if (place.size < sizeof(struct table_header) ||
	    place.size > LINE_TABLE_SIZE_MAX)
		return true;

	char *bytes = calloc(1, (size_t)place.size + 1);
	const bool ok = bytes && (pread(fd, bytes, place.size, place.offset) !=
					  (ssize_t)place.size ||
				  parse(table, bytes, place.size, code_name));

	free(bytes);
	return ok;
}

uint32_t line_table_find(const line_table *table, uint64_t offset)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (table->list[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? table->list[low - 1].line : 0;
}
