#include "cmd/d8-perf/read/recordings.h"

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

void recording_series(char series[PATH_MAX], const char *path)
{
	recording_stem(series, path);
	runs_cut_number(series);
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

static int find_in_folder(struct strvec *paths, const char *folder,
			  bool take_all)
{
	static int (*const filters[])(const struct dirent *) = { is_recording,
								 is_cpuprofile,
								 is_folded };

	for (size_t i = 0; i < LENGTH(filters); i++) {
		if (runs_find(paths, folder, filters[i], take_all))
			return STATUS_FAILURE;
		if (paths->count)
			return 0;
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
