/* The values of a filter, and what can be done with them. */
#ifndef UTRACE_VALUE_H
#define UTRACE_VALUE_H

#include "lib/base/base.h"

enum value_type {
	VALUE_NONE,
	VALUE_TRUTH,
	VALUE_INTEGER,
	VALUE_FLOAT,
	VALUE_TEXT,
};

/* A number or a truth that is a parameter has its text too. */
struct value {
	enum value_type type;
	double number;
	const char *text;
};

struct value value_truth(bool truth);
struct value value_text(const char *text);

/* The number or the truth that a text spells, or else the text. */
struct value value_guess(const char *text);

bool value_is_true(struct value value);

/* False if it is no number, and spells none. */
bool value_make_number(struct value *value);

/* As Python's str() has it, in the buffer if need be. */
const char *value_spell(struct value value, char buffer[32]);

enum order {
	ORDER_LESS = 1,
	ORDER_SAME = 2,
	ORDER_MORE = 4,
	ORDER_APART = 8, /* they differ, and have no order */
};

/* Beside a number, a text counts as the number that it spells. */
enum order value_compare(struct value a, struct value b);

/*
 * The operation is its character; 'f' is // and 'p' is **. Returns what is
 * wrong, or NULL.
 */
const char *value_calculate(struct value *a, char sign, struct value b);

#endif
