/* Perfetto's own format, one of the formats behind trace-writer.h. */
#ifndef PFTRACE_H
#define PFTRACE_H

#include <stdio.h>

#include "lib/base/hash.h"
#include "lib/format/trace-event.h"

#define PFTRACE_EXTENSION ".pftrace"

/* To begin, zero this and set the stream. */
struct pftrace {
	FILE *out;
	ARRAY(uint8_t) buffer; /* the packets that are not written yet */
	ARRAY(struct packet_sequence) sequences;
	struct hash index; /* of the sequences from 1, by their track's uuid */
	struct packet_sequence *latest; /* of the previous event, or NULL */
	uint32_t last_id;		/* of the newest sequence */
	size_t remembered;		/* sequences and interned names */
	bool failed;			/* memory ran out */
	/* A cache in front of the sequences' interned names, for speed. */
	struct recent_name {
		const char *name;
		size_t length;
		uint32_t sequence; /* the id of the last one to use the name */
		uint32_t id;	   /* of the name in that sequence */
	} recent_names[256];
};

void pftrace_add(struct pftrace *trace, const struct trace_event *event);

/* Write the rest and free the trace. This fails if memory ran out. */
int pftrace_finish(struct pftrace *trace);
void pftrace_free(struct pftrace *trace);

#endif
