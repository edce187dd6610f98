#include "cmd/gil-trace/cpython/procfs.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "lib/base/clock.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	STAT_FLAGS = 9,	      /* the field of /proc/PID/stat */
	PF_FORKNOEXEC = 0x40, /* a bit in that field */
};

bool process_is_fork(pid_t pid)
{
	return process_field(pid, STAT_FLAGS) & PF_FORKNOEXEC;
}

double process_cpu_seconds(pid_t pid)
{
	clockid_t clock;
	struct timespec time;

	return clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time)
		       ? 0
		       : (double)time.tv_sec +
				 (double)time.tv_nsec / NS_PER_SECOND;
}

bool process_describe(pid_t pid, char *text, size_t size)
{
	const size_t length = process_read(pid, "cmdline", text, size);

	for (size_t i = 0; i + 1 < length; i++)
		if ((uint8_t)text[i] < ' ')
			text[i] = ' ';
	return length;
}

void process_list_threads(pid_t pid, struct pids *tids)
{
	const bool was_empty = !tids->count;
	char path[32];

	snprintf(path, sizeof path, "/proc/%d/task", pid);

	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		pid_t tid = pid_parse(entry->d_name);

		if (tid && (was_empty || !pids_contain(tids, tid)))
			pids_add(tids, tid);
	}
	closedir(folder);
}

/* The words of a thread's file from the space before the second one, or NULL.
 */
static const char *read_words(pid_t pid, pid_t tid, const char *name,
			      char *text, size_t size)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
	return file_read(path, text, size) ? strchr(text, ' ') : NULL;
}

bool process_shows_sleeps(pid_t pid)
{
	char text[8];

	return process_read(pid, "syscall", text, sizeof text);
}

/* The file has "running", or the number of the call and then its arguments. */
bool thread_is_asleep(pid_t pid, pid_t tid, uint64_t *argument)
{
	char text[32];
	const char *next = read_words(pid, tid, "syscall", text, sizeof text);

	if (!next)
		return false;
	next++;
	return scan_hex(&next, argument);
}

uint64_t thread_time_slices(pid_t pid, pid_t tid)
{
	char text[72];
	const char *rest = read_words(pid, tid, "schedstat", text, sizeof text);
	const char *last = rest ? strrchr(rest, ' ') + 1 : "";
	uint64_t count;

	return scan_number(&last, UINT64_MAX, &count) ? count : 0;
}
