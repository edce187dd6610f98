#include "cmd/tracy-capture-run/record/programs.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define CLIENT_THREAD "Tracy Profiler"
#define CLIENT_LIBRARY "libTracyClient"

enum {
	/* The field of /proc/PID/stat that holds the next two flags. */
	STAT_FLAGS = 9,
	FLAG_EXITING = 0x4,
	FLAG_FORKED_WITHOUT_EXEC = 0x40,

	BLOCK_SIZE = 32 << 10,
	SEARCH_MAX = 64 << 20, /* bytes at the start of a file */
	DEPTH_MAX = 64,	       /* of the process tree */
	FOUND_MAX = 4096,
	NAMED_IN_WARNING = 4,
	FORK_SCANS = 5, /* a fork that lasts this many is not about to exec */
	EARLY_SCANS =
		/*
		 * After this many scans, only every LATE_SCANS-th reads maps
		 * and threads.
		 */
		10,
	LATE_SCANS = 20,
};

/* The state of a pid. A descendant's counts up from NEW with each scan. */
enum {
	UNRELATED = 1,
	FOUND,
	NEW,
};

enum {
	WITHOUT_CLIENT = 1,
	WITH_CLIENT,
};

struct proc_path {
	char text[48];
};

static struct proc_path proc_path(pid_t pid, const char *name)
{
	struct proc_path path;

	snprintf(path.text, sizeof path.text, "/proc/%d/%s", pid, name);
	return path;
}

static bool file_contains(const char *path, const char *text)
{
	const size_t length = strlen(text);
	const int fd = open_plain(path);
	char block[BLOCK_SIZE] = "";
	bool found = false;
	ssize_t count;

	if (fd < 0)
		return false;
	/* Each block starts with the end of the one before. */
	for (size_t total = 0;
	     !found && total < SEARCH_MAX &&
	     (count = read(fd, block + length, sizeof block - length)) > 0;
	     total += (size_t)count) {
		found = memmem(block, length + (size_t)count, text, length);
		memmove(block, block + count, length);
	}
	close(fd);
	return found;
}

bool program_runs_client(pid_t pid)
{
	DIR *threads = opendir(proc_path(pid, "task").text);
	bool found = false;
	char name[32];

	if (!threads)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(threads));)
		found = process_read(pid_parse(entry->d_name), "comm", name,
				     sizeof name) &&
			!strcmp(name, CLIENT_THREAD "\n");
	closedir(threads);
	return found;
}

static bool executable_has_client(struct programs *programs, pid_t pid)
{
	const struct proc_path path = proc_path(pid, "exe");
	struct stat before, after;

	if (stat(path.text, &before))
		return false;

	const uint64_t key = before.st_dev * GOLDEN_RATIO + before.st_ino;
	const uint32_t known = hash_get(&programs->executables, key);

	if (known)
		return known == WITH_CLIENT;

	/* profbox itself contains the thread's name, but is no client. */
	const bool found = file_contains(path.text, CLIENT_THREAD) &&
			   !path_is_same(path.text, "/proc/self/exe");

	/* If the process has exited or called exec, do not cache the result. */
	if (stat(path.text, &after) || after.st_ino != before.st_ino)
		return false;
	hash_set(&programs->executables, key,
		 found ? WITH_CLIENT : WITHOUT_CLIENT);
	return found;
}

/*
 * A short program has the client's thread for only a few milliseconds, but on
 * x86 it first spends 200 ms calibrating its timer, so look at its files too.
 */
static bool has_client(struct programs *programs, pid_t pid, uint32_t scans)
{
	const bool is_full_scan =
		scans < EARLY_SCANS || scans % LATE_SCANS == 0;

	if (scans < FORK_SCANS &&
	    process_field(pid, STAT_FLAGS) & FLAG_FORKED_WITHOUT_EXEC)
		return false;
	return executable_has_client(programs, pid) ||
	       (is_full_scan &&
		(file_contains(proc_path(pid, "maps").text, CLIENT_LIBRARY) ||
		 program_runs_client(pid)));
}

/*
 * Whether the process descends from us, but not through the tool or through a
 * nested tracy-capture-run, whose descendants have a port of their own.
 */
static bool is_workload(pid_t pid, pid_t tool)
{
	for (int depth = 0; pid > 0 && pid != tool && depth < DEPTH_MAX;
	     depth++) {
		pid = process_parent(pid);
		if (pid == getpid())
			return true;
		if (path_is_same(proc_path(pid, "exe").text, "/proc/self/exe"))
			break;
	}
	return false;
}

