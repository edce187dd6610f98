/* Bytes, strings and thread ids. */
#include "cmd/gil-trace/cpython/remote.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/gil-trace/cpython/procfs.h"
#include "lib/base/text.h"
#include "lib/proc/process.h"

enum {
	STRING_MAX = 128, /* characters */
	STRING_HEADER_WORDS = 8,
	KIND_BITS = 7,
	COMPACT = 8,
	ASCII = 16,
};

/* Unlike a pid, this descriptor never comes to mean another program. */
bool peek_open(struct peek *peek, const struct python *python, pid_t pid)
{
	char path[32];

	snprintf(path, sizeof path, "/proc/%d/mem", pid);
	*peek = (struct peek){ python, pid, open(path, O_RDONLY | O_CLOEXEC) };
	return peek->fd >= 0;
}

void peek_close(struct peek *peek)
{
	if (peek->python && peek->fd >= 0)
		close(peek->fd);
	peek->fd = -1;
}

bool peek_bytes(const struct peek *peek, uint64_t address, void *out,
		size_t size)
{
	return peek->fd >= 0 && address > UINT16_MAX && address <= INT64_MAX &&
	       pread(peek->fd, out, size, (off_t)address) == (ssize_t)size;
}

uint64_t peek_word(const struct peek *peek, uint64_t address)
{
	uint64_t word;

	return peek_bytes(peek, address, &word, sizeof word) ? word : 0;
}

bool peek_has_type(const struct peek *peek, uint64_t object, uint64_t type)
{
	return object % 8 == 0 &&
	       peek_word(peek, object + peek->python->layout.object_type) ==
		       type;
}

static void encode(char *out, size_t size, const uint8_t *characters,
		   size_t count, size_t width)
{
	char text[4 * STRING_MAX + 1] = "", *start = text, *end = text;

	for (size_t i = 0; i < count; i++) {
		uint32_t code = 0;

		memcpy(&code, characters + i * width, width);
		end = utf8_put(end, code && code <= 0x10ffff ? code : '?');
	}
	*end = '\0';
	while ((size_t)(end - start) >= size || (*start & 0xc0) == 0x80)
		start++;
	memcpy(out, start, (size_t)(end - start) + 1);
}

bool peek_string(const struct peek *peek, uint64_t object, char *out,
		 size_t size)
{
	const struct layout *layout = &peek->python->layout;
	const size_t words = layout->str_state / 8U + 1; /* the state is last */
	uint64_t header[STRING_HEADER_WORDS];
	uint8_t characters[4 * STRING_MAX];

	if (words > LENGTH(header) || layout->object_type / 8U >= words ||
	    layout->str_length / 8U >= words ||
	    !peek_bytes(peek, object, header, 8 * words) ||
	    header[layout->object_type / 8] != peek->python->str_type)
		return false;

	const uint64_t length = header[layout->str_length / 8];
	const uint64_t state =
		header[layout->str_state / 8] >> layout->str_kind_shift;
	const size_t width = state & KIND_BITS,
		     count = length < STRING_MAX ? (size_t)length : STRING_MAX;
	const uint64_t data =
		object + (state & ASCII ? layout->str_ascii_size
					: layout->str_compact_size);

	if (!(state & COMPACT) || (width != 1 && width != 2 && width != 4) ||
	    !peek_bytes(peek, data + (length - count) * width, characters,
			count * width))
		return false;
	encode(out, size, characters, count, width);
	return true;
}

/* The last number of NSpid is the one that the thread knows itself by. */
static pid_t read_inner_tid(pid_t pid, pid_t tid)
{
	char name[48], status[2048];

	snprintf(name, sizeof name, "task/%d/status", tid);
	if (!process_read(pid, name, status, sizeof status))
		return 0;

	char *line = strstr(status, "\nNSpid:");

	if (!line)
		return tid;
	line[1 + strcspn(line + 1, "\n")] = '\0';
	line = strrchr(line, '\t');
	return line ? (pid_t)strtol(line, NULL, 10) : 0;
}

static pid_t find_outer_tid(pid_t pid, pid_t inner)
{
	struct pids tids = { 0 };
	pid_t outer = 0;

	if (read_inner_tid(pid, inner) == inner)
		return inner;
	if (read_inner_tid(pid, pid) != pid)
		process_list_threads(pid, &tids);
	for (size_t i = 0; !outer && i < tids.count; i++)
		if (read_inner_tid(pid, tids.list[i]) == inner)
			outer = tids.list[i];
	pids_free(&tids);
	return outer;
}

pid_t peek_tid(struct peek *peek, uint64_t pthread)
{
	/* Where glibc, and then musl, keep it. The thread has to exist. */
	static const uint16_t on_x86[] = { 0x2d0, 0x30 },
			      on_arm[] = { 0xd0, 0x20 };
	const uint16_t *offsets =
		peek->python->machine == EM_X86_64 ? on_x86 : on_arm;

	for (size_t i = 0; i < LENGTH(on_x86); i++) {
		const uint32_t inner =
			(uint32_t)peek_word(peek, pthread + offsets[i]);
		const size_t slot = inner % LENGTH(peek->tids);

		if (!inner || inner > PID_LIMIT)
			continue;
		if (peek->tids[slot].inner != (pid_t)inner ||
		    !peek->tids[slot].outer) {
			peek->tids[slot].inner = (pid_t)inner;
			peek->tids[slot].outer =
				find_outer_tid(peek->pid, (pid_t)inner);
		}
		if (peek->tids[slot].outer)
			return peek->tids[slot].outer;
	}
	return 0;
}
