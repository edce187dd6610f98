#include "cmd/tracy-capture-run/read/locks.h"

#include <stdlib.h>

/* A thread that waits for a lock or holds it. */
struct lock_user {
	uint32_t track;
	uint32_t depth;	  /* how often it holds the lock; 0 while it waits */
	uint32_t blocker; /* the last holder that was in its way */
	bool is_shared;
	int64_t since;
	int64_t blamed_until; /* several readers can be in the way at once */
};

struct lock *locks_find(struct locks *locks, uint32_t id)
{
	const uint32_t known = hash_get(&locks->index, id);

	if (known)
		return &locks->all.list[known - 1];
	if (locks->all.count < LOCKS_MAX &&
	    array_push(&locks->all, (struct lock){ 0 }) &&
	    hash_set(&locks->index, id, (uint32_t)locks->all.count))
		return &locks->all.list[locks->all.count - 1];
	locks->is_full = true;
	return NULL;
}

static void add_span(struct event_queue *queue, enum tracy_event_kind kind,
		     const struct lock *lock, const struct lock_user *user,
		     int64_t start, int64_t end, bool unfinished)
{
	event_queue_add(queue, &(struct tracy_event){ kind, user->track, start,
						      end > start ? end : start,
						      lock->site, unfinished,
						      user->blocker });
}

static bool exclude_each_other(const struct lock_user *a,
			       const struct lock_user *b)
{
	return a->track != b->track && !(a->is_shared && b->is_shared);
}

/* Blame the holder for the waits that it overlaps, and remove it. */
static void end_hold(struct lock *lock, struct lock_user *holder, int64_t time,
		     bool unfinished, struct event_queue *queue)
{
	for (size_t i = 0; i < lock->users.count; i++) {
		struct lock_user *user = &lock->users.list[i];
		const int64_t start = user->blamed_until > holder->since
					      ? user->blamed_until
					      : holder->since;

		if (user->depth || !exclude_each_other(user, holder) ||
		    start >= time)
			continue;
		user->blocker = holder->track;
		user->blamed_until = time;
		add_span(queue, TRACY_EVENT_LOCK_BLOCK, lock, user, start, time,
			 unfinished);
	}
	add_span(queue, TRACY_EVENT_LOCK_HOLD, lock, holder, holder->since,
		 time, unfinished);
	*holder = lock->users.list[--lock->users.count];
}

/* Track 0 finds the exclusive holder. */
static struct lock_user *find_user(const struct lock *lock, uint32_t track)
{
	for (size_t i = 0; i < lock->users.count; i++) {
		struct lock_user *user = &lock->users.list[i];

		if (track ? user->track == track
			  : user->depth && !user->is_shared)
			return user;
	}
	return NULL;
}

static void release(struct lock *lock, uint32_t track, int64_t time,
		    struct event_queue *queue)
{
	struct lock_user *user = find_user(lock, track);

	if (!track && lock->late_releases)
		lock->late_releases--;
	else if (user && user->depth > 1)
		user->depth--;
	else if (user && user->depth)
		end_hold(lock, user, time, false, queue);
}

/*
 * A client reports a release after it has unlocked, so the next holder can
 * report first. End the holds that cannot last beside the new one.
 */
static void displace_holders(struct lock *lock, const struct lock_user *next,
			     struct event_queue *queue)
{
	for (size_t i = lock->users.count; i--;) {
		struct lock_user *user = &lock->users.list[i];

		if (!user->depth || !exclude_each_other(user, next))
			continue;
		lock->late_releases += user->is_shared ? 0 : user->depth;
		end_hold(lock, user, next->since, false, queue);
	}
}

void locks_apply(struct locks *locks, const struct item *item, uint32_t track,
		 int64_t time, struct event_queue *queue)
{
	const bool is_shared = item->type->variant >= LOCK_SHARED_WAIT;
	const int step =
		item->type->variant - (is_shared ? LOCK_SHARED_WAIT : 0);
	const struct lock_user newcomer = {
		track, 0, 0, is_shared, time, time
	};
	struct lock *lock = locks_find(locks, item_lock(item));

	if (!lock)
		return;
	if (step == LOCK_RELEASE) {
		release(lock, track, time, queue);
		return;
	}
	if (step == LOCK_OBTAIN)
		displace_holders(lock, &newcomer, queue);

	struct lock_user *user = find_user(lock, track);

	if (!user) {
		if (lock->users.count == LOCK_USERS_MAX ||
		    !array_push(&lock->users, newcomer)) {
			locks->is_full = true;
			return;
		}
		user = &lock->users.list[lock->users.count - 1];
	}
	if (step == LOCK_OBTAIN && !user->depth++) {
		add_span(queue, TRACY_EVENT_LOCK_WAIT, lock, user, user->since,
			 time, false);
		user->since = time;
	}
}

void locks_finish(struct locks *locks, int64_t time, struct event_queue *queue)
{
	for (size_t i = 0; i < locks->all.count; i++) {
		struct lock *lock = &locks->all.list[i];
		struct lock_user *users = lock->users.list;

		for (size_t j = lock->users.count; j--;)
			if (users[j].depth)
				end_hold(lock, &users[j], time, true, queue);
		for (size_t j = 0; j < lock->users.count; j++)
			add_span(queue, TRACY_EVENT_LOCK_WAIT, lock, &users[j],
				 users[j].since, time, true);
	}
}

void locks_free(struct locks *locks)
{
	for (size_t i = 0; i < locks->all.count; i++)
		free(locks->all.list[i].users.list);
	free(locks->all.list);
	hash_free(&locks->index);
}
