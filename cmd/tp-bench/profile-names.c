#include "cmd/tp-bench/profile-names.h"

#include <fcntl.h>

#include "lib/message.h"
#include "lib/path.h"
#include "lib/table.h"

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
int reserve_profile(int folder_fd, const char *path)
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
