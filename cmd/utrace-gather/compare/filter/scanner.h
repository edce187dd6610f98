/*
 * The state of one pass over a filter: the position in its text, the first
 * error, and storage for the strings that evaluation makes.
 */
#ifndef UTRACE_SCANNER_H
#define UTRACE_SCANNER_H

#include "cmd/utrace-gather/compare/filter/value.h"
#include "cmd/utrace-gather/compare/params.h"

enum {
	FILTER_LENGTH_MAX = 4096,
	FILTER_DEPTH_MAX = 64,
};

struct filter_result {
	bool passes;
	bool lacks_parameter; /* the problem is a missing parameter */
	char problem[160];    /* empty if there is none */
	size_t column;	      /* of the problem, in characters from 1 */
};

struct scanner {
	const char *filter, *at;
	const struct params *params; /* NULL while parsing without evaluating */
	int depth;
	struct filter_result result;
	size_t used; /* bytes of texts */
	char texts[4 * FILTER_LENGTH_MAX];
};

void scan_start(struct scanner *p, const char *filter,
		const struct params *params);

/*
 * Record an error, unless there is one already, and return None. The position
 * jumps to the end and evaluation stops, so that callers need not check.
 */
struct value scan_fail(struct scanner *p, const char *where, const char *format,
		       ...) PRINTF(3, 4);

/* Skip blanks, and return the position. */
const char *scan_position(struct scanner *p);

/* Step past the token if it comes next. For scan_expect(), it must. */
bool scan_accept(struct scanner *p, const char *token);
void scan_expect(struct scanner *p, const char *token);

/* Read the quoted string that comes next. */
struct value scan_string(struct scanner *p);

/* These return strings that last as long as the scanner. */
char *scan_copy(struct scanner *p, const char *start, size_t size);
struct value scan_concatenate(struct scanner *p, const char *first,
			      const char *second);
const char *scan_to_text(struct scanner *p, struct value value);

/*
 * Like scan_to_text(), but None is an error, as in Python. Otherwise a missing
 * parameter would match as the text "None".
 */
const char *scan_need_text(struct scanner *p, const char *where,
			   struct value value);

#endif
