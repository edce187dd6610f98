/* Warnings that a profile is incomplete, or that two are not comparable. */
#ifndef D8_WARNINGS_H
#define D8_WARNINGS_H

#include "cmd/d8-perf/read/analysis.h"
#include "lib/profile/totals.h"

/* Warn of lost samples, unknown code, and a profile without samples. */
void warn_of_gaps(const struct analysis *analysis, const struct totals *totals,
		  bool is_scoped);

/* Warn of settings that differ in a way that would pass for a change. */
void warn_of_unlike_sampling(const struct analysis *old,
			     const struct analysis *new);

#endif
