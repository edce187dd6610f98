#include "cmd/gil-trace/report/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/gil-trace/analyse/pools.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"

/* A process that holds its GIL for less of the time than this is idle. */
#define IDLE_SHARE 0.01

enum {
	THREADS_SHOWN = 12,
	PAIRS_SHOWN = 6,
	FUNCTIONS_SHOWN = 5,
	VICTIMS_SHOWN = 3,
};

/* The part of the report that is about one process. */
struct section {
	FILE *out;
	const struct gil_stats *stats;
	const struct process_stats *process;
	bool sampled;
};

struct text {
	char text[THREAD_NAME_SIZE + 32];
};

static struct text time_text(int64_t ns, bool estimate)
{
	struct text text;

	snprintf(text.text, sizeof text.text, "%s%s", estimate ? "~" : "",
		 stamp_nanoseconds((double)ns).text);
	return text;
}

static struct text thread_text(const struct section *section, pid_t tid)
{
	const struct thread_stats *thread =
		gil_stats_find_thread(section->process, tid);
	struct text text;

	snprintf(text.text, sizeof text.text, "%d%s%s", tid,
		 thread && thread->name[0] ? " " : "",
		 thread ? thread->name : "");
	return text;
}

/*
 * Samples cannot tell short spans apart, and may miss them all, so they give no
 * count or percentiles, and cannot prove "never".
 */
static void print_histogram(const struct section *section, const char *what,
			    const struct histogram *histogram, bool sampled,
			    const char *who)
{
	const bool has_details = section->process->info.waits == WAITS_TIMED;
	char details[40] = "";

	if (histogram->count && !sampled)
		snprintf(details, sizeof details, "%8" PRId64 " %8.8s %8.8s",
			 histogram->count,
			 time_text(histogram_percentile(histogram, 50), false)
				 .text,
			 time_text(histogram_percentile(histogram, 99), false)
				 .text);
	report(section->out, "  %-6s %9s %*s %8s%s%s", what,
	       histogram->count ? time_text(histogram->total, sampled).text
	       : sampled	? "~0"
				: "never",
	       has_details ? 26 : 0, details,
	       histogram->count ? time_text(histogram->longest, sampled).text
				: "",
	       who[0] ? "  " : "", who);
}

/* The name comes last, where no length of it can disturb the columns. */
static void print_times(const struct section *section, const char *who,
			const struct histogram *holds,
			const struct histogram *waits)
{
	const enum wait_source source = section->process->info.waits;

	print_histogram(section, "held", holds, section->sampled, who);
	if (source != WAITS_UNSEEN)
		print_histogram(section, "waited", waits,
				source == WAITS_SAMPLED, "");
}

static void print_pool(const struct section *section, const struct pool *pool)
{
	struct text who = thread_text(section, pool->first->tid);

	if (pool->threads > 1)
		snprintf(who.text, sizeof who.text, "%d threads %s",
			 pool->threads,
			 pool->name.text[0] ? pool->name.text
					    : "without a name");
	print_times(section, who.text, &pool->holds, &pool->waits);
}

static void print_threads(const struct section *section)
{
	const pool_list pools = pools_sum(section->process);

	report(section->out, "%s", "");
	if (section->process->info.waits != WAITS_TIMED)
		report(section->out, "  %16s  %8s  %s", "time", "max",
		       "Thread or pool");
	else
		report(section->out, "  %16s %8s %8s %8s %8s  %s", "time",
		       "count", "p50", "p99", "max", "Thread or pool");
	for (size_t i = 0; i < pools.count && i < THREADS_SHOWN; i++)
		print_pool(section, &pools.list[i]);
	if (pools.count > THREADS_SHOWN)
		report(section->out, "  and %zu more, which --json lists",
		       pools.count - THREADS_SHOWN);
	free(pools.list);
}

static void print_heading(const struct section *section, const char *heading)
{
	report(section->out, "%s", "");
	report(section->out, "  %s", heading);
}

struct pair {
	struct share blocker;
	pid_t victim;
};

static int64_t weigh_pair(const void *slot)
{
	return ((const struct pair *)slot)->blocker.time;
}

static int by_falling_time(const void *first, const void *second)
{
	const struct pair *a = first, *b = second;

	return a->blocker.time != b->blocker.time
		       ? ORDER(b->blocker.time, a->blocker.time)
		       : ORDER(a->victim, b->victim);
}

