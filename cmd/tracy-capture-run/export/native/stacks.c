#include "cmd/tracy-capture-run/export/native/stacks.h"

#include <stdlib.h>

#include "cmd/tracy-capture-run/read/callstacks.h"

/* A frame's id is the low 62 bits of its address, or this bit and a number. */
#define SCRIPT_FRAME (UINT64_C(1) << 62)
#define ADDRESS_MASK (SCRIPT_FRAME - 1)

enum {
	STACKS_MAX = (1 << 24) - 1,
};

struct PACKED frame_record {
	uint64_t id;
	uint8_t subframes;
	struct uint24 image;
};

/* The function of a frame, or one that was inlined into it. */
struct PACKED subframe_record {
	struct uint24 name, file;
	uint32_t line;
	uint64_t symbol;
};

struct PACKED symbol_record {
	uint64_t address;
	struct uint24 name, file;
	uint32_t line;
	struct uint24 image, call_file;
	uint32_t call_line;
	uint8_t is_inline;
	struct uint24 size;
};

static uint64_t address_of(uint64_t id)
{
	return id | (id << 2 & ~ADDRESS_MASK);
}

bool frame_is_in_kernel(uint64_t id)
{
	return address_of(id) >> 63;
}

static struct uint24 add_text(struct trace *t, struct tail text)
{
	return to_uint24(trace_string(t, text.bytes, text.size));
}

/* The place of a symbol's definition is the answer to a query of its own. */
static void add_symbol(struct trace *t, struct stacks *s,
		       const struct stack_frame *frame, bool is_inline)
{
	struct answer answer = answer_find(t, QUERY_SYMBOL, frame->symbol);

	if (!answer.size || hash_get(&s->known_symbols, frame->symbol))
		return;

	struct symbol_record record = { .address = frame->symbol,
					.file = to_uint24(STRING_UNKNOWN),
					.call_line = frame->line,
					.is_inline = is_inline,
					.size = to_uint24(frame->symbol_size) };

	record.name = add_text(t, frame->function);
	record.image = add_text(t, frame->image);
	record.call_file = add_text(t, frame->file);
	for (struct item item; answer_next(t, &answer, &item);)
		if (item.type->role == ROLE_TEXT)
			record.file = add_text(t, item_tail(&item));
		else if (item.type->role == ROLE_SYMBOL)
			record.line = read32(item.bytes + AT_FIRST);
	spill_check(&t->spill, hash_set(&s->known_symbols, frame->symbol, 1));
	s->symbol_counts[is_inline]++;
	spool_write(&t->spill, &s->symbols, &record, sizeof record);
}

static void add_named_frame(struct trace *t, struct stacks *s, uint64_t id,
			    uint32_t name, uint32_t file, uint32_t line)
{
	spool_push(&t->spill, &s->frames, struct frame_record, id, 1);
	spool_push(&t->spill, &s->frames, struct subframe_record,
		   to_uint24(name), to_uint24(file), line);
}

static void add_frame(struct trace *t, struct stacks *s, uint64_t id)
{
	struct stack_frame frames[UINT8_MAX];
	const size_t count =
		address_frames(t->recording, t->answers, address_of(id), frames,
			       LENGTH(frames));

	if (!count) {
		add_named_frame(t, s, id, STRING_UNKNOWN, STRING_UNKNOWN, 0);
		return;
	}

	const struct uint24 image = add_text(t, frames->image);
	const uint64_t pair[] = { frames->address, frames->symbol };

	spool_push(&t->spill, &s->frames, struct frame_record, id,
		   (uint8_t)count, image);
	spool_write(&t->spill, &s->frame_symbols, pair, sizeof pair);
	for (size_t i = 0; i < count; i++) {
		const struct uint24 name = add_text(t, frames[i].function);
		const struct uint24 file = add_text(t, frames[i].file);

		spool_push(&t->spill, &s->frames, struct subframe_record, name,
			   file, frames[i].line, frames[i].symbol);
		add_symbol(t, s, &frames[i], i + 1 < count);
	}
}

void native_stacks_note(struct trace *t, struct stacks *s,
			const struct item *item)
{
	const struct tail tail = item_tail(item);

	s->pending.count = 0;
	for (size_t at = 0; at + 8 <= tail.size; at += 8)
		spill_check(
			&t->spill,
			array_push(&s->pending,
				   read64((const uint8_t *)tail.bytes + at) &
					   ADDRESS_MASK));
}

