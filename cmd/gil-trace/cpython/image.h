/* What a process is running, pieced together from the code that it maps. */
#ifndef GIL_IMAGE_H
#define GIL_IMAGE_H

#include <sys/types.h>

#include "cmd/gil-trace/cpython/python.h"

struct mapping {
	uint64_t start, end, offset;
	char path[512];
};

/* Plain data, which a forked child inherits. A zeroed one knows nothing yet. */
struct image {
	struct python python;
	struct mapping program, libc, libpthread;
	bool is_static; /* a Python that will map no libc */
	bool is_fork;	/* read from /proc before the process's first exec */
};

void image_add_mapping(struct image *image, pid_t pid,
		       const struct mapping *mapping);

/* From /proc. False and errno if we may not look. */
bool image_read(struct image *image, pid_t pid);

/* From a GIL's first condition variable to its second, past a mutex. */
uint64_t image_cond_distance(const struct image *image);

/* The two functions to probe. */
enum call {
	CALL_SIGNAL,
	CALL_WAIT,
	CALLS,
};

struct site {
	int fd; /* of their file, for the caller to close */
	uint64_t device, inode;
	uint16_t machine;
	uint64_t offsets[CALLS], addresses[CALLS];
};

/* The files are tried by name first, and then all that the process maps. */
bool image_find_site(const struct image *image, pid_t pid, struct site *site);

/* This machine's own C library, with no addresses: what a command will map. */
bool image_guess_site(struct site *site);

#endif