static void print_blame(const struct section *section)
{
	struct pair pairs[PAIRS_SHOWN] = { 0 };

	for (const struct thread_stats *t = section->process->threads; t;
	     t = t->next) {
		for (size_t i = 0; i < BLOCKERS_MAX && t->blockers[i].time;
		     i++) {
			struct pair *slot = table_find_lighter(
				pairs, PAIRS_SHOWN, sizeof *pairs, weigh_pair,
				t->blockers[i].time);

			if (slot)
				*slot = (struct pair){ t->blockers[i], t->tid };
		}
	}
	sort(pairs, PAIRS_SHOWN, sizeof *pairs, by_falling_time);
	if (pairs[0].blocker.time)
		print_heading(section, "Who blocked whom");
	for (size_t i = 0; i < PAIRS_SHOWN && pairs[i].blocker.time; i++)
		report(section->out, "  %9s  %s blocked %s",
		       time_text(pairs[i].blocker.time, section->sampled).text,
		       thread_text(section, pairs[i].blocker.tid).text,
		       thread_text(section, pairs[i].victim).text);
}

static void print_hold(const struct section *section, const struct hold *hold)
{
	char victims[VICTIMS_SHOWN * (sizeof(struct text) + 2) + 8] = "";
	char *end = victims;

	report(section->out, "  %9s  %s%s%s",
	       time_text(hold->length, section->sampled).text,
	       thread_text(section, hold->tid).text,
	       hold->function ? " in " : "",
	       hold->function ? hold->function->name.text : "");
	for (size_t i = 0; i <= VICTIMS_SHOWN && hold->victims[i].time; i++)
		end = stpcpy(
			stpcpy(end, i ? ", " : ""),
			i < VICTIMS_SHOWN
				? thread_text(section, hold->victims[i].tid)
					  .text
				: "...");
	if (victims[0])
		report(section->out, "  %9s    blocking %s", "", victims);
}

static void print_holders(const struct section *section)
{
	const struct process_stats *process = section->process;
	int count = 0;

	print_heading(section, "Longest holds");
	for (size_t i = 0; i < LONGEST_HOLDS && process->longest[i].length; i++)
		print_hold(section, &process->longest[i]);
	if (process->functions)
		print_heading(section, "Top holders by function");
	for (const struct function_stats *f = process->functions;
	     f && count++ < FUNCTIONS_SHOWN; f = f->next)
		report(section->out, "  %9s  %s", time_text(f->time, true).text,
		       f->name.text);
}

static char column_mark(const struct thread_stats *thread, size_t column,
			int64_t width)
{
	const int64_t held = thread->held[column],
		      waited = thread->waited[column];

	if (3 * held >= 2 * width)
		return '#';
	if (5 * held >= width)
		return '+';
	if (5 * waited >= width)
		return '-';
	return held || waited ? '.' : ' ';
}

static void print_strips(const struct section *section)
{
	const struct gil_stats *stats = section->stats;
	const int64_t used = (section->process->ended - stats->start - 1) /
				     stats->column_width +
			     1;
	int count = 0;

	report(section->out, "%s", "");
	report(section->out,
	       "  Each column is %s: # mostly holding, + partly,%s . briefly active",
	       time_text(stats->column_width, false).text,
	       section->process->info.waits == WAITS_UNSEEN ? ""
							    : " - waiting,");
	for (const struct thread_stats *t = section->process->threads;
	     t && count++ < THREADS_SHOWN; t = t->next) {
		char marks[COLUMNS + 1] = "";

		for (size_t i = 0; i < COLUMNS && (int64_t)i < used; i++)
			marks[i] = column_mark(t, i, stats->column_width);
		report(section->out, "  |%s| %s", marks,
		       thread_text(section, t->tid).text);
	}
}

static void print_verdict(const struct section *section,
			  enum gil_verdict verdict, const struct gil *gil)
{
	static const char *const claims[] = {
		[VERDICT_NO] = "not the bottleneck",
		[VERDICT_PARTLY] = "a hindrance at times",
		[VERDICT_YES] = "the bottleneck",
	};

	if (verdict == VERDICT_UNSURE)
		report(section->out,
		       "  One thread keeps the GIL. Sampling cannot tell whether the others want it.");
	else if (section->process->info.waits == WAITS_UNSEEN)
		report(section->out,
		       "  The GIL is probably %s, to judge by the holders alone: its waits cannot be seen.",
		       claims[verdict]);
	else
		report(section->out,
		       "  The GIL is %s: threads waited for it %s%.0f%% of the time.",
		       claims[verdict],
		       section->process->info.waits == WAITS_SAMPLED ? "~" : "",
		       100 * share_of_trace(section->process, gil->contended));
}

/* Such as the master of a server, whose tables would only hide its workers'. */
static bool is_idle_beside_others(const struct section *section,
				  const struct gil *gil)
{
	return section->stats->processes.rows.count > 1 &&
	       !count_switches(section->process) &&
	       share_of_trace(section->process, gil->held) < IDLE_SHARE;
}

