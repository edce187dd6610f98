/* What ZoneName(), ZoneText() and ZoneValue() add to an open zone. */
#ifndef TRACY_ANNOTATIONS_H
#define TRACY_ANNOTATIONS_H

#include "cmd/tracy-capture-run/wire/stream.h"

enum {
	OPEN_TEXT_MAX = 16 << 20, /* in all open zones together */
};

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
size_t annotations_text_size(const struct annotations *annotations);
void annotations_free(struct annotations *annotations);

#endif
