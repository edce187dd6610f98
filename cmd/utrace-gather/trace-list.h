/* The list of traces to replay. It owns all of its strings. */
#ifndef UTRACE_TRACE_LIST_H
#define UTRACE_TRACE_LIST_H

#include <limits.h>

#include "lib/base/base.h"

enum {
	LIST_BYTES_MAX = 16 << 20,
	LIST_TRACES_MAX = 20000,
};

struct trace {
	char *name; /* of its result folder */
	char *path; /* absolute; NULL when the command needs none */
	size_t line;
};

struct trace_list {
	struct trace *traces;
	size_t count;
};

/* Entries are relative to the folder. Free the list after a failure too. */
int list_read(struct trace_list *list, const char *path, const char *folder);

/* A list of one, with no file. */
int list_of_name(struct trace_list *list, const char *name);

void list_free(struct trace_list *list);

/* The name of the result folder for an entry of a list. */
int list_name_result(char name[PATH_MAX], const char *entry);

/*
 * Undo what a spreadsheet or a Windows program may have made of an entry.
 * Returns a copy for the caller to free, or NULL if out of memory.
 */
char *list_respell(const char *entry);

#endif
