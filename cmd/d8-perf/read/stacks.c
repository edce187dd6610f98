#include "cmd/d8-perf/read/stacks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	CACHE_BITS = 15,
};

/* The frame of an address, for a time. Most addresses recur in many samples. */
struct cached_frame {
	uint64_t address;
	struct period period;
	uint32_t pid, frame;
};

uint32_t stacks_add_lines(struct stack_builder *b, const char *dump_path,
			  const char *name, struct line_table_place place)
{
	const struct code_lines lines = {
		names_add(&b->dump_paths, dump_path, SIZE_MAX), place,
		script_of_code(&b->scripts, name), !code_has_machine_lines(name)
	};

	if (b->scripts.failed || !array_push(&b->lines, lines)) {
		b->analysis->profile.failed = true;
		return 0;
	}
	return lines.is_baseline ? 0 : (uint32_t)b->lines.count;
}

static uint32_t add_function(struct stack_builder *b, size_t code_id)
{
	const struct code_name *code = &b->map->code_names.list[code_id];

	if (code_id == CODE_UNKNOWN)
		return function_of_placeholder(&b->analysis->profile,
					       UNKNOWN_FUNCTION);
	return code->file ? function_of_symbol(&b->analysis->profile,
					       code->name, code->file)
			  : function_of_code(&b->analysis->profile, code->name,
					     b->split_tiers);
}

static uint32_t find_function(struct stack_builder *b, uint32_t code_id)
{
	while (b->functions.count <= code_id) {
		const uint32_t function = add_function(b, b->functions.count);

		if (!array_push(&b->functions, function)) {
			b->analysis->profile.failed = true;
			return 0;
		}
	}
	return b->functions.list[code_id];
}

static void close_dump(struct stack_builder *b)
{
	if (b->open_dump && b->dump_fd >= 0)
		close(b->dump_fd);
}

/* The jitdump stays open, because the next table is most often in it too. */
static void read_table(struct stack_builder *b, const struct code_lines *lines,
		       line_table *table)
{
	if (b->open_dump != lines->dump) {
		close_dump(b);
		b->open_dump = lines->dump;
		b->dump_fd = open_plain(names_get(&b->dump_paths, lines->dump));
	}
	if (b->open_dump && b->dump_fd >= 0)
		line_table_read(
			table, b->dump_fd, lines->place, &b->analysis->profile,
			(struct table_scripts){ &b->scripts, lines->script });
}

static void read_baseline_tables(struct stack_builder *b)
{
	line_table table = { 0 };

	b->has_read_baseline = true;
	for (size_t i = 0; i < b->lines.count; i++) {
		if (!b->lines.list[i].is_baseline)
			continue;
		table.count = 0;
		read_table(b, &b->lines.list[i], &table);
		b->analysis->profile.failed |=
			!inlined_learn(&b->known, &table);
	}
	free(table.list);
}

static const struct line_start *find_line(struct stack_builder *b,
					  const struct location *location)
{
	if (!location->lines)
		return NULL;

	struct code_lines *lines = &b->lines.list[location->lines - 1];

	if (!lines->is_read) {
		lines->is_read = true;
		read_table(b, lines, &lines->table);
		if (!b->has_read_baseline)
			read_baseline_tables(b);
		inlined_correct(&b->known, &lines->table);
	}
	return line_table_find(&lines->table, location->offset);
}

/* Code that V8 compiled again has the same positions, and so shares frames. */
static uint32_t intern_frame(struct stack_builder *b, uint32_t function,
			     const struct line_start *start)
{
	struct analysis *analysis = b->analysis;

	if (!start)
		return profile_intern_frame(&b->analysis->profile, function, 0);

	const struct position position = { start->file, start->line,
					   start->column };
	uint64_t key = key_of_pair(function, position.file) * GOLDEN_RATIO +
		       key_of_pair(position.column, position.line);
	uint32_t frame;

	/* Where two frames have one hash, the later takes the next key. */
	for (; (frame = hash_get(&b->frames, key)); key++)
		if (analysis->profile.frames.list[frame].function == function &&
		    !memcmp(&analysis->positions.list[frame], &position,
			    sizeof position))
			return frame;
	frame = analysis_add_frame(analysis, function, position);
	analysis->profile.failed |= frame && !hash_set(&b->frames, key, frame);
	return frame;
}

