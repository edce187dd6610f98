#include "cmd/profbox/remote/tree.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/path.h"

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited. */
bool tree_list(struct strvec *paths, const char *folder, unsigned depth)
{
	DIR *entries = opendir(folder);
	bool is_whole = true;

	if (!entries)
		return false;
	for (const struct dirent *entry; (entry = readdir(entries));) {
		const char *name = entry->d_name;
		char path[PATH_MAX];
		struct stat st;

		if (!strcmp(name, ".") || !strcmp(name, ".."))
			continue;
		if (path_join(path, folder, name)) {
			is_whole = false;
			continue;
		}
		if (!lstat(path, &st) && S_ISDIR(st.st_mode))
			is_whole &=
				depth > 1 && tree_list(paths, path, depth - 1);
		strvec_add(paths, "%s", path);
	}
	closedir(entries);
	return is_whole && !paths->failed;
}

bool tree_remove(const char *folder)
{
	struct strvec paths = { 0 };

	tree_list(&paths, folder, TREE_DEPTH_MAX);
	for (size_t i = 0; i < paths.count; i++)
		remove(paths.list[i]);
	strvec_free(&paths);
	rmdir(folder);
	return access(folder, F_OK);
}