static void print_process(const struct section *section)
{
	const struct process_stats *process = section->process;
	const enum gil_verdict verdict = gil_verdict(process);
	const struct gil *gil = gil_stats_busiest(process);

	report(section->out, "Process %d, Python 3.%d%s: %s", process->pid,
	       process->info.minor, process->info.free_threaded ? "t" : "",
	       gil_stats_title(process).text);
	if (verdict == VERDICT_GIL_OFF) {
		report(section->out,
		       "  This is a free-threaded build, and its GIL is off.");
		return;
	}
	if (verdict == VERDICT_UNKNOWN) {
		report(section->out,
		       "  No figures: its GIL was never taken or dropped, and %s.",
		       process->info.unreadable
			       ? "this user may not read its memory"
		       : process->info.unknown_layout
			       ? "its memory layout is unknown"
			       : "it could not be found in memory");
		return;
	}
	report(section->out,
	       "  The GIL was held %s%.1f%% of %s, and switched threads %" PRId64
	       " times.",
	       section->sampled ? "~" : "",
	       100 * share_of_trace(process, gil->held),
	       time_text(process->ended - process->started, false).text,
	       count_switches(process));
	if (process->gil_count > 1)
		report(section->out,
		       "  It has %zu GILs; the shares are those of the busiest.",
		       process->gil_count);
	if (process->info.unreadable)
		report(section->out,
		       "  There are no names: this user may not read its memory (kernel.yama.ptrace_scope).");
	if (process->info.unknown_layout)
		report(section->out,
		       "  Names are unknown, as is the memory layout of this Python. Holds and waits are exact.");
	print_verdict(section, verdict, gil);
	if (!process->threads || is_idle_beside_others(section, gil))
		return;
	print_threads(section);
	print_blame(section);
	print_holders(section);
	print_strips(section);
}

static void print_method_summary(FILE *out, const struct findings *findings)
{
	const struct gil_stats *stats = findings->stats;
	double worst = 0;
	int64_t events = 0;

	for (size_t i = 0; i < stats->processes.rows.count; i++) {
		const struct process_stats *process =
			stats->processes.rows.list[i];
		const double share = share_of_trace(
			process, process->totals.calls * findings->event_cost);

		events += process->totals.calls;
		worst = share > worst ? share : worst;
	}
	if (!strcmp(findings->method, "sample"))
		report(out,
		       "Method sample: ~ marks an estimate. Nothing was lost, and the overhead is about 0.");
	else if (stats->sampled)
		report(out,
		       "Method %s: %" PRId64 " events, %" PRId64
		       " lost. Waits are timed, and ~ marks an estimate.",
		       findings->method, events, stats->lost);
	else if (findings->event_cost)
		report(out,
		       "Method %s: %" PRId64 " events, %" PRId64
		       " lost. At %s each, the overhead was ~%.1f%%.",
		       findings->method, events, stats->lost,
		       time_text(findings->event_cost, true).text, 100 * worst);
	else
		report(out,
		       "Method %s: %" PRId64 " events, %" PRId64
		       " lost. The overhead could not be measured.",
		       findings->method, events, stats->lost);
	if (stats->lost)
		report(out,
		       "Holds and waits around the lost events are left out.");
	if (stats->paths.flaws[STACK_TORN])
		report(out,
		       "Samples left out because the stack changed while it was read: %" PRId64
		       ".",
		       stats->paths.flaws[STACK_TORN]);
	if (findings->untraced)
		report(out, "%" PRId64 " Python processes could not be traced.",
		       findings->untraced);
	if (stats->processes.evicted || stats->threads.evicted)
		report(out,
		       "%" PRId64 " brief processes and %" PRId64
		       " brief threads are only in the timeline.",
		       stats->processes.evicted, stats->threads.evicted);
}

void gil_report_print(FILE *out, const struct findings *findings)
{
	const struct gil_stats *stats = findings->stats;

	for (size_t i = 0; i < stats->processes.rows.count; i++) {
		const struct process_stats *process =
			stats->processes.rows.list[i];

		if (findings->only_rank.is_known &&
		    process->info.rank.number != findings->only_rank.number)
			continue;
		print_process(&(struct section){ out, stats, process,
						 stats->sampled });
		report(out, "%s", "");
	}
	print_method_summary(out, findings);
}

void gil_report_progress(const struct gil_stats *stats, int64_t now)
{
	int64_t held = 0, contended = 0, switches = 0, time = 1;
	int count = 0;

	for (size_t i = 0; i < stats->processes.rows.count; i++) {
		const struct process_stats *process =
			stats->processes.rows.list[i];
		const struct gil *gil = gil_stats_busiest(process);

		switches += count_switches(process);
		if (process->ended)
			continue;
		held += gil->held + (gil->holder ? now - gil->since : 0);
		contended += gil->contended;
		time += now - process->started;
		count++;
	}

	char waits[32] = "";

	if (contended || !stats->sampled)
		snprintf(waits, sizeof waits, ", contended %" PRId64 "%%",
			 100 * contended / time);
	progress("%s: %d traced; GIL held %" PRId64 "%%%s; %" PRId64
		 " switches, %" PRId64 " events lost",
		 time_text(now - stats->start, false).text, count,
		 100 * held / time, waits, switches, stats->lost);
}
