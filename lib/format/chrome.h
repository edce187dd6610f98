/*
 * Chrome trace JSON, as Perfetto's UI reads it, written as things happen.
 * Errors stay in the stream.
 */
#ifndef CHROME_H
#define CHROME_H

#include <stdio.h>

#include "lib/base/base.h"

struct chrome {
	FILE *out;
	bool has_events, has_args;
};

enum phase {
	PHASE_SPAN = 'X',
	PHASE_INSTANT = 'i',
	PHASE_COUNTER = 'C',
	PHASE_METADATA = 'M', /* has no time */
};

/* Times are in nanoseconds, and only a span has an end. */
struct chrome_event {
	enum phase phase;
	const char *name;
	uint32_t pid, tid;
	int64_t start, end;
};

void chrome_begin(struct chrome *chrome, FILE *out);
void chrome_add(struct chrome *chrome, const struct chrome_event *event);
void chrome_finish(struct chrome *chrome);

/* Arguments of the last event. A NULL text and a NaN are left out. */
void chrome_text(struct chrome *chrome, const char *key, const char *text);
void chrome_number(struct chrome *chrome, const char *key, double number);

/* The kind is "process_name" or "thread_name". */
void chrome_name(struct chrome *chrome, const char *kind, uint32_t pid,
		 uint32_t tid, const char *name);

#endif
