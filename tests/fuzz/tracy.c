/* Fuzz targets for the files and streams that tracy-capture-run reads. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cmd/tracy-capture-run/export/replay.h"
#include "cmd/tracy-capture-run/export/timeline.h"
#include "cmd/tracy-capture-run/export/tracy-file.h"
#include "cmd/tracy-capture-run/record/capture-tool.h"
#include "cmd/tracy-capture-run/record/queries.h"
#include "cmd/tracy-capture-run/record/receive.h"
#include "cmd/tracy-capture-run/report/csv.h"
#include "cmd/tracy-capture-run/report/report.h"
#include "tests/fuzz/fuzz.h"
#include "tests/tracy-capture-run/tracy-content.h"

enum {
	OUT_SIZE = 4096,
	ASKED_MAX = 4096, /* queries, which have to fit a socket's buffer */
};

void fuzz_lz4(const struct input *in)
{
	uint8_t *block = calloc(1, in->size + LZ4_SLACK),
		*out = calloc(1, OUT_SIZE + LZ4_SLACK);

	memcpy(block, in->bytes, in->size);
	lz4_decode(block, in->size, out, out + in->size % 64, out + OUT_SIZE);
	free(block);
	free(out);
}

void fuzz_tracy_file(const struct input *in)
{
	capture_file_problem(in->path);
}

/*
 * Act as a viewer. Send one query of each kind that has no recorded answer, a
 * query for every pointer in the recording, and then the terminate query.
 */
static void ask(int socket, struct recording *recording)
{
	static uint8_t asked[ASKED_MAX][QUERY_SIZE];
	size_t count = 0;
	struct item item;

	memset(asked, 0, sizeof asked);
	for (enum query query = QUERY_STRING; query <= QUERIES; query++)
		if (query != QUERY_DISCONNECT)
			*asked[count++] = release_query_number(
				recording->release, (enum query)query);
	while (count < ASKED_MAX - 1 && recording_next(recording, &item))
		if (item.type->query && item.type->pointer_at) {
			*asked[count] = release_query_number(recording->release,
							     item.type->query);
			memcpy(asked[count++] + 1,
			       &(uint64_t){ item_pointer(&item) },
			       sizeof(uint64_t));
		}
	*asked[count++] = QUERY_TERMINATE;
	recording_rewind(recording);
	if (write(socket, asked, count * QUERY_SIZE) < 0)
		abort();
}

static void *drain(void *socket)
{
	static char bytes[BLOCK_MAX];

	while (read(*(const int *)socket, bytes, sizeof bytes) > 0)
		;
	return NULL;
}

/* The viewer sends these queries first. */
static void play_to_viewer(struct recording *recording, const uint8_t *queries,
			   size_t size)
{
	struct answers answers = { 0 };
	struct supervisor sv;
	pthread_t viewer;
	int ends[2];

	if (supervisor_open(&sv) || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ||
	    pthread_create(&viewer, NULL, drain, &ends[1]) ||
	    write(ends[1], queries, size) < 0)
		abort();
	ask(ends[1], recording);
	if (!answers_collect(&answers, recording))
		replay_recording(&sv, ends[0], recording, &answers, 1);
	close(ends[0]);
	pthread_join(viewer, NULL);
	close(ends[1]);
	answers_free(&answers);
	supervisor_close(&sv);

	/* Hand a Ctrl-C back to the fuzzer. */
	sigprocmask(SIG_SETMASK, &sv.original_mask, NULL);
	if (sv.stop_signal)
		raise(sv.stop_signal);
}

/* Whatever the recording holds, a .tracy that is written must be whole. */
static void convert_to_tracy(struct recording *recording, int64_t from,
			     int64_t to)
{
	FILE *file = tmpfile();

	recording->from = from;
	recording->to = to;
	recording_rewind(recording);
	if (!export_tracy_file(file, "fuzz.tracy", recording)) {
		rewind(file);

		const byte_array content = tracy_content(file);

		if (!tracy_content_is_whole(&content))
			abort();
		free(content.list);
	}
	fclose(file);
}

