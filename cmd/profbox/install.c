#include "cmd/profbox/install.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "cmd/profbox/applets.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

int install_find_self(char self[PATH_MAX])
{
	/* The name that execve was given needs no /proc. */
	const char *executed = (const char *)getauxval(AT_EXECFN);

	if (realpath("/proc/self/exe", self) ||
	    (executed && realpath(executed, self)))
		return 0;
	return fail("cannot find this executable: %m");
}

static bool leads_to(const char *path, const char *self)
{
	char resolved[PATH_MAX];

	return realpath(path, resolved) && !strcmp(resolved, self);
}

/* Whether this is a link to another copy of profbox, which may be gone. */
static bool is_old_link(const char *path)
{
	char target[PATH_MAX] = "";

	return readlink(path, target, sizeof target - 1) > 0 &&
	       (!strcmp(path_base(target), "profbox") ||
		starts_with(path_base(target), "profbox-"));
}

static int install_link(const char *self, const char *folder, const char *name)
{
	char path[PATH_MAX];

	if (path_format(path, "%s/%s", folder, name))
		return STATUS_FAILURE;
	if (leads_to(path, self))
		return 0;
	if (is_old_link(path) && unlink(path))
		return fail("cannot replace %s: %m", path);
	if (!symlink(self, path))
		return 0;
	if (errno == EEXIST)
		return fail("%s is not a link to profbox; leaving it", path);
	return fail("cannot create %s: %m", path);
}

int install_links(const char *folder)
{
	char self[PATH_MAX], real_folder[PATH_MAX];
	int status = 0;

	if (install_find_self(self) || folder_make(real_folder, folder))
		return STATUS_FAILURE;
	if (access(real_folder, W_OK))
		return fail("cannot write to %s: %m", real_folder);
	for (const struct applet *applet = applets; applet->usage; applet++)
		status |= install_link(self, real_folder, applet->usage->name);
	return status;
}
