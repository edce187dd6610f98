/* Follow who waits for and who holds each lock, and queue those spans. */
#ifndef TRACY_LOCKS_H
#define TRACY_LOCKS_H

#include "cmd/tracy-capture-run/read/event.h"
#include "lib/base/hash.h"

enum {
	LOCKS_MAX = 1 << 20,
	LOCK_USERS_MAX = 1 << 10, /* threads that want one lock at once */
};

struct lock {
	uint32_t site;
	uint32_t late_releases; /* still to come from earlier holders */
	ARRAY(struct lock_user) users;
};

/* A zeroed table is empty. */
struct locks {
	ARRAY(struct lock) all;
	struct hash index;
	bool is_full; /* events were dropped, for a limit or lack of memory */
};

/* A new lock is added. Returns NULL if it cannot be. */
struct lock *locks_find(struct locks *locks, uint32_t id);

/* Apply a ROLE_LOCK. The track is 0 for an item that names no thread. */
void locks_apply(struct locks *locks, const struct item *item, uint32_t track,
		 int64_t time, struct event_queue *queue);

/* Queue the waits and holds that last to the end of the recording. */
void locks_finish(struct locks *locks, int64_t time, struct event_queue *queue);
void locks_free(struct locks *locks);

#endif
