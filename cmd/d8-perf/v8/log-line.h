/*
 * The lines of V8's log. Commas part the fields of a line, and a text has
 * escapes for its commas and for all that is not printable ASCII.
 */
#ifndef D8_LOG_LINE_H
#define D8_LOG_LINE_H

#include <stdio.h>

#include "lib/base/array.h"

enum {
	LOG_LINE_MAX = 256 << 20, /* bytes; a line can hold a whole script */
};

typedef ARRAY(char) log_line;

/*
 * Read the next line, and return its text, of which all past LOG_LINE_MAX is
 * dropped. Returns NULL at the end, also for a last line that was cut short.
 */
char *log_line_read(log_line *line, FILE *in);

/* Each of these takes the next field off the text. A missing one is "" or 0. */
char *log_field(char **text);
uint64_t log_decimal(char **text);
uint64_t log_address(char **text);

/* Decode one UTF-16 unit of a field, and step past it. */
uint32_t log_unit(const char **field);

/* Decode a field to UTF-8, cut to the size. */
void log_decode(char *out, size_t size, const char *field);

#endif
