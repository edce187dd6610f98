#include "cmd/profbox/remote/download.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/profbox/remote/tree.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/outfile.h"
#include "lib/base/path.h"

enum {
	FILES_MAX = 1000000,
	NAME_BYTES_MAX = 200 << 20, /* of all those files together */
	WARNINGS_MAX = 10,
	WRITEBACK_STEP = 8 << 20,
};

/* What has arrived for one output: a file, or a temporary folder inside it. */
struct arrival {
	struct outfile file;
	bool is_unfinished; /* the target sent NAME.part */
	char folder[PATH_MAX];
};

int download_open(struct download *download, const struct destinations *outputs,
		  const char *run, int64_t started)
{
	*download = (struct download){
		.outputs = outputs,
		.run = run,
		.started = started,
		.arrivals =
			calloc(outputs->all.count + 1, sizeof(struct arrival)),
		.fd = -1,
	};
	return download->arrivals ? 0 : fail_memory();
}

static int make_parent(const char *path)
{
	char copy[PATH_MAX], made[PATH_MAX];

	return path_format(copy, "%s", path) ||
	       folder_make(made, dirname(copy));
}

/* The target's copy will be deleted, so ours must survive a power cut. */
static int finish_file(struct download *download)
{
	const int fd = download->fd;

	if (fd < 0)
		return 0;
	download->fd = -1;

	const bool is_synced = !fdatasync(fd) || errno == EINVAL;

	if (!close(fd) && is_synced)
		return 0;
	return fail("cannot write %s: %m", download->path);
}

static int begin_named_file(struct download *download, struct arrival *arrival,
			    const struct destination *output)
{
	if (arrival->file.stream)
		return fail("the target sent %s twice", output->path);
	if (make_parent(output->path) ||
	    outfile_create(&arrival->file, output->path))
		return STATUS_FAILURE;
	arrival->is_unfinished = strcmp(download->path, output->path) != 0;
	download->fd = fcntl(fileno(arrival->file.stream), F_DUPFD_CLOEXEC, 0);
	return 0;
}

static int begin_in_folder(struct download *download, struct arrival *arrival,
			   const struct destination *output, mode_t mode)
{
	char path[PATH_MAX];

	if (!*arrival->folder) {
		if (path_format(arrival->folder, "%s/%s.part", output->path,
				download->run))
			return STATUS_FAILURE;
		tree_remove(arrival->folder); /* of a fetch that was killed */
	}
	if (path_join(path, arrival->folder,
		      destination_name_within(download->outputs, output,
					      download->path)) ||
	    make_parent(path))
		return STATUS_FAILURE;
	download->fd =
		open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	return 0;
}

static int leave_out(struct download *download, const char *path,
		     const char *reason)
{
	if (download->left_out++ < WARNINGS_MAX)
		warning("%s is left out: %s", path, reason);
	return 0;
}

static int mention(struct download *download, const char *path)
{
	download->name_bytes += strlen(path);
	if (download->mentioned.texts.count >= FILES_MAX ||
	    download->name_bytes > NAME_BYTES_MAX)
		return fail(
			"the target sent over %d files, or over %d MB of their names",
			FILES_MAX, NAME_BYTES_MAX >> 20);
	names_add(&download->mentioned, path, PATH_MAX);
	return download->mentioned.failed ? fail_memory() : 0;
}

/* The mode is for a file in a folder output. */
static int begin_file(struct download *download, const char *path, mode_t mode)
{
	const struct destination *output =
		destinations_match(download->outputs, path);

	if (finish_file(download))
		return STATUS_FAILURE;
	if (!output)
		return leave_out(download, path, "it was not asked for");

	struct arrival *arrival =
		&download->arrivals[output - download->outputs->all.list];

	download->size = 0;
	if (path_format(download->path, "%s", path) ||
	    mention(download, path) ||
	    (output->is_folder
		     ? begin_in_folder(download, arrival, output, mode)
		     : begin_named_file(download, arrival, output)))
		return STATUS_FAILURE;
	return download->fd < 0 ? fail("cannot create %s: %m", path) : 0;
}

