#include "cmd/gil-trace/report/warnings.h"

#include <inttypes.h>

#include "lib/base/message.h"

void gil_report_warn_if_partial(const struct findings *findings)
{
	const struct gil_stats *stats = findings->stats;
	const struct process_stats *unreadable = NULL, *unknown = NULL;

	for (size_t i = 0; i < stats->processes.rows.count; i++) {
		const struct process_stats *process =
			stats->processes.rows.list[i];

		if (!unreadable && process->info.unreadable)
			unreadable = process;
		if (!unknown && process->info.unknown_layout)
			unknown = process;
	}
	if (stats->lost)
		warning_partial(
			"%" PRId64
			" events were lost, so holds, waits and brief processes around them are missing",
			stats->lost);
	if (findings->untraced)
		warning_partial("%" PRId64
				" Python processes could not be traced",
				findings->untraced);
	if (stats->processes.evicted || stats->threads.evicted)
		warning_partial(
			"the report leaves out %" PRId64
			" brief processes and %" PRId64 " brief threads",
			stats->processes.evicted, stats->threads.evicted);
	if (stats->paths.flaws[STACK_CUT])
		warning_partial(
			"%" PRId64
			" sampled stacks lack frames, because they were too deep or too many",
			stats->paths.flaws[STACK_CUT]);
	if (unreadable)
		warning_partial(
			"function names and sub-interpreters are missing, because this user may not read the memory of process %d",
			unreadable->pid);
	if (unknown)
		warning_partial(
			"function names are unknown and sub-interpreters are left out, because this profbox does not know the memory layout of process %d (Python 3.%d)",
			unknown->pid, unknown->info.minor);
}
