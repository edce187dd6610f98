/*
 * Reads the --traces-list file, and names the result folder of each entry. The
 * list owns all of its strings.
 */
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
	char *path; /* absolute; NULL for the gather subcommand */
	size_t line;
};

struct trace_list {
	struct trace *list;
	size_t count, room;
};

/*
 * Relative entries are taken to be in the folder. Call trace_list_free() after
 * a failure too.
 */
int trace_list_read(struct trace_list *traces, const char *path,
		    const char *folder);

/* Make the list of the gather subcommand: one name, with no trace file. */
int trace_list_of_name(struct trace_list *traces, const char *name);

void trace_list_free(struct trace_list *traces);

/* The name of the result folder for an entry of a list. */
int trace_folder_name(char name[PATH_MAX], const char *entry);

/* Whether a path in the results folder is inside the folder of this entry. */
bool trace_folder_holds(const char *entry, const char *path);

/*
 * Undo what a spreadsheet or a Windows program may have done to an entry:
 * quotes, backslashes and Windows-1252. Returns a copy for the caller to free,
 * or NULL if out of memory.
 */
char *trace_respell(const char *entry);

#endif
