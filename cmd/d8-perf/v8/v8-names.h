/*
 * Turns the names that V8 and the linker give to code into functions of a
 * profile. Each function here interns one, and returns its index.
 */
#ifndef D8_V8_NAMES_H
#define D8_V8_NAMES_H

#include "cmd/d8-perf/v8/kinds.h"

#define UNKNOWN_FUNCTION "[unknown]"

/* Stands for the outer callers, which the kernel leaves out of a deep stack. */
#define CUT_FUNCTION "[cut stack]"

/* An entry of a jitdump or a perf map, such as "JS:*walk /src/a.js:6:21". */
uint32_t function_of_code(struct profile *profile, const char *entry,
			  bool split_tiers);

/* A symbol of a file or of the kernel. NULL stands for code without one. */
uint32_t function_of_symbol(struct profile *profile, const char *symbol,
			    const char *file);

/* A frame of V8's own profiler. Lines and columns count from 1; 0 is unknown.
 */
struct call_frame {
	const char *name, *url;
	uint32_t line, column;
};

uint32_t function_of_call_frame(struct profile *profile,
				struct call_frame frame);

/* A label in folded stacks: a name, or "NAME FILE:LINE:COLUMN". The label is
 * modified in place.
 */
uint32_t function_of_label(struct profile *profile, char *label);

/* A stand-in for a missing frame. The name is UNKNOWN_FUNCTION or CUT_FUNCTION.
 */
uint32_t function_of_placeholder(struct profile *profile, const char *name);

/* Whether a function only stands in for code without a name, as "[libc.so.6]".
 */
bool function_is_unnamed(const struct profile *profile, uint32_t function);

/* Whether a script is node's own, or the one that d8-perf preloads. */
bool file_is_runtime(const char *file);

/* Whether a function is JavaScript from any other script. */
bool function_is_in_program(const struct profile *profile, uint32_t function);

/* Intern a script's name. V8 names an ES module by a URL; this gives its path.
 */
uint32_t file_of_script(struct profile *profile, const char *name);

/* Replace each "%XX" by its byte, in place. Returns the text. */
char *url_unescape(char *url);

/* Add an entry's script to a list as V8 spells it. Returns 0 if it has none. */
uint32_t script_of_code(struct names *scripts, const char *entry);

/*
 * Whether the jitdump's line table for this entry is of machine code. For its
 * baseline compiler, V8 writes the offsets of the bytecode instead.
 */
bool code_has_machine_lines(const char *entry);

#endif
