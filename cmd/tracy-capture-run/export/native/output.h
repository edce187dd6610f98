/*
 * Write the container of a .tracy file: a header, and then LZ4 blocks of 64 KiB
 * each. The content has little-endian numbers with no padding. Write errors
 * stay in the stream for the caller to check.
 */
#ifndef TRACY_OUTPUT_H
#define TRACY_OUTPUT_H

#include "cmd/tracy-capture-run/export/native/spool.h"
#include "lib/proc/task.h"

#define PACKED __attribute__((packed, may_alias))

/* Tracy numbers strings and call stacks in 24 bits. */
struct PACKED uint24 {
	uint16_t low;
	uint8_t high;
};

static inline struct uint24 to_uint24(uint32_t number)
{
	return (struct uint24){ (uint16_t)number, (uint8_t)(number >> 16) };
}

struct output {
	FILE *file;
	struct spill *spill;
	struct task *task; /* shows progress; cancelling sets spill->failed */

	/* The rest is private. */
	uint64_t blocks;
	size_t used;
	uint8_t block[LZ4_INPUT_MAX], packed[LZ4_OUTPUT_MAX];
};

void output_begin(struct output *out);
void output_finish(struct output *out);

void output_bytes(struct output *out, const void *bytes, size_t size);

/* Write the low size bytes of a number. */
void output_number(struct output *out, uint64_t number, size_t size);
void output64(struct output *out, uint64_t number);

void output_spool(struct output *out, const struct spool *spool);

/* Write the count, and then the spool. */
void output_list(struct output *out, uint64_t count, const struct spool *spool);

/* A list of records whose times are absolute in the spool. */
struct series {
	uint8_t size;
	uint8_t time_at, times; /* the 64-bit times are next to each other */
	uint8_t padding; /* bytes at a record's end that are not written */
	/* If set, the records are sorted. Their size must be a multiple of 4.
	 */
	int (*compare)(const void *, const void *);
};

/* Compares records that start with a time. */
int compare_times(const void *a, const void *b);

/*
 * Write the count and the records, with each time as a delta from the previous
 * time, or from start. Records that are out of order are sorted in memory.
 */
void output_series(struct output *out, const struct spool *spool,
		   const struct series *series, int64_t start);

#endif
