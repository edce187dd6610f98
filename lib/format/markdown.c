#include "lib/format/markdown.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

/* In bytes. GitHub refuses a comment of over 65,536 characters. */
enum {
	BODY_MAX = 50000,
	PROBLEMS_MAX = 10000,
	SPAN_MAX = 1000,
};

int markdown_open(struct markdown *markdown, const char *path)
{
	if (outfile_offer(&markdown->file, path))
		return STATUS_FAILURE;
	if (path)
		markdown->body =
			open_memstream(&markdown->text, &markdown->size);
	return path && !markdown->body ? fail_memory() : 0;
}

FILE *markdown_plain_body(struct markdown *markdown)
{
	markdown->is_plain = true;
	putc('\n', markdown->body);
	return markdown->body;
}

/*
 * Text with backticks goes between pairs of them, and so must not keep a pair
 * itself. In a table a bar needs a backslash, which another would cancel.
 */
static void print_span(FILE *out, const char *text, bool in_table)
{
	const bool is_padded = !*text || strchr(text, '`');
	const char *at = text;

	fputs(is_padded ? "`` " : "`", out);
	while (*at && at - text < SPAN_MAX) {
		const size_t length = utf8_length(at);
		char character[5] = "";

		memcpy(character, at, length ? length : 1);
		if (in_table && *at == '|')
			putc('\\', out);
		if (starts_with(at, "``") ||
		    (in_table && starts_with(at, "\\|")))
			fprintf(out, "\\x%02x", *at);
		else
			text_print(out, character);
		at += strlen(character);
	}
	fprintf(out, "%s%s", *at ? "..." : "", is_padded ? " ``" : "`");
}

void markdown_print_text(FILE *out, const char *text)
{
	print_span(out, text, false);
}

void markdown_print_cell(FILE *out, const char *text)
{
	print_span(out, text, true);
}

void markdown_print_paragraph(FILE *out, const char *label, const char *text)
{
	fprintf(out, "\n%s", label);
	markdown_print_text(out, text);
	putc('\n', out);
}

/* Copy as many whole lines as there is room for. */
static void copy_lines(FILE *out, const char *text, const char *end, int indent,
		       long room)
{
	while (text < end) {
		const int length = (int)strcspn(text, "\n");

		room -= indent + length + 1;
		if (room < 0) {
			fputs("\n*The rest is cut to fit a comment.*\n", out);
			break;
		}
		fprintf(out, "%*s%.*s\n", length ? indent : 0, "", length,
			text);
		text += length + 1;
	}
}

int markdown_save(struct markdown *markdown, int outcome)
{
	FILE *const body = markdown->body, *const out = markdown->file.stream;

	if (!body)
		return 0;

	const long body_size = ftell(body);

	for (const struct problem_line *p = message_problems(); p->text; p++)
		markdown_print_paragraph(
			body, p->is_error ? "Error: " : "Warning: ", p->text);
	if (fflush(body) || ferror(body) || !markdown->text)
		return fail_memory();

	const char *const problems = markdown->text + body_size;

	fprintf(out, "# %s\n", message_applet());
	if (outcome)
		fprintf(out,
			"\nThe run failed or was stopped, with exit status %d.\n",
			outcome < 0 ? STATUS_SIGNAL - outcome : outcome);
	copy_lines(out, markdown->text, problems, markdown->is_plain ? 4 : 0,
		   BODY_MAX);
	copy_lines(out, problems, markdown->text + markdown->size, 0,
		   PROBLEMS_MAX);
	return outfile_commit(&markdown->file);
}

void markdown_close(struct markdown *markdown)
{
	if (markdown->body)
		fclose(markdown->body);
	free(markdown->text);
	outfile_discard(&markdown->file);
}
