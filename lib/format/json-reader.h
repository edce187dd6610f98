/*
 * A pull parser for untrusted JSON in memory. The caller walks the text in the
 * order that it is written. After the first fault, every call returns false,
 * 0 or "", so it is enough to look at the fault at the end.
 */
#ifndef JSON_READER_H
#define JSON_READER_H

#include "lib/base/base.h"

enum {
	JSON_DEPTH_MAX = 200,
};

struct json_reader {
	const char *fault; /* NULL, or the first thing that was wrong */
	char *start, *at;  /* after a fault, at is where it was found */
	int depth;
	bool is_first; /* no member of the innermost level has been read */
};

/* The text ends in a NUL. Strings are unescaped in place, and point into it. */
struct json_reader json_reader_open(char *text);

/* Read the "{" or "[" that the loops below need. */
bool json_read_open(struct json_reader *reader, char bracket);

/* Step to the next value, which must then be read or skipped; or past the end.
 */
bool json_read_member(struct json_reader *reader, const char **key);
bool json_read_element(struct json_reader *reader);

double json_read_number(struct json_reader *reader);

/* A number that must lie in a range. A fraction is dropped. */
int64_t json_read_integer(struct json_reader *reader, int64_t min, int64_t max);

/* U+0000 and unpaired surrogates become U+FFFD. */
const char *json_read_string(struct json_reader *reader);

/* Step past the next value only if it is null. */
bool json_read_null(struct json_reader *reader);

void json_read_skip(struct json_reader *reader);

/* Check that nothing but white space is left. False after any fault. */
bool json_read_end(struct json_reader *reader);

/* Record a fault, unless there is one already. Returns false. */
bool json_read_fail(struct json_reader *reader, const char *fault);

#endif
