/* The event loop. */
#include <limits.h>
#include <stdlib.h>

#include "lib/base/message.h"
#include "lib/proc/supervisor/internal.h"

enum {
	NS_PER_MS = 1000000,
};

/* Make room for one more child or watch now, so that waiting cannot fail. */
int reserve_poll_slot(struct supervisor *sv)
{
	size_t count = sv->watched.count + 2;

	for (const struct child *c = sv->children; c; c = c->next)
		count++;
	return array_reserve(&sv->polled, count) ? 0 : fail_memory();
}

int supervisor_watch_for(struct supervisor *sv, int fd, short events)
{
	/* A watch keeps its place, and so its turn. */
	for (size_t i = 0; events && i < sv->watched.count; i++)
		if (sv->watched.list[i].fd == fd) {
			sv->watched.list[i].events = events;
			return 0;
		}
	supervisor_unwatch(sv, fd);
	if (!events)
		return 0;
	if (reserve_poll_slot(sv))
		return STATUS_FAILURE;
	return array_push(&sv->watched, (struct pollfd){ fd, events, 0 })
		       ? 0
		       : fail_memory();
}

int supervisor_watch(struct supervisor *sv, int fd)
{
	return supervisor_watch_for(sv, fd, POLLIN);
}

void supervisor_unwatch(struct supervisor *sv, int fd)
{
	for (size_t i = sv->watched.count; i--;)
		if (sv->watched.list[i].fd == fd)
			sv->watched.list[i] =
				sv->watched.list[--sv->watched.count];
}

/* A child's exit ends its output, because a grandchild may keep the pipe open.
 */
static const char *take_line(struct child *child)
{
	struct child_output *output = &child->output;

	for (;;) {
		const char *line = child_output_next_line(output);

		if (line || child->stage != CHILD_ENDED || output->fd < 0)
			return line;
		if (output->total > child->read_limit ||
		    !child_output_read(output))
			child_output_close(output);
	}
}

static bool take_child_event(struct supervisor *sv, struct child *child,
			     struct event *ev)
{
	*ev = (struct event){ .child = child, .line = take_line(child) };
	if (ev->line) {
		ev->kind = EVENT_LINE;
	} else if (child->stage == CHILD_ENDED) {
		ev->kind = EVENT_EXIT;
		child_delist(sv, child);
	} else if (child->fresh_output) {
		ev->kind = EVENT_OUTPUT;
		child->fresh_output = false;
	} else {
		return false;
	}
	return true;
}

/* A request comes before the exit that it caused. */
static bool take_event(struct supervisor *sv, struct event *ev)
{
	if (sv->request.signal) {
		*ev = sv->request;
		sv->request = (struct event){ 0 };
		return true;
	}
	for (struct child *child = sv->children; child; child = child->next)
		if (take_child_event(sv, child, ev))
			return true;
	if (!sv->stray_exited)
		return false;
	*ev = (struct event){ .kind = EVENT_STRAY_EXIT };
	sv->stray_exited = false;
	return true;
}

static bool has_urgent_event(const struct supervisor *sv)
{
	for (const struct child *c = sv->children; c; c = c->next)
		if (c->stage == CHILD_ENDED)
			return true;
	return sv->request.signal;
}

static int milliseconds_until(int64_t deadline)
{
	if (deadline == NO_DEADLINE)
		return -1;

	int64_t left = (deadline - clock_now() + NS_PER_MS - 1) / NS_PER_MS;

	return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}

/* The watches come first in sv->polled, then the children, then the signals. */
static void poll_all(struct supervisor *sv, int64_t deadline, bool watches)
{
	const struct pollfd unused = { .fd = -1 };
	struct pollfd *slot = sv->polled.list;

	for (size_t i = 0; i < sv->watched.count; i++)
		*slot++ = watches ? sv->watched.list[i] : unused;
	for (const struct child *c = sv->children; c; c = c->next) {
		*slot++ = (struct pollfd){ c->foreign ? c->pidfd : c->output.fd,
					   POLLIN, 0 };
		deadline = earlier_of(deadline, c->deadline);
		deadline = earlier_of(deadline, follow_deadline(c));
	}
	*slot++ = (struct pollfd){ sv->signal_fd, POLLIN, 0 };
	poll(sv->polled.list, (nfds_t)(slot - sv->polled.list),
	     milliseconds_until(deadline));
}

static void tend_children(struct supervisor *sv)
{
	const struct pollfd *slot = sv->polled.list + sv->watched.count;

	for (struct child *c = sv->children; c; c = c->next, slot++) {
		if (slot->revents && !c->foreign)
			c->fresh_output = child_output_read(&c->output);
		else if (slot->revents)
			child_mark_ended(c);
		follow_poll(c);
		if (c->deadline <= clock_now())
			child_escalate(sv, c);
	}
}

/* Watches take turns, so that a busy one cannot starve the rest. */
static bool take_ready(struct supervisor *sv, struct event *ev)
{
	for (size_t i = 0; i < sv->watched.count; i++) {
		const struct pollfd *slot =
			&sv->polled.list[sv->turn++ % sv->watched.count];

		if (slot->revents) {
			*ev = (struct event){ .kind = slot->events == POLLOUT
							      ? EVENT_WRITABLE
							      : EVENT_READABLE,
					      .fd = slot->fd };
			return true;
		}
	}
	return false;
}

struct event next_event(struct supervisor *sv, int64_t deadline, bool watches)
{
	struct event ev;

	while (!take_event(sv, &ev)) {
		poll_all(sv, deadline, watches);
		/* Reap first: a child that ended in time has not timed out. */
		signals_read(sv);
		tend_children(sv);
		if (has_urgent_event(sv))
			continue;
		/* Deadlines and watches go first, or endless output would delay
		 * them.
		 */
		if (deadline <= clock_now())
			return (struct event){ .kind = EVENT_DEADLINE };
		if (take_ready(sv, &ev))
			break;
	}
	return ev;
}

struct event supervisor_next(struct supervisor *sv, int64_t deadline)
{
	return next_event(sv, deadline, true);
}