static pid_t read_inner_pid(pid_t pid)
{
	char status[4096] = "";

	process_read(pid, "status", status, sizeof status);

	char *line = strstr(status, "\nNSpid:\t");

	if (!line)
		return pid;
	*strchrnul(line + 1, '\n') = '\0';
	return pid_parse(strrchr(line, '\t') + 1);
}

static uint32_t examine(struct programs *programs, pid_t pid, uint32_t state)
{
	if (state < NEW)
		return state;
	if (!has_client(programs, pid, state - NEW))
		return state + 1;

	struct program program = { pid, read_inner_pid(pid), "?" };

	process_read(pid, "comm", program.name, sizeof program.name);
	*strchrnul(program.name, '\n') = '\0';
	if (programs->found.count < FOUND_MAX)
		(void)array_push(&programs->found, program);
	return FOUND;
}

void programs_scan(struct programs *programs, pid_t tool)
{
	struct hash states = { 0 };
	struct pids all = { 0 };

	process_list(&all);
	for (size_t i = 0; i < all.count; i++) {
		const pid_t pid = all.list[i];
		uint32_t state = hash_get(&programs->states, (uint64_t)pid);

		if (!state)
			state = is_workload(pid, tool) ? NEW : UNRELATED;
		hash_set(&states, (uint64_t)pid, examine(programs, pid, state));
	}
	pids_free(&all);
	hash_free(&programs->states);
	programs->states = states;
}

void programs_note_recorded(struct programs *programs, pid_t inner_pid)
{
	pids_add(&programs->recorded, inner_pid);
}

void programs_warn(const struct programs *programs)
{
	char text[(NAMED_IN_WARNING + 1) * 40], *end = text;
	size_t count = 0;

	for (size_t i = 0; i < programs->found.count; i++) {
		const struct program *program = &programs->found.list[i];

		if (!pids_contain(&programs->recorded, program->inner_pid) &&
		    count++ < NAMED_IN_WARNING)
			end += sprintf(end, "%s%s (pid %d)",
				       end > text ? ", " : "", program->name,
				       program->pid);
	}
	if (count > NAMED_IN_WARNING)
		sprintf(end, " and %zu more", count - NAMED_IN_WARNING);
	if (count && programs->recorded.count)
		warning_partial(
			"not recorded: %s; only one instrumented process at a time can use the port, so run each under its own tracy-capture-run",
			text);
	else if (count > 1)
		warning_partial(
			"tracy-capture records one process, so all but one of these were not recorded: %s; run each under its own tracy-capture-run",
			text);
}

void programs_free(struct programs *programs)
{
	free(programs->found.list);
	pids_free(&programs->recorded);
	hash_free(&programs->states);
	hash_free(&programs->executables);
}

static bool has_descriptor(pid_t pid, const char *target)
{
	DIR *fds = opendir(proc_path(pid, "fd").text);
	bool found = false;

	if (!fds)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(fds));) {
		char link[48] = "";

		found = readlinkat(dirfd(fds), entry->d_name, link,
				   sizeof link - 1) > 0 &&
			!strcmp(link, target);
	}
	closedir(fds);
	return found;
}

/* The table is in the format of /proc/net/tcp, where state 0A is listening. */
static bool listens_in(const char *table, pid_t pid, uint16_t port)
{
	FILE *file = fopen(table, "re");
	char line[256], local[48], state[4], inode[24], suffix[8], target[48];
	bool found = false;

	if (!file)
		return false;
	snprintf(suffix, sizeof suffix, ":%04X", port);
	while (!found && fgets(line, sizeof line, file)) {
		if (sscanf(line, "%*s %47s %*s %3s %*s %*s %*s %*s %*s %23s",
			   local, state, inode) != 3 ||
		    strcmp(state, "0A") != 0 || !ends_with(local, suffix))
			continue;
		snprintf(target, sizeof target, "socket:[%s]", inode);
		found = has_descriptor(pid, target);
	}
	fclose(file);
	return found;
}

bool program_listens(pid_t pid, uint16_t port)
{
	return listens_in("/proc/net/tcp", pid, port) ||
	       listens_in("/proc/net/tcp6", pid, port);
}

bool program_has_ended(pid_t pid)
{
	return process_start_time(pid) < 0 ||
	       process_field(pid, STAT_FLAGS) & FLAG_EXITING;
}
