#include "lib/proc/child-output.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"

enum {
	TAIL_LINES = 12,
};

static bool open_terminal(int ends[2])
{
	const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
	char name[32];

	ends[0] = posix_openpt(flags);
	if (ends[0] < 0)
		return false;
	if (!unlockpt(ends[0]) && !ptsname_r(ends[0], name, sizeof name)) {
		ends[1] = open(name, flags);
		if (ends[1] >= 0)
			return true;
	}
	close(ends[0]);
	return false;
}

int child_output_open(struct child_output *output, bool terminal)
{
	int ends[2];

	output->terminal = terminal && open_terminal(ends);
	if (!output->terminal && pipe2(ends, O_CLOEXEC))
		return -1;
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	output->fd = ends[0];
	return ends[1];
}

void child_output_close(struct child_output *output)
{
	if (output->fd >= 0)
		close(output->fd);
	output->fd = -1;
}

static void drop_oldest(struct child_output *output)
{
	size_t excess = output->length - OUTPUT_TAIL;

	memmove(output->tail, output->tail + excess, OUTPUT_TAIL);
	output->length = OUTPUT_TAIL;
	output->cut = output->cut > excess ? output->cut - excess : 0;
}

bool child_output_read(struct child_output *output)
{
	if (output->fd < 0)
		return false;
	if (output->length > OUTPUT_TAIL)
		drop_oldest(output);

	char *space = output->tail + output->length;
	ssize_t count = read(output->fd, space, OUTPUT_TAIL);

	if (count <= 0) {
		/* A pseudo-terminal says EIO where a pipe says end of file. */
		if (!count || errno != EAGAIN)
			child_output_close(output);
		return false;
	}
	output->length += (size_t)count;
	output->total += (size_t)count;
	if (output->echo) {
		progress_erase();
		fwrite(space, 1, (size_t)count, stderr);
		fflush(stderr);
	}
	return true;
}

static bool ends_line(char c)
{
	return c == '\n' || c == '\r';
}

/* Copy a line without its escape sequences, and with blanks for NUL and tab. */
static const char *copy_plain(char *out, const char *start, const char *end)
{
	char *next = out;

	for (const char *c = start; c < end; c++) {
		if (*c == '\033' && c + 1 < end && c[1] == '[') {
			for (c += 2; c + 1 < end && !isalpha((uint8_t)*c);)
				c++;
		} else if (*c == '\0' || *c == '\t') {
			*next++ = ' ';
		} else {
			*next++ = *c;
		}
	}
	*next = '\0';
	return out;
}

/* Step over the line at *position, and the line ends before it. */
static size_t skip_line(const struct child_output *output, size_t *position)
{
	while (*position < output->length && ends_line(output->tail[*position]))
		++*position;

	size_t start = *position;

	while (*position < output->length &&
	       !ends_line(output->tail[*position]))
		++*position;
	return start;
}

/* Where the last count lines start. */
static size_t find_last_lines(const struct child_output *output, int count)
{
	size_t start = output->length;

	while (count--) {
		while (start && ends_line(output->tail[start - 1]))
			start--;
		while (start && !ends_line(output->tail[start - 1]))
			start--;
	}
	return start;
}

const char *child_output_next_line(struct child_output *output)
{
	size_t end = output->cut, start = skip_line(output, &end);

	if (start == end || (end == output->length && output->fd >= 0))
		return NULL;
	output->cut = end;
	return copy_plain(output->line, output->tail + start,
			  output->tail + end);
}

const char *child_output_last_line(struct child_output *output)
{
	size_t end = find_last_lines(output, 1),
	       start = skip_line(output, &end);

	return copy_plain(output->line, output->tail + start,
			  output->tail + end);
}

void child_output_print_tail(const struct child_output *output)
{
	char line[sizeof output->line];
	size_t end = find_last_lines(output, TAIL_LINES);

	while (!output->echo && end < output->length) {
		size_t start = skip_line(output, &end);

		if (*copy_plain(line, output->tail + start, output->tail + end))
			report(stderr, "  | %s", line);
	}
}
