#include "cmd/d8-perf/read/recordings.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/read/inspector-file.h"
#include "cmd/d8-perf/read/perffile.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

static void cut_suffix(char *text, const char *suffix)
{
	if (ends_with(text, suffix))
		text[strlen(text) - strlen(suffix)] = '\0';
}

void recording_stem(char stem[PATH_MAX], const char *path)
{
	static const char *const suffixes[] = {
		".part",	 DATA_EXTENSION, INSPECTOR_EXTENSION,
		TICKS_EXTENSION, ".cpuprofile",	 ".folded"
	};

	snprintf(stem, PATH_MAX, "%s", path);
	for (size_t i = 0; i < LENGTH(suffixes); i++)
		cut_suffix(stem, suffixes[i]);
}

/* Returns whether the recording is one of a series. */
static bool cut_run_number(char *stem)
{
	char *dot = strrchr(stem, '.');

	if (!dot || strchr(dot, '/') || !starts_with(dot, RUN_INFIX) ||
	    !isdigit((uint8_t)dot[strlen(RUN_INFIX)]))
		return false;
	*dot = '\0';
	return true;
}

void recording_series(char series[PATH_MAX], const char *path)
{
	recording_stem(series, path);
	cut_run_number(series);
}

static int is_recording(const struct dirent *entry)
{
	const char *name = entry->d_name;

	return *name != '.' && (ends_with(name, DATA_EXTENSION) ||
				ends_with(name, DATA_EXTENSION ".part") ||
				ends_with(name, TICKS_EXTENSION) ||
				ends_with(name, TICKS_EXTENSION ".part") ||
				ends_with(name, INSPECTOR_EXTENSION) ||
				ends_with(name, INSPECTOR_EXTENSION ".part") ||
				!strcmp(name, "perf.data"));
}

static int is_cpuprofile(const struct dirent *entry)
{
	return *entry->d_name != '.' && ends_with(entry->d_name, ".cpuprofile");
}

static int is_folded(const struct dirent *entry)
{
	return *entry->d_name != '.' && ends_with(entry->d_name, ".folded");
}

/* Order by the time in the name, because copying changes a file's date. */
static int by_stem(const struct dirent **a, const struct dirent **b)
{
	char first[PATH_MAX], second[PATH_MAX];

	recording_stem(first, (*a)->d_name);
	recording_stem(second, (*b)->d_name);

	const int order = strverscmp(first, second);

	/* A killed rewrite leaves a .part beside the finished file, which wins.
	 */
	return order ? order : strcmp((*b)->d_name, (*a)->d_name);
}

static bool belongs_with(const char *name, const char *latest, bool take_all)
{
	char series[PATH_MAX], latest_series[PATH_MAX];

	recording_stem(series, name);
	recording_stem(latest_series, latest);

	const bool is_run = cut_run_number(series);

	if (cut_run_number(latest_series))
		return is_run && !strcmp(series, latest_series);
	return take_all ? !is_run : name == latest;
}

/* A run that was cut short would make the program look faster. */
static bool is_incomplete(const char *folder, const char *name)
{
	char stem[PATH_MAX], marker[PATH_MAX];

	recording_stem(stem, name);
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

static int find_in_folder(struct strvec *paths, const char *folder,
			  bool take_all)
{
	static int (*const filters[])(const struct dirent *) = { is_recording,
								 is_cpuprofile,
								 is_folded };

	for (size_t i = 0; i < LENGTH(filters); i++) {
		struct dirent **entries = NULL;
		int count = scandir(folder, &entries, filters[i], by_stem);

		if (count < 0)
			return fail("cannot read %s: %m", folder);

		const bool is_found = count;
		const int status =
			is_found &&
			choose_runs(paths, folder, entries, count, take_all);

		while (count)
			free(entries[--count]);
		free(entries);
		if (is_found)
			return status;
	}
	return fail("there is no *" DATA_EXTENSION
		    " in %s, nor any *" TICKS_EXTENSION
		    ", *.cpuprofile or *.folded",
		    folder);
}

int recordings_find(struct strvec *paths, const char *path, bool take_all)
{
	char real[PATH_MAX], plain[PATH_MAX];
	struct stat st;

	if (!realpath(path, real) || access(real, R_OK) || stat(real, &st))
		return fail("cannot read %s: %m", path);
	if (S_ISDIR(st.st_mode))
		return find_in_folder(paths, real, take_all);
	/* Prefer the original to a .jitted file, which needs thousands of
	 * others. */
	memcpy(plain, real, sizeof plain);
	cut_suffix(plain, ".jitted");
	strvec_add(paths, "%s", access(plain, R_OK) ? real : plain);
	return strvec_check(paths);
}
