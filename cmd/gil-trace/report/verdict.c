#include "cmd/gil-trace/report/verdict.h"

/* Thresholds for the share of time during which some thread was waiting. */
#define BOTTLENECK 0.5
#define HINDRANCE 0.1

/*
 * Where no waits can be seen, the thresholds are for the share of time that the
 * GIL was held by any thread, and by threads other than the busiest.
 */
#define SATURATED 0.9
#define SHARED 0.1

double share_of_trace(const struct process_stats *process, int64_t time)
{
	return process->ended > process->started
		       ? (double)time /
				 (double)(process->ended - process->started)
		       : 0;
}

int64_t count_switches(const struct process_stats *process)
{
	int64_t switches = 0;

	for (size_t i = 0; i < process->gil_count; i++)
		switches += process->gils[i].switches;
	return switches;
}

static enum gil_verdict guess_verdict(const struct process_stats *process,
				      int64_t held)
{
	int64_t busiest = 0;

	for (const struct thread_stats *t = process->threads; t; t = t->next)
		if (t->holds.total > busiest)
			busiest = t->holds.total;
	if (share_of_trace(process, held - busiest) < SHARED)
		return process->totals.multithreaded &&
				       share_of_trace(process, held) >=
					       SATURATED
			       ? VERDICT_UNSURE
			       : VERDICT_NO;
	return share_of_trace(process, held) >= SATURATED ? VERDICT_YES
							  : VERDICT_PARTLY;
}

enum gil_verdict gil_verdict(const struct process_stats *process)
{
	const struct gil *gil = gil_stats_busiest(process);
	const double contended = share_of_trace(process, gil->contended);

	if (process->totals.gil_off)
		return VERDICT_GIL_OFF;
	if (!gil->known)
		return VERDICT_UNKNOWN;
	if (process->info.waits == WAITS_UNSEEN)
		return guess_verdict(process, gil->held);
	return contended >= BOTTLENECK	? VERDICT_YES
	       : contended >= HINDRANCE ? VERDICT_PARTLY
					: VERDICT_NO;
}
