#include "cmd/utrace-gather/csv.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/text.h"

enum {
	BLOCK = 32768,
	LINE_START = 80, /* three 64-bit numbers, and the start of a name */
	NUMBERS = 3,
};

/* Lines can be of any length, and only their starts matter. */
struct line {
	char start[LINE_START + 1];
	size_t length;
};

static bool is_event(const char *text)
{
	uint64_t number;

	for (int i = 0; i < NUMBERS; i++) {
		text += strspn(text, " \t");
		if (!scan_number(&text, UINT64_MAX, &number))
			return false;
		text += strspn(text, " \t");
		if (*text++ != ',')
			return false;
	}
	text += strspn(text, " \t");
	return isalpha((uint8_t)*text) || *text == '_';
}

static void end_line(struct line *line, struct csv_survey *survey)
{
	line->start[line->length] = '\0';
	if (is_event(line->start))
		survey->events++;
	else if (strstr(line->start, "frame,batch,time_ns"))
		survey->has_header = true;
	else if (line->start[strspn(line->start, " \t\r")])
		survey->has_other_text = true;
	line->length = 0;
}

static void survey_block(const char *block, size_t size, struct line *line,
			 struct csv_survey *survey)
{
	survey->bytes += size;
	survey->has_nuls |= !!memchr(block, '\0', size);
	survey->is_cut = block[size - 1] != '\n';
	for (const char *end = block + size; block < end;) {
		const char *newline =
			memchr(block, '\n', (size_t)(end - block));
		size_t length = (size_t)((newline ? newline : end) - block);

		if (length > LINE_START - line->length)
			length = LINE_START - line->length;
		memcpy(line->start + line->length, block, length);
		line->length += length;
		if (!newline)
			break;
		end_line(line, survey);
		block = newline + 1;
	}
}

bool csv_survey(const char *path, struct csv_survey *survey)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct line line = { .length = 0 };
	char block[BLOCK];
	ssize_t count;

	*survey = (struct csv_survey){ 0 };
	if (fd < 0)
		return false;
	while ((count = read(fd, block, sizeof block)) > 0)
		survey_block(block, (size_t)count, &line, survey);

	int error = errno;

	end_line(&line, survey);
	close(fd);
	errno = error;
	return !count;
}
