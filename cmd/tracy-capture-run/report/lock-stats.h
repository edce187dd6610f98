/* Time waited for locks and held, by their name, and who blocked whom. */
#ifndef TRACY_LOCK_STATS_H
#define TRACY_LOCK_STATS_H

#include "cmd/tracy-capture-run/report/format.h"
#include "cmd/tracy-capture-run/report/rows.h"

/* A zeroed struct is empty. */
struct lock_stats {
	ROWS(struct lock_sums) locks;
	ROWS(struct lock_block) blocks;
};

/* Add a TRACY_EVENT_LOCK_ event. Returns false if memory runs out. */
bool lock_stats_add(struct lock_stats *stats, const struct tracy_event *event);

/* Sort the sums, after the last event. */
void lock_stats_finish(struct lock_stats *stats);

void lock_stats_print(FILE *out, const struct lock_stats *stats,
		      const struct decoder *decoder);
void lock_stats_write(struct json *json, const struct lock_stats *stats,
		      const struct decoder *decoder);

#endif
