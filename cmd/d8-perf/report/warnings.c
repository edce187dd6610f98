#include "cmd/d8-perf/report/warnings.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/d8-perf/v8/kinds.h"
#include "lib/base/message.h"

/* Less unknown code than this is usual, and gets no warning. */
#define NOTABLE_SHARE 0.02

/* A function that only calls callbacks hardly ever has this much self time. */
#define DISPATCHER_SHARE 0.2

static struct tally sum_unknown_in_children(const struct analysis *analysis)
{
	const struct profile *profile = &analysis->profile;
	struct tally sum = { 0 };

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct profile_sample *sample = &profile->samples.list[i];

		if (profile->stacks.list[sample->stack].kind == KIND_UNKNOWN &&
		    hash_get(&analysis->children_without_dump,
			     profile->threads.list[sample->thread].process))
			sum.weight += sample->weight;
	}
	return sum;
}

static void warn_of_unknown_code(const struct analysis *analysis,
				 const struct totals *totals)
{
	const double in_children =
		totals_share(totals, sum_unknown_in_children(analysis));
	const double elsewhere =
		totals_share(totals, totals->kinds[KIND_UNKNOWN]) - in_children;

	if (in_children > NOTABLE_SHARE)
		warning_partial(
			"%.0f%% of the profile is [unknown] code in child processes that wrote no jitdump; a node that is started by its path must keep the NODE_OPTIONS that d8-perf sets",
			100 * in_children);
	if (elsewhere > NOTABLE_SHARE)
		warning_partial(
			"%.0f%% of the profile is [unknown]: generated code that no jitdump or perf map lists",
			100 * elsewhere);
}

static bool is_dispatcher(const char *file)
{
	return !strcmp(file, "node:internal/timers") ||
	       !strcmp(file, "node:internal/process/task_queues") ||
	       !strcmp(file, "node:events");
}

/* V8 cannot name a loop that it optimised before its profiler started. */
static void warn_of_unnamed_callback(const struct totals *totals)
{
	const struct profile *profile = totals->profile;

	for (size_t i = 1; i < profile->functions.count; i++) {
		const struct profile_function *f = &profile->functions.list[i];
		const double share =
			totals_share(totals, totals->functions[i].self);

		if (share > DISPATCHER_SHARE &&
		    is_dispatcher(profile_string(profile, f->file)))
			warning("the %.0f%% in node's %s probably belong to a callback that V8 optimised before the recording; to get its name, start node under d8-perf or with --perf-basic-prof",
				100 * share, profile_string(profile, f->name));
	}
}

void warn_of_gaps(const struct analysis *analysis, const struct totals *totals,
		  bool is_scoped)
{
	const struct sample_counts *counts = &analysis->counts;

	if (counts->lost > counts->samples / 20)
		warning_partial(
			"over 5%% of the samples were lost; try a lower --freq");
	if (counts->throttled > counts->samples / 100)
		warning_partial(
			"the kernel throttled sampling %" PRIu64
			" times, so the reported times are too low; try a lower --freq",
			counts->throttled);
	if (!counts->samples && is_scoped)
		warning("there are no samples; did the program call performance.mark()?");
	else if (!counts->samples)
		warning("there are no samples%s",
			analysis->lacks_kernel
				? " outside the kernel, which was not sampled"
				: "");
	warn_of_unknown_code(analysis, totals);
	if (analysis->format == FORMAT_CPUPROFILE ||
	    analysis->format == FORMAT_INSPECTOR)
		warn_of_unnamed_callback(totals);
	if (counts->recovered)
		note("the jitdump is cut short or missing; %" PRIu64
		     " names come from the perf map",
		     counts->recovered);
}

void warn_of_unlike_sampling(const struct analysis *old,
			     const struct analysis *new)
{
	if (old->lacks_kernel != new->lacks_kernel)
		warning("only the %s includes time in the kernel, so it looks slower than it is",
			old->lacks_kernel ? "new profile" : "baseline");
	if (old->rate_hz < new->rate_hz || old->rate_hz > new->rate_hz)
		warning("the baseline was sampled at %.0f Hz and the new profile at %.0f Hz; the difference includes the cost of sampling",
			old->rate_hz, new->rate_hz);
	if (old->counts.lost > old->counts.samples / 20)
		warning_partial(
			"over 5%% of the baseline's samples were lost, so it looks faster than it is");
}
