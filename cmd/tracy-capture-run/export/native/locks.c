#include "cmd/tracy-capture-run/export/native/locks.h"

#include <stdlib.h>

enum {
	LOCKS_MAX = 1 << 20,
	USERS_MAX = 64, /* Tracy keeps a lock's threads in a bit mask */
	AT_LOCK_TIME = 5,
	AT_LOCK_TYPE = 21,
};

struct PACKED lock_record {
	uint32_t id;
	struct uint24 name;
	int16_t location;
	uint8_t is_shared, is_valid;
	int64_t announced, terminated;
};

struct PACKED event_record {
	int64_t time;
	int16_t location; /* from LockMark(), or 0 */
	uint8_t user, type;
};

struct lock_user {
	uint32_t thread;
	uint64_t last_event; /* where its last wait or obtain is in the spool */
};

struct lock {
	struct lock_record record;
	ARRAY(struct lock_user) users;
	uint32_t owner; /* a release does not name its thread */
	uint64_t waiting, holds;
	bool is_past_end; /* of the span that is written */
	struct spool events;
};

/* Returns the thread's index among the lock's users, or USERS_MAX. */
static size_t find_user(struct trace *t, struct lock *lock, uint32_t thread)
{
	size_t i = 0;

	while (i < lock->users.count && lock->users.list[i].thread != thread)
		i++;
	if (i == lock->users.count && i < USERS_MAX &&
	    !spill_check(&t->spill, array_push(&lock->users,
					       (struct lock_user){ thread })))
		return USERS_MAX;
	return i;
}

/*
 * Tracy works out a lock's state from all of its events. So the events before
 * the span that is written are kept, at its start, unless the lock gets free.
 */
static void add_event(struct trace *t, struct lock *lock,
		      struct threads *threads, const struct item *item,
		      int64_t time)
{
	const uint8_t type = item->type->variant;
	const uint32_t thread =
		type == LOCK_RELEASE
			? lock->owner
			: read32(item->bytes + item->type->thread_at);

	if (type == LOCK_OBTAIN)
		lock->owner = thread;
	lock->is_past_end = time > t->to;
	if (lock->is_past_end)
		return;
	if (!thread || (type >= LOCK_SHARED_WAIT && !lock->record.is_shared)) {
		t->omitted[OMITTED_UNMATCHED]++;
		return;
	}

	const size_t user = find_user(t, lock, thread);

	if (user == USERS_MAX ||
	    !native_threads_find_local(t, threads, thread)) {
		t->omitted[OMITTED_LOCK_EVENT]++;
		return;
	}
	if (type == LOCK_RELEASE || type == LOCK_SHARED_RELEASE) {
		lock->holds -= !!lock->holds;
	} else {
		lock->users.list[user].last_event = spool_size(&lock->events);
		lock->waiting |= UINT64_C(1) << user;
	}
	if (type == LOCK_OBTAIN || type == LOCK_SHARED_OBTAIN) {
		lock->waiting &= ~(UINT64_C(1) << user);
		lock->holds++;
	}
	spool_push(&t->spill, &lock->events, struct event_record,
		   trace_clip(t, time), 0, (uint8_t)user, type);
	if (time < t->from && !lock->waiting && !lock->holds)
		spool_clear(&lock->events);
}

static void mark_event(struct trace *t, struct lock *lock,
		       const struct item *item)
{
	const int16_t location = trace_location(t, item);

	for (size_t i = 0; i < lock->users.count && !lock->is_past_end; i++)
		if (lock->users.list[i].thread ==
		    read32(item->bytes + AT_FIRST))
			spool_patch(
				&t->spill, &lock->events,
				lock->users.list[i].last_event +
					offsetof(struct event_record, location),
				&location, sizeof location);
}

static void announce(struct trace *t, struct rows *locks,
		     const struct item *item)
{
	const uint32_t id = item_lock(item);
	struct lock *lock = rows_find(t, locks, id, sizeof *lock, LOCKS_MAX);

	if (lock && !lock->record.is_valid)
		lock->record = (struct lock_record){
			.id = id,
			.location = trace_location(t, item),
			.is_shared = !!item->bytes[AT_LOCK_TYPE],
			.is_valid = true,
			.announced = trace_time(
				t, read64(item->bytes + AT_LOCK_TIME)),
		};
}

void native_locks_add(struct trace *t, struct rows *locks,
		      struct threads *threads, const struct item *item,
		      int64_t time)
{
	const enum role role = item->type->role;
	struct lock *lock = rows_get(locks, item_lock(item));

	if (role == ROLE_LOCK_ANNOUNCE)
		announce(t, locks, item);
	else if (!lock)
		t->omitted[OMITTED_UNMATCHED]++;
	else if (role == ROLE_LOCK)
		add_event(t, lock, threads, item, time);
	else if (role == ROLE_LOCK_MARK)
		mark_event(t, lock, item);
	else if (role == ROLE_LOCK_NAME)
		lock->record.name = to_uint24(trace_text(t));
	else
		lock->record.terminated =
			trace_time(t, read64(item->bytes + AT_LOCK_TIME));
}

static void write_lock(struct output *out, const void *row)
{
	static const struct series events = { sizeof(struct event_record),
					      .times = 1 };
	const struct lock *lock = row;

	output_bytes(out, &lock->record, sizeof lock->record);
	output64(out, lock->users.count);
	for (size_t i = 0; i < lock->users.count; i++)
		output64(out, lock->users.list[i].thread);
	output_series(out, &lock->events, &events, lock->record.announced);
}

void native_locks_write(struct output *out, const struct rows *locks)
{
	output_rows(out, locks, NULL, write_lock);
}

void native_locks_free(struct rows *locks)
{
	for (size_t i = 0; i < locks->all.count; i++)
		free(((struct lock *)locks->all.list[i])->users.list);
	rows_free(locks);
}
