#include "cmd/utrace-gather/textfile.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

enum {
	BYTE_ORDER_MARK = 0xfeff,
	HIGH_SURROGATE = 0xd800,
	LOW_SURROGATE = 0xdc00,
	SURROGATE_BITS = 0x3ff,
};

enum encoding {
	BYTES,
	UTF16_LITTLE,
	UTF16_BIG,
};

char *textfile_from_latin1(const char *text)
{
	/* Windows has letters and dashes where Latin-1 has controls. */
	static const uint16_t from_0x80[32] = {
		0x20ac, 0x0081, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021,
		0x02c6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008d, 0x017d, 0x008f,
		0x0090, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
		0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0x009d, 0x017e, 0x0178,
	};
	char *copy = malloc(3 * strlen(text) + 1), *end = copy;

	if (!copy)
		return NULL;
	for (const uint8_t *byte = (const uint8_t *)text; *byte; byte++)
		end = utf8_put(end, *byte >= 0x80 && *byte < 0xa0
					    ? from_0x80[*byte - 0x80]
					    : *byte);
	*end = '\0';
	return copy;
}

/* Without a mark, go by which half of the first ASCII character is zero. */
static enum encoding guess_encoding(const uint8_t *bytes, size_t size)
{
	const uint8_t *zero = memchr(bytes, 0, size);

	if (size >= 2 && (bytes[0] | bytes[1] << 8) == BYTE_ORDER_MARK)
		return UTF16_LITTLE;
	if (size >= 2 && (bytes[0] << 8 | bytes[1]) == BYTE_ORDER_MARK)
		return UTF16_BIG;
	if (!zero || zero - bytes > 1 || size % 2)
		return BYTES;
	return zero == bytes ? UTF16_BIG : UTF16_LITTLE;
}

static size_t decode_utf16(char *text, const uint8_t *bytes, size_t size,
			   bool big)
{
	uint32_t high = 0;
	char *end = text;

	for (size_t i = 0; i + 1 < size; i += 2) {
		uint32_t unit =
			(uint32_t)(bytes[i + big] | bytes[i + !big] << 8);
		uint32_t kind = unit & ~(uint32_t)SURROGATE_BITS;

		if (kind == HIGH_SURROGATE)
			high = unit & SURROGATE_BITS;
		else if (kind == LOW_SURROGATE)
			end = utf8_put(end,
				       0x10000 + (high << 10 |
						  (unit & SURROGATE_BITS)));
		else if (unit != BYTE_ORDER_MARK)
			end = utf8_put(end, unit);
	}
	return (size_t)(end - text);
}

static char *decode(const char *path, const uint8_t *bytes, size_t size)
{
	enum encoding encoding = guess_encoding(bytes, size);
	char *text = malloc(2 * size + 1);

	if (!text) {
		fail_memory();
		return NULL;
	}
	if (encoding == BYTES)
		memcpy(text, bytes, size);
	else
		size = decode_utf16(text, bytes, size, encoding == UTF16_BIG);
	text[size] = '\0';
	if (strlen(text) == size)
		return text;
	fail("%s has NUL bytes; save it as plain text, in UTF-8", path);
	free(text);
	return NULL;
}

char *textfile_read(const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file) {
		fail("cannot read %s: %m", path);
		return NULL;
	}

	/* It may be a pipe, of unknown size. Pages cost nothing until used. */
	uint8_t *bytes = malloc(TEXTFILE_MAX + 1);
	size_t size = bytes ? fread(bytes, 1, TEXTFILE_MAX + 1, file) : 0;
	char *text = NULL;

	if (!bytes || ferror(file))
		fail("cannot read %s: %m", path);
	else if (size > TEXTFILE_MAX)
		fail("%s is over %d MiB; is it a list?", path,
		     TEXTFILE_MAX >> 20);
	else
		text = decode(path, bytes, size);
	free(bytes);
	fclose(file);
	return text;
}
