/* Turns the addresses of a sample's call chain into a stack of a profile. */
#ifndef D8_STACKS_H
#define D8_STACKS_H

#include "cmd/d8-perf/read/analysis.h"
#include "cmd/d8-perf/read/inlined.h"
#include "cmd/d8-perf/symbol/addrmap.h"
#include "lib/proc/perf-record.h"

enum {
	CHAIN_MAX = 8192, /* more frames than a record has room for */
};

/* The line table of some code. It is read when the code is first sampled. */
struct code_lines {
	uint32_t dump; /* its jitdump's path, as a number in dump_paths */
	struct line_table_place place;
	uint32_t script; /* that of its function, as a number in scripts */
	bool is_baseline, is_read;
	line_table table;
};

/* To make one, zero it and set the first four members. */
struct stack_builder {
	struct analysis *analysis; /* its profile remembers a lack of memory */
	struct addrmap *map;
	bool split_tiers;
	uint32_t stack_limit; /* a chain this long has been cut */

	ARRAY(uint32_t) functions; /* for each code id of the map */
	ARRAY(struct code_lines) lines;
	struct names dump_paths, scripts;
	uint32_t open_dump; /* a number in dump_paths, or 0 */
	int dump_fd;
	struct known_positions known;
	bool has_read_baseline;
	struct hash frames; /* those that have a position, by a hash of it */
	struct cached_frame *cache; /* by a hash of the pid and the address */
	uint32_t last_path[CHAIN_MAX]; /* the last stack built at each depth */
};

/*
 * Note the line table of the code with V8's name. Returns the number for that
 * code's range.offset, which is 0 if the table does not describe its
 * instructions.
 */
uint32_t stacks_add_lines(struct stack_builder *builder, const char *dump_path,
			  const char *name, struct line_table_place place);

/* Seal the map, once it is complete. Stacks can be built after this. */
int stacks_begin(struct stack_builder *builder);

uint32_t stacks_build(struct stack_builder *builder,
		      const struct perf_record *record);
void stacks_free(struct stack_builder *builder);

#endif
