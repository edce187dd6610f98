/*
 * The file of --markdown, which is short enough for a pull request's comment.
 * It has the applet's name, the body, and the run's warnings and errors.
 *
 * A zeroed struct is closed.
 */
#ifndef MARKDOWN_H
#define MARKDOWN_H

#include "lib/base/outfile.h"

struct markdown {
	FILE *body; /* NULL if no file was asked for */
	struct outfile file;
	char *text;
	size_t size;
	bool is_plain;
};

/* The path may be NULL for no file, or "-" for stdout. */
int markdown_open(struct markdown *markdown, const char *path);

/* Return the body, and have all of it shown verbatim, as a block of code. */
FILE *markdown_plain_body(struct markdown *markdown);

/*
 * Print untrusted text as a code span. Backslashes would not do: a forge still
 * turns an escaped @name, #1 or :name: into a mention, a link or a picture.
 */
void markdown_print_text(FILE *out, const char *text);

/* The same inside a table. */
void markdown_print_cell(FILE *out, const char *text);

/* The label is Markdown, and the text is untrusted. */
void markdown_print_paragraph(FILE *out, const char *label, const char *text);

/* An outcome other than 0, as an applet returns it, is stated at the top. */
int markdown_save(struct markdown *markdown, int outcome);

/* Free the body, and delete the file unless it was saved. */
void markdown_close(struct markdown *markdown);

#endif
