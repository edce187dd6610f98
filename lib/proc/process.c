#include "lib/proc/process.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* Fields of /proc/PID/stat, counted from 1. */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_THREADS = 20,
	STAT_START_TIME = 22,
};

bool pids_add(struct pids *pids, pid_t pid)
{
	return array_push(pids, pid);
}

bool pids_contain(const struct pids *pids, pid_t pid)
{
	for (size_t i = 0; i < pids->count; i++)
		if (pids->list[i] == pid)
			return true;
	return false;
}

void pids_remove(struct pids *pids, pid_t pid)
{
	for (size_t i = pids->count; i--;)
		if (pids->list[i] == pid)
			pids->list[i] = pids->list[--pids->count];
}

void pids_free(struct pids *pids)
{
	free(pids->list);
	*pids = (struct pids){ 0 };
}

pid_t pid_parse(const char *text)
{
	uint64_t pid;

	return scan_number(&text, PID_LIMIT, &pid) && !*text ? (pid_t)pid : 0;
}

/* A /proc from another pid namespace has other numbers for everything. */
static bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof self - 1) > 0 &&
	       pid_parse(self) == getpid();
}

static bool scan_proc(struct pids *pids, bool only_children)
{
	DIR *proc = proc_is_ours() ? opendir("/proc") : NULL;

	if (!proc)
		return false;
	for (const struct dirent *entry; (entry = readdir(proc));) {
		pid_t pid = pid_parse(entry->d_name);

		if (pid && (!only_children || process_is_child(pid)))
			pids_add(pids, pid);
	}
	closedir(proc);
	return true;
}

bool process_list(struct pids *pids)
{
	return scan_proc(pids, false);
}

static bool can_wait_for(idtype_t type, pid_t pid)
{
	siginfo_t info;

	return !waitid(type, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT);
}

bool process_is_child(pid_t pid)
{
	return can_wait_for(P_PID, pid);
}

/* The next pid that the kernel hands out, or our own if fork fails. */
static pid_t take_next_pid(void)
{
	pid_t pid = fork();

	if (!pid)
		_exit(0);
	return pid > 0 ? waitpid(pid, NULL, 0) : getpid();
}

void process_list_children(struct pids *pids)
{
	if (!can_wait_for(P_ALL, 0) || scan_proc(pids, true))
		return;

	/* Without /proc, try each pid handed out since ours. Pids wrap around.
	 */
	pid_t pid = getpid(), end = take_next_pid();

	do {
		pid = pid % PID_LIMIT + 1;
		if (process_is_child(pid))
			pids_add(pids, pid);
	} while (pid != end);
}

size_t process_read(pid_t pid, const char *name, char *text, size_t size)
{
	char path[80];

	snprintf(path, sizeof path, "/proc/%d/%s", pid, name);

	return proc_is_ours() ? file_read(path, text, size) : 0;
}

int64_t sysctl_read(const char *name, int64_t otherwise)
{
	char path[80], text[24], *end;

	snprintf(path, sizeof path, "/proc/sys/%s", name);
	file_read(path, text, sizeof text);

	const int64_t value = strtoll(text, &end, 10);

	return end > text ? value : otherwise;
}

/* The second field is a name in brackets that may hold anything. */
static const char *find_field(const char *stat, int number)
{
	const char *field = strrchr(stat, ')');

	for (int i = STAT_STATE; field && i <= number; i++)
		field = strchr(field + 1, ' ');
	return field ? field + 1 : "";
}

int64_t process_start_time(pid_t pid)
{
	char stat[1024];

	if (!process_read(pid, "stat", stat, sizeof stat))
		return kill(pid, 0) && errno == ESRCH ? -1 : 0;
	/* A process whose first thread has ended looks like a zombie too. */
	if (*find_field(stat, STAT_STATE) == 'Z' &&
	    strtol(find_field(stat, STAT_THREADS), NULL, 10) <= 1)
		return -1;
	return strtoll(find_field(stat, STAT_START_TIME), NULL, 10);
}

unsigned long process_field(pid_t pid, int number)
{
	char stat[1024] = "";

	process_read(pid, "stat", stat, sizeof stat);
	return strtoul(find_field(stat, number), NULL, 10);
}

pid_t process_parent(pid_t pid)
{
	return (pid_t)process_field(pid, STAT_PARENT);
}
