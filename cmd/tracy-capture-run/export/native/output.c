#include "cmd/tracy-capture-run/export/native/output.h"

#include <stdlib.h>

#include "cmd/tracy-capture-run/read/answers.h"
#include "lib/base/message.h"

enum {
	BLOCKS_PER_PROGRESS = 256,
	RECORD_MAX = 64,
};

void output_begin(struct output *out)
{
	/* After the magic come the codec, which is LZ4, and the stream count.
	 */
	fwrite("tr\375P\0\1", 6, 1, out->file);
}

static void write_block(struct output *out)
{
	struct spill *spill = out->spill;
	const uint32_t size =
		(uint32_t)lz4_encode(out->block, out->used, out->packed);
	const double done = (double)++out->blocks * sizeof out->block;

	fwrite(&size, sizeof size, 1, out->file);
	fwrite(out->packed, size, 1, out->file);
	out->used = 0;
	if (out->blocks % BLOCKS_PER_PROGRESS == 0 && !spill->failed &&
	    !task_continue(out->task, "writing the .tracy",
			   done / (double)(spill->spilled + spill->buffered)))
		spill->failed =
			fail("stopped before %s was written", spill->beside);
}

void output_finish(struct output *out)
{
	if (out->used)
		write_block(out);
}

void output_bytes(struct output *out, const void *bytes, size_t size)
{
	for (size_t at = 0, part; at < size; at += part) {
		const size_t room = sizeof out->block - out->used;

		part = size - at < room ? size - at : room;
		memcpy(out->block + out->used, (const char *)bytes + at, part);
		out->used += part;
		if (part == room)
			write_block(out);
	}
}

void output_number(struct output *out, uint64_t number, size_t size)
{
	output_bytes(out, &number, size);
}

void output64(struct output *out, uint64_t number)
{
	output_number(out, number, sizeof number);
}

void output_spool(struct output *out, const struct spool *spool)
{
	for (struct piece piece = { 0 };
	     !ferror(out->file) && spool_next(out->spill, spool, &piece);)
		output_bytes(out, piece.bytes, piece.size);
}

void output_list(struct output *out, uint64_t count, const struct spool *spool)
{
	output64(out, count);
	output_spool(out, spool);
}

int compare_times(const void *a, const void *b)
{
	return ORDER(read64(a), read64(b));
}

static bool is_sorted(struct spill *spill, const struct spool *spool,
		      const struct series *series)
{
	uint8_t previous[RECORD_MAX] = { 0 };

	for (struct piece piece = { 0 }; spool_next(spill, spool, &piece);)
		for (size_t at = 0; at < piece.size; at += series->size) {
			if (series->compare(previous, piece.bytes + at) > 0)
				return false;
			memcpy(previous, piece.bytes + at, series->size);
		}
	return true;
}

static void put_records(struct output *out, uint8_t *records, size_t size,
			const struct series *series, uint64_t *previous)
{
	for (size_t at = 0; at < size; at += series->size) {
		uint8_t *time = records + at + series->time_at;

		for (size_t i = 0; i < series->times; i++, time += 8) {
			const uint64_t delta = read64(time) - *previous;

			*previous += delta;
			memcpy(time, &delta, sizeof delta);
		}
		output_bytes(out, records + at,
			     (size_t)(series->size - series->padding));
	}
}

void output_series(struct output *out, const struct spool *spool,
		   const struct series *series, int64_t start)
{
	struct spill *spill = out->spill;
	const bool in_order =
		!series->compare || is_sorted(spill, spool, series);
	uint64_t previous = (uint64_t)start;
	byte_array all = { 0 };

	output64(out, spool_size(spool) / series->size);
	for (struct piece piece = { 0 }; spool_next(spill, spool, &piece);)
		if (in_order)
			put_records(out, piece.bytes, piece.size, series,
				    &previous);
		else
			spill_check(spill, bytes_append(&all, piece.bytes,
							piece.size));
	sort(all.list, all.count / series->size, series->size, series->compare);
	put_records(out, all.list, all.count, series, &previous);
	free(all.list);
}