/* Read a text with a 16-bit length. Returns 0 if it would pass the end. */
static uint32_t take_string(struct trace *t, const uint8_t *bytes, size_t size,
			    size_t *at)
{
	if (*at + 2 > size || *at + 2 + read16(bytes + *at) > size)
		return 0;

	const size_t length = read16(bytes + *at);

	*at += 2 + length;
	return trace_string(t, (const char *)bytes + *at - length, length);
}

/* After a count, each frame has a line, a function and a file. */
void native_stacks_note_script(struct trace *t, struct stacks *s,
			       const struct item *item)
{
	const struct tail tail = item_tail(item);
	const uint8_t *const bytes = (const uint8_t *)tail.bytes;
	frame_ids ids = { 0 };

	for (size_t start = 1, at; start < tail.size; start = at) {
		at = start + sizeof(uint32_t);

		const uint32_t name = take_string(t, bytes, tail.size, &at);
		const uint32_t file = take_string(t, bytes, tail.size, &at);

		if (!file)
			break;

		const uint64_t hash = hash_bytes(0, bytes + start, at - start);
		uint32_t number = hash_get(&s->script_frames, hash);

		if (!number) {
			number = (uint32_t)s->script_frames.count + 1;
			spill_check(&t->spill,
				    hash_set(&s->script_frames, hash, number));
			add_named_frame(t, s, SCRIPT_FRAME | number, name, file,
					read32(bytes + start));
		}
		spill_check(&t->spill, array_push(&ids, SCRIPT_FRAME | number));
	}
	native_stacks_move_pending(t, s, &ids);
	free(s->pending.list);
	s->pending = ids;
}

void native_stacks_move_pending(struct trace *t, struct stacks *s,
				frame_ids *to)
{
	for (size_t i = 0; i < s->pending.count && to->count < UINT16_MAX; i++)
		spill_check(&t->spill, array_push(to, s->pending.list[i]));
	s->pending.count = 0;
}

uint32_t native_stacks_add(struct trace *t, struct stacks *s,
			   const frame_ids *ids)
{
	const size_t size = ids->count * sizeof *ids->list;
	const uint64_t hash = hash_bytes(0, ids->list, size);
	const uint32_t known = hash_get(&s->by_hash, hash);

	if (known || !size)
		return known;
	if (s->count == STACKS_MAX) {
		t->omitted[OMITTED_STACK]++;
		return 0;
	}

	const uint16_t depth = (uint16_t)ids->count;

	spool_write(&t->spill, &s->stacks, &depth, sizeof depth);
	spool_write(&t->spill, &s->stacks, ids->list, size);
	for (size_t i = 0; i < ids->count; i++)
		if (!(ids->list[i] & SCRIPT_FRAME) &&
		    !hash_get(&s->known_frames, ids->list[i]))
			spill_check(
				&t->spill,
				hash_set(&s->known_frames, ids->list[i], 1) &&
					array_push(&s->addresses,
						   ids->list[i]));
	trace_remember(t, &s->by_hash, hash, ++s->count);
	return s->count;
}

uint32_t native_stacks_take_pending(struct trace *t, struct stacks *s)
{
	const uint32_t number = native_stacks_add(t, s, &s->pending);

	s->pending.count = 0;
	return number;
}

void native_stacks_name(struct trace *t, struct stacks *s)
{
	for (size_t i = 0; i < s->addresses.count; i++)
		add_frame(t, s, s->addresses.list[i]);
}

void native_stacks_write(struct output *out, const struct stacks *s)
{
	output_list(out, s->count, &s->stacks);
	output_list(out, s->known_frames.count + s->script_frames.count,
		    &s->frames);
}

void native_stacks_write_symbols(struct output *out, const struct stacks *s)
{
	output_bytes(out, s->symbol_counts, sizeof s->symbol_counts);
	output_list(out, s->known_symbols.count, &s->symbols);
	output64(out, 0); /* machine code, which is not recorded */
	output_list(out, spool_size(&s->frame_symbols) / (2 * sizeof(uint64_t)),
		    &s->frame_symbols);
}

void native_stacks_free(struct stacks *s)
{
	free(s->pending.list);
	free(s->addresses.list);
	hash_free(&s->by_hash);
	hash_free(&s->known_frames);
	hash_free(&s->script_frames);
	hash_free(&s->known_symbols);
}
