/* What the runs of a trace come to. Nothing here runs or prints anything. */
#ifndef TP_FIGURES_H
#define TP_FIGURES_H

#include "cmd/tp-bench/measurements.h"
#include "cmd/tp-bench/stats.h"

#define CONFIDENCE 0.95

enum {
	RUNS_MAX = 1000,
};

enum figure {
	FIGURE_LOAD,
	FIGURE_WALL,
	FIGURE_THROUGHPUT,
	FIGURE_CPU,
	FIGURE_ANONYMOUS,
	FIGURE_PEAK,
	FIGURES,
};

extern const struct figure_name {
	char key[24], title[16];
} figure_names[FIGURES];

bool trial_failed(const struct trial *trial);

/* NaN for what is not known. */
struct summary {
	size_t count, outliers;
	double median, deviation, min, max;
	struct interval mean;
};

struct summary summarise(const struct trial *trial, enum run_kind kind,
			 enum build_role build, enum figure figure);

/* Whether the shell's two decimals are too few for these runs. */
bool is_too_short(const struct trial *trial, enum run_kind kind);

/* The median time of the sort-only runs over that of the regular ones. */
double sorting_share(const struct trial *trial, enum build_role build);

/* The sort-only runs took as much time and memory as the regular ones. */
bool sort_only_looks_ignored(const struct trial *trial, enum build_role build);

enum judgement {
	JUDGED_UNKNOWN,
	JUDGED_SAME,
	JUDGED_BETTER,
	JUDGED_WORSE,
};

extern const char judgement_names[][20];

struct contrast {
	struct interval ratio; /* of --out to the baseline */
	enum judgement judgement;
};

/* Of each ratio, so that all of a call's together keep to CONFIDENCE. */
double ratio_confidence(size_t traces);

struct contrast contrast(const struct trial *trial, enum run_kind kind,
			 enum figure figure, size_t traces);

#endif
