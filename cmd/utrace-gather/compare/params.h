/* The parameters of an event, read from its file when they are needed. */
#ifndef UTRACE_PARAMS_H
#define UTRACE_PARAMS_H

#include "cmd/utrace-gather/csv.h"
#include "lib/base/array.h"
#include "lib/format/json.h"

enum {
	PARAMS_MAX = 256, /* any more are dropped */
};

/* A zeroed one is empty. */
struct params {
	struct param {
		const char *key, *value;
	} list[PARAMS_MAX];
	size_t count;
	ARRAY(char) text; /* that they point into */
};

/* Those of the start, and then of the end, which win. False and errno. */
bool params_load(struct params *params, int fd, const struct extent rows[2]);

/* Add those of a text, which is changed and has to last. */
void params_parse(struct params *params, char *text);

/* NULL if there is none. */
const char *params_get(const struct params *params, const char *key);

void params_free(struct params *params);

void params_write_json(struct json *json, const char *key,
		       const struct params *params);

/* "key=value, ...", leaving out those that the others have too. */
void params_print(FILE *out, const char *label, const struct params *params,
		  const struct params *others);

#endif
