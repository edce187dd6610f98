/*
 * The values of a filter, with their conversions, comparisons and arithmetic.
 */
#ifndef UTRACE_VALUE_H
#define UTRACE_VALUE_H

#include "lib/base/base.h"

enum value_type {
	VALUE_NONE,
	VALUE_BOOL,
	VALUE_INTEGER,
	VALUE_FLOAT,
	VALUE_TEXT,
};

/* A number or boolean that came from a parameter keeps its text too. */
struct value {
	enum value_type type;
	double number;
	const char *text;
};

struct value value_bool(bool truth);
struct value value_text(const char *text);

/* Parse a text as a number or a boolean. Any other text stays text. */
struct value value_parse(const char *text);

bool value_is_true(struct value value);

/* Convert a value to a number. Returns false if that is not possible. */
bool value_make_number(struct value *value);

/* Format a value as Python's str() does. The result may be in the buffer. */
const char *value_to_text(struct value value, char buffer[32]);

enum order {
	ORDER_LESS = 1,
	ORDER_EQUAL = 2,
	ORDER_GREATER = 4,
	ORDER_UNORDERED = 8, /* unequal, and neither less nor greater */
};

/* A text that is compared with a number is first converted to a number. */
enum order value_compare(struct value a, struct value b);

/*
 * Replace a by "a SIGN b", where 'f' stands for // and 'p' for **. Returns an
 * error message, or NULL.
 */
const char *value_calculate(struct value *a, char sign, struct value b);

#endif
