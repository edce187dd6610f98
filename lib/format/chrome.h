/* Chrome trace JSON, one of the formats behind trace-writer.h. */
#ifndef CHROME_H
#define CHROME_H

#include <stdio.h>

#include "lib/format/trace-event.h"

struct chrome {
	FILE *out;
	const char *closing; /* of the last event; NULL before the first */
};

void chrome_begin(struct chrome *chrome, FILE *out);
void chrome_add(struct chrome *chrome, const struct trace_event *event);
void chrome_finish(const struct chrome *chrome);

#endif
