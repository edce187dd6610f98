/*
 * The writer of the --json report. json_open() claims it before the work
 * starts; the object is written afterwards, between json_begin() and
 * json_finish(). With no file asked for, every call does nothing.
 *
 * A key is NULL inside an array.
 */
#ifndef JSON_H
#define JSON_H

#include "lib/base/outfile.h"
#include "lib/base/workload-summary.h"

struct json {
	struct outfile file;
	FILE *out;
	int depth;
	uint32_t arrays; /* a bit for each level, set if it is an array */
	bool in_page;	 /* in a script element, and with no line breaks */
	bool empty;	 /* the innermost level has no member yet */
};

/* The path may be NULL for no file, or "-" for stdout. */
int json_open(struct json *json, const char *path);

/* The stream for the text report: stdout, or stderr if the JSON has stdout. */
FILE *json_report_stream(const struct json *json);

void json_begin(struct json *json);

/*
 * Add the reasons given to warning_partial() and the exit status, and save.
 * Returns that status, or a failure in place of 0.
 */
int json_finish(struct json *json, int status);

/* Delete the unfinished file. This does nothing after json_finish(). */
void json_discard(struct json *json);

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
void json_end(struct json *json);

/* A NULL string and a NaN become null. Bytes that are not UTF-8 are read as
 * Latin-1. */
void json_string(struct json *json, const char *key, const char *value);
void json_strings(struct json *json, const char *key, const char *const *list);
void json_number(struct json *json, const char *key, double value);
void json_numbers(struct json *json, const char *key, const double *list,
		  size_t count);
void json_integer(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);

/* Add the "workload" object of an applet that wraps a command. */
void json_workload(struct json *json, struct workload_summary workload);

/* Print a JSON string with its quotes, for writers of other JSON files. */
void json_print_string(FILE *out, const char *text);

/* The same, so that it cannot end the script element that it stands in. */
void json_print_in_page(FILE *out, const char *text);

#endif