static int write_data(struct download *download, const struct frame *frame)
{
	if (download->fd < 0)
		return 0;
	for (size_t done = 0; done < frame->size;) {
		const ssize_t size = write(download->fd, frame->bytes + done,
					   frame->size - done);

		if (size < 0)
			return fail("cannot write %s: %m", download->path);
		done += (size_t)size;
	}
	download->size += frame->size;
	/* Let the disk work during the transfer, not after it. */
	if (download->size % WRITEBACK_STEP < frame->size) {
		sync_file_range(download->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
		progress("receiving %s: %.0f MB", path_base(download->path),
			 (double)download->size / 1e6);
	}
	return 0;
}

/* The target names a file again if it could not read that to its end. */
static int skip_file(struct download *download, const char *path)
{
	if (download->fd >= 0 && !strcmp(path, download->path))
		return fail("the target could read only a part of %s", path);
	return leave_out(download, path, "it is not a plain, readable file");
}

int download_take(struct download *download, const struct frame *frame)
{
	switch (frame->type) {
	case FRAME_FILE:
		return begin_file(download, frame_text(frame), 0666);
	case FRAME_PRIVATE_FILE:
		return begin_file(download, frame_text(frame), 0600);
	case FRAME_DATA:
		return write_data(download, frame);
	case FRAME_UNCHANGED:
		return mention(download, frame_text(frame));
	case FRAME_SKIPPED:
		return skip_file(download, frame_text(frame));
	default:
		return 0;
	}
}

/* A newer file is from another run: one beside ours, or before our --fetch. */
static bool predates_run(const struct download *download, const struct stat *st)
{
	return st->st_ctim.tv_sec * NS_PER_SECOND + st->st_ctim.tv_nsec <=
	       download->started;
}

/*
 * Whether moving an entry would replace another result, or follow a link.
 * Earlier files that the command line selects are replaced, as in a local run.
 */
static bool collides(const struct download *download, const char *from,
		     const char *to)
{
	struct stat new, old;

	if (lstat(to, &old))
		return false;
	if (!download->outputs->selectors.count || lstat(from, &new))
		return true;
	return S_ISDIR(old.st_mode)
		       ? !S_ISDIR(new.st_mode)
		       : S_ISDIR(new.st_mode) || !predates_run(download, &old);
}

/* Remove what the run deleted, such as loop 2 when it gathered only 0 and 1. */
static void remove_replaced(const struct download *download,
			    const struct destination *output)
{
	struct strvec paths = { 0 };
	struct stat st;

	tree_list(&paths, output->path, PLACEHOLDER_DEPTH);
	for (size_t i = 0; i < paths.count; i++)
		if (destination_name_within(download->outputs, output,
					    paths.list[i]) &&
		    !names_find(&download->mentioned, paths.list[i]) &&
		    !lstat(paths.list[i], &st) && predates_run(download, &st))
			unlink(paths.list[i]);
	strvec_free(&paths);
}

/* Keep all of the run's files in one folder, since they refer to each other. */
static int set_aside(char folder[PATH_MAX], const char *taken)
{
	char path[PATH_MAX];

	memcpy(path, folder, sizeof path);
	*strrchr(path, '.') = '\0';
	if (rename(folder, path))
		return fail("cannot rename %s: %m", folder);
	warning("%s exists already, so the results are in %s", taken, path);
	return 0;
}

static int move_entries(const struct download *download,
			const struct destination *output, char folder[PATH_MAX],
			const struct strvec *entries)
{
	const size_t skip = strlen(folder) + 1;
	char to[PATH_MAX];

	for (size_t i = 0; i < entries->count; i++) {
		if (path_join(to, output->path, entries->list[i] + skip))
			return STATUS_FAILURE;
		if (collides(download, entries->list[i], to))
			return set_aside(folder, to);
	}
	/* A folder comes after its contents, which have emptied it by then. */
	for (size_t i = 0; i < entries->count; i++) {
		const char *from = entries->list[i];

		if (rmdir(from) && (path_join(to, output->path, from + skip) ||
				    make_parent(to) || rename(from, to)))
			return fail("cannot move %s: %m", from);
	}
	if (download->outputs->selectors.count)
		remove_replaced(download, output);
	return 0;
}

static int commit_folder(const struct download *download,
			 const struct destination *output,
			 char folder[PATH_MAX])
{
	const int lock = open(output->path, O_RDONLY | O_CLOEXEC);
	struct strvec entries = { 0 };

	flock(lock, LOCK_EX);

	const int status =
		tree_list(&entries, folder, TREE_DEPTH_MAX)
			? move_entries(download, output, folder, &entries)
			: fail("cannot read %s: %m", folder);

	fsync(lock);
	close(lock);
	strvec_free(&entries);
	return status;
}

int download_commit(struct download *download)
{
	int status = finish_file(download);

	for (size_t i = 0; !status && i < download->outputs->all.count; i++) {
		struct arrival *arrival = &download->arrivals[i];

		if (*arrival->folder)
			status = commit_folder(download,
					       &download->outputs->all.list[i],
					       arrival->folder);
		else if (arrival->is_unfinished)
			outfile_abandon(&arrival->file);
		else if (arrival->file.stream)
			status = outfile_commit(&arrival->file);
	}
	return status;
}

void download_close(struct download *download)
{
	if (!download->arrivals)
		return;
	if (download->fd >= 0)
		close(download->fd);
	for (size_t i = 0; i < download->outputs->all.count; i++) {
		struct arrival *arrival = &download->arrivals[i];

		outfile_discard(&arrival->file);
		if (*arrival->folder && !tree_remove(arrival->folder))
			warning("cannot remove %s", arrival->folder);
	}
	names_free(&download->mentioned);
	free(download->arrivals);
}
