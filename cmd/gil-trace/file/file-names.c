#include "cmd/gil-trace/file/file-names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/path.h"
#include "lib/base/staging.h"
#include "lib/base/text.h"
#include "lib/format/pftrace.h"

void origin_find(struct origin *origin)
{
	origin->placement = launcher_read(getpid());
	gethostname(origin->host, sizeof origin->host - 1);
	for (char *slash; (slash = strchr(origin->host, '/'));)
		*slash = '_';
}

/*
 * Only the last number that could be a rank counts. Otherwise ranks 3 and 8
 * would both take "llama3-8b.json" for their own.
 */
static bool names_our_rank(const char *path, const struct placement *placement)
{
	bool is_ours = false;

	while (*(path += strcspn(path, "0123456789"))) {
		char *end;
		const uint64_t number = strtoull(path, &end, 10);

		if (number < placement->size)
			is_ours = number == placement->rank.number;
		path = end;
	}
	return is_ours;
}

int origin_rename(struct origin *origin, const char **path)
{
	const uint32_t rank = origin->placement.rank.number;
	struct stat st;

	/* Under --on, each target has a folder of its own. */
	if (!*path || origin->placement.size < 2 || staging_is_active() ||
	    means_stdout(*path) || starts_with(*path, "/dev/std") ||
	    names_our_rank(*path, &origin->placement) ||
	    (!stat(*path, &st) && !S_ISREG(st.st_mode)))
		return 0;

	const char *dot = strrchr(path_base(*path), '.');

	if (!dot)
		dot = strchr(*path, '\0');
	strvec_add(&origin->paths, "%.*s-%s-rank%u%s", (int)(dot - *path),
		   *path, origin->host, rank, dot);
	if (strvec_check(&origin->paths))
		return STATUS_FAILURE;
	*path = origin->paths.list[origin->paths.count - 1];
	return 0;
}

int open_timeline(struct outfile *timeline, const char *path,
		  const struct origin *origin)
{
	const struct rank *rank = &origin->placement.rank;
	char name[sizeof(struct stamp) + HOST_NAME_SIZE + 32];
	char staged[PATH_MAX], stem[PATH_MAX];

	snprintf(name, sizeof name, rank->is_known ? "%s-%s-rank%u" : "%s",
		 stamp_now("gil-trace-%Y%m%d-%H%M%S").text, origin->host,
		 rank->number);
	return path ? outfile_create(timeline, path)
		    : path_absolute(stem, staging_default(staged, name)) ||
			       outfile_create_new(timeline, stem, ".json");
}

int open_recording(struct outfile *recording, const char *path,
		   const struct outfile *timeline, bool may_replace)
{
	const char *const extension =
		ends_with(timeline->path, ".json") ||
				ends_with(timeline->path, PFTRACE_EXTENSION)
			? strrchr(timeline->path, '.')
			: "";
	const size_t length = strlen(timeline->path) - strlen(extension);
	char name[PATH_MAX];

	if (path)
		return outfile_create(recording, path);
	if (!timeline->part[0])
		return 0;
	if (path_format(name, "%.*s%s", (int)length, timeline->path,
			may_replace ? GILREC_EXTENSION : ""))
		return STATUS_FAILURE;
	return may_replace
		       ? outfile_create(recording, name)
		       : outfile_create_new(recording, name, GILREC_EXTENSION);
}
