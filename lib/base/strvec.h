/*
 * A growing list of strings, for argument and environment vectors. The list
 * owns its strings. A zeroed one is empty.
 *
 * Running out of memory is remembered, so build the whole list and then ask
 * words_check() once.
 */
#ifndef WORDS_H
#define WORDS_H

#include "lib/base.h"

struct words {
	const char **list; /* null-terminated, or NULL while empty */
	size_t count;
	bool failed;
};

void words_add(struct words *words, const char *format, ...) PRINTF(2, 3);
void words_add_all(struct words *words, const char *const *list);
int words_check(const struct words *words);
void words_free(struct words *words);

/* The list as one would type it into a shell. NULL if out of memory. */
char *words_quote(const char *const *list);

/* Show a command that we run, as a note, or one for the user to paste. */
void words_note(const char *const *list);
void words_show(const char *const *list);

#endif
