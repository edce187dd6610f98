/* From what V8 and the linker call code, to functions as people know them. */
#ifndef D8_V8_NAMES_H
#define D8_V8_NAMES_H

#include "cmd/d8-perf/report/profile.h"

/* An entry of a jitdump or a perf map, such as "JS:*walk /src/a.js:6:21". */
struct function function_of_code(struct names *names, const char *entry,
				 bool split_tiers);

/* A symbol of a file or of the kernel. NULL stands for all that has none. */
struct function function_of_symbol(struct names *names, const char *symbol,
				   const char *file);

#endif
