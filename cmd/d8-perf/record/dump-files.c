#include "cmd/d8-perf/record/dump-files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/record/perf-args.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

static bool holds_dumps(const char *path)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;

	if (!folder)
		return false;
	while ((entry = readdir(folder)) &&
	       !starts_with(entry->d_name, "jit-") &&
	       !starts_with(entry->d_name, "jitted-"))
		;
	closedir(folder);
	return entry;
}

int dumps_make_own_folder(struct d8_run *run)
{
	char own[PATH_MAX];

	return path_format(own, "%s.jit", run->stem) ||
	       folder_make(run->jit_folder, own);
}

/* In a container, every run has the same pid. */
int dumps_choose_folder(struct d8_run *run)
{
	return holds_dumps(run->folder)
		       ? dumps_make_own_folder(run)
		       : path_format(run->jit_folder, "%s", run->folder);
}

static int name_dump(char path[PATH_MAX], const char *folder, uint32_t pid)
{
	return path_format(path, "%s/jit-%u.dump", folder, pid);
}

static int name_map(char path[PATH_MAX], const char *folder, uint32_t pid)
{
	return path_format(path, "%s/perf-%u.map", folder, pid);
}

static bool name_link(const struct d8_run *run, char link[PATH_MAX],
		      char target[PATH_MAX])
{
	uint32_t pid = (uint32_t)run->workload.pid;

	return run->dumps_to_cwd && !path_is_same(".", run->jit_folder) &&
	       !name_dump(link, ".", pid) &&
	       !name_dump(target, run->jit_folder, pid);
}

void dumps_link(const struct d8_run *run)
{
	char link[PATH_MAX], target[PATH_MAX];

	if (name_link(run, link, target) && symlink(target, link))
		warning("cannot create %s: %m; this engine writes its dump "
			"there, so run it from a folder of your own",
			link);
}

void dumps_unlink(const struct d8_run *run)
{
	char link[PATH_MAX], target[PATH_MAX], found[PATH_MAX] = "";

	if (name_link(run, link, target) &&
	    readlink(link, found, sizeof found - 1) > 0 &&
	    !strcmp(found, target))
		unlink(link);
}

static int copy_descriptor(int fd, const char *to)
{
	struct outfile copy;
	ssize_t count;

	if (outfile_create(&copy, to))
		return STATUS_FAILURE;
	while ((count = sendfile(fileno(copy.stream), fd, NULL,
				 INT32_MAX / 2)) > 0)
		;

	const int status =
		count ? fail("cannot write %s: %m", to) : outfile_commit(&copy);

	outfile_discard(&copy);
	return status;
}

