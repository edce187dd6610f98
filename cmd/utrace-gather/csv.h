/*
 * The CSV that Mesa writes. Nothing in it is quoted, so a row is a line that
 * starts "FRAME,BATCH,TIME,NAME,". Its parameters end with a comma, and may run
 * on over more lines: a value has newlines, or Mesa's blank line split the row.
 */
#ifndef UTRACE_CSV_H
#define UTRACE_CSV_H

#include "lib/base/base.h"

enum {
	CSV_LINE_MAX = 1 << 18,
	CSV_START_MAX = 256, /* of a row, up to its parameters */
};

/* Bytes of the file. */
struct extent {
	uint64_t offset : 44, size : 20;
};

#define EXTENT_OFFSET_MASK ((UINT64_C(1) << 44) - 1)
#define EXTENT_SIZE_MASK ((1U << 20) - 1)

struct row {
	bool runs_on;	 /* it is the row before, with longer parameters */
	uint32_t device; /* counted by headers, unless the row says */
	uint64_t frame, time;
	const char *name; /* until the next row; with no NUL after it */
	size_t name_size;
	struct extent params;
};

struct csv_survey {
	uint64_t bytes, lines, events;
	uint64_t unusable;	 /* lines, other than blank ones and headers */
	uint64_t first_unusable; /* from 1, if there is any */
	bool has_header, has_long_line;
	bool has_nuls; /* as when two processes write at once */
	bool is_cut;   /* it ends inside a line */
};

struct csv {
	int fd, error;
	struct csv_survey seen;
	struct row row;

	/* The rest is the reader's. */
	char *buffer, *next, *end;
	bool has_row, skips_line;
	bool has_cr_endings; /* lines end in a carriage return alone */
	uint64_t doubtful;   /* lines that may yet turn out to run on */
	char stub[2 * CSV_START_MAX];
	size_t stub_size;
};

/* False and errno. */
bool csv_open(struct csv *csv, const char *path);

/* The next is in csv->row. */
bool csv_next(struct csv *csv);

/* False and errno if it could not all be read. */
bool csv_close(struct csv *csv);

/* Read all of a file. False and errno. */
bool csv_survey(const char *path, struct csv_survey *survey);

/* Why a file that was read has no rows, or has unusable lines. */
const char *csv_explain(const struct csv_survey *survey);

#endif
