#include "lib/profile/runs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/outfile.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* A recording has one extension or ".perf.data", and perhaps ".part" too. */
static void cut_extensions(char stem[PATH_MAX], const char *path)
{
	snprintf(stem, PATH_MAX, "%s", path);
	for (bool has_more = true; has_more;) {
		char *dot = strrchr(stem, '.');

		has_more = ends_with(stem, ".part") ||
			   ends_with(stem, ".perf.data");
		if (dot)
			*dot = '\0';
	}
}

static uint64_t number_of_stem(const char *stem)
{
	const char *dot = strrchr(path_base(stem), '.');
	uint64_t number;

	if (!dot || !starts_with(dot, RUN_INFIX))
		return 0;
	dot += strlen(RUN_INFIX);
	return scan_number(&dot, UINT32_MAX, &number) ? number : 0;
}

uint64_t runs_number(const char *path)
{
	char stem[PATH_MAX];

	cut_extensions(stem, path);
	return number_of_stem(stem);
}

bool runs_cut_number(char *stem)
{
	if (!number_of_stem(stem))
		return false;
	*strrchr(stem, '.') = '\0';
	return true;
}

int runs_mark_incomplete(const char *path)
{
	char stem[PATH_MAX], name[PATH_MAX];
	struct outfile marker;

	cut_extensions(stem, path);
	return path_format(name, "%s" INCOMPLETE_EXTENSION, stem) ||
	       outfile_create(&marker, name) || outfile_commit(&marker);
}

/* Order by the time in the name, because copying changes a file's date. */
static int by_stem(const struct dirent **a, const struct dirent **b)
{
	char first[PATH_MAX], second[PATH_MAX];

	cut_extensions(first, (*a)->d_name);
	cut_extensions(second, (*b)->d_name);

	const int order = strverscmp(first, second);

	/* A killed rewrite leaves a .part beside the finished file, which wins.
	 */
	return order ? order : strcmp((*b)->d_name, (*a)->d_name);
}

static bool belongs_with(const char *name, const char *latest, bool take_all)
{
	char series[PATH_MAX], latest_series[PATH_MAX];

	cut_extensions(series, name);
	cut_extensions(latest_series, latest);

	const bool is_run = runs_cut_number(series);

	if (runs_cut_number(latest_series))
		return is_run && !strcmp(series, latest_series);
	return take_all ? !is_run : name == latest;
}

/* A run that was cut short would make the program look faster. */
static bool is_incomplete(const char *folder, const char *name)
{
	char stem[PATH_MAX], marker[PATH_MAX];

	cut_extensions(stem, name);
	return ends_with(name, ".part") ||
	       (!path_format(marker, "%s/%s" INCOMPLETE_EXTENSION, folder,
			     stem) &&
		!access(marker, F_OK));
}

static int choose_runs(struct strvec *paths, const char *folder,
		       struct dirent **entries, int count, bool take_all)
{
	const char *latest = entries[count - 1]->d_name;
	int members = 0;

	for (int i = 0; i < count; i++)
		members += belongs_with(entries[i]->d_name, latest, take_all);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (!belongs_with(name, latest, take_all))
			continue;
		if (members > 1 && is_incomplete(folder, name))
			warning_partial(
				"%s is left out, because that run failed or was interrupted",
				name);
		else
			strvec_add(paths, "%s/%s", folder, name);
	}
	if (members == 1 && count > 1)
		note("using %s, the latest of the folder's %d recordings",
		     latest, count);
	else if (members < count)
		note("taking the latest %d of the %d recordings in %s", members,
		     count, folder);
	if (!paths->count && !paths->failed)
		return fail("no run in %s is complete", folder);
	return strvec_check(paths);
}

int runs_find(struct strvec *paths, const char *folder,
	      int (*filter)(const struct dirent *), bool take_all)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, filter, by_stem);

	if (count < 0)
		return fail("cannot read %s: %m", folder);

	const int status =
		count && choose_runs(paths, folder, entries, count, take_all);

	while (count)
		free(entries[--count]);
	free(entries);
	return status;
}
