/*
 * Writes a timeline as things happen, in bounded memory, in one of the two
 * formats that Perfetto opens. The caller owns the stream, and write errors
 * stay in it.
 */
#ifndef TRACE_WRITER_H
#define TRACE_WRITER_H

#include "lib/format/chrome.h"
#include "lib/format/pftrace.h"

/* Only the format in use has a stream. */
struct trace_writer {
	struct chrome chrome;
	struct pftrace pftrace;
};

/* A path that ends in PFTRACE_EXTENSION gets that format, any other JSON. */
void trace_writer_begin(struct trace_writer *writer, FILE *out,
			const char *path);

void trace_writer_add(struct trace_writer *writer,
		      const struct trace_event *event);

/* Write the rest and free the writer. This fails if memory ran out. */
int trace_writer_finish(struct trace_writer *writer);

/* Free a writer that is zeroed, unfinished or finished. */
void trace_writer_free(struct trace_writer *writer);

#endif
