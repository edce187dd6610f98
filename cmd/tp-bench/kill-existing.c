#include "cmd/tp-bench/kill-existing.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/tp-bench/inputs.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/need.h"

/* Only these programs are ended, because the folder could be /usr/bin. */
static const char *const programs[] = { "traced", "perfetto", "tracebox",
					SHELL_NAME };

/*
 * The name of the Perfetto program that the process runs. NULL if the process
 * is another user's, or its executable is not one of those in the folder.
 */
static const char *identify_program(pid_t pid, const char *folder)
{
	/* The kernel adds this suffix once a rebuild has replaced the file. */
	static const char deleted[] = " (deleted)";
	char link[32], executable[PATH_MAX] = "", wanted[PATH_MAX];
	struct stat st;

	snprintf(link, sizeof link, "/proc/%d/exe", pid);
	if (lstat(link, &st) || st.st_uid != geteuid() ||
	    readlink(link, executable, sizeof executable - 1) < 0)
		return NULL;
	if (ends_with(executable, deleted))
		executable[strlen(executable) - strlen(deleted)] = '\0';
	for (size_t i = 0; i < LENGTH(programs); i++)
		if (!path_format(wanted, "%s/%s", folder[1] ? folder : "",
				 programs[i]) &&
		    !strcmp(executable, wanted))
			return programs[i];
	return NULL;
}

int kill_existing(struct supervisor *sv, const char *build_folder)
{
	struct pids all = { 0 };
	struct problem problem;
	int status = 0;

	if (!has_own_proc(sv, &problem))
		return problem_fail(&problem);
	if (!process_list(&all))
		return fail("cannot list the processes: %m");
	for (size_t i = 0; !status && i < all.count; i++) {
		const char *name = identify_program(all.list[i], build_folder);
		struct child process;

		if (!name)
			continue;
		result("ending %s, pid %d", name, all.list[i]);
		status = child_follow(sv, &process, name, all.list[i]);
		child_end(sv, &process);
	}
	pids_free(&all);
	return status;
}
