#include "cmd/tp-bench/kill-existing.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/need.h"
#include "lib/path.h"
#include "lib/text.h"

/* Not all that is in the folder, which could be /usr/bin. */
static const char *const programs[] = { "traced", "perfetto", "tracebox",
					SHELL_NAME };

/* Which of them the process is, if it is ours and runs from the folder. */
static const char *identify(pid_t pid, const char *folder)
{
	static const char rebuilt[] = " (deleted)";
	char link[32], executable[PATH_MAX] = "", wanted[PATH_MAX];
	struct stat st;

	snprintf(link, sizeof link, "/proc/%d/exe", pid);
	if (lstat(link, &st) || st.st_uid != geteuid() ||
	    readlink(link, executable, sizeof executable - 1) < 0)
		return NULL;
	if (ends_with(executable, rebuilt))
		executable[strlen(executable) - strlen(rebuilt)] = '\0';
	for (size_t i = 0; i < LENGTH(programs); i++)
		if (!path_format(wanted, "%s/%s", folder[1] ? folder : "",
				 programs[i]) &&
		    !strcmp(executable, wanted))
			return programs[i];
	return NULL;
}

int existing_end(struct bench *bench)
{
	struct pids all = { 0 };
	struct lack lack;
	int status = 0;

	if (!has_own_proc(&bench->sv, &lack))
		return lack_fail(&lack);
	if (!process_list(&all))
		return fail("cannot list the processes: %m");
	for (size_t i = 0; !status && i < all.count; i++) {
		const char *name = identify(all.list[i], bench->builds->folder);
		struct child process;

		if (!name)
			continue;
		result("ending %s, pid %d", name, all.list[i]);
		status = child_follow(&bench->sv, &process, name, all.list[i]);
		child_end(&bench->sv, &process);
	}
	pids_free(&all);
	return status;
}
