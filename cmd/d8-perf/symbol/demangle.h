/*
 * C++ symbols of the Itanium ABI, as names short enough for a profile: what
 * c++filt -p prints, with <> for every list of template arguments and without
 * a clone's suffix. An expression in a printed type is shown as "...".
 *
 * A symbol may hold any bytes, and so may its name. Nothing is allocated,
 * and the limits are at least twice what any symbol of node or LLVM needs.
 */
#ifndef D8_DEMANGLE_H
#define D8_DEMANGLE_H

#include "lib/base/base.h"

enum {
	DEMANGLE_DEPTH_MAX = 256, /* rules of the grammar, one within another */
	DEMANGLE_SUBSTITUTIONS_MAX = 1024,
	DEMANGLE_READ_MAX = 1 << 17, /* bytes, counting those read again */
};

/*
 * False if the symbol is not mangled, not understood or past a limit, or if
 * out runs short, which it may with a few bytes to spare. What is then in out
 * is of no use. Like c++filt -p, it does not look past the outermost name.
 */
bool demangle(const char *symbol, char *out, size_t size);

#endif
