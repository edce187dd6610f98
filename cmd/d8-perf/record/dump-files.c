#include "cmd/d8-perf/record/dump-files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/record/relocate.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "lib/base/message.h"
#include "lib/base/outfile.h"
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

int dump_files_make_own_folder(struct dump_files *files, const char *stem)
{
	char own[PATH_MAX];

	return path_format(own, "%s.jit", stem) ||
	       folder_make(files->folder, own);
}

/* In a container every run has the same pid, so file names would collide. */
int dump_files_choose_folder(struct dump_files *files, const char *folder,
			     const char *stem)
{
	return holds_dumps(folder) ? dump_files_make_own_folder(files, stem)
				   : path_format(files->folder, "%s", folder);
}

static bool name_link(const struct dump_files *files, pid_t pid,
		      char link[PATH_MAX], char target[PATH_MAX])
{
	return files->engine_dumps_to_cwd &&
	       !path_is_same(".", files->folder) &&
	       !jitdump_format_path(link, ".", (uint32_t)pid) &&
	       !jitdump_format_path(target, files->folder, (uint32_t)pid);
}

void dump_files_link(const struct dump_files *files, pid_t pid)
{
	char link[PATH_MAX], target[PATH_MAX];

	if (name_link(files, pid, link, target) && symlink(target, link))
		warning("cannot create %s: %m; this engine writes its dump "
			"there, so run it from a folder of your own",
			link);
}

void dump_files_unlink(const struct dump_files *files, pid_t pid)
{
	char link[PATH_MAX], target[PATH_MAX], found[PATH_MAX] = "";

	if (name_link(files, pid, link, target) &&
	    readlink(link, found, sizeof found - 1) > 0 &&
	    !strcmp(found, target))
		unlink(link);
}

int dump_files_copy(int fd, const char *to)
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

	const int status = dump_files_copy(fd, to);

	close(fd);
	return status;
}

void dump_files_hold_map(struct dump_files *files, pid_t pid)
{
	char map[PATH_MAX];

	if (files->engine_takes_map_path &&
	    !jitdump_format_map_path(map, files->folder, (uint32_t)pid))
		files->map_fd = open(
			map, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

void dump_files_release_map(struct dump_files *files, pid_t pid)
{
	char map[PATH_MAX];
	struct stat st;

	if (files->map_fd < 0)
		return;
	if (!jitdump_format_map_path(map, files->folder, (uint32_t)pid) &&
	    !fstat(files->map_fd, &st)) {
		if (path_size(map) == 0)
			unlink(map);
		else if (st.st_size && files->folder_was_deleted)
			dump_files_copy(files->map_fd, map);
	}
	close(files->map_fd);
	files->map_fd = -1;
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

static int collect_map(const struct dump_files *files, uint32_t pid,
		       char map[PATH_MAX])
{
	char tmp_map[PATH_MAX];

	if (jitdump_format_map_path(map, files->folder, pid) ||
	    jitdump_format_map_path(tmp_map, PERF_MAP_FOLDER, pid))
		return STATUS_FAILURE;
	if (!access(map, F_OK) || access(tmp_map, W_OK))
		return 0;
	if (!access(files->folder, F_OK))
		return move_file(tmp_map, map);
	/* The folder was deleted with the recording, so the map is useless. */
	unlink(tmp_map);
	return 0;
}

void dump_files_collect_map(const struct dump_files *files, pid_t pid)
{
	char map[PATH_MAX];

	collect_map(files, (uint32_t)pid, map);
}

int dump_files_copy_map(const struct dump_files *files, pid_t pid)
{
	char map[PATH_MAX], tmp_map[PATH_MAX];

	if (jitdump_format_map_path(map, files->folder, (uint32_t)pid) ||
	    jitdump_format_map_path(tmp_map, PERF_MAP_FOLDER, (uint32_t)pid))
		return STATUS_FAILURE;
	return access(map, F_OK) && !access(tmp_map, W_OK)
		       ? copy_file(tmp_map, map)
		       : 0;
}

static int collect_dump(const struct dump_files *files, struct dump *dump,
			bool may_move, uint64_t *recovered)
{
	char path[PATH_MAX], map[PATH_MAX];

	if (jitdump_format_path(path, files->folder, dump->pid))
		return STATUS_FAILURE;
	if (!path_is_same(dump->path, path)) {
		const bool is_gone = access(dump->path, F_OK);
		/* preload.js moves a jitdump as soon as it can. */
		const bool is_moved = is_gone && !access(path, F_OK);

		if (!is_moved && !may_move)
			return 0;
		if (!is_moved && is_gone)
			return collect_map(files, dump->pid, map);
		if (!is_moved && move_file(dump->path, path))
			return STATUS_FAILURE;
		dump->moved = true;
	}
	return collect_map(files, dump->pid, map) ||
	       jitdump_repair(path, map, dump, recovered);
}

int dump_files_collect(const struct dump_files *files, pid_t pid,
		       const char *data, struct perf_summary *summary,
		       bool is_system_wide)
{
	const bool may_move = !summary->opaque && !is_system_wide;
	bool moved = false;
	int status = 0;

	for (size_t i = 0; i < summary->dumps.count; i++) {
		struct dump *dump = &summary->dumps.list[i];

		status |=
			collect_dump(files, dump, may_move, &summary->repaired);
		moved |= dump->moved;
	}
	if (summary->opaque || files->folder_was_deleted)
		dump_files_collect_map(files, pid);
	else if (!summary->dumps.count)
		status = dump_files_copy_map(files, pid);
	return moved && !summary->opaque
		       ? status | relocate_rewrite(data, summary, files->folder)
		       : status;
}
