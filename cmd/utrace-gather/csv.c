#include "cmd/utrace-gather/csv.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/utrace-gather/word.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define BOM "\xef\xbb\xbf"
#define CONTEXT "ctx="

bool csv_open(struct csv *csv, const char *path)
{
	*csv = (struct csv){ open_plain(path) };
	if (csv->fd < 0)
		return false;
	csv->next = csv->end = csv->buffer = calloc(CSV_LINE_MAX + 1, 1);
	if (!csv->buffer)
		close(csv->fd);
	return csv->buffer;
}

bool csv_close(struct csv *csv)
{
	csv->seen.unusable += csv->pending_lines;
	free(csv->buffer);
	close(csv->fd);
	errno = csv->error;
	return !csv->error;
}

/*
 * The first line decides how lines end. In a file with line feeds, a carriage
 * return may be part of a label.
 */
static bool starts_with_cr_line(const char *text)
{
	text += strcspn(text, "\r\n");
	return *text == '\r' && text[strspn(text, "\r")] != '\n';
}

static bool refill(struct csv *csv)
{
	size_t kept = (size_t)(csv->end - csv->next);

	if (kept == CSV_LINE_MAX) {
		csv->seen.has_long_line = csv->skips_line = true;
		kept = 0;
	}
	memmove(csv->buffer, csv->next, kept);

	const ssize_t count =
		read(csv->fd, csv->buffer + kept, CSV_LINE_MAX - kept);
	const size_t size = count > 0 ? (size_t)count : 0;

	csv->error = count < 0 ? errno : 0;
	csv->next = csv->buffer;
	csv->end = csv->buffer + kept + size;
	*csv->end = '\0';
	if (!csv->seen.bytes)
		csv->has_cr_endings = starts_with_cr_line(csv->buffer);
	for (char *c = csv->buffer; csv->has_cr_endings && c < csv->end; c++)
		if (*c == '\r')
			*c = '\n';
	csv->seen.bytes += size;
	return size;
}

/*
 * Returns the end of the next line, or NULL at the end of the file. The same
 * search finds NUL bytes, which make the line unusable.
 */