static int copy_file(const char *from, const char *to)
{
	const int fd = open(from, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return fail("cannot open %s: %m", from);

	const int status = copy_descriptor(fd, to);

	close(fd);
	return status;
}

void dumps_hold_map(struct d8_run *run)
{
	char map[PATH_MAX];

	if (run->has_map_path &&
	    !name_map(map, run->jit_folder, (uint32_t)run->workload.pid))
		run->map_fd = open(map, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				   0666);
}

void dumps_release_map(struct d8_run *run)
{
	char map[PATH_MAX];
	struct stat st;

	if (run->map_fd < 0)
		return;
	if (!name_map(map, run->jit_folder, (uint32_t)run->workload.pid) &&
	    !fstat(run->map_fd, &st)) {
		if (path_size(map) == 0)
			unlink(map);
		else if (st.st_size && run->folder_was_lost)
			copy_descriptor(run->map_fd, map);
	}
	close(run->map_fd);
	run->map_fd = -1;
}

static int move_file(const char *from, const char *to)
{
	if (!rename(from, to))
		return 0;
	if (errno != EXDEV)
		return fail("cannot move %s to %s: %m", from, to);
	if (copy_file(from, to))
		return STATUS_FAILURE;
	unlink(from);
	return 0;
}

static int gather_map(const struct d8_run *run, uint32_t pid,
		      char map[PATH_MAX])
{
	char stray[PATH_MAX];

	if (name_map(map, run->jit_folder, pid) ||
	    name_map(stray, PERF_MAP_FOLDER, pid))
		return STATUS_FAILURE;
	if (!access(map, F_OK) || access(stray, W_OK))
		return 0;
	if (!access(run->jit_folder, F_OK))
		return move_file(stray, map);
	/* The folder is gone along with the recording, so the map has no use.
	 */
	unlink(stray);
	return 0;
}

void dumps_gather_map(const struct d8_run *run)
{
	char map[PATH_MAX];

	if (run->workload.pid)
		gather_map(run, (uint32_t)run->workload.pid, map);
}

/* Without a dump, perf report needs the map where it is. */
static int copy_map(const struct d8_run *run)
{
	const uint32_t pid = (uint32_t)run->workload.pid;
	char map[PATH_MAX], stray[PATH_MAX];

	if (name_map(map, run->jit_folder, pid) ||
	    name_map(stray, PERF_MAP_FOLDER, pid))
		return STATUS_FAILURE;
	return access(map, F_OK) && !access(stray, W_OK) ? copy_file(stray, map)
							 : 0;
}

static int gather_dump(const struct d8_run *run, struct dump *dump,
		       bool may_move, uint64_t *recovered)
{
	char path[PATH_MAX], map[PATH_MAX];

	if (name_dump(path, run->jit_folder, dump->pid))
		return STATUS_FAILURE;
	if (!path_is_same(dump->path, path)) {
		if (!may_move)
			return 0;
		if (access(dump->path, F_OK))
			return gather_map(run, dump->pid, map);
		if (move_file(dump->path, path))
			return STATUS_FAILURE;
		dump->moved = true;
	}
	return gather_map(run, dump->pid, map) ||
	       jitdump_mend(path, map, dump, recovered);
}

static int redirect_data(const char *data, const struct perfdata *summary,
			 const char *folder)
{
	struct outfile copy;
	struct stat st;

	if (stat(data, &st))
		return fail("cannot read %s: %m", data);
	if (outfile_create(&copy, data))
		return STATUS_FAILURE;
	fchmod(fileno(copy.stream), st.st_mode & ~(mode_t)S_IFMT);
	if (perfdata_redirect(data, copy.stream, summary, folder))
		return outfile_commit(&copy);
	outfile_discard(&copy);
	return fail("cannot point %s at the dumps in %s", data, folder);
}

bool dumps_follow_move(const char *data, struct perfdata *summary,
		       const char *folder)
{
	bool moved = false;

	for (size_t i = 0; i < summary->dumps.count; i++) {
		struct dump *dump = &summary->dumps.list[i];
		char path[PATH_MAX];

		dump->moved = access(dump->path, F_OK) &&
			      !name_dump(path, folder, dump->pid) &&
			      !access(path, F_OK);
		moved |= dump->moved;
	}
	return moved && !redirect_data(data, summary, folder);
}

int dumps_gather(const struct d8_run *run, struct perfdata *summary,
		 uint64_t *recovered)
{
	/* A system-wide recording also shows the dumps of other people. */
	bool may_move =
		!summary->opaque &&
		!(cmdline_traits(run->perf_args.list) & PERF_SEES_OTHERS);
	bool moved = false;
	int status = 0;

	for (size_t i = 0; i < summary->dumps.count; i++) {
		struct dump *dump = &summary->dumps.list[i];

		status |= gather_dump(run, dump, may_move, recovered);
		moved |= dump->moved;
	}
	if (summary->opaque || run->folder_was_lost)
		dumps_gather_map(run);
	else if (!summary->dumps.count)
		status = copy_map(run);
	return moved ? status | redirect_data(run->data.path, summary,
					      run->jit_folder)
		     : status;
}