static void fill_cache(struct stack_builder *b, struct cached_frame *cached,
		       uint32_t pid, uint64_t address, uint64_t time)
{
	*cached = (struct cached_frame){ address, { 0, UINT64_MAX }, pid };

	const struct location location =
		addrmap_find(b->map, pid, address, time, &cached->period);
	const uint32_t function = find_function(b, location.code_id);

	cached->frame = intern_frame(b, function, find_line(b, &location));
}

HOT uint32_t find_frame(struct stack_builder *b, uint32_t pid, uint64_t address,
			uint64_t time)
{
	struct cached_frame *cached =
		&b->cache[(address + pid) * GOLDEN_RATIO >> (64 - CACHE_BITS)];

	if (cached->address != address || cached->pid != pid ||
	    time < cached->period.from || time >= cached->period.until)
		fill_cache(b, cached, pid, address, time);
	return cached->frame;
}

/* Fill in the frames, the leaf first, and return their number. */
static size_t find_frames(struct stack_builder *b,
			  const struct perf_record *record,
			  uint32_t frames[CHAIN_MAX])
{
	const struct perf_sample *sample = &record->sample;
	const uint32_t unknown = find_function(b, CODE_UNKNOWN);
	uint32_t pid = sample->in_kernel ? KERNEL_PID : record->pid;
	size_t depth = 0;
	bool is_caller = false;

	for (size_t i = 0; i < sample->depth; i++) {
		const uint64_t entry = sample->chain[i];

		if (entry >= PERF_CONTEXT_MAX) {
			pid = entry == PERF_CONTEXT_USER ? record->pid
							 : KERNEL_PID;
			is_caller = false;
			continue;
		}
		/* A return address is past its call, maybe on the next line. */
		frames[depth++] =
			find_frame(b, pid, entry - is_caller, record->time);
		is_caller = true;
	}
	/* Code without frame pointers leaves junk at the outer end of a chain.
	 */
	while (depth > 1 &&
	       b->analysis->profile.frames.list[frames[depth - 1]].function ==
		       unknown)
		depth--;
	if (!depth)
		frames[depth++] = find_frame(
			b, sample->in_kernel ? KERNEL_PID : record->pid,
			sample->address, record->time);
	else if (depth == b->stack_limit)
		frames[depth++] = profile_intern_frame(
			&b->analysis->profile,
			function_of_placeholder(&b->analysis->profile,
						CUT_FUNCTION),
			0);
	return depth;
}

int stacks_begin(struct stack_builder *b)
{
	b->cache = calloc(1 << CACHE_BITS, sizeof *b->cache);
	return b->cache ? addrmap_seal(b->map) : fail_memory();
}

uint32_t stacks_build(struct stack_builder *b, const struct perf_record *record)
{
	uint32_t frames[CHAIN_MAX], stack = 0;
	size_t depth = find_frames(b, record, frames);

	/* A stack mostly starts as the one before did, which saves the search.
	 */
	for (uint32_t *last = b->last_path; depth--; stack = *last++) {
		const struct profile_stack *known =
			&b->analysis->profile.stacks.list[*last];

		if (!*last || known->caller != stack ||
		    known->frame != frames[depth])
			*last = profile_intern_stack(&b->analysis->profile,
						     stack, frames[depth]);
	}
	return stack;
}

void stacks_free(struct stack_builder *builder)
{
	while (builder->lines.count)
		free(builder->lines.list[--builder->lines.count].table.list);
	close_dump(builder);
	free(builder->cache);
	free(builder->lines.list);
	free(builder->functions.list);
	hash_free(&builder->frames);
	names_free(&builder->dump_paths);
	names_free(&builder->scripts);
	inlined_free(&builder->known);
}
