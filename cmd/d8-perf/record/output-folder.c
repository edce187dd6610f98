#include "cmd/d8-perf/record/output-folder.h"

#include <errno.h>
#include <sys/stat.h>

#include "lib/base/clock.h"
#include "lib/base/path.h"
#include "lib/base/staging.h"

static int make_default_folder(char folder[PATH_MAX], const char *stamp)
{
	char staged[PATH_MAX], name[PATH_MAX];
	const char *prefix = staging_default(staged, OUTPUT_FOLDER_PREFIX);

	if (path_format(name, "%s%s", prefix, stamp))
		return STATUS_FAILURE;
	for (unsigned n = 2; mkdir(name, 0777) && errno == EEXIST; n++)
		if (path_format(name, "%s%s-%u", prefix, stamp, n))
			return STATUS_FAILURE;
	return folder_make(folder, name);
}

int output_folder_make(char folder[PATH_MAX], char stem[PATH_MAX],
		       const char *chosen)
{
	const struct stamp stamp = stamp_now("%Y-%m-%d_%H%M%S");

	if (chosen ? folder_make(folder, chosen)
		   : make_default_folder(folder, stamp.text))
		return STATUS_FAILURE;
	return path_format(stem, "%s/d8_%s", folder, stamp.text);
}
