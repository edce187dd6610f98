#include "cmd/d8-perf/v8/log-line.h"

#include <string.h>

#include "lib/base/text.h"

enum {
	HIGH_SURROGATE = 0xd800,
	LOW_SURROGATE = 0xdc00,
	SURROGATE_BITS = 10,
	UTF8_MAX = 4,
};

char *log_line_read(log_line *line, FILE *in)
{
	line->count = 0;
	for (int c; (c = getc_unlocked(in)) != EOF;) {
		if (!array_reserve(line, 2))
			return NULL;
		if (c == '\n') {
			line->list[line->count] = '\0';
			return line->list;
		}
		if (c != '\r' && line->count < LOG_LINE_MAX)
			line->list[line->count++] = (char)c;
	}
	return NULL;
}

char *log_field(char **text)
{
	char *field = *text;

	*text = strchrnul(field, ',');
	if (**text)
		*(*text)++ = '\0';
	return field;
}

uint64_t log_decimal(char **text)
{
	const char *field = log_field(text);
	uint64_t number;

	return scan_number(&field, UINT64_MAX, &number) ? number : 0;
}

uint64_t log_address(char **text)
{
	const char *field = log_field(text);
	uint64_t number;

	return scan_hex(&field, &number) ? number : 0;
}

uint32_t log_unit(const char **field)
{
	const char *at = *field;

	if (*at != '\\' || !at[1])
		return (uint8_t) * (*field)++;

	const size_t count = at[1] == 'x' ? 2 : at[1] == 'u' ? 4 : 0;
	char digits[5] = "";
	const char *rest = strncat(digits, at + 2, count);
	uint64_t unit;

	*field += 2 + strlen(digits);
	if (scan_hex(&rest, &unit))
		return (uint32_t)unit;
	return at[1] == 'n' ? '\n' : (uint8_t)at[1];
}

void log_decode(char *out, size_t size, const char *field)
{
	for (const char *end = out + size - UTF8_MAX; *field && out < end;) {
		/* A function's name is UTF-8 already, and has no escapes. */
		if (*field != '\\') {
			*out++ = *field++;
			continue;
		}

		uint32_t code = log_unit(&field);

		if (code >= HIGH_SURROGATE && code < LOW_SURROGATE && *field)
			code = 0x10000 +
			       ((code - HIGH_SURROGATE) << SURROGATE_BITS) +
			       log_unit(&field) % (1 << SURROGATE_BITS);
		out = utf8_put(out, code);
	}
	*out = '\0';
}
