/* The results that compare and details read, one file at a time. */
#ifndef UTRACE_READER_H
#define UTRACE_READER_H

#include "cmd/utrace-gather/compare/pairs.h"
#include "cmd/utrace-gather/compare/params.h"
#include "cmd/utrace-gather/compare/result-dir.h"
#include "lib/proc/supervisor.h"

struct source {
	struct supervisor sv;
	struct shelf shelf;
	struct pairing pairing;

	/* For source_params(). */
	struct opened {
		const struct shelved *file;
		int fd;
		struct params params;
	} opened[2];
};

/* Into source->pairing. It fails without a word after a stop request. */
int source_read(struct source *source, const struct shelved *file,
		struct flaws *flaws);

/* They last until the next for that slot, 0 or 1. NULL once it has said why. */
const struct params *source_params(struct source *source, int slot,
				   const struct shelved *file,
				   const struct extent rows[2]);

/* After the reading: say what events there are, if ours were not among them. */
int source_check_events(struct source *source, const char *workload,
			const char *alias);

/* What to say that a workload has, if it has no event. */
const char *source_explain_no_events(const struct source *source);

void source_close(struct source *source);

#endif
