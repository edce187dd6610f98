/* Replays one .gilrec file into the statistics. Its bytes are untrusted. */
#ifndef GIL_READER_H
#define GIL_READER_H

#include "cmd/gil-trace/analyse/stats.h"
#include "cmd/gil-trace/file/gilrec.h"
#include "lib/proc/process.h"

struct reader {
	const char *path;
	struct gilrec file;
	struct gilrec_header header;
	struct gilrec_end
		end; /* only the wall time is set if the end is missing */
	bool is_whole;

	/* The rest is the reader's own. */
	int64_t latest;
	struct gil_event *slots;
	struct hash calls; /* by pid, for a process whose end is missing */
	struct names strings;
	ARRAY(uint32_t) texts;	   /* in `strings`, by the file's index */
	ARRAY(uint32_t) functions; /* in the stack table, likewise */
	ARRAY(struct known_stack) stacks;
};

/* Read the header. Close the reader even if this fails. */
int gilrec_reader_open(struct reader *reader, const char *path);
void gilrec_reader_close(struct reader *reader);

/* Apply the next record. Returns false at the end, or where damage starts. */
bool gilrec_reader_step(struct reader *reader, struct gil_stats *stats,
			struct pids *pids);

/* End the processes that still run, and warn if the file was not whole. */
void gilrec_reader_finish(struct reader *reader, struct gil_stats *stats);

#endif
