/*
 * Parses V8's names for code, and native symbols, into functions with a name, a
 * source position and a kind.
 */
#ifndef D8_V8_NAMES_H
#define D8_V8_NAMES_H

#include "cmd/d8-perf/report/profile.h"

/*
 * Parse an entry of a jitdump or perf map, such as "JS:*walk /src/a.js:6:21".
 */
struct function function_of_code(struct names *names, const char *entry,
				 bool split_tiers);

/*
 * Parse a symbol of a file or of the kernel. A NULL symbol stands for all the
 * code in the file that has no symbol.
 */
struct function function_of_symbol(struct names *names, const char *symbol,
				   const char *file);

#endif
