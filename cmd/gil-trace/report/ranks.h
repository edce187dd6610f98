/* Puts the ranks of a job side by side, and finds those that wait far more. */
#ifndef GIL_RANKS_H
#define GIL_RANKS_H

#include "cmd/gil-trace/analyse/paths.h"
#include "lib/format/json.h"

/* Times are summed over a rank's threads and processes, but for its wall time.
 */
struct rank_row {
	uint32_t number, host;
	double wall, held, waited;
	bool is_straggler;
};

struct ranks {
	const struct paths *paths;
	ARRAY(struct rank_row) rows; /* the one that waited longest is first */
	double median;		     /* of the waits of all but the first */
};

/* The caller frees the rows, even if this fails. */
int ranks_sum(struct ranks *ranks, const struct paths *paths);

/* Prints nothing for fewer than two ranks. */
void ranks_print(FILE *out, const struct ranks *ranks);
void ranks_write_json(struct json *json, const struct ranks *ranks);

#endif
