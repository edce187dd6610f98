/* Pairs the start and end rows of one event in one CSV file. */
#ifndef UTRACE_PAIRS_H
#define UTRACE_PAIRS_H

#include "cmd/utrace-gather/csv.h"
#include "lib/base/array.h"

struct pair {
	double duration; /* in nanoseconds; NaN if it ends before it starts */
	uint32_t device, frame;
	struct extent rows[2]; /* the parameters of its start and its end */
};

/* Counts of what could not be used. pairs_read() adds to them. */
struct defects {
	uint64_t lines;
	uint64_t starts, ends; /* rows without a matching end or start */
	uint64_t backwards;    /* pairs that end before they start */
	uint64_t cut_files;
};

struct pairing {
	const char *start, *end; /* the events' names */
	bool loops_merged;	 /* drop each device's first and last frames */

	bool saw_start, saw_end; /* in any file so far */

	/* The last file read. Its pairs are sorted by device, then by start. */
	ARRAY(struct pair) pairs;
	struct csv_stats stats;
};

int pairs_read(struct pairing *pairing, const char *path,
	       struct defects *defects);

#endif
