/*
 * A growing list of strings, for argument and environment vectors. The list
 * owns its strings. A zeroed one is empty.
 *
 * Running out of memory is remembered, so build the whole list and then ask
 * strvec_check() once.
 */
#ifndef STRVEC_H
#define STRVEC_H

#include "lib/base/base.h"

struct strvec {
	const char **list; /* null-terminated, or NULL while empty */
	size_t count, room;
	bool failed;
};

void strvec_add(struct strvec *strvec, const char *format, ...) PRINTF(2, 3);
void strvec_add_all(struct strvec *strvec, const char *const *list);
int strvec_check(const struct strvec *strvec);
void strvec_free(struct strvec *strvec);

/* The list as one would type it into a shell. NULL if out of memory. */
char *argv_quote(const char *const *list);

/* Print a command that we run as a note, or show one for the user to paste. */
void argv_note(const char *const *list);
void argv_show(const char *const *list);

#endif
