#include "lib/format/json-reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

enum {
	HIGH_SURROGATE = 0xd800,
	LOW_SURROGATE = 0xdc00,
	SURROGATE_BITS = 0x3ff,
	REPLACEMENT = 0xfffd,
};

struct json_reader json_reader_open(char *text)
{
	return (struct json_reader){ .start = text,
				     .at = skip_byte_order_mark(text) };
}

bool json_read_fail(struct json_reader *r, const char *fault)
{
	if (!r->fault)
		r->fault = fault;
	return false;
}

static bool expected(struct json_reader *r, const char *fault)
{
	return json_read_fail(r, *r->at ? fault : "it is cut short");
}

/* The next character that is not white space, or NUL after a fault. */
static char peek(struct json_reader *r)
{
	if (r->fault)
		return '\0';
	r->at += strspn(r->at, " \t\r\n");
	return *r->at;
}

static bool take(struct json_reader *r, char wanted)
{
	const bool found = peek(r) == wanted;

	r->at += found;
	return found;
}

bool json_read_open(struct json_reader *r, char bracket)
{
	if (!take(r, bracket))
		return expected(r, bracket == '{' ? "an object was expected"
						  : "an array was expected");
	r->is_first = true;
	return ++r->depth <= JSON_DEPTH_MAX ||
	       json_read_fail(r, "it is nested over 200 deep");
}

static bool read_next(struct json_reader *r, char closing)
{
	const bool is_first = r->is_first;

	r->is_first = false;
	if (take(r, closing)) {
		r->depth--;
		return false;
	}
	return !r->fault && (is_first || take(r, ',') ||
			     expected(r, "a comma was expected"));
}

bool json_read_member(struct json_reader *r, const char **key)
{
	if (!read_next(r, '}'))
		return false;
	*key = json_read_string(r);
	return take(r, ':') || expected(r, "a colon was expected");
}

bool json_read_element(struct json_reader *r)
{
	return read_next(r, ']');
}

double json_read_number(struct json_reader *r)
{
	const bool is_negative = peek(r) == '-';

	if (r->fault || !isdigit((uint8_t)r->at[is_negative]))
		return expected(r, "a number was expected");
	return strtod(r->at, &r->at);
}

int64_t json_read_integer(struct json_reader *r, int64_t min, int64_t max)
{
	const double number = json_read_number(r);

	if (number >= (double)min && number <= (double)max && number < 0x1p63)
		return (int64_t)number;
	return json_read_fail(r, "a number is out of range");
}

/* Read "\uXXXX", or return false and stay. */
static bool read_code_unit(struct json_reader *r, uint32_t *unit)
{
	char digits[5] = "";

	if (!starts_with(r->at, "\\u"))
		return false;
	strncat(digits, r->at + 2, 4);
	if (strspn(digits, "0123456789abcdefABCDEF") != 4)
		return false;
	*unit = (uint32_t)strtoul(digits, NULL, 16);
	r->at += strlen("\\uXXXX");
	return true;
}

static bool is_surrogate(uint32_t unit, uint32_t kind)
{
	return (unit & ~(uint32_t)SURROGATE_BITS) == kind;
}

static uint32_t read_escape(struct json_reader *r)
{
	static const char letters[] = "\"\\/bfnrt",
			  meanings[] = "\"\\/\b\f\n\r\t";
	const char *letter = r->at[1] ? strchr(letters, r->at[1]) : NULL;
	uint32_t unit, low;

	if (letter) {
		r->at += 2;
		return (uint8_t)meanings[letter - letters];
	}
	if (!read_code_unit(r, &unit))
		return json_read_fail(r, "a string has a bad escape");

	char *const after = r->at;

	if (is_surrogate(unit, HIGH_SURROGATE) && read_code_unit(r, &low) &&
	    is_surrogate(low, LOW_SURROGATE))
		return 0x10000 +
		       ((unit & SURROGATE_BITS) << 10 | (low & SURROGATE_BITS));
	r->at = after;
	return !unit || is_surrogate(unit, HIGH_SURROGATE) ||
			       is_surrogate(unit, LOW_SURROGATE)
		       ? REPLACEMENT
		       : unit;
}

/* No escape is shorter than what it stands for, so out never passes r->at. */
const char *json_read_string(struct json_reader *r)
{
	if (!take(r, '"')) {
		expected(r, "a string was expected");
		return "";
	}

	char *const text = r->at, *out = text;

	while (!r->fault && *r->at && *r->at != '"')
		if (*r->at == '\\')
			out = utf8_put(out, read_escape(r));
		else
			*out++ = *r->at++;
	if (!take(r, '"')) {
		json_read_fail(r, "it is cut short");
		return "";
	}
	*out = '\0';
	return text;
}

static bool take_word(struct json_reader *r, const char *word)
{
	if (r->fault || !starts_with(r->at, word))
		return false;
	r->at += strlen(word);
	return true;
}

bool json_read_null(struct json_reader *r)
{
	return peek(r) && take_word(r, "null");
}

/* NOLINTNEXTLINE(misc-no-recursion): JSON_DEPTH_MAX bounds it. */
void json_read_skip(struct json_reader *r)
{
	const char first = peek(r);
	const char *key;

	if (first == '{' || first == '[') {
		json_read_open(r, first);
		while (first == '{' ? json_read_member(r, &key)
				    : json_read_element(r))
			json_read_skip(r);
	} else if (first == '"') {
		json_read_string(r);
	} else if (!take_word(r, "true") && !take_word(r, "false") &&
		   !take_word(r, "null")) {
		json_read_number(r);
	}
}

bool json_read_end(struct json_reader *r)
{
	return peek(r) ? json_read_fail(r, "more text follows its end")
		       : !r->fault;
}
