#include "cmd/tp-bench/profile-names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/staging.h"
#include "lib/base/text.h"

/* The byte of the folder whose lock stands for this name. */
static off_t offset_of_name(const char *name)
{
	uint64_t hash = 0;

	for (; *name; name++)
		hash = (hash + (uint8_t)*name) * GOLDEN_RATIO;
	return (off_t)(hash >> 2);
}

/*
 * Byte locks on the folder need one descriptor for any number of profiles, and
 * leave no file after a crash. A folder takes only read locks, which do not
 * exclude each other, so take one and then ask whether anyone else has one.
 * Where the file system has no locks, the name is used unreserved.
 */
static int reserve_name(int folder_fd, const char *path)
{
	struct flock lock = { .l_type = F_RDLCK,
			      .l_whence = SEEK_SET,
			      .l_start = offset_of_name(path_base(path)),
			      .l_len = 1 };

	if (fcntl(folder_fd, F_OFD_SETLK, &lock))
		return 0;
	lock.l_type = F_WRLCK;
	if (fcntl(folder_fd, F_OFD_GETLK, &lock) || lock.l_type == F_UNLCK)
		return 0;
	return fail(
		"%s is in use by another tp-bench; wait for it, or give another --result-prefix",
		path);
}

/*
 * With several traces, the trace's file name follows the prefix. Where two
 * traces have the same file name, their position in the list follows too.
 */
static int format_paths(struct profile_paths *paths, const char *folder,
			const char *prefix, const struct inputs *inputs,
			size_t index)
{
	const char *name = path_base(inputs->traces[index].path);
	char middle[PATH_MAX] = "";
	size_t same_name = 0;

	for (size_t i = 0; i < inputs->trace_count; i++)
		same_name += !strcmp(path_base(inputs->traces[i].path), name);
	if (inputs->trace_count > 1 &&
	    path_format(middle, same_name > 1 ? "%s_%zu_" : "%s_", name,
			index + 1))
		return STATUS_FAILURE;
	return path_format(paths->of_kind[RUN_HEAP_MAX], "%s/%s%smax", folder,
			   prefix, middle) ||
	       path_format(paths->of_kind[RUN_HEAP_REST], "%s/%s%srest", folder,
			   prefix, middle);
}

/* A profile must replace neither a trace nor a profile of an earlier trace. */
static int claim_path(const struct profile_names *names,
		      const struct inputs *inputs, size_t index,
		      enum run_kind kind)
{
	const char *path = names->traces[index].of_kind[kind];

	for (size_t i = 0; i < inputs->trace_count; i++) {
		if (path_is_same(path, inputs->traces[i].path))
			return fail("%s would replace the trace", path);
		if (i < index && !strcmp(path, names->traces[i].of_kind[kind]))
			return fail(
				"%s would be the profile of two traces; rename %s",
				path, inputs->traces[index].path);
	}
	return reserve_name(names->folder_fd, path);
}

/* The prefix may contain folders. If it is absolute, --result is ignored. */
static int make_folder(char folder[PATH_MAX], const char *result,
		       const char *prefix)
{
	const bool prefix_alone = prefix[0] == '/' || !result[0];
	char path[PATH_MAX];

	if (staging_is_active() && (prefix_alone || strstr(prefix, "../")))
		return fail(
			"under --on, --result-prefix must stay inside --result");
	if (path_format(path, "%s%s%.*s", prefix_alone ? "" : result,
			prefix_alone ? "" : "/",
			(int)(path_base(prefix) - prefix), prefix) ||
	    folder_make(folder, path))
		return STATUS_FAILURE;
	return access(folder, W_OK) ? fail("cannot write to %s: %m", folder)
				    : 0;
}

int profile_names_reserve(struct profile_names *names, const char *result,
			  const char *prefix, const struct inputs *inputs)
{
	char folder[PATH_MAX];

	if (make_folder(folder, result, prefix))
		return STATUS_FAILURE;
	names->traces = calloc(inputs->trace_count, sizeof *names->traces);
	if (!names->traces)
		return fail_memory();
	names->folder_fd = open(folder, O_RDONLY | O_CLOEXEC);
	for (size_t i = 0; i < inputs->trace_count; i++)
		if (format_paths(&names->traces[i], folder, path_base(prefix),
				 inputs, i) ||
		    claim_path(names, inputs, i, RUN_HEAP_MAX) ||
		    claim_path(names, inputs, i, RUN_HEAP_REST))
			return STATUS_FAILURE;
	return 0;
}

bool profile_names_select(const char *prefix, const char *name)
{
	return starts_with(name, path_skip_dot(prefix)) &&
	       (ends_with(name, "max") || ends_with(name, "rest"));
}

void profile_names_release(struct profile_names *names)
{
	if (names->traces && names->folder_fd >= 0)
		close(names->folder_fd);
	free(names->traces);
}
