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

/*
 * Unlike a pid, the descriptor never refers to another program after an exec.
 */
bool remote_open(struct remote *remote, const struct python *python, pid_t pid)
{
	char path[32];

	snprintf(path, sizeof path, "/proc/%d/mem", pid);
	*remote = (struct remote){ python, pid,
				   open(path, O_RDONLY | O_CLOEXEC) };
	return remote->fd >= 0;
}

void remote_close(struct remote *remote)
{
	if (remote->python && remote->fd >= 0)
		close(remote->fd);
	remote->fd = -1;
}

bool remote_read(const struct remote *remote, uint64_t address, void *out,
		 size_t size)
{
	return remote->fd >= 0 && address > UINT16_MAX &&
	       address <= INT64_MAX &&
	       pread(remote->fd, out, size, (off_t)address) == (ssize_t)size;
}

uint64_t remote_word(const struct remote *remote, uint64_t address)
{
	uint64_t word;

	return remote_read(remote, address, &word, sizeof word) ? word : 0;
}

bool remote_has_type(const struct remote *remote, uint64_t object,
		     uint64_t type)
{
	return object % 8 == 0 &&
	       remote_word(remote,
			   object + remote->python->layout.object_type) == type;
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

bool remote_string(const struct remote *remote, uint64_t object, char *out,
		   size_t size)
{
	const struct layout *layout = &remote->python->layout;
	const size_t words = layout->str_state / 8U + 1; /* up to the state */
	uint64_t header[STRING_HEADER_WORDS];
	uint8_t characters[4 * STRING_MAX];

	if (words > LENGTH(header) || layout->object_type / 8U >= words ||
	    layout->str_length / 8U >= words ||
	    !remote_read(remote, object, header, 8 * words) ||
	    header[layout->object_type / 8] != remote->python->str_type)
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
	    !remote_read(remote, data + (length - count) * width, characters,
			 count * width))
		return false;
	encode(out, size, characters, count, width);
	return true;
}

/* The last number of NSpid is the thread's id in its own pid namespace. */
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

pid_t remote_tid(struct remote *remote, uint64_t pthread)
{
	/*
	 * The offsets of the id in the struct pthread of glibc and of musl. The
	 * right one is the one that gives the id of an existing thread.
	 */
	static const uint16_t on_x86[] = { 0x2d0, 0x30 },
			      on_arm[] = { 0xd0, 0x20 };
	const uint16_t *offsets =
		remote->python->machine == EM_X86_64 ? on_x86 : on_arm;

	for (size_t i = 0; i < LENGTH(on_x86); i++) {
		const uint32_t inner =
			(uint32_t)remote_word(remote, pthread + offsets[i]);
		const size_t slot = inner % LENGTH(remote->tids);

		if (!inner || inner > PID_LIMIT)
			continue;
		if (remote->tids[slot].inner != (pid_t)inner ||
		    !remote->tids[slot].outer) {
			remote->tids[slot].inner = (pid_t)inner;
			remote->tids[slot].outer =
				find_outer_tid(remote->pid, (pid_t)inner);
		}
		if (remote->tids[slot].outer)
			return remote->tids[slot].outer;
	}
	return 0;
}
