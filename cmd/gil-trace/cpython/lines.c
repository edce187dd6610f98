#include "cmd/gil-trace/cpython/lines.h"

enum {
	NO_LINE_IN_3_10 = -128,

	/* From 3.11 on, an entry starts with a byte 1FFFFLLL: form and length.
	 */
	ENTRY_START = 0x80,
	FORM_SAME_LINE = 10, /* the next two forms advance by one and by two */
	FORM_NO_COLUMNS = 13,
	FORM_LONG = 14,
	VARINT_BITS = 6,
	VARINT_MORE = 1 << VARINT_BITS,
};

/* Up to 3.9, a pair gives the bytes to the next line's code, and its distance.
 */
static int64_t search_lnotab(const struct line_table *table, int64_t offset)
{
	int64_t line = table->first_line, address = 0;

	for (size_t i = 0; i + 1 < table->size; i += 2) {
		if ((address += table->bytes[i]) > 2 * offset)
			break;
		line += (int8_t)table->bytes[i + 1];
	}
	return line;
}

/* In 3.10, a pair gives the bytes of a run of code, and the distance to its
 * line. */
static int64_t search_ranges(const struct line_table *table, int64_t offset)
{
	int64_t line = table->first_line, end = 0;

	for (size_t i = 0; i + 1 < table->size; i += 2) {
		if ((int8_t)table->bytes[i + 1] != NO_LINE_IN_3_10)
			line += (int8_t)table->bytes[i + 1];
		if ((end += table->bytes[i]) > 2 * offset)
			return line;
	}
	return 0;
}

/* The lowest bit is the sign. */
static int64_t read_signed_varint(const struct line_table *table, size_t at)
{
	int64_t value = 0;

	for (int shift = 0; at < table->size && shift < 32;
	     shift += VARINT_BITS) {
		value |= (int64_t)(table->bytes[at] % VARINT_MORE) << shift;
		if (!(table->bytes[at++] & VARINT_MORE))
			break;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

static int64_t search_locations(const struct line_table *table, int64_t offset)
{
	int64_t line = table->first_line, end = 0;

	for (size_t i = 0; i < table->size; i++) {
		const int form = table->bytes[i] >> 3 & 15;

		if (!(table->bytes[i] & ENTRY_START))
			continue;
		if (form == FORM_NO_COLUMNS || form == FORM_LONG)
			line += read_signed_varint(table, i + 1);
		else if (form > FORM_SAME_LINE && form < FORM_NO_COLUMNS)
			line += form - FORM_SAME_LINE;
		if ((end += (table->bytes[i] & 7) + 1) > offset)
			return line;
	}
	return 0;
}

/* An instruction that has no line of its own gets that of the one before it. */
uint32_t lines_find(const struct line_table *table, int64_t offset)
{
	const int64_t line = offset < 0		 ? table->first_line
			     : table->minor < 10 ? search_lnotab(table, offset)
			     : table->minor == 10
				     ? search_ranges(table, offset)
				     : search_locations(table, offset);

	return line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}
