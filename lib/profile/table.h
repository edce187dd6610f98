/* A profile's functions in a text report and in JSON. */
#ifndef PROFILE_TABLE_H
#define PROFILE_TABLE_H

#include "lib/format/json.h"
#include "lib/profile/totals.h"

struct table_text {
	char text[256];
};

/*
 * "NAME  FILE:LINE", with the function's first line unless a line is given. The
 * column follows if another function starts on that line.
 */
struct table_text format_function(const struct totals *totals,
				  uint32_t function, uint32_t line);

/*
 * List the heaviest functions of the user's own language, each charged with the
 * other code that it called, and with its hottest line. Prints nothing if the
 * profile has no such function.
 */
int table_print_own_functions(FILE *out, const struct totals *totals);

/* Add an object with "samples", "share" and "time_s". */
void table_write_tally(struct json *json, const char *key,
		       const struct totals *totals, struct tally tally);

/* Add a function's name, label, kind, file, line and column to an object. */
void table_write_function(struct json *json, const struct totals *totals,
			  uint32_t function);

/* Add "functions": all that were sampled, by their self weight. */
int table_write_functions(struct json *json, const struct totals *totals);

#endif
