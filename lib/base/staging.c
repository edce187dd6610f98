#include "lib/base/staging.h"

#include <stdio.h>
#include <string.h>

/* This state is global because every message depends on it. */
static struct {
	const char *root, *current_folder;
} staging;

void staging_set(const char *root, const char *current_folder)
{
	staging.root = root;
	staging.current_folder = current_folder;
}

bool staging_is_active(void)
{
	return staging.root;
}

const char *staging_default(char path[PATH_MAX], const char *name)
{
	if (!staging.root)
		return name;
	snprintf(path, PATH_MAX, "%s%s/%s", staging.root,
		 staging.current_folder[1] ? staging.current_folder : "", name);
	return path;
}

void staging_remove_roots(char *text)
{
	while (staging.root && (text = strstr(text, staging.root))) {
		const char *rest = text + strlen(staging.root);

		memmove(text, rest, strlen(rest) + 1);
	}
}
