#include "cmd/utrace-gather/compare/filter/value.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define WHOLE_MAX 0x1p63

struct value value_bool(bool truth)
{
	return (struct value){ VALUE_BOOL, truth };
}

struct value value_text(const char *text)
{
	return (struct value){ VALUE_TEXT, .text = text };
}

struct value value_parse(const char *text)
{
	char *end;
	const double number = strtod(text, &end);

	if (!strcasecmp(text, "true") || !strcasecmp(text, "false"))
		return (struct value){ VALUE_BOOL, (*text | ' ') == 't', text };
	if (end == text || end[strspn(end, " \n")] || !isfinite(number))
		return value_text(text);
	return (struct value){ strpbrk(text, "xX") || !strpbrk(text, ".eE")
				       ? VALUE_INTEGER
				       : VALUE_FLOAT,
			       number, text };
}

bool value_is_true(struct value value)
{
	return value.type == VALUE_TEXT ? *value.text : value.number != 0;
}

bool value_make_number(struct value *value)
{
	if (value->text)
		*value = value_parse(value->text);
	return value->type != VALUE_NONE && value->type != VALUE_TEXT;
}

const char *value_to_text(struct value value, char buffer[32])
{
	const bool is_whole = value.number == floor(value.number) &&
			      fabs(value.number) < 1e20;

	if (value.text)
		return value.text;
	if (value.type < VALUE_INTEGER)
		return value.type == VALUE_NONE ? "None"
		       : value.number != 0	? "True"
						: "False";
	snprintf(buffer, 32, "%.*g%s", is_whole ? 20 : 15, value.number,
		 is_whole && value.type == VALUE_FLOAT ? ".0" : "");
	return buffer;
}

enum order value_compare(struct value a, struct value b)
{
	if (a.text && b.text &&
	    (a.type == VALUE_TEXT || b.type == VALUE_TEXT)) {
		const int order = strcmp(a.text, b.text);

		return order < 0 ? ORDER_LESS
		       : order	 ? ORDER_GREATER
				 : ORDER_EQUAL;
	}
	if (!value_make_number(&a) || !value_make_number(&b))
		return a.type == b.type && a.type == VALUE_NONE
			       ? ORDER_EQUAL
			       : ORDER_UNORDERED;
	return a.number < b.number   ? ORDER_LESS
	       : a.number > b.number ? ORDER_GREATER
				     : ORDER_EQUAL;
}

static double raise_to(double base, double exponent)
{
	double power = 1;

	for (uint64_t bits = (uint64_t)fabs(exponent); bits; bits /= 2) {
		if (bits % 2)
			power *= base;
		base *= base;
	}
	return exponent < 0 ? 1 / power : power;
}

static bool is_whole(struct value value)
{
	return value.type != VALUE_FLOAT && fabs(value.number) < WHOLE_MAX;
}

const char *value_calculate(struct value *a, char sign, struct value b)
{
	if (!value_make_number(a) || !value_make_number(&b))
		return "this operator needs numbers";

	const double x = a->number, y = b.number;

	if (strchr("/f%", sign) && y == 0)
		return "division by zero";
	if (strchr("p&|", sign) &&
	    (!is_whole(b) || (sign != 'p' && !is_whole(*a))))
		return "this operator needs a whole number";

	const bool is_float = a->type == VALUE_FLOAT || b.type == VALUE_FLOAT ||
			      sign == '/' || (sign == 'p' && y < 0);

	*a = (struct value){ is_float ? VALUE_FLOAT : VALUE_INTEGER };
	switch (sign) {
	case '+':
		a->number = x + y;
		break;
	case '-':
		a->number = x - y;
		break;
	case '*':
		a->number = x * y;
		break;
	case '/':
		a->number = x / y;
		break;
	case 'f':
		a->number = floor(x / y);
		break;
	case '%':
		a->number = x - y * floor(x / y);
		break;
	case 'p':
		a->number = raise_to(x, y);
		break;
	default:
		a->number = (double)(sign == '&' ? (int64_t)x & (int64_t)y
						 : (int64_t)x | (int64_t)y);
	}
	return isfinite(a->number) ? NULL : "the number is too large";
}
