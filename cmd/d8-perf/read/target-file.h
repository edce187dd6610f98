/* Reads a file of the profiled program, which may have been in a container. */
#ifndef D8_TARGET_FILE_H
#define D8_TARGET_FILE_H

#include <sys/stat.h>

#include "lib/base/base.h"

enum {
	SOURCE_SIZE_MAX = 32 << 20, /* of a file that the page quotes */
};

struct target_file {
	char *text; /* ends in a NUL, and is the caller's to free */
	size_t size;
	int64_t modified; /* in ns since 1970 */
};

/*
 * Read a regular file below a root (see struct analysis). On failure the text
 * is NULL and errno says why: EFBIG if the file has more bytes than the limit.
 */
struct target_file target_file_read(int root, const char *path, size_t limit);

/* In ns since 1970. */
int64_t modification_time(const struct stat *st);

#endif