static void report_on(struct recording *recording, FILE *sink)
{
	struct zone_profile zones = { .keeps_times = true };
	struct tracy_stats stats = { 0 };

	if (!profile_init(&zones.profile, &zone_profile_type) &&
	    !tracy_stats_collect(&stats, recording, &zones)) {
		tracy_report(&stats, sink, &(struct json){ .out = sink });
		csv_write_zones(sink, &stats);
	}
	tracy_stats_free(&stats);
	zone_profile_free(&zones);
}

void fuzz_tracy_recording(const struct input *in)
{
	struct recording *recording = recording_open(in->path);

	if (!recording)
		return;
	if (in->size % 4 == 1) {
		recording->from = (int64_t)in->size;
		recording->to = recording->from * recording->from;
	}
	report_on(recording, in->sink);
	recording_rewind(recording);
	export_timeline(in->sink, ".json", recording);
	recording_rewind(recording);
	export_timeline(in->sink, ".pftrace", recording);
	recording_rewind(recording);
	play_to_viewer(recording, in->bytes, 0);
	convert_to_tracy(recording, 0, INT64_MAX);
	convert_to_tracy(recording, 2000, 3000);
	recording_close(recording);
}

/* The input is what a viewer sends. ./run makes the file "recording". */
void fuzz_tracy_queries(const struct input *in)
{
	if (in->size > ASKED_MAX)
		return;

	struct recording *recording = recording_open("recording");

	if (!recording)
		abort();
	play_to_viewer(recording, in->bytes, in->size - in->size % QUERY_SIZE);
	recording_close(recording);
}

static const struct release *pick_release(size_t number)
{
	size_t readable = 1;

	while (releases[readable].name)
		readable++;
	return &releases[number % readable];
}

/*
 * The input is a byte that picks the release, followed by uncompressed items.
 * They pass through the recorder, and the resulting file through the readers.
 */
void fuzz_tracy_stream(const struct input *in)
{
	static struct stream stream;
	static uint8_t block[BLOCK_MAX + LZ4_SLACK], welcome[WELCOME_MAX];
	struct queries queries = { 0 };
	char *bytes;
	size_t size;

	if (in->size < 2 || in->size > FRAME_MAX)
		return;

	const struct release *release = pick_release(*in->bytes);
	const uint8_t *end =
		mempcpy(lz4_put_literal_header(block, in->size - 1),
			in->bytes + 1, in->size - 1);
	FILE *file = open_memstream(&bytes, &size);

	memcpy(welcome, &(double){ 0.4 }, sizeof(double));
	tracyrec_write_header(file, release->protocol);
	tracyrec_write_chunk(file, CHUNK_WELCOME, welcome,
			     welcome_size(release, NULL, 0));
	stream_open(&stream, release);
	stream_feed(&stream, block, (size_t)(end - block));
	queries_note_frame(&queries, &stream);
	queries_send(&queries, -1, file);
	queries_free(&queries);
	tracyrec_write_chunk(file, CHUNK_FRAME, block, (size_t)(end - block));
	fclose(file);
	refill(bytes, size);
	free(bytes);
	fuzz_tracy_recording(in);
}

/*
 * The input is a byte that picks the release, followed by what a client sends
 * after the handshake. It arrives in pieces, and is decoded but not saved.
 */
void fuzz_tracy_socket(const struct input *in)
{
	struct trace_files traces = { 0 };
	enum receiver_state state = RECEIVER_ACTIVE;
	int ends[2];

	if (!in->size)
		return;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
		abort();

	struct receiver *receiver =
		receiver_open(&(struct target){ 0 }, &traces, ends[0],
			      pick_release(*in->bytes));

	receiver->discards = true;
	for (size_t at = 1, size; at < in->size && state == RECEIVER_ACTIVE;
	     at += size) {
		size = at < in->size - at ? at : in->size - at;
		send(ends[1], in->bytes + at, size, 0);
		state = receiver_read(receiver);
	}
	receiver_close(receiver, state);
	close(ends[0]);
	close(ends[1]);
}
