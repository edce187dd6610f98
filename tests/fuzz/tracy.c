/* What tracy-capture-run reads. */
#include <stdlib.h>

#include "cmd/tracy-capture-run/queries.h"
#include "cmd/tracy-capture-run/report.h"
#include "cmd/tracy-capture-run/timeline.h"
#include "cmd/tracy-capture-run/tracefile.h"
#include "tests/fuzz/fuzz.h"

enum {
	OUT_SIZE = 4096,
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
	tracefile_fault(in->path);
}

void fuzz_tracy_recording(const struct input *in)
{
	struct recording *recording = recording_open(in->path);
	struct figures figures;

	if (!recording)
		return;
	if (!figures_gather(&figures, recording)) {
		figures_print(in->sink, &figures);
		figures_write_json(&(struct json){ .out = in->sink }, &figures);
	}
	figures_free(&figures);
	recording_rewind(recording);
	convert_to_json(in->sink, recording);
	recording_close(recording);
}

static const struct release *pick_release(size_t number)
{
	size_t readable = 1;

	while (releases[readable].flags_at)
		readable++;
	return &releases[number % readable];
}

/* A release, and then items as they are after LZ4: to the recorder, and on. */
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
	const uint8_t *end = mempcpy(lz4_put_plain(block, in->size - 1),
				     in->bytes + 1, in->size - 1);
	FILE *file = open_memstream(&bytes, &size);

	memcpy(welcome, &(double){ 0.4 }, sizeof(double));
	recording_write_start(file, release->protocol);
	recording_write_chunk(file, CHUNK_WELCOME, welcome,
			      welcome_size(release, NULL, 0));
	stream_open(&stream, release);
	stream_feed(&stream, block, (size_t)(end - block));
	queries_note_frame(&queries, &stream);
	queries_send(&queries, -1, file);
	queries_free(&queries);
	recording_write_chunk(file, CHUNK_FRAME, block, (size_t)(end - block));
	fclose(file);
	refill(bytes, size);
	free(bytes);
	fuzz_tracy_recording(in);
}
