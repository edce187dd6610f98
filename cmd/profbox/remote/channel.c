#include "cmd/profbox/remote/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

#define PING_INTERVAL 5.0 /* seconds */

enum {
	UNANSWERED_PINGS_MAX = 6,
	PIPE_SIZE = 1 << 20,
};

struct header {
	uint32_t type, size;
};

int channel_open(struct channel *channel, struct supervisor *sv, int in,
		 int out)
{
	*channel = (struct channel){ sv, in, out,
				     .next_ping = deadline_in(PING_INTERVAL) };
	for (int i = 0; i < 2; i++) {
		fcntl(i ? in : out, F_SETFL, O_NONBLOCK);
		fcntl(i ? in : out, F_SETPIPE_SZ, PIPE_SIZE);
	}
	return array_reserve(&channel->received, 2 * (size_t)FRAME_MAX)
		       ? 0
		       : fail_memory();
}

void channel_close(struct channel *channel)
{
	if (!channel->sv)
		return;
	supervisor_unwatch(channel->sv, channel->in);
	supervisor_unwatch(channel->sv, channel->out);
	close(channel->in);
	close(channel->out);
	free(channel->received.list);
	free(channel->queued.list);
	*channel = (struct channel){ .is_lost = true };
}

/* Returns where the bytes go, or NULL. */
static char *reserve(struct channel *channel, size_t size)
{
	if (!array_reserve(&channel->queued, size + 1)) {
		fail_memory();
		channel->is_lost = true;
	}
	return channel->is_lost ? NULL
				: channel->queued.list + channel->queued.count;
}

void channel_put_bytes(struct channel *channel, const void *bytes, size_t size)
{
	char *end = reserve(channel, size);

	if (end && size) {
		memcpy(end, bytes, size);
		channel->queued.count += size;
	}
}

void channel_put(struct channel *channel, enum frame_type type,
		 const void *bytes, size_t size)
{
	const struct header header = { type, (uint32_t)size };

	channel_put_bytes(channel, &header, sizeof header);
	channel_put_bytes(channel, bytes, size);
}

void channel_put_text(struct channel *channel, enum frame_type type,
		      const char *text)
{
	channel_put(channel, type, text, strlen(text) + 1);
}

ssize_t channel_put_read(struct channel *channel, enum frame_type type, int fd)
{
	struct header header = { type };
	char *end = reserve(channel, sizeof header + FRAME_MAX);
	const ssize_t size =
		end ? read(fd, end + sizeof header, FRAME_MAX) : -1;

	if (size > 0) {
		header.size = (uint32_t)size;
		memcpy(end, &header, sizeof header);
		channel->queued.count += sizeof header + header.size;
	}
	return size;
}

bool channel_is_busy(const struct channel *channel)
{
	return channel->queued.count && !channel->is_lost;
}

/* After a failed write, what the other side sent before can still be read. */
static void write_some(struct channel *channel)
{
	const ssize_t size =
		write(channel->out, channel->queued.list + channel->sent,
		      channel->queued.count - channel->sent);

	if (size > 0)
		channel->sent += (size_t)size;
	if (size < 0 ? errno != EAGAIN : channel->sent == channel->queued.count)
		channel->sent = channel->queued.count = 0;
}

/* Another process, such as ssh's ControlPersist master, may hold the pipes. */
static bool has_transport_ended(const struct channel *channel)
{
	return channel->transport && !channel->transport->running;
}

/* The buffer is full only if a line is longer than any reply. */
static void read_some(struct channel *channel)
{
	char *const start = channel->received.list;
	const size_t kept = channel->received.count - channel->taken;

	/* musl would copy the bytes onto themselves, one at a time. */
	if (channel->taken)
		memmove(start, start + channel->taken, kept);

	const ssize_t size =
		read(channel->in, start + kept, channel->received.room - kept);

	channel->taken = 0;
	channel->received.count = kept + (size > 0 ? (size_t)size : 0);
	channel->unanswered_pings = 0;
	channel->is_lost |=
		size < 0 ? errno != EAGAIN || has_transport_ended(channel)
			 : !size;
}

static void ping(struct channel *channel, bool is_reading)
{
	channel->next_ping = deadline_in(PING_INTERVAL);
	if (!channel->is_framed)
		return;
	if (!channel_is_busy(channel))
		channel_put(channel, FRAME_PING, NULL, 0);
	if (is_reading && ++channel->unanswered_pings > UNANSWERED_PINGS_MAX)
		channel->is_lost = true;
}

struct event channel_wait(struct channel *channel, int64_t deadline,
			  bool may_read)
{
	struct supervisor *sv = channel->sv;

	if (may_read && has_transport_ended(channel)) {
		read_some(channel);
		return (struct event){ .kind = EVENT_READABLE,
				       .fd = channel->in };
	}
	if (supervisor_watch_for(sv, channel->in,
				 may_read && !channel->is_lost ? POLLIN : 0) ||
	    supervisor_watch_for(sv, channel->out,
				 channel_is_busy(channel) ? POLLOUT : 0))
		channel->is_lost = true;

	const struct event ev =
		supervisor_next(sv, earlier_of(deadline, channel->next_ping));

	if (ev.kind == EVENT_READABLE && ev.fd == channel->in)
		read_some(channel);
	else if (ev.kind == EVENT_WRITABLE && ev.fd == channel->out)
		write_some(channel);
	else if (channel->next_ping <= clock_now())
		ping(channel, may_read);
	return ev;
}

bool channel_take(struct channel *channel, struct frame *frame)
{
	const char *next = channel->received.list + channel->taken;
	const size_t left = channel->received.count - channel->taken;
	struct header header;

	if (left < sizeof header)
		return false;
	memcpy(&header, next, sizeof header);
	if (header.size > FRAME_MAX || header.type > FRAME_REMOVED) {
		channel->is_lost = true;
		return false;
	}
	if (header.size > left - sizeof header)
		return false;
	*frame = (struct frame){ header.type, header.size,
				 next + sizeof header };
	channel->taken += sizeof header + header.size;
	return true;
}

const char *channel_take_reply(struct channel *channel)
{
	for (;;) {
		char *line = channel->received.list + channel->taken;
		char *end = memchr(line, '\n',
				   channel->received.count - channel->taken);

		if (!end)
			return NULL;
		channel->taken += (size_t)(end - line) + 1;
		*end = '\0';
		line[strcspn(line, "\r")] = '\0';
		if (starts_with(line, REPLY_PREFIX))
			return line + strlen(REPLY_PREFIX);
	}
}

const char *frame_text(const struct frame *frame)
{
	return strnlen(frame->bytes, frame->size) + 1 == frame->size
		       ? frame->bytes
		       : "";
}

bool frame_copy(const struct frame *frame, void *out, size_t size)
{
	if (frame->size == size)
		memcpy(out, frame->bytes, size);
	return frame->size == size;
}
