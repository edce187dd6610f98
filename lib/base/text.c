#include "lib/base/text.h"

#include <ctype.h>
#include <string.h>

size_t utf8_length(const char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *byte = (const uint8_t *)text;

	if (*byte < 0x80)
		return 1;
	if (*byte < 0xc0 || *byte >= 0xf8)
		return 0;

	size_t length = *byte < 0xe0 ? 2 : *byte < 0xf0 ? 3 : 4;
	uint32_t code = *byte & (0x7fU >> length);

	for (size_t i = 1; i < length; i++) {
		if ((byte[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (byte[i] & 0x3fU);
	}
	if (code < smallest[length] || code > 0x10ffff ||
	    (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

char *utf8_put(char *out, uint32_t code)
{
	static const uint8_t lead[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

	*out++ = (char)(lead[more] | code >> 6 * more);
	for (int shift = 6 * (more - 1); shift >= 0; shift -= 6)
		*out++ = (char)(0x80 | (code >> shift & 0x3f));
	return out;
}

/* C0, DEL or C1: a terminal obeys all three. */
static bool is_control(const char *character)
{
	const uint8_t *byte = (const uint8_t *)character;

	return byte[0] < 0x20 || byte[0] == 0x7f ||
	       (byte[0] == 0xc2 && byte[1] < 0xa0);
}

void text_print(FILE *out, const char *text)
{
	while (*text) {
		size_t length = utf8_length(text);

		if (length && !is_control(text)) {
			fwrite(text, 1, length, out);
			text += length;
		} else {
			fprintf(out, "\\x%02x", (uint8_t)*text++);
		}
	}
}

void text_print_cell(FILE *out, const char *text)
{
	const bool is_number = *text == '-' && text[1] &&
			       !text[1 + strspn(text + 1, "0123456789.")];

	fputs(*text && strchr("=+-@\t\r", *text) && !is_number ? "\"'" : "\"",
	      out);
	for (; *text; text++) {
		if (*text == '"')
			putc('"', out);
		putc(*text, out);
	}
	putc('"', out);
}

char *skip_byte_order_mark(char *text)
{
	static const char mark[] = "\357\273\277";

	return starts_with(text, mark) ? text + strlen(mark) : text;
}

bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length &&
	       !strcmp(text + length - suffix_length, suffix);
}

bool scan_number(const char **text, uint64_t max, uint64_t *number)
{
	const char *start = *text;

	for (*number = 0; isdigit((uint8_t)(**text)); ++*text) {
		uint64_t digit = (uint64_t)(**text - '0');

		if (digit > max || *number > (max - digit) / 10)
			return false;
		*number = *number * 10 + digit;
	}
	return *text != start;
}

bool scan_hex(const char **text, uint64_t *number)
{
	if (**text == '0' && (*text)[1] == 'x')
		*text += 2;

	const char *start = *text;

	for (*number = 0;; ++*text) {
		const unsigned digit = (unsigned)(**text - '0');
		const unsigned letter = (unsigned)((**text | ' ') - 'a');

		if (digit > 9 && letter > 5)
			return *text != start && *text - start <= 16;
		*number = *number << 4 | (digit > 9 ? letter + 10 : digit);
	}
}

char *put_number(char *out, uint64_t number)
{
	char digits[20];
	size_t count = 0;

	do
		digits[count++] = (char)('0' + number % 10);
	while (number /= 10);
	while (count)
		*out++ = digits[--count];
	return out;
}