static char *find_line_end(struct csv *csv, bool *has_nul)
{
	do {
		char *end = csv->next;

		while ((end = strchrnul(end, '\n')) < csv->end && !*end) {
			csv->seen.has_nuls = *has_nul = true;
			while (end < csv->end && !*end)
				end++;
		}
		if (end < csv->end)
			return end;
	} while (refill(csv));
	csv->seen.is_cut |= csv->next < csv->end || csv->skips_line;
	return csv->next < csv->end || csv->skips_line ? csv->end : NULL;
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static bool is_digit(char c)
{
	return (unsigned)(c - '0') < 10;
}

static const char *skip_blanks(const char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/*
 * Each take_ function steps past a field and its comma. It returns NULL if the
 * field is not there, or if it was given NULL.
 */
static const char *take_comma(const char *text)
{
	text = skip_blanks(text);
	return *text == ',' ? text + 1 : NULL;
}

static const char *take_number(const char *text, uint64_t *number)
{
	const char *const start = text = text ? skip_blanks(text) : "";
	uint64_t value = 0;

	while (is_digit(*text))
		value = 10 * value + (uint64_t)(*text++ - '0');
	*number = value;
	return text > start && text - start <= 20 ? take_comma(text) : NULL;
}

static const char *take_name(const char *text, struct row *row)
{
	const char *const start = text = text ? skip_blanks(text) : "";

	while (is_word_character(*text))
		text++;
	row->name = start;
	row->name_size = (size_t)(text - start);
	return row->name_size && !is_digit(*start) ? take_comma(text) : NULL;
}

/* Returns where the parameters start, or NULL if the line is not a row. */
static const char *parse_start(const char *line, struct row *row)
{
	uint64_t batch;

	line = take_number(take_number(line, &row->frame), &batch);
	return take_name(take_number(line, &row->time), row);
}

/*
 * Mesa's blank line may split a row before its parameters. Try the saved
 * fragment and this line together, and return where the parameters start.
 */
static const char *join_split_start(struct csv *csv, const char *line,
				    const char *end, struct row *row)
{
	const size_t kept = csv->fragment_size, length = (size_t)(end - line);
	const size_t added =
		length < CSV_START_MAX ? length : CSV_START_MAX - 1;

	csv->fragment_size = 0;
	if (!is_digit(csv->fragment[kept - 1]) || strchr(csv->fragment, ','))
		if (parse_start(line, row))
			return NULL;
	*(char *)mempcpy(csv->fragment + kept, line, added) = '\0';

	const char *params = parse_start(csv->fragment, row);

	csv->pending_lines -= params && csv->pending_lines;
	return params ? line + (params - (csv->fragment + kept)) : NULL;
}

/*
 * Recent Mesa mixes the rows of several devices, and ends each row with ctx=N.
 * Returns the digits of N, or NULL.
 */
static const char *find_context(const char *params, const char *end)
{
	while (end > params && is_digit(end[-1]))
		end--;
	if (end - params < (ptrdiff_t)strlen(CONTEXT) || end[-1] != '=')
		return NULL;

	const char *key = end - strlen(CONTEXT);

	return starts_with(key, CONTEXT) &&
			       (key == params || !is_word_character(key[-1]))
		       ? end
		       : NULL;
}

static uint64_t offset_of(const struct csv *csv, const char *at)
{
	return csv->seen.bytes - (uint64_t)(csv->end - at);
}

static bool take_row(struct csv *csv, const char *line, const char *end,
		     bool is_whole)
{
	struct row row = { .device = csv->row.device };
	const char *params = csv->fragment_size
				     ? join_split_start(csv, line, end, &row)
				     : NULL;

	if (!params)
		params = parse_start(line, &row);
	if (!params || params > end || (!is_whole && end[-1] != ','))
		return false;

	const char *digits = find_context(params, end);
	uint64_t device;

	if (digits && scan_number(&digits, UINT32_MAX, &device))
		row.device = (uint32_t)device;
	row.params.offset = offset_of(csv, params) & EXTENT_OFFSET_MASK;
	row.params.size = (size_t)(end - params) & EXTENT_SIZE_MASK;
	csv->row = row;
	csv->has_row = true;
	csv->seen.events++;
	csv->seen.unusable += csv->pending_lines;
	csv->pending_lines = 0;
	return true;
}

static void add_pending_line(struct csv *csv)
{
	if (!csv->seen.unusable && !csv->pending_lines)
		csv->seen.first_unusable = csv->seen.lines;
	csv->pending_lines++;
}

/* Whether the line can be the rest of the previous row's parameters. */
static bool may_continue_row(const struct csv *csv, const char *line,
			     const char *end)
{
	uint64_t number;

	/* A line that starts with a frame and a batch is a damaged row. */
	if (!csv->has_row || take_number(take_number(line, &number), &number))
		return false;
	if (end[-1] == ',')
		return true;
	/*
	 * Parameters have no final comma in Gallium drivers, nor after ctx=N.
	 */
	return !csv->seen.is_cut && (find_context(line, end) ||
				     (!csv->row.params.size &&
				      memchr(line, '=', (size_t)(end - line))));
}

static bool take_other_line(struct csv *csv, const char *line, const char *end)
{
	const uint64_t size = offset_of(csv, end) - csv->row.params.offset;
	const size_t length = (size_t)(end - line);
	const bool may_be_fragment = is_digit(*line) &&
				     length < CSV_START_MAX &&
				     !memchr(line, '=', length);

	if (memmem(line, length, "frame,batch,time_ns",
		   strlen("frame,batch,time_ns"))) {
		csv->seen.has_header = true;
		csv->row.device += csv->has_row;
		csv->has_row = false;
	} else if (may_be_fragment) {
		*(char *)mempcpy(csv->fragment, line,
				 csv->fragment_size = length) = '\0';
		add_pending_line(csv);
	} else if (may_continue_row(csv, line, end) && size <= CSV_LINE_MAX) {
		csv->row.params.size = size & EXTENT_SIZE_MASK;
		csv->pending_lines = 0;
		return csv->row.is_continued = true;
	} else {
		add_pending_line(csv);
	}
	return false;
}

bool csv_next(struct csv *csv)
{
	for (;;) {
		bool has_nul = false;
		char *end = find_line_end(csv, &has_nul);
		const char *line = csv->next;

		if (!end)
			return false;

		const bool is_whole = end < csv->end;

		csv->next = end + is_whole;
		csv->seen.lines++;
		if (has_nul || csv->skips_line) {
			add_pending_line(csv);
			csv->fragment_size = 0;
			csv->skips_line = csv->has_row = false;
			continue;
		}
		if (*line == BOM[0] && starts_with(line, BOM))
			line += strlen(BOM);
		while (end > line && is_blank(end[-1]))
			end--;
		if (end > line && (take_row(csv, line, end, is_whole) ||
				   take_other_line(csv, line, end)))
			return true;
	}
}

bool csv_scan(const char *path, struct csv_stats *stats)
{
	struct csv csv;

	*stats = (struct csv_stats){ 0 };
	if (!csv_open(&csv, path))
		return false;
	while (csv_next(&csv))
		;

	const bool is_read = csv_close(&csv);

	*stats = csv.seen;
	return is_read;
}

const char *csv_explain(const struct csv_stats *stats)
{
	if (!stats->bytes)
		return "it is empty, as after an abort";
	if (stats->has_nuls)
		return "it has NUL bytes, as UTF-16 does, or after two processes wrote at once";
	if (stats->has_long_line)
		return "it has a line of over 256 KiB";
	if (stats->is_cut && stats->lines > 1 &&
	    stats->first_unusable == stats->lines)
		return "it is cut short, as after an abort";
	if (stats->unusable)
		return "a row starts with FRAME,BATCH,TIME,NAME, as Mesa writes it; did a spreadsheet, an editor or another process write to it?";
	return "the driver wrote no events";
}
