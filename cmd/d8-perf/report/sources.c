#include "cmd/d8-perf/report/sources.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "lib/base/clock.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	FILE_SIZE_MAX = 32 << 20,
	TOTAL_SIZE_MAX = 128 << 20,
};

/* Returns the size of the text, which is 0 if it cannot be had. */
static size_t add_source(struct profile *profile, uint32_t file)
{
	size_t size = 0;
	char *text = file_read_all(open_plain(profile_string(profile, file)),
				   FILE_SIZE_MAX, &size);

	if (text)
		profile_add_source(profile, file, skip_byte_order_mark(text));
	free(text);
	return size;
}

size_t sources_add(struct profile *profile, const struct totals *totals,
		   int64_t date)
{
	uint32_t *order = totals_rank(totals, BY_CHARGED);
	struct hash seen = { 0 };
	size_t size = 0, modified = 0;
	struct stat st;

	for (const uint32_t *f = order; f && *f && size < TOTAL_SIZE_MAX; f++) {
		const struct profile_function function =
			profile->functions.list[*f];
		const char *path = profile_string(profile, function.file);

		if (!function.line || hash_get(&seen, function.file))
			continue;
		profile->failed |= !hash_set(&seen, function.file, true);
		/* A file of /proc has a size of 0, and reading it may block. */
		if (stat(path, &st) || !st.st_size)
			continue;
		if (st.st_mtim.tv_sec * NS_PER_SECOND + st.st_mtim.tv_nsec >
		    date)
			modified++;
		else
			size += add_source(profile, function.file);
	}
	profile->failed |= !order;
	hash_free(&seen);
	free(order);
	return modified;
}
