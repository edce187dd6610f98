/* Decode frames, plots, messages, locks, memory, GPU zones and call stacks. */
#ifndef TRACY_OTHER_ITEMS_H
#define TRACY_OTHER_ITEMS_H

#include "cmd/tracy-capture-run/read/decoder-state.h"

/* Count an item that is no edge of a zone, and add its events to d->queue. */
void decode_other_item(struct decoder *d, const struct item *item);

#endif
