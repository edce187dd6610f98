/*
 * A viewer sends other queries than the recorder did, and in another order. The
 * recorded answers are therefore left out of the stream, and are sent from the
 * index when the viewer asks for them.
 */
#include "cmd/tracy-capture-run/export/replay.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "lib/base/message.h"

static const uint8_t no_name[] = { '?', '?', '?' };

enum {
	HEAD_MAX = sizeof(uint32_t) + BLOCK_MAX - FRAME_MAX,
	HELD_MAX = 4 * FRAME_MAX,
	SEND_TIMEOUT_US =
		/*
		 * How long a send may block before we check for a stop request.
		 */
		100000,
};

struct replay {
	struct supervisor *sv;
	int socket;
	struct recording *recording;
	const struct answers *answers;
	byte_array held;  /* prefix items, held until their main item */
	bool is_over;	  /* the viewer has gone, or we were stopped */
	bool is_complete; /* the viewer has all the data that it wants */
	bool has_sent;	  /* a frame was sent since queries were last read */
	size_t size, query_size;
	uint8_t queries[512 * QUERY_SIZE];
	uint8_t head[HEAD_MAX], frame[FRAME_MAX];
};

/* Notice stop requests, and drain tracy-capture's output so it cannot block. */
static void check_events(struct replay *p)
{
	for (struct event ev = { EVENT_LINE }; ev.kind != EVENT_DEADLINE;)
		ev = supervisor_next(p->sv, 0);
	p->is_over |= p->sv->stop_signal;
}

static void send_all(struct replay *p, const uint8_t *bytes, size_t size,
		     int more)
{
	while (size && !p->is_over) {
		const ssize_t count =
			send(p->socket, bytes, size, MSG_NOSIGNAL | more);

		if (count > 0) {
			bytes += count;
			size -= (size_t)count;
		} else {
			p->is_over = errno != EAGAIN && errno != EINTR;
		}
		if (size)
			check_events(p);
	}
}

static void flush(struct replay *p)
{
	uint8_t *const start = p->head + sizeof(uint32_t);
	const size_t head =
		(size_t)(lz4_put_literal_header(start, p->size) - start);
	const uint32_t size = (uint32_t)(head + p->size);

	if (!p->size)
		return;
	memcpy(p->head, &size, sizeof size);
	send_all(p, p->head, sizeof size + head, MSG_MORE);
	send_all(p, p->frame, p->size, 0);
	p->size = 0;
	p->has_sent = true;
}

/* No item may span two frames. */
static uint8_t *make_room(struct replay *p, size_t size)
{
	if (p->size + size > FRAME_MAX)
		flush(p);
	p->size += size;
	return p->frame + p->size - size;
}

static void add_items(struct replay *p, const uint8_t *bytes, size_t size)
{
	for (size_t at = 0, length; at < size; at += length) {
		length = item_measure(&p->recording->stream.types[bytes[at]],
				      bytes + at, size - at);
		memcpy(make_room(p, length), bytes + at, length);
	}
}

/* Add a zeroed item with a pointer, and with no_name if the item has a text. */
static uint8_t *add_blank_item(struct replay *p, enum role role,
			       enum query query, uint64_t pointer)
{
	const struct item_type *types = p->recording->stream.types,
			       *type = types;

	while (type->role != role || type->query != query ||
	       type->flags & BIASED)
		type++;

	const size_t length = type->length_size ? sizeof no_name : 0;
	const size_t head = (size_t)type->size + type->length_size;
	const size_t at = type->pointer_at ? type->pointer_at : AT_FIRST;
	uint8_t *item = memset(make_room(p, head + length), 0, head);

	*item = (uint8_t)(type - types);
	memcpy(item + at, &pointer,
	       type->size - at < sizeof pointer ? type->size - at
						: sizeof pointer);
	if (length) {
		item[type->size] = (uint8_t)length;
		memcpy(item + head, no_name, length);
	}
	return item;
}

/*
 * A viewer shows the string at pointer 0 as "Frame". Use pointer 1, where no
 * client has a string, so that the viewer asks and gets no_name.
 */
static void add_placeholder_location(struct replay *p)
{
	uint8_t *item = add_blank_item(p, ROLE_LOCATION, QUERY_LOCATION, 0);

	item[AT_LOCATION_FUNCTION] = item[AT_LOCATION_FILE] = 1;
}

/* A viewer waits until every query is answered, recorded or not. */
static void add_placeholder_answer(struct replay *p, enum query query,
				   uint64_t pointer)
{
	switch (query) {
	case QUERY_LOCATION:
		add_placeholder_location(p);
		break;
	case QUERY_STACK_FRAME:
		add_blank_item(p, ROLE_TEXT, 0, 0);
		add_blank_item(p, ROLE_STACK_FRAME, query,
			       pointer)[AT_SUBFRAME_COUNT] = 1;
		add_blank_item(p, ROLE_TEXT, 0, 0);
		add_blank_item(p, ROLE_SECOND_TEXT, 0, 0);
		add_blank_item(p, ROLE_SUBFRAME, 0, 0);
		break;
	case QUERY_SYMBOL:
		add_blank_item(p, ROLE_TEXT, 0, 0);
		add_blank_item(p, ROLE_SYMBOL, query, pointer);
		break;
	case QUERY_EXTERNAL_THREAD:
		add_blank_item(p, ROLE_EXTERNAL_THREAD, 0, pointer);
		/* fall through */
	case QUERY_STRING:
	case QUERY_THREAD:
	case QUERY_PLOT:
	case QUERY_FRAME_SET:
	case QUERY_FIBER:
		add_blank_item(p, ROLE_NAME, query, pointer);
		break;
	case QUERY_SOURCE_CODE:
		add_blank_item(p, ROLE_NO_SOURCE, 0, pointer);
		break;
	default:
		add_blank_item(p,
			       query == QUERY_SYMBOL_CODE ? ROLE_NO_CODE
							  : ROLE_NOTHING,
			       0, 0);
	}
}

