/*
 * Demangles C++ symbols of the Itanium ABI into names short enough for a
 * profile: what c++filt -p prints, with <> for every list of template arguments
 * and without a clone's suffix. An expression in a printed type is shown as
 * "...".
 *
 * A symbol may hold any bytes, and so may its name. Nothing is
 * allocated, and the limits are at least twice what any symbol of node or LLVM
 * needs.
 */
#ifndef D8_DEMANGLE_H
#define D8_DEMANGLE_H

#include "lib/base/base.h"

enum {
	DEMANGLE_DEPTH_MAX = 256, /* nested rules of the grammar */
	DEMANGLE_SUBSTITUTIONS_MAX = 1024,
	DEMANGLE_READ_MAX = 1 << 17, /* bytes, counting those read again */
};

/*
 * Returns false if the symbol is not mangled, is not understood or exceeds a
 * limit, or if out is too small or within a few bytes of that. The contents of
 * out are then undefined. Like c++filt -p, this ignores whatever follows the
 * outermost name.
 */
bool demangle(const char *symbol, char *out, size_t size);

#endif
