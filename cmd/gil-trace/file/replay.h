/* Merges recordings, of one run or several, into one set of statistics. */
#ifndef GIL_REPLAY_H
#define GIL_REPLAY_H

#include "cmd/gil-trace/analyse/stats.h"
#include "cmd/gil-trace/file/gilrec.h"
#include "lib/proc/supervisor.h"

/* Start with a zeroed one. Its times are dates. */
struct replay {
	struct strvec paths;
	struct gil_stats stats;	  /* sorted */
	struct timeline timeline; /* the caller may open it before the replay */
	struct gilrec_header header; /* of the earliest recording */
	struct gilrec_end
		end; /* the mean wall time, and the highest event cost */
	struct pids pids;
};

/* List the recordings. A name is that of a recording, or of a folder of them.
 */
int gil_replay_find(struct replay *replay, const struct strvec *names);

/* This fails in silence on a stop request. The supervisor may be NULL. */
int gil_replay_run(struct replay *replay, struct supervisor *sv,
		   bool keeps_times);
void gil_replay_free(struct replay *replay);

#endif
