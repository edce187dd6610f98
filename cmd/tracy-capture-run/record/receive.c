#include "cmd/tracy-capture-run/record/receive.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "cmd/tracy-capture-run/record/tracyrec.h"
#include "lib/base/message.h"

struct receiver *receiver_open(struct target *target,
			       struct trace_files *traces, int socket,
			       const struct release *release)
{
	struct receiver *receiver = calloc(1, sizeof *receiver);

	if (!receiver)
		return NULL;
	receiver->target = target;
	receiver->traces = traces;
	receiver->socket = socket;
	receiver->release = release;
	stream_open(&receiver->stream, release);
	return receiver;
}

static int start_file(struct receiver *receiver, size_t welcome_size)
{
	const struct welcome welcome =
		welcome_parse(receiver->release, receiver->buffer);

	receiver->traces->may_be_partial |=
		welcome.on_demand && receiver->target->command;
	receiver->pid = (pid_t)welcome.pid;
	receiver->is_direct =
		program_listens(receiver->pid, receiver->target->port);
	programs_note_recorded(&receiver->target->programs, receiver->pid);
	if (trace_files_create(receiver->traces, welcome.program,
			       TRACYREC_EXTENSION))
		return STATUS_FAILURE;
	if (!receiver->target->command)
		note("recording %s, pid %u, of %s", welcome.program,
		     welcome.pid,
		     release_name(receiver->release->protocol).text);
	tracyrec_write_header(receiver->traces->current.stream,
			      receiver->release->protocol);
	tracyrec_write_chunk(receiver->traces->current.stream, CHUNK_WELCOME,
			     receiver->buffer, welcome_size);
	return 0;
}

/*
 * Decode and save the complete frames from an offset in the buffer. Returns the
 * offset at which they end.
 */
static size_t process_frames(struct receiver *receiver, size_t start)
{
	size_t at = start;

	while (receiver->filled - at >= sizeof(uint32_t) &&
	       !receiver->stream.damaged) {
		const uint32_t size = read32(receiver->buffer + at);
		const uint8_t *block = receiver->buffer + at + sizeof size;

		receiver->stream.damaged = size > BLOCK_MAX;
		if (size > receiver->filled - at - sizeof size ||
		    receiver->stream.damaged)
			break;
		stream_feed(&receiver->stream, block, size);
		queries_note_frame(&receiver->queries, &receiver->stream);
		at += sizeof size + size;
	}
	if (!receiver->discards)
		fwrite(receiver->buffer + start, 1, at - start,
		       receiver->traces->current.stream);
	return at;
}

static int process_buffer(struct receiver *receiver)
{
	struct outfile *file = &receiver->traces->current;
	size_t used = receiver->bytes ? 0
				      : welcome_size(receiver->release,
						     receiver->buffer,
						     receiver->filled);

	if (used > receiver->filled)
		return 0;
	if (used && !receiver->discards)
		receiver->discards = start_file(receiver, used);
	used = process_frames(receiver, used);
	receiver->bytes += used;
	receiver->filled -= used;
	/* musl would copy the bytes onto themselves, one at a time. */
	if (used)
		memmove(receiver->buffer, receiver->buffer + used,
			receiver->filled);
	/*
	 * The items before the damage may have been misread too, and a wrong
	 * query crashes the client, so send no more queries.
	 */
	if (receiver->stream.damaged)
		return fail(
			"the client sent data that is not valid for %s; was it built with a patched or unreleased Tracy?",
			release_name(receiver->release->protocol).text);
	if (receiver->queries.failed)
		return fail_memory();
	if (receiver->discards)
		return 0;
	queries_send(&receiver->queries, receiver->socket, file->stream);
	if (fflush(file->stream) || ferror(file->stream)) {
		receiver->discards = fail("cannot write %s: %m", file->path);
		outfile_abandon(file);
	}
	return 0;
}

enum receiver_state receiver_read(struct receiver *receiver)
{
	const ssize_t count =
		recv(receiver->socket, receiver->buffer + receiver->filled,
		     sizeof receiver->buffer - LZ4_SLACK - receiver->filled, 0);

	if (count <= 0)
		return count && errno == EAGAIN ? RECEIVER_ACTIVE
						: RECEIVER_HUNG_UP;
	receiver->filled += (size_t)count;
	return process_buffer(receiver) ? RECEIVER_FAILED : RECEIVER_ACTIVE;
}

static uint8_t find_end_flags(const struct receiver *receiver,
			      enum receiver_state state)
{
	const uint8_t launched = receiver->target->command ? END_LAUNCHED : 0;

	if (receiver->queries.terminated)
		return launched;
	if (state == RECEIVER_STALLED)
		return launched | END_STALLED;
	if (state == RECEIVER_HUNG_UP && receiver->is_direct &&
	    program_has_ended(receiver->pid))
		return launched | END_DIED;
	return launched;
}

static int end_file(const struct receiver *receiver, enum receiver_state state)
{
	const size_t open = queries_count_pending(&receiver->queries);
	const uint8_t end[] = { receiver->queries.terminated ? END_FINISHED
				: state == RECEIVER_ACTIVE   ? END_STOPPED
							     : END_HUNG_UP,
				find_end_flags(receiver, state) };
	struct outfile *file = &receiver->traces->current;

	if (state == RECEIVER_FAILED)
		return STATUS_FAILURE;
	receiver->traces->may_be_partial |=
		!receiver->queries.terminated || receiver->queries.open_zones;
	if (open)
		warning_partial(
			"the recording ended before the client had sent %zu names and symbols",
			open);
	tracyrec_write_chunk(file->stream, CHUNK_END, end, sizeof end);
	/*
	 * Flush first, because a commit that fails would discard the whole
	 * file.
	 */
	if (fflush(file->stream))
		return fail("cannot write %s: %m", file->path);
	return trace_files_commit(receiver->traces);
}

int receiver_close(struct receiver *receiver, enum receiver_state state)
{
	static const uint8_t terminate_query[QUERY_SIZE] = { QUERY_TERMINATE };

	send(receiver->socket, terminate_query, sizeof terminate_query,
	     MSG_NOSIGNAL);

	const int status =
		receiver->traces->current.stream
			? end_file(receiver, state)
			: state == RECEIVER_FAILED || receiver->discards;

	outfile_abandon(&receiver->traces->current);
	queries_free(&receiver->queries);
	free(receiver);
	return status;
}
