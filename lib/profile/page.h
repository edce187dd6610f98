/*
 * Profiles as a web page in one file; profbox-viewer(7) describes its use.
 *
 * The page holds every sample, in about ten bytes, and every stack, in about
 * four. An applet with many millions of samples should merge them first. Of a
 * source file it holds only the lines near those that were sampled.
 */
#ifndef PAGE_H
#define PAGE_H

#include <stdio.h>

#include "lib/profile/profile.h"

/*
 * One profile of a page. The profiles of a page share a clock. The choice of
 * threads carries over between them by tid, so give them all the same threads.
 */
struct page_profile {
	const struct profile *profile; /* its label names it */
	/*
	 * Profiles with a colour, 0xRRGGBB, are all drawn on the time strip at
	 * once. If none has one, the strip shows the chosen profile by kind.
	 */
	uint32_t strip_color;
};

struct page {
	const char *title;
	const struct page_profile *profiles;
	size_t profile_count; /* at least 1 */
	/* Each list ends with NULL, or is NULL. */
	const char *const *warnings; /* shown at the top */
	const char *const *notes;    /* shown in the summary */
};

/* Fails only for lack of memory. Write errors stay in the stream. */
int page_write(FILE *out, const struct page *page);

#endif
