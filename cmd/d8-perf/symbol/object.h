/* An object is one mapped program or library, or the kernel, with its symbol
 * table. */
#ifndef D8_OBJECT_H
#define D8_OBJECT_H

#include <elf.h>

#include "lib/base/array.h"

/*
 * The path that perf gives the kernel. In the kernel's mapping record, the name
 * of a symbol follows it, and the record's offset is that symbol's address.
 */
#define KERNEL_NAME "[kernel.kallsyms]"

enum {
	BUILD_ID_MAX = 20, /* bytes */
};

/* A build id in hexadecimal, or "" if there is none. */
struct build_id {
	char text[2 * BUILD_ID_MAX + 1];
};

struct build_id build_id_of(const void *bytes, size_t size);

struct symbol {
	uint64_t address;
	uint32_t size;	  /* 0 means that it reaches to the next symbol */
	uint32_t code_id; /* in the address map; 0 until a sample falls here */
	const char *name;
};

/* To make one, zero it and set its path. The first search loads its symbols. */
struct object {
	const char *path;
	struct build_id id;
	ARRAY(Elf64_Phdr) segments; /* the executable ones */
	ARRAY(struct symbol) symbols;
	bool saved;  /* the recording's .symbols file lists this object */
	bool loaded; /* this machine's symbols are added, and all are sorted */
	bool failed; /* memory ran out */
	char *strings;		  /* the names of the loaded symbols */
	uint32_t unnamed_code_id; /* for addresses that no symbol covers */

	/* For the kernel: a symbol, and its address during the recording. */
	struct symbol reference;
};

void object_add(struct object *object, struct symbol symbol);
void object_free(struct object *object);

#endif
