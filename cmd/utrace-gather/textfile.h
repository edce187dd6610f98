/* A small text file as an editor saved it, whichever editor that was. */
#ifndef UTRACE_TEXTFILE_H
#define UTRACE_TEXTFILE_H

enum {
	TEXTFILE_MAX = 16 << 20,
};

/*
 * The text, for the caller to free, or NULL. UTF-16 becomes UTF-8 and loses
 * its byte order mark; all other bytes stay as they are.
 */
char *textfile_read(const char *path);

/* A copy in UTF-8 of text in Windows' Latin-1, or NULL. */
char *textfile_from_latin1(const char *text);

#endif
