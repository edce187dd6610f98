/*
 * The tree's root is a static variable, whose symbol is often stripped. So
 * every word of libuv's static data is tried as a pointer to a signal handle.
 */
#include "cmd/d8-perf/attach/uv-signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/attach/procfs.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	UV_SIGNAL = 16,
	LOOP_SIZE_MAX = 1024, /* of a uv_loop_t */
	TREE_DEPTH_MAX = 64,
	STATIC_DATA_MAX = 4 << 20, /* of one mapping; node has about 300 kB */
	LOWEST_ADDRESS = 4096,
};

/* The start of a uv_signal_t, whose layout is part of libuv 1's ABI. */
struct signal_handle {
	uintptr_t data, loop;
	int type;
	uintptr_t close_callback, queue[2], reserved[4], next_closing;
	unsigned flags;
	uintptr_t callback;
	int signal; /* 0 unless the handle is in the tree */
	uintptr_t left, right;
};

/* The tree is ordered by signal. */
static bool tree_has_sigusr1(int memory, uintptr_t at)
{
	struct signal_handle handle;

	for (int depth = 0; depth < TREE_DEPTH_MAX; depth++) {
		if (at < LOWEST_ADDRESS || at % sizeof at ||
		    pread(memory, &handle, sizeof handle, (off_t)at) !=
			    sizeof handle ||
		    handle.type != UV_SIGNAL || !handle.loop)
			break;
		if (handle.signal == SIGUSR1)
			return true;
		at = handle.signal > SIGUSR1 ? handle.left : handle.right;
	}
	return false;
}

/*
 * The default loop is static too, and holds a signal handle that points back to
 * it. Finding that handle shows that this is libuv's data, laid out as above.
 */
static bool is_inside_own_loop(const uintptr_t *words, uint64_t address)
{
	struct signal_handle handle;

	memcpy(&handle, words, sizeof handle);
	return handle.type == UV_SIGNAL && handle.loop < address &&
	       address - handle.loop < LOOP_SIZE_MAX;
}

enum listener_answer uv_signals_search(int memory, uint64_t start, uint64_t end)
{
	const size_t size = end - start < STATIC_DATA_MAX
				    ? (size_t)(end - start)
				    : STATIC_DATA_MAX;
	uintptr_t *words = calloc(1, size + sizeof(struct signal_handle));
	enum listener_answer answer = LISTENER_UNKNOWN;
	const bool is_read = words && pread(memory, words, size,
					    (off_t)start) == (ssize_t)size;

	for (size_t i = 0;
	     is_read && i < size / sizeof *words && answer != LISTENER_PRESENT;
	     i++)
		if (tree_has_sigusr1(memory, words[i]))
			answer = LISTENER_PRESENT;
		else if (is_inside_own_loop(words + i,
					    start + i * sizeof *words))
			answer = LISTENER_ABSENT;
	free(words);
	return answer;
}

static bool may_hold_libuv(const char *path, const char *program)
{
	return !strcmp(path, program) ||
	       starts_with(path_base(path), "libuv.") ||
	       starts_with(path_base(path), "libnode.");
}

enum listener_answer uv_signals_find_listener(pid_t pid, const char *program)
{
	const int memory =
		open(proc_path(pid, "mem").text, O_RDONLY | O_CLOEXEC);
	enum listener_answer answer = LISTENER_UNKNOWN;
	struct mapping m;
	uint64_t data_end = 0;

	if (memory < 0)
		return answer;

	FILE *maps = fopen(proc_path(pid, "maps").text, "re");

	while (proc_next_mapping(maps, &m)) {
		const bool is_data = may_hold_libuv(m.path, program);
		/* Zeroed data goes on in anonymous memory after the file's. */
		const bool is_bss = m.start == data_end && *m.path != '/';

		if (!m.is_writable || !(is_data || is_bss))
			continue;

		const enum listener_answer found =
			uv_signals_search(memory, m.start, m.end);

		answer = found > answer ? found : answer;
		data_end = is_data ? m.end : 0;
	}
	if (maps)
		fclose(maps);
	close(memory);
	errno = 0;
	return answer;
}
