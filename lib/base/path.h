/* Paths in buffers of PATH_MAX bytes, reading small files, and finding
 * programs. */
#ifndef PATH_H
#define PATH_H

#include <limits.h>

#include "lib/base/base.h"

int path_format(char out[PATH_MAX], const char *format, ...) PRINTF(2, 3);

/* The folder may be "/". */
int path_join(char out[PATH_MAX], const char *folder, const char *name);

/* Links are not resolved, and the file need not exist. */
int path_absolute(char out[PATH_MAX], const char *path);

/* The path without any leading "./". */
const char *path_skip_dot(const char *path);

/* Whether the path, which may be NULL, is "-". */
bool means_stdout(const char *path);

/* The part of a path after its last slash. */
const char *path_base(const char *path);

/* The size of a file; -1 and errno if there is none. */
int64_t path_size(const char *path);

/* Open a regular file to read it, or return -1 and set errno. */
int open_plain(const char *path);

/*
 * Read the start of a small file, such as one in /proc, as a string. Returns
 * its length, which is 0 if the file cannot be read.
 */
size_t file_read(const char *path, char *text, size_t size);

/*
 * Read a descriptor to its end, and close it. Returns the bytes, followed by a
 * NUL, for the caller to free. Returns NULL and sets errno on failure: EFBIG if
 * there are more bytes than the limit. A descriptor of -1 leaves errno as it
 * is.
 */
char *file_read_all(int fd, size_t limit, size_t *size);

/*
 * Create a private file called PREFIX, six characters and SUFFIX, and return
 * its descriptor, or -1 and errno. mkstemp() reads the clock with a system call
 * for which Android may kill a 32-bit process.
 */
int file_create_unique(char path[PATH_MAX], const char *prefix,
		       const char *suffix);

/* Whether both exist and are one file. */
bool path_is_same(const char *a, const char *b);

/* Create a folder and its parents as needed, and give its real path. */
int folder_make(char out[PATH_MAX], const char *path);

/* Whether this is a file that we may execute; errno says why not. */
bool is_program(const char *path);

/*
 * Look a program up as a shell does, in the given folders, or in $PATH if
 * that is NULL. False and errno if there is none.
 */
bool program_find(char out[PATH_MAX], const char *name, const char *folders);

/* The same, but a bare name means the current folder first. */
bool program_find_here_first(char out[PATH_MAX], const char *name);

/* Say why a program cannot be run, from errno. Returns 126 or 127. */
int program_fail(const char *name);

#endif