static bool add_answer(struct replay *p, enum query query, uint64_t pointer)
{
	size_t size;
	const uint8_t *items = answers_items(p->answers, query, pointer, &size);

	if (items)
		add_items(p, items, size);
	return items;
}

static void answer(struct replay *p, uint8_t number, uint64_t pointer)
{
	const enum query query = release_query(p->recording->release, number);

	if (query == QUERY_TERMINATE || query == QUERY_DISCONNECT) {
		p->is_over = p->is_complete = true;
		return;
	}
	if (query >= QUERIES || query == QUERY_PARAMETER ||
	    !add_answer(p, query, pointer))
		add_placeholder_answer(p, query, pointer);
	if (query == QUERY_THREAD)
		add_answer(p, QUERY_GROUP_HINT, pointer);
}

static void answer_queries(struct replay *p)
{
	while (!p->is_over) {
		const ssize_t count =
			recv(p->socket, p->queries + p->query_size,
			     sizeof p->queries - p->query_size, MSG_DONTWAIT);
		size_t at = 0;

		if (count <= 0) {
			p->is_over = !count || errno != EAGAIN;
			break;
		}
		for (p->query_size += (size_t)count;
		     at + QUERY_SIZE <= p->query_size; at += QUERY_SIZE)
			answer(p, p->queries[at], read64(p->queries + at + 1));
		p->query_size -= at;
		memmove(p->queries, p->queries + at, p->query_size);
	}
	p->has_sent = false;
}

static void forward_item(struct replay *p, const struct item *item)
{
	const enum role role = item->type->role;

	if (role >= FIRST_PREFIX && role < FIRST_ANSWER) {
		if (p->held.count > HELD_MAX ||
		    !bytes_append(&p->held, item->bytes, item->size))
			p->recording->failed =
				fail("%s is damaged, or memory is short",
				     p->recording->path);
		return;
	}
	if (role < FIRST_PREFIX && role != ROLE_TERMINATE) {
		add_items(p, p->held.list, p->held.count);
		memcpy(make_room(p, item->size), item->bytes, item->size);
	}
	p->held.count = 0;
	if (p->has_sent)
		answer_queries(p);
}

static void finish_replay(struct replay *p, double idle_timeout)
{
	/* Report a crash, or the viewer would wait for open zones to end. */
	add_blank_item(p, ROLE_CRASH, 0, 0);
	add_blank_item(p, ROLE_TERMINATE, 0, 0);
	for (int64_t deadline = deadline_in(idle_timeout);
	     flush(p), !p->is_over;) {
		if (supervisor_watch(p->sv, p->socket))
			return;

		const struct event ev = supervisor_next(p->sv, deadline);

		supervisor_unwatch(p->sv, p->socket);
		p->is_complete = ev.kind == EVENT_DEADLINE;
		p->is_over = p->is_complete || ev.kind == EVENT_STOP_REQUEST;
		if (ev.kind == EVENT_READABLE) {
			answer_queries(p);
			deadline = deadline_in(idle_timeout);
		}
	}
}

static int play(struct replay *p, double idle_timeout)
{
	struct recording *r = p->recording;
	struct item item;

	/*
	 * Machine code is not recorded, so tell the viewer not to ask for it.
	 */
	r->welcome_bytes[r->release->flags_at] &= (uint8_t)~WELCOME_SENDS_CODE;
	send_all(p, r->welcome_bytes, r->welcome_length, 0);
	while (!p->is_over && recording_next(r, &item))
		forward_item(p, &item);

	const bool left_early = p->is_over;

	if (r->failed)
		return STATUS_FAILURE;
	finish_replay(p, idle_timeout);
	if (p->sv->stop_signal)
		return STATUS_FAILURE;
	return left_early || !p->is_complete
		       ? fail("the viewer disconnected before the end of %s",
			      r->path)
		       : 0;
}

int replay_recording(struct supervisor *sv, int socket,
		     struct recording *recording, const struct answers *answers,
		     double idle_timeout)
{
	const struct timeval limit = { .tv_usec = SEND_TIMEOUT_US };
	struct replay *p = calloc(1, sizeof *p);

	if (!p)
		return fail_memory();
	p->sv = sv;
	p->socket = socket;
	p->recording = recording;
	p->answers = answers;
	setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);

	const int status = play(p, idle_timeout);

	free(p->held.list);
	free(p);
	return status;
}
