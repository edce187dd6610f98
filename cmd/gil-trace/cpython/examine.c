#include "cmd/gil-trace/cpython/examine.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/gil-trace/cpython/procfs.h"

#define SUPPORTED "gil-trace needs 64-bit CPython 3.7 or later"

static bool is_32_bit(pid_t pid)
{
	char ident[EI_NIDENT];

	return process_read(pid, "exe", ident, sizeof ident) &&
	       ident[EI_CLASS] == ELFCLASS32;
}

static pid_t find_process_of(pid_t tid)
{
	static const char label[] = "\nTgid:";
	char status[512];
	const char *line = process_read(tid, "status", status, sizeof status)
				   ? strstr(status, label)
				   : NULL;

	return line ? (pid_t)strtol(line + strlen(label), NULL, 10) : tid;
}

bool explain_unsupported(pid_t pid, const struct python *python,
			 struct problem *problem)
{
	return problem_set(problem, SUPPORTED,
			   "cannot trace the Python in process %d: %s", pid,
			   python->unsupported);
}

bool explain_missing_libc(pid_t pid, struct problem *problem)
{
	return problem_set(
		problem, "try --method sample",
		"process %d has no pthread_cond_signal in any file that it maps",
		pid);
}

bool examine_process(pid_t pid, struct image *image, struct problem *problem)
{
	char command[64] = "";

	*image = (struct image){ 0 };
	if (process_start_time(pid) < 0)
		return problem_set(problem, "check the pid",
				   "there is no process %d", pid);
	if (find_process_of(pid) != pid)
		return problem_set(problem, "give the process's id to --pid",
				   "%d is a thread of process %d", pid,
				   find_process_of(pid));
	if (!image_read(image, pid))
		return problem_set(
			problem,
			"run as its user, or as root (in Docker, with --cap-add SYS_PTRACE)",
			"cannot read the memory map of process %d: %m", pid);
	if (image->python.unsupported)
		return explain_unsupported(pid, &image->python, problem);
	if (image->python.found)
		return true;
	if (is_32_bit(pid))
		return problem_set(problem, SUPPORTED,
				   "process %d is a 32-bit program", pid);
	process_describe(pid, command, sizeof command);
	return problem_set(
		problem,
		"give the pid of a Python, or of a process that has started one",
		"process %d (%s) is not CPython", pid, command);
}

bool examine_found_other_program(const struct image *image)
{
	return image->program.end && !image->python.found;
}
