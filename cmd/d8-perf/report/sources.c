#include "cmd/d8-perf/report/sources.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/read/target-file.h"

enum {
	TOTAL_SIZE_MAX = 128 << 20,
};

size_t sources_add(struct analysis *analysis, const struct totals *totals)
{
	struct profile *profile = &analysis->profile;
	uint32_t *order = totals_rank(totals, BY_CHARGED);
	struct hash seen = { 0 };
	size_t size = 0, modified = 0;

	for (const uint32_t *f = order; f && *f && size < TOTAL_SIZE_MAX; f++) {
		const uint32_t file = profile->functions.list[*f].file;
		const char *text = analysis_original(analysis, file);
		struct target_file read = { 0 };

		if (!(*text || profile->functions.list[*f].line) ||
		    hash_get(&seen, file))
			continue;
		profile->failed |= !hash_set(&seen, file, true);
		if (!*text)
			read = target_file_read(analysis->root,
						profile_string(profile, file),
						SOURCE_SIZE_MAX);
		if (read.size && read.modified > analysis->date) {
			modified++;
			free(read.text);
		} else if (read.text || *text) {
			size += read.text ? read.size : strlen(text);
			profile_add_source(profile, file,
					   read.text ? read.text
						     : strdup(text));
		}
	}
	profile->failed |= !order;
	hash_free(&seen);
	free(order);
	return modified;
}
