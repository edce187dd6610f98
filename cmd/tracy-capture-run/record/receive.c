#include "cmd/tracy-capture-run/record/receive.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "cmd/tracy-capture-run/record/programs.h"
#include "lib/base/message.h"

struct intake *intake_open(struct tracy_run *run, int socket,
			   const struct release *release)
{
	struct intake *intake = calloc(1, sizeof *intake);

	if (!intake)
		return NULL;
	intake->run = run;
	intake->socket = socket;
	intake->release = release;
	stream_open(&intake->stream, release);
	return intake;
}

static int start_file(struct intake *in, size_t welcome_size)
{
	struct tracy_run *run = in->run;
	const struct welcome welcome = welcome_parse(in->release, in->buffer);

	run->may_be_partial |= welcome.on_demand && !run->settings.attach;
	in->pid = (pid_t)welcome.pid;
	in->is_direct = program_listens(in->pid, run->port);
	programs_note_recorded(&run->programs, in->pid);
	if (run_create_trace(run, welcome.program, RECORDING_EXTENSION))
		return STATUS_FAILURE;
	if (run->settings.attach)
		note("recording %s, pid %u, of %s", welcome.program,
		     welcome.pid, release_name(in->release->protocol).text);
	recording_write_start(run->trace.stream, in->release->protocol);
	recording_write_chunk(run->trace.stream, CHUNK_WELCOME, in->buffer,
			      welcome_size);
	return 0;
}

/* From an offset in the buffer; returns where the whole ones end. */
static size_t take_frames(struct intake *in, size_t start)
{
	size_t at = start;

	while (in->filled - at >= sizeof(uint32_t) && !in->stream.damaged) {
		const uint32_t size = read32(in->buffer + at);
		const uint8_t *block = in->buffer + at + sizeof size;

		in->stream.damaged = size > BLOCK_MAX;
		if (size > in->filled - at - sizeof size || in->stream.damaged)
			break;
		stream_feed(&in->stream, block, size);
		queries_note_frame(&in->queries, &in->stream);
		at += sizeof size + size;
	}
	if (!in->discards)
		fwrite(in->buffer + start, 1, at - start,
		       in->run->trace.stream);
	return at;
}

static int take_buffer(struct intake *in)
{
	struct outfile *file = &in->run->trace;
	size_t used =
		in->bytes ? 0
			  : welcome_size(in->release, in->buffer, in->filled);

	if (used > in->filled)
		return 0;
	if (used && !in->discards)
		in->discards = start_file(in, used);
	used = take_frames(in, used);
	in->bytes += used;
	in->filled -= used;
	memmove(in->buffer, in->buffer + used, in->filled);
	/* What led up to the damage may be misread too, so ask nothing more. */
	if (in->stream.damaged)
		return fail(
			"the client sent what %s does not have; is it of a patched or unreleased Tracy?",
			release_name(in->release->protocol).text);
	if (in->queries.failed)
		return fail_memory();
	if (in->discards)
		return 0;
	queries_send(&in->queries, in->socket, file->stream);
	if (fflush(file->stream) || ferror(file->stream)) {
		in->discards = fail("cannot write %s: %m", file->path);
		outfile_abandon(file);
	}
	return 0;
}

enum intake_state intake_read(struct intake *in)
{
	const ssize_t count =
		recv(in->socket, in->buffer + in->filled,
		     sizeof in->buffer - LZ4_SLACK - in->filled, 0);

	if (count <= 0)
		return count && errno == EAGAIN ? INTAKE_GOING : INTAKE_HUNG_UP;
	in->filled += (size_t)count;
	return take_buffer(in) ? INTAKE_FAILED : INTAKE_GOING;
}

static uint8_t find_end_flags(const struct intake *in, enum intake_state state)
{
	const uint8_t launched = in->run->settings.attach ? 0 : END_LAUNCHED;

	if (in->queries.terminated)
		return launched;
	if (state == INTAKE_STALLED)
		return launched | END_STALLED;
	if (state == INTAKE_HUNG_UP && in->is_direct &&
	    program_has_ended(in->pid))
		return launched | END_DIED;
	return launched;
}

static int end_file(const struct intake *in, enum intake_state state)
{
	const size_t open = queries_count_open(&in->queries);
	const uint8_t end[] = { in->queries.terminated	? END_FINISHED
				: state == INTAKE_GOING ? END_STOPPED
							: END_HUNG_UP,
				find_end_flags(in, state) };
	struct outfile *file = &in->run->trace;

	if (state == INTAKE_FAILED)
		return STATUS_FAILURE;
	in->run->may_be_partial |=
		!in->queries.terminated || in->queries.open_zones;
	if (open)
		warning_partial(
			"the recording ended before the client had sent %zu names and symbols",
			open);
	recording_write_chunk(file->stream, CHUNK_END, end, sizeof end);
	/* Not left to the commit, which would discard it all. */
	if (fflush(file->stream))
		return fail("cannot write %s: %m", file->path);
	return run_commit_trace(in->run);
}

int intake_close(struct intake *intake, enum intake_state state)
{
	static const uint8_t farewell[QUERY_SIZE] = { QUERY_TERMINATE };

	send(intake->socket, farewell, sizeof farewell, MSG_NOSIGNAL);

	const int status = intake->run->trace.stream
				   ? end_file(intake, state)
				   : state == INTAKE_FAILED || intake->discards;

	outfile_abandon(&intake->run->trace);
	queries_free(&intake->queries);
	free(intake);
	return status;
}
