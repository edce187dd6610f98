/*
 * Finds the Python and the C library of a process among the files that it maps,
 * and the places in that library to probe.
 */
#ifndef GIL_IMAGE_H
#define GIL_IMAGE_H

#include <sys/types.h>

#include "cmd/gil-trace/cpython/python.h"

struct mapping {
	uint64_t start, end, offset;
	char path[512];
};

/* An image owns nothing, so a forked child gets a copy. Start with a zeroed
 * one. */
struct image {
	struct python python;
	struct mapping program, libc, libpthread;
	bool is_static; /* the Python will never map a libc */
	bool is_fork;	/* the process had not called exec since its fork */
};

void image_add_mapping(struct image *image, pid_t pid,
		       const struct mapping *mapping);

/* Build the image from /proc/PID/maps. Fails with false and errno. */
bool image_read(struct image *image, pid_t pid);

enum {
	COND_SIZE = 48, /* of a pthread_cond_t */
};

/*
 * Whether a thread that waits on a condition variable sleeps on an address in
 * it. With musl, which a static program may have too, it sleeps on its own
 * stack.
 */
bool image_sleeps_in_cond(const struct image *image);

/* The bytes from a GIL's first condition variable to its second. */
uint64_t image_cond_distance(const struct image *image);

/* The two functions to probe. */
enum call {
	CALL_SIGNAL,
	CALL_WAIT,
	CALLS,
};

/* Where those functions are: as offsets in their file, and in one process. */
struct site {
	int fd; /* of that file, for the caller to close */
	uint64_t device, inode;
	uint16_t machine;
	uint64_t offsets[CALLS], addresses[CALLS];
};

/* Try the files with the usual names first, and then every mapped file. */
bool image_find_site(const struct image *image, pid_t pid, struct site *site);

/* The site in this machine's C library, which a command will probably map. It
 * has no addresses. */
bool image_guess_site(struct site *site);

#endif
