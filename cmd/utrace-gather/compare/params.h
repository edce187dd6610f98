/*
 * The key=value parameters of an event. To save memory, they are read from the
 * CSV each time that they are needed.
 */
#ifndef UTRACE_PARAMS_H
#define UTRACE_PARAMS_H

#include "cmd/utrace-gather/csv.h"
#include "lib/base/array.h"
#include "lib/format/json.h"

enum {
	PARAMS_MAX = 256, /* any more are dropped */
};

/* A zeroed struct has no parameters. */
struct params {
	struct param {
		const char *key, *value;
	} list[PARAMS_MAX];
	size_t count;
	ARRAY(char) text; /* the keys and values point into this */
};

/*
 * Read the parameters of a start row and an end row. If both have a key, the
 * end row's value wins. Returns false and sets errno on failure.
 */
bool params_load(struct params *params, int fd, const struct extent rows[2]);

/* Add the parameters in a text, which is modified and must outlive them. */
void params_parse(struct params *params, char *text);

/* Returns NULL if there is no such key. */
const char *params_get(const struct params *params, const char *key);

void params_free(struct params *params);

void params_write_json(struct json *json, const char *key,
		       const struct params *params);

/*
 * Print "key=value, ...". If others is not NULL, print only what differs from
 * it.
 */
void params_print(FILE *out, const char *label, const struct params *params,
		  const struct params *others);

#endif
