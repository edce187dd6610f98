/* The symbols of the files that a program mapped, and of the kernel. */
#ifndef D8_SYMBOLS_H
#define D8_SYMBOLS_H

#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/symbol/cancel.h"

struct symbol {
	uint64_t address;
	uint32_t size;	   /* 0 is as far as the next */
	uint32_t function; /* in the profile; 0 until a sample falls here */
	const char *name;
};

/* A stretch of a file that is code, and its address in the symbols' terms. */
struct segment {
	uint64_t offset, size, address;
};

/* A zeroed one with a path is ready. It is read when it is first searched. */
struct object {
	const char *path;
	struct build_id id;
	ARRAY(struct segment) segments;
	ARRAY(struct symbol) symbols;
	bool saved;  /* symbols came with the recording */
	bool loaded; /* and this machine's have been added */
	bool failed; /* for lack of memory */
	char *strings;

	/* For the kernel: a symbol that has to be where it was. */
	struct symbol landmark;
};

/*
 * The symbol at an offset in the file, or at an address in the kernel; or NULL.
 * The folder may hold debug files. If loading is cancelled, nothing is found.
 */
struct symbol *object_find(struct object *object, uint64_t offset,
			   const char *folder, struct cancel *cancel);
void object_add(struct object *object, struct symbol symbol);
void object_free(struct object *object);

#endif
