/*
 * The Python functions, frames and stacks of a trace, each stored once. Events
 * and statistics name a stack by its index here. Stack 0 means "not known".
 */
#ifndef GIL_STACK_TABLE_H
#define GIL_STACK_TABLE_H

#include "lib/profile/profile.h"

enum {
	STACKS_MAX = 1 << 18, /* of one recording, counting each caller's too */
	STACK_DEPTH_MAX = 512, /* the innermost frames are kept */
	CODE_NAME_SIZE = 512,  /* of a function's name, and of its file's */
};

/* A stack is charged to its innermost frame of the highest kind. */
enum code_kind {
	CODE_LIBRARY, /* the standard library */
	CODE_PACKAGE, /* installed packages, which may be the whole application
		       */
	CODE_OWN,
};

enum stack_flaw {
	STACK_WHOLE,
	STACK_CUT,  /* it was too deep, or the table was full */
	STACK_TORN, /* it changed under every attempt to read it */
	STACK_FLAWS,
};

struct stack_table {
	struct profile profile; /* it has no samples */
	struct names suffixes;	/* of the files' paths, from each slash on */
	struct hash suffix_files;
};

/* A lack of memory is remembered in the profile. */
void stack_table_init(struct stack_table *table);
void stack_table_free(struct stack_table *table);

uint32_t stack_table_add_function(struct stack_table *table, const char *name,
				  const char *file, uint32_t first_line);

struct frame_text {
	char text[256];
};

/*
 * "NAME (FILE:LINE)", with the function's first line if the frame's is 0. The
 * file has as many folders as tell it from the others that are known so far.
 */
struct frame_text stack_table_describe(const struct stack_table *table,
				       struct profile_frame frame);

#endif
