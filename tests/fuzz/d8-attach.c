/* What d8-perf --pid reads from its target. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/attach/procfs.h"
#include "cmd/d8-perf/attach/profiler.h"
#include "cmd/d8-perf/attach/protocol.h"
#include "cmd/d8-perf/attach/uv-signals.h"
#include "cmd/d8-perf/attach/websocket.h"
#include "tests/fuzz/fuzz.h"

/* The bytes arrive a few at a time, so that frames are split everywhere. */
void fuzz_websocket(const struct input *in)
{
	struct websocket_input input = { 0 };

	for (size_t at = 0, size; at < in->size; at += size) {
		size = 1 + at % 7 < in->size - at ? 1 + at % 7 : in->size - at;
		if (!websocket_reserve(&input, size))
			break;
		memcpy(input.bytes.list + input.bytes.count, in->bytes + at,
		       size);
		input.bytes.count += size;
		for (const char *text; (text = websocket_take(&input));)
			fputs(text, in->sink);
	}
	free(input.bytes.list);
}

void fuzz_inspector_message(const struct input *in)
{
	struct protocol_message m;
	char uuid[UUID_LENGTH + 1];

	if (protocol_find_uuid(uuid, in->text))
		fputs(uuid, in->sink);
	for (char *text = in->text; text && !protocol_decode(&m, text);
	     text = m.inner)
		fprintf(in->sink, "%s%s%s%s", m.method, m.error, m.title,
			m.profile ? m.profile : "");
}

/*
 * Each line of the input is a message from node, which then hangs up with a
 * frame that closes the connection. Our requests go nowhere.
 */
void fuzz_inspector_session(const struct input *in)
{
	struct inspector inspector = { &(struct target){ 0 }, .fd = -1,
				       .signal_fd = -1 };
	char *bytes;
	size_t size, pieces;
	FILE *frames = open_memstream(&bytes, &size);

	for (char *rest = in->text, *line; (line = strsep(&rest, "\n"));) {
		const int length = (int)strnlen(line, UINT16_MAX);

		fprintf(frames, "\201\176%c%c%.*s", length >> 8, length, length,
			line);
	}
	fprintf(frames, "\210%c", 0);
	fclose(frames);
	inspector.input.bytes.list = bytes;
	inspector.input.bytes.count = size;
	inspector.input.bytes.room = size + 1;
	profiler_record(&inspector,
			&(struct profiler_plan){ 1000, 0, in->sink }, &pieces);
	free(bytes);
}

void fuzz_node_options(const struct input *in)
{
	target_port_in_options(in->text);
}

void fuzz_proc_maps(const struct input *in)
{
	FILE *maps = fopen(in->path, "re");

	for (struct mapping m; proc_next_mapping(maps, &m);)
		fputs(m.path, in->sink);
	fclose(maps);
}

/* The input is a process's memory from address 4096 on. */
void fuzz_uv_signals(const struct input *in)
{
	const int fd = open(in->path, O_RDWR | O_CLOEXEC);

	if (pwrite(fd, in->bytes, in->size, 4096) != (ssize_t)in->size)
		abort();
	uv_signals_search(fd, 4096, 4096 + in->size);
	close(fd);
}
