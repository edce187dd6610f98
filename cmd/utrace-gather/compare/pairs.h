/* The start and end rows of one CSV file, put together. */
#ifndef UTRACE_PAIRS_H
#define UTRACE_PAIRS_H

#include "cmd/utrace-gather/csv.h"
#include "lib/base/array.h"

struct pair {
	double length; /* in nanoseconds; NaN if it ends before it starts */
	uint32_t device, frame;
	struct extent rows[2];
};

/* What could not be used. Each reading adds to these. */
struct flaws {
	uint64_t lines;
	uint64_t starts, ends; /* without a partner */
	uint64_t backwards;    /* pairs */
	uint64_t cut_files;
};

struct pairing {
	const char *start, *end; /* the events' names */
	bool drops_outer_frames; /* each device's first and last */

	bool saw_start, saw_end; /* in any file so far */

	/* Of the last file. The pairs are by device, in order of start. */
	ARRAY(struct pair) pairs;
	struct csv_survey survey;
};

int pairs_read(struct pairing *pairing, const char *path, struct flaws *flaws);

#endif
