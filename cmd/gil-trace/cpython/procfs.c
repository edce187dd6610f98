#include "cmd/gil-trace/cpython/procfs.h"

#include <dirent.h>
#include <stdio.h>

enum {
	STAT_FLAGS = 9,	      /* the field of /proc/PID/stat */
	PF_FORKNOEXEC = 0x40, /* a bit in that field */
};

bool process_is_fork(pid_t pid)
{
	return process_field(pid, STAT_FLAGS) & PF_FORKNOEXEC;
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
