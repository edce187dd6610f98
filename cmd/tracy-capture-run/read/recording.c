#include "cmd/tracy-capture-run/read/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	CHUNKS_PER_PROGRESS = 64,
};

/* Read a chunk into r->block. If there is none, set r->end and return false. */
static bool read_chunk(struct recording *r, enum chunk *kind, size_t *size)
{
	uint32_t head;

	r->end = END_CUT;
	if (!fread(&head, sizeof head, 1, r->file))
		return false;
	*kind = head >> CHUNK_KIND_SHIFT;
	*size = head & ((1 << CHUNK_KIND_SHIFT) - 1);
	if (*size && *size <= BLOCK_MAX)
		return fread(r->block, *size, 1, r->file);
	r->end = END_DAMAGED;
	return false;
}

static int read_welcome(struct recording *r)
{
	enum chunk kind;
	size_t size;

	if (!read_chunk(r, &kind, &size) && r->end == END_CUT)
		return fail("%s is cut short before its first event", r->path);
	if (r->end != END_DAMAGED && kind == CHUNK_WELCOME &&
	    size == welcome_size(r->release, r->block, size)) {
		memcpy(r->welcome_bytes, r->block, size);
		r->welcome_length = size;
		r->welcome = welcome_parse(r->release, r->welcome_bytes);
		r->first_chunk = ftello(r->file);
	}
	if (!(r->welcome.ns_per_tick > 0 && r->welcome.ns_per_tick <= 1e9))
		return fail("%s is damaged at its start", r->path);
	return 0;
}

static int read_header(struct recording *r)
{
	struct tracyrec_header header = { "" };
	const size_t size = fread(&header, 1, sizeof header, r->file);

	if (!memcmp(header.magic, "tr\375P", 4))
		return fail(
			"%s is a .tracy file, for Tracy's own tools; only a " TRACYREC_EXTENSION
			" can be read here",
			r->path);
	if (memcmp(header.magic, TRACYREC_MAGIC,
		   size < sizeof header.magic ? size : sizeof header.magic) !=
	    0)
		return fail("%s is not a " TRACYREC_EXTENSION " file", r->path);
	if (size < sizeof header)
		return fail("%s is %s", r->path,
			    size ? "cut short before its first event"
				 : "empty");
	if (header.version != TRACYREC_VERSION)
		return fail(
			"%s has format version %u, and needs a newer profbox",
			r->path, header.version);
	r->release = release_find(header.protocol);
	if (!r->release)
		return fail(
			"%s was recorded from %s, and needs a newer profbox",
			r->path, release_name(header.protocol).text);
	return read_welcome(r);
}

struct recording *recording_open(const char *path)
{
	const int fd = open_plain(path);
	struct recording *r = NULL;

	if (fd < 0)
		fail("cannot read %s: %s", path,
		     access(path, R_OK) ? strerror(errno) : "it is not a file");
	else if (!(r = calloc(1, sizeof *r)) || !(r->file = fdopen(fd, "r")))
		fail_memory();
	if (!r)
		return NULL;
	r->path = path;
	r->to = INT64_MAX;
	r->size = path_size(path);
	if (r->file && !read_header(r)) {
		recording_rewind(r);
		return r;
	}
	recording_close(r);
	return NULL;
}

void recording_close(struct recording *r)
{
	if (r->file)
		fclose(r->file);
	free(r->locations.list);
	free(r);
}

void recording_rewind(struct recording *r)
{
	fseeko(r->file, r->first_chunk, SEEK_SET);
	stream_open(&r->stream, r->release);
	r->locations.count = 0;
}

/*
 * The answer about a source location does not repeat its pointer, so keep the
 * order of those queries to match the answers with.
 */
static void note_queries(struct recording *r, size_t size)
{
	for (size_t at = 0; at + QUERY_SIZE <= size && !r->failed;
	     at += QUERY_SIZE)
		if (r->block[at] == QUERY_LOCATION &&
		    !array_push(&r->locations, read64(r->block + at + 1)))
			r->failed = fail_memory();
}

static void read_end(struct recording *r, size_t size)
{
	const int64_t offset = ftello(r->file);
	char next[sizeof TRACYREC_MAGIC - 1] = "";

	r->end = *r->block < END_CUT ? *r->block : END_DAMAGED;
	r->end_flags = size > 1 ? r->block[1] : 0;
	r->unread_at = fread(next, 1, sizeof next, r->file) ? offset : 0;
	r->is_joined = !memcmp(next, TRACYREC_MAGIC, sizeof next);
}

bool recording_next_frame(struct recording *r)
{
	enum chunk kind;
	size_t size;

	while (!r->stream.damaged && !r->failed &&
	       read_chunk(r, &kind, &size)) {
		if (++r->chunks % CHUNKS_PER_PROGRESS == 0 &&
		    !task_continue(r->task, "reading the recording",
				   (double)ftello(r->file) / (double)r->size))
			r->failed = fail("stopped before %s was read", r->path);
		if (kind == CHUNK_FRAME) {
			stream_feed(&r->stream, r->block, size);
			return true;
		}
		if (kind == CHUNK_END) {
			read_end(r, size);
			return false;
		}
		if (kind == CHUNK_QUERIES)
			note_queries(r, size);
		else
			r->stream.damaged = true;
	}
	if (r->stream.damaged || ferror(r->file))
		r->end = END_DAMAGED;
	return false;
}

void recording_check_range(struct recording *r, int64_t first_time,
			   int64_t last_time)
{
	if (!r->failed && (r->from > last_time || r->to < first_time))
		r->failed = fail(
			"--range selects nothing: %s runs from %.3f to %.3f s",
			r->path, seconds_between(0, first_time),
			seconds_between(0, last_time));
}

static void warn_of_end(const struct recording *r)
{
	const char *program = r->welcome.program;

	if (r->end >= END_CUT)
		warning_partial(
			"%s is %s; only the data before that point is used",
			r->path, r->end == END_CUT ? "cut short" : "damaged");
	else if (r->end_flags & END_STALLED)
		warning_partial(
			"the connection to %s stalled, so the program's later events are missing",
			program);
	else if (r->end_flags & END_DIED)
		warning_partial(
			"%s ended abruptly, so its last moments may be missing",
			program);
	else if (r->end == END_HUNG_UP)
		warning_partial(
			"the connection was lost before %s had finished, so any later events are missing; a forwarded port closed, or the program was killed",
			program);
	else if (r->end == END_STOPPED && r->end_flags & END_LAUNCHED)
		warning_partial(
			"the command ended before the client in %s had finished, so any later events are missing",
			program);
}

void recording_warn(const struct recording *r)
{
	if (r->failed)
		return;
	if (r->welcome.on_demand && r->end_flags & END_LAUNCHED)
		warning_partial(
			"%s was built with TRACY_ON_DEMAND, so it dropped every zone that began before the recorder connected; build it without that option, or have it wait for TracyIsConnected",
			r->welcome.program);
	warn_of_end(r);
	if (r->is_joined)
		warning_partial(
			"%s holds more than one recording, and only the first is read; to get the rest, run: tail -c +%" PRId64
			" %s",
			r->path, r->unread_at + 1, r->path);
	else if (r->unread_at)
		warning_partial(
			"%s has %" PRId64
			" more byte(s) after the end of the recording, which are not read",
			r->path, r->size - r->unread_at);
}
