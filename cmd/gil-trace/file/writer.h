/* Streams events to a .gilrec file. A zeroed writer has no file. */
#ifndef GIL_WRITER_H
#define GIL_WRITER_H

#include "cmd/gil-trace/analyse/stats.h"
#include "cmd/gil-trace/file/gilrec.h"
#include "lib/base/outfile.h"
#include "lib/proc/process.h"

struct writer {
	struct outfile out; /* the caller opens it */
	struct gilrec file;
	int64_t epoch; /* add this to a monotonic time to get the date */
	int64_t next_flush;
	struct hash slots;		   /* their numbers, from 1 */
	size_t strings, functions, stacks; /* how many of each are written */
	struct gilrec_details details;
};

/*
 * Start the file, or start it again, for statistics that have had no event yet.
 * The header's date and version are filled in here.
 */
void gilrec_writer_begin(struct writer *writer, struct gil_stats *stats,
			 struct gilrec_header header);

/* Record an event if there is a file, and analyse it. */
void gilrec_writer_pass_event(struct writer *writer, struct gil_stats *stats,
			      const struct gil_event *event);

/* Call this often, so that a killed tracer leaves all but the last second. */
void gilrec_writer_tick(struct writer *writer);

/* The warnings of warning_partial() so far are saved too. */
int gilrec_writer_commit(struct writer *writer, const struct pids *pids,
			 struct gilrec_end end);
void gilrec_writer_close(struct writer *writer);

#endif
