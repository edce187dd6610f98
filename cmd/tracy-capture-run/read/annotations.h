/* What ZoneName(), ZoneText() and ZoneValue() add to an open zone. */
#ifndef TRACY_ANNOTATIONS_H
#define TRACY_ANNOTATIONS_H

#include "cmd/tracy-capture-run/wire/stream.h"

struct annotations {
	char *name, *text;
	double value; /* or NaN */
};

/*
 * Add the item, with the text that came before it, to *at, which starts as
 * NULL. Returns false if memory runs out.
 */
bool annotations_add(struct annotations **at, const struct item *item,
		     const char *text);
void annotations_free(struct annotations *annotations);

#endif
