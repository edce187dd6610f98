/*
 * The code that V8's log lists: where each piece was at each line of the log,
 * and which place in a script each of its instructions came from. Add all
 * lines, seal the list, and then search it.
 */
#ifndef D8_LOG_CODE_H
#define D8_LOG_CODE_H

#include "cmd/d8-perf/read/analysis.h"
#include "cmd/d8-perf/symbol/ranges.h"

/* To make one, zero it and set the first two members. */
struct log_code {
	struct analysis *analysis; /* its profile remembers a lack of memory */
	bool split_tiers;

	struct names entries; /* as a jitdump has them: "JS:*f /a.js:1:2" */
	ARRAY(struct logged_code) codes;
	ARRAY(struct logged_position) positions;
	ARRAY(struct logged_script) scripts;
	ARRAY(uint32_t) line_starts;
	range_set ranges;
	/* The values of these count from 1. */
	struct hash code_at, script_by_id, script_of_function;
	uint64_t last_function; /* the address of the latest code's function */
};

/* Learn from a line of the log, if it is about code. The text is overwritten.
 */
void log_code_add(struct log_code *list, const char *event, char *text,
		  uint64_t line_number);
void log_code_seal(struct log_code *list);

/* The frame of an address at that line of the log, or 0 if no code was there.
 */
uint32_t log_code_find(struct log_code *list, uint64_t address,
		       uint64_t line_number, bool is_caller);
void log_code_free(struct log_code *list);

#endif
