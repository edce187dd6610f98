/* Every output that is made from statistics, whether live or replayed. */
#ifndef GIL_RESULTS_H
#define GIL_RESULTS_H

#include "cmd/gil-trace/file/replay.h"
#include "cmd/gil-trace/report/json.h"
#include "cmd/gil-trace/settings.h"

/* Start with a zeroed one, and close it even if opening fails. */
struct results {
	const struct gil_settings *settings;
	struct outfile folded, page;
	struct replay baseline;
	struct verdict verdict;
};

struct results_subject {
	struct gil_stats *stats;
	struct findings findings;
	const struct trace_summary *summary;
	const struct pids *pids;
	const char *recording; /* the one that was just written, or NULL */
	int64_t date;	       /* of the start, in nanoseconds since 1970 */
};

/* Claim the files and read the baseline, before any workload starts. */
int gil_results_open(struct results *results,
		     const struct gil_settings *settings,
		     struct supervisor *sv);
void gil_results_close(struct results *results);

/* Fail if an output would replace one of these recordings. */
int gil_results_check_outputs(const struct gil_settings *settings,
			      const struct strvec *recordings);
int gil_results_protect(const struct strvec *recordings, const char *output);

/* Print the report, write the files, and begin the JSON, even after a failure.
 */
int gil_results_write(struct results *results,
		      const struct results_subject *subject, struct json *json);

/* Finish the Markdown and the JSON. Returns what verdict_finish() does. */
int gil_results_finish(struct results *results, struct json *json, int outcome);

#endif
