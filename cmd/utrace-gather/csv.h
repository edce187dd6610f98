/*
 * Reads the CSV that Mesa writes. Nothing in it is quoted, so a row is any line
 * that starts "FRAME,BATCH,TIME,NAME,". The parameters that follow may continue
 * on later lines, because a value can hold newlines, and because Mesa writes a
 * blank line that can land inside a row.
 */
#ifndef UTRACE_CSV_H
#define UTRACE_CSV_H

#include "lib/base/base.h"

enum {
	CSV_LINE_MAX = 1 << 18,
	CSV_START_MAX = 256, /* bytes of a row before its parameters */
};

/* A range of bytes in the file. */
struct extent {
	uint64_t offset : 44, size : 20;
};

#define EXTENT_OFFSET_MASK ((UINT64_C(1) << 44) - 1)
#define EXTENT_SIZE_MASK ((1U << 20) - 1)

struct row {
	bool is_continued; /* the previous row again, with longer parameters */
	uint32_t device;   /* from ctx=N, or else counted by header lines */
	uint64_t frame, time;
	const char *name; /* valid until the next row; not NUL-terminated */
	size_t name_size;
	struct extent params;
};

struct csv_stats {
	uint64_t bytes, lines, events;
	uint64_t unusable;	 /* lines that are not rows, headers or blank */
	uint64_t first_unusable; /* its line number, from 1 */
	bool has_header, has_long_line;
	bool has_nuls; /* as when two processes write at once */
	bool is_cut;   /* the file ends inside a line */
};

struct csv {
	int fd, error;
	struct csv_stats seen;
	struct row row;

	/* The other members are private to csv.c. */
	char *buffer, *next, *end;
	bool has_row, skips_line;
	bool has_cr_endings; /* lines end in a carriage return alone */
	/* Lines that count as unusable unless they prove to be part of a row.
	 */
	uint64_t pending_lines;
	char fragment[2 * CSV_START_MAX]; /* may be the first half of a row */
	size_t fragment_size;
};

/* Returns false and sets errno on failure. */
bool csv_open(struct csv *csv, const char *path);

/* Read the next row into csv->row. Returns false at the end of the file. */
bool csv_next(struct csv *csv);

/* Returns false and sets errno if a read failed. */
bool csv_close(struct csv *csv);

/*
 * Count the rows and flaws of a file. Returns false and sets errno on failure.
 */
bool csv_scan(const char *path, struct csv_stats *stats);

/* The likely reason why a file has no rows, or has unusable lines. */
const char *csv_explain(const struct csv_stats *stats);

#endif
