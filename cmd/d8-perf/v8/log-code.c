#include "cmd/d8-perf/v8/log-code.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/v8/log-line.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/text.h"

enum {
	CODE_SIZE_MAX = 256 << 20,
	INLINED_MAX = 1024, /* calls in one piece of code */
	LINE_SEPARATOR = 0x2028,
	PARAGRAPH_SEPARATOR = 0x2029,
};

/* A run of elements in one of the arrays of struct log_code. */
struct slice {
	uint32_t first, count;
};

struct logged_code {
	uint32_t entry, size, script;
	uint32_t function; /* 0 until the code is sampled */
	struct slice positions;
	char tier;
};

struct logged_position {
	uint32_t code_offset;
	uint32_t script_offset; /* in UTF-16 units */
	uint32_t frame;		/* 0 until it is sampled */
};

struct logged_script {
	struct slice line_starts;
};

/* The numbers count from 1, and 0 stands for none. */
struct source_position {
	uint32_t offset, inlined_call;
};

/* A call that V8 inlined: where the call is, and which function it calls. */
struct inlined_call {
	struct source_position position;
	uint32_t function;
};

struct inlining {
	struct inlined_call calls[INLINED_MAX];
	bool is_in_same_script[INLINED_MAX]; /* for each function */
	uint32_t call_count;
};

static void check_memory(const struct log_code *list, bool ok)
{
	list->analysis->profile.failed |= !ok;
}

static void place_code(struct log_code *list, uint32_t number, uint64_t address,
		       uint64_t line_number)
{
	const struct range range = {
		.value = number - 1,
		.start = address,
		.end = address + list->codes.list[number - 1].size,
		.time = line_number,
	};

	check_memory(list, ranges_add(&list->ranges, range) &&
				   hash_set(&list->code_at, address, number));
}

/* TAG,KIND,TIME,ADDRESS,SIZE,NAME, and for a function ,ADDRESS,TIER. */
static void add_creation(struct log_code *list, char *text,
			 uint64_t line_number)
{
	const char *tag = log_field(&text);
	char name[2 * PATH_MAX], entry[sizeof name + 64];

	log_field(&text);
	log_field(&text);

	const uint64_t address = log_address(&text), size = log_decimal(&text);

	log_decode(name, sizeof name, log_field(&text));
	list->last_function = log_address(&text);
	snprintf(entry, sizeof entry, "%.32s:%.3s%s", tag, text, name);
	if (size > CODE_SIZE_MAX)
		return;

	const struct logged_code code = { names_add(&list->entries, entry,
						    SIZE_MAX),
					  (uint32_t)size, .tier = *text };

	if (code.entry && array_push(&list->codes, code))
		place_code(list, (uint32_t)list->codes.count, address,
			   line_number);
	else
		check_memory(list, false);
}

/* ID,URL,TEXT. Only the places at which the lines start are kept. */
static void add_script(struct log_code *list, char *text)
{
	const uint64_t id = log_decimal(&text);
	const uint32_t first = (uint32_t)list->line_starts.count;
	bool ok = array_push(&list->line_starts, 0);
	uint32_t offset = 0;

	log_field(&text);
	for (const char *source = text; ok && *source;) {
		const uint32_t unit = log_unit(&source);

		offset++;
		if (unit == '\n' || unit == LINE_SEPARATOR ||
		    unit == PARAGRAPH_SEPARATOR ||
		    (unit == '\r' && !starts_with(source, "\\n")))
			ok = array_push(&list->line_starts, offset);
	}

	const struct logged_script script = {
		{ first, (uint32_t)list->line_starts.count - first }
	};

	check_memory(list, ok && array_push(&list->scripts, script) &&
				   hash_set(&list->script_by_id, id,
					    (uint32_t)list->scripts.count));
}

/* If the letter is next, step past it and return its number plus 1; else 0. */
static uint32_t scan_tagged(const char **text, char letter)
{
	uint64_t number;

	if (**text != letter)
		return 0;
	++*text;
	if (scan_number(text, INT32_MAX, &number))
		return (uint32_t)number + 1;
	*text += strspn(*text, "-0123456789");
	return 0;
}

static struct source_position scan_position(const char **text)
{
	const uint32_t offset = scan_tagged(text, 'O');

	return (struct source_position){ offset, scan_tagged(text, 'I') };
}

/* The calls are "F0O12F1O7I0", and the functions "S0x1230S0x4560". */
static void read_inlining(struct inlining *inlining,
			  const struct log_code *list, uint32_t script,
			  const char *calls, const char *functions)
{
	uint64_t address;

	for (inlining->call_count = 0;
	     *calls == 'F' && inlining->call_count < INLINED_MAX;) {
		struct inlined_call *call =
			&inlining->calls[inlining->call_count++];

		call->function = scan_tagged(&calls, 'F');
		call->position = scan_position(&calls);
	}
	memset(inlining->is_in_same_script, 0, INLINED_MAX);
	for (size_t i = 0; i < INLINED_MAX && *functions++ == 'S' &&
			   scan_hex(&functions, &address);
	     i++)
		inlining->is_in_same_script[i] =
			hash_get(&list->script_of_function, address) == script;
}

