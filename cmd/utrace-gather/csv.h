/*
 * A first look at the CSV that Mesa wrote. Nothing in it is quoted, and free
 * text comes between the rows, so a row is a line "FRAME,BATCH,TIME,NAME".
 */
#ifndef UTRACE_CSV_H
#define UTRACE_CSV_H

#include "lib/base.h"

struct csv_survey {
	uint64_t bytes, events;
	bool has_header;
	bool has_other_text;
	bool has_nuls; /* as when two processes write at once */
	bool is_cut;   /* it ends inside a line */
};

/* False and errno if the file cannot be read. */
bool csv_survey(const char *path, struct csv_survey *survey);

#endif
