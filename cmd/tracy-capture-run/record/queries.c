#include "cmd/tracy-capture-run/record/queries.h"

#include <stdlib.h>
#include <sys/socket.h>

#include "cmd/tracy-capture-run/record/tracyrec.h"

/*
 * A client does not read while it is sending, so both sides could block. Limit
 * the unanswered queries to a number that fits in any socket buffer.
 */
enum {
	UNANSWERED_MAX = 512,
	UNANSWERED_SYMBOLS_MAX = UNANSWERED_MAX / 2,
};

static void enqueue(struct queries *q, enum query query, uint64_t pointer)
{
	struct backlog *backlog =
		query >= QUERY_EXTERNAL_THREAD ? &q->symbols : &q->names;

	if (!array_reserve(&backlog->bytes, QUERY_SIZE) ||
	    !hash_set(&q->known[query], pointer, 1)) {
		q->failed = true;
		return;
	}

	uint8_t *bytes = backlog->bytes.list + backlog->bytes.count;

	memset(bytes, 0, QUERY_SIZE);
	bytes[0] = release_query_number(q->release, query);
	memcpy(bytes + 1, &pointer, sizeof pointer);
	backlog->bytes.count += QUERY_SIZE;
}

static void ask(struct queries *q, enum query query, uint64_t pointer)
{
	if (pointer && !hash_get(&q->known[query], pointer))
		enqueue(q, query, pointer);
}

static void note_answer(struct queries *q, const struct item *item)
{
	const enum role role = item->type->role;

	if (role == ROLE_LOCATION) {
		ask(q, QUERY_STRING, read64(item->bytes + AT_FIRST));
		ask(q, QUERY_STRING,
		    read64(item->bytes + AT_LOCATION_FUNCTION));
		ask(q, QUERY_STRING, read64(item->bytes + AT_LOCATION_FILE));
	} else if (role == ROLE_STACK_FRAME) {
		q->subframes = item->bytes[AT_SUBFRAME_COUNT];
	} else if (role == ROLE_SUBFRAME) {
		q->subframes -= !!q->subframes;
		ask(q, QUERY_SYMBOL, read64(item->bytes + AT_SYMBOL));
	}
	if (role != ROLE_SUBFRAME && role != ROLE_GROUP_HINT)
		q->unanswered -= !!q->unanswered;
}

static void note_stack(struct queries *q, const struct item *item)
{
	const struct tail tail = item_tail(item);

	for (size_t at = 0; at + 8 <= tail.size; at += 8)
		ask(q, QUERY_STACK_FRAME,
		    read64((const uint8_t *)tail.bytes + at));
}

static void note_item(struct queries *q, const struct item *item)
{
	const struct item_type *type = item->type;
	const enum role role = type->role;

	q->open_zones += (role == ROLE_ZONE || role == ROLE_DYNAMIC_ZONE) -
			 (role == ROLE_ZONE_END);
	if (type->thread_at)
		ask(q, QUERY_THREAD, read32(item->bytes + type->thread_at));
	if (role >= FIRST_ANSWER)
		note_answer(q, item);
	else if (type->query)
		ask(q, type->query, item_pointer(item));
	else if (role == ROLE_STACK)
		note_stack(q, item);
	else if (role == ROLE_TERMINATE)
		q->terminated = true;
	else if (role == ROLE_CLOCK)
		q->has_clock = true;
}

void queries_note_frame(struct queries *queries, struct stream *stream)
{
	queries->release = stream->release;
	for (struct item item; stream_next(stream, &item);) {
		note_item(queries, &item);
		queries->open_zones += stream_skip_zones(stream);
	}
}

static size_t count_unsent(const struct backlog *backlog)
{
	return (backlog->bytes.count - backlog->sent) / QUERY_SIZE;
}

/*
 * A failed send is not reported: the next read shows that the client is gone.
 */
static void send_some(struct queries *q, struct backlog *backlog, size_t limit,
		      int socket, FILE *recording)
{
	const size_t room = q->unanswered < limit ? limit - q->unanswered : 0;
	const size_t unsent = count_unsent(backlog);
	const size_t size = (unsent < room ? unsent : room) * QUERY_SIZE;

	if (!size)
		return;
	tracyrec_write_chunk(recording, CHUNK_QUERIES,
			     backlog->bytes.list + backlog->sent, size);
	/*
	 * After a partial query, the client would misread later ones and
	 * dereference a wild pointer, so send nothing more.
	 */
	if (send(socket, backlog->bytes.list + backlog->sent, size,
		 MSG_NOSIGNAL) != (ssize_t)size)
		shutdown(socket, SHUT_WR);
	q->unanswered += size / QUERY_SIZE;
	backlog->sent += size;
	if (!count_unsent(backlog))
		backlog->sent = backlog->bytes.count = 0;
}

void queries_send(struct queries *queries, int socket, FILE *recording)
{
	send_some(queries, &queries->names, UNANSWERED_MAX, socket, recording);
	send_some(queries, &queries->symbols, UNANSWERED_SYMBOLS_MAX, socket,
		  recording);
}

size_t queries_count_pending(const struct queries *queries)
{
	return queries->unanswered + !!queries->subframes +
	       count_unsent(&queries->names) + count_unsent(&queries->symbols);
}

void queries_free(struct queries *queries)
{
	for (size_t i = 0; i < QUERIES; i++)
		hash_free(&queries->known[i]);
	free(queries->names.bytes.list);
	free(queries->symbols.bytes.list);
}