/* Code that was inlined from another script takes the place of its call. */
static uint32_t offset_in_own_script(const struct inlining *inlining,
				     struct source_position position)
{
	/* A call is listed after the call that it was inlined into. */
	for (uint32_t limit = inlining->call_count; position.inlined_call;) {
		if (position.inlined_call > limit)
			return 0;
		limit = position.inlined_call - 1;

		const struct inlined_call *call = &inlining->calls[limit];

		if (!call->function ||
		    (call->function <= INLINED_MAX &&
		     inlining->is_in_same_script[call->function - 1]))
			break;
		position = call->position;
	}
	return position.offset;
}

/* ADDRESS,SCRIPT,START,END,POSITIONS,CALLS,FUNCTIONS; a position is "C4O9I0".
 */
static void add_positions(struct log_code *list, char *text)
{
	const uint32_t number = hash_get(&list->code_at, log_address(&text));
	const uint32_t script =
		hash_get(&list->script_by_id, log_decimal(&text));
	struct inlining inlining;

	if (!number || !script)
		return;
	log_field(&text);
	log_field(&text);

	const char *table = log_field(&text), *calls = log_field(&text);
	struct logged_code *code = &list->codes.list[number - 1];

	check_memory(list, hash_set(&list->script_of_function,
				    list->last_function, script));
	read_inlining(&inlining, list, script, calls, text);
	code->script = script;
	code->positions = (struct slice){ (uint32_t)list->positions.count };
	for (uint32_t start; (start = scan_tagged(&table, 'C'));) {
		const uint32_t offset =
			offset_in_own_script(&inlining, scan_position(&table));
		const struct logged_position position = { start - 1,
							  offset - 1 };

		if (offset && array_push(&list->positions, position))
			code->positions.count++;
		else
			check_memory(list, !offset);
	}
}

/* The garbage collector moves both code and functions. */
static void add_move(struct log_code *list, bool is_code, char *text,
		     uint64_t line_number)
{
	const uint32_t value =
		hash_get(is_code ? &list->code_at : &list->script_of_function,
			 log_address(&text));
	const uint64_t to = log_address(&text);

	if (value && is_code)
		place_code(list, value, to, line_number);
	else if (value)
		check_memory(list,
			     hash_set(&list->script_of_function, to, value));
}

void log_code_add(struct log_code *list, const char *event, char *text,
		  uint64_t line_number)
{
	if (!strcmp(event, "code-creation"))
		add_creation(list, text, line_number);
	else if (!strcmp(event, "code-source-info"))
		add_positions(list, text);
	else if (!strcmp(event, "script-source"))
		add_script(list, text);
	else if (!strcmp(event, "code-move") || !strcmp(event, "sfi-move"))
		add_move(list, *event == 'c', text, line_number);
}

void log_code_seal(struct log_code *list)
{
	ranges_seal(&list->ranges);
}

/*
 * Count the elements of a slice whose first member, a uint32_t by which they
 * are sorted, is at most the key.
 */
static uint32_t count_up_to(const void *array, size_t size, struct slice slice,
			    uint64_t key)
{
	uint32_t low = 0, high = slice.count;

	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;
		const void *element =
			(const char *)array + (slice.first + middle) * size;

		if (*(const uint32_t *)element <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static uint32_t add_frame(const struct log_code *list,
			  const struct logged_code *code, uint32_t offset)
{
	const struct slice starts =
		list->scripts.list[code->script - 1].line_starts;
	const uint32_t line = count_up_to(list->line_starts.list,
					  sizeof(uint32_t), starts, offset);

	return analysis_add_frame(
		list->analysis, code->function,
		(struct position){
			list->analysis->profile.functions.list[code->function]
				.file,
			line,
			offset + 1 -
				list->line_starts
					.list[starts.first + line - 1] });
}

uint32_t log_code_find(struct log_code *list, uint64_t address,
		       uint64_t line_number, bool is_caller)
{
	struct profile *profile = &list->analysis->profile;
	const struct range *range = ranges_find(
		&list->ranges, 0, address, line_number, &(struct period){ 0 });

	if (!range)
		return 0;

	struct logged_code *code = &list->codes.list[range->value];
	/* A return address is past its call, but a bytecode's is at the call.
	 */
	const uint32_t count = count_up_to(
		list->positions.list, sizeof *list->positions.list,
		code->positions,
		address - range->start - (is_caller && code->tier != '~'));

	if (!code->function)
		code->function = function_of_code(
			profile, names_get(&list->entries, code->entry),
			list->split_tiers);
	if (!count)
		return profile_intern_frame(profile, code->function, 0);

	struct logged_position *position =
		&list->positions.list[code->positions.first + count - 1];

	if (!position->frame)
		position->frame =
			add_frame(list, code, position->script_offset);
	return position->frame;
}

void log_code_free(struct log_code *list)
{
	names_free(&list->entries);
	free(list->codes.list);
	free(list->positions.list);
	free(list->scripts.list);
	free(list->line_starts.list);
	free(list->ranges.list);
	hash_free(&list->code_at);
	hash_free(&list->script_by_id);
	hash_free(&list->script_of_function);
}
