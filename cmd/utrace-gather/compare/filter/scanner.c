#include "cmd/utrace-gather/compare/filter/scanner.h"

#include <stdarg.h>
#include <string.h>

#include "cmd/utrace-gather/word.h"
#include "lib/base/text.h"

void scan_start(struct scanner *p, const char *filter,
		const struct params *params)
{
	/* This runs for every event, so do not clear the large text storage. */
	memset(p, 0, offsetof(struct scanner, texts));
	p->texts[sizeof p->texts - 1] = '\0';
	p->filter = p->at = filter;
	p->params = params;
	if (strlen(filter) > FILTER_LENGTH_MAX)
		scan_fail(p, filter + FILTER_LENGTH_MAX,
			  "the filter is longer than %d bytes",
			  FILTER_LENGTH_MAX);
}

struct value scan_fail(struct scanner *p, const char *where, const char *format,
		       ...)
{
	va_list args;

	if (!p->result.column) {
		va_start(args, format);
		vsnprintf(p->result.problem, sizeof p->result.problem, format,
			  args);
		va_end(args);
		p->result.column = 1;
		for (const char *c = p->filter; c < where; c++)
			p->result.column += (*c & 0xc0) != 0x80;
	}
	p->at = strchr(p->at, '\0');
	p->params = NULL;
	return (struct value){ VALUE_NONE };
}

const char *scan_position(struct scanner *p)
{
	return p->at += strspn(p->at, " \t\r\n");
}

bool scan_accept(struct scanner *p, const char *token)
{
	const size_t length = strlen(token);

	if (!starts_with(scan_position(p), token) ||
	    (is_word_character(*token) && is_word_character(p->at[length])))
		return false;
	p->at += length;
	return true;
}

void scan_expect(struct scanner *p, const char *token)
{
	if (!scan_accept(p, token))
		scan_fail(p, p->at, "expected '%s'", token);
}

char *scan_copy(struct scanner *p, const char *start, size_t size)
{
	char *text = p->texts + p->used;

	if (size >= sizeof p->texts - p->used - 1) {
		scan_fail(p, p->at, "the strings in this filter are too long");
		size = 0;
	}
	*(char *)mempcpy(text, start, size) = '\0';
	p->used += size + !!size;
	return size ? text : p->texts + sizeof p->texts - 1;
}

struct value scan_string(struct scanner *p)
{
	const char *const quote = p->at, *end = quote + 1;

	for (; *end && *end != *quote; end++)
		end += *end == '\\' && end[1];
	if (!*end)
		return scan_fail(p, quote, "this quote is not closed");
	p->at = end + 1;

	char *const text = scan_copy(p, quote + 1, (size_t)(end - quote - 1)),
		    *out = text;

	for (const char *c = text; *c; c++) {
		const bool escapes = *c == '\\' && strchr("\\'\"nt", c[1]);

		c += escapes;
		*out++ = (char)(!escapes    ? *c
				: *c == 'n' ? '\n'
				: *c == 't' ? '\t'
					    : *c);
	}
	*out = '\0';
	return value_text(text);
}

const char *scan_to_text(struct scanner *p, struct value value)
{
	char buffer[32];
	const char *text = value_to_text(value, buffer);

	return text == buffer ? scan_copy(p, buffer, strlen(buffer)) : text;
}

const char *scan_need_text(struct scanner *p, const char *where,
			   struct value value)
{
	if (p->params && value.type == VALUE_NONE)
		scan_fail(p, where, "None is not a string");
	return scan_to_text(p, value);
}

struct value scan_concatenate(struct scanner *p, const char *first,
			      const char *second)
{
	const char *text = scan_copy(p, first, strlen(first));

	if (!*text)
		return value_text(second);
	/* Overwrite the NUL of the first string with the second string. */
	p->used--;
	scan_copy(p, second, strlen(second));
	p->used += !*second;
	return value_text(text);
}
