#include "cmd/gil-trace/report/json.h"

#include <math.h>
#include <stdlib.h>

#include "cmd/gil-trace/analyse/pools.h"

#include "cmd/gil-trace/report/culprits.h"

static void write_seconds(struct json *json, const char *key, int64_t ns,
			  bool measured)
{
	json_number(json, key, measured ? (double)ns / 1e9 : NAN);
}

static void write_histogram(struct json *json, const char *key,
			    const struct histogram *histogram, bool sampled)
{
	json_object(json, key);
	write_seconds(json, "total_s", histogram->total, true);
	json_number(json, "count", sampled ? NAN : (double)histogram->count);
	write_seconds(json, "p50_s", histogram_percentile(histogram, 50),
		      !sampled && histogram->count);
	write_seconds(json, "p99_s", histogram_percentile(histogram, 99),
		      !sampled && histogram->count);
	write_seconds(json, "max_s", histogram->longest, histogram->count);
	json_end(json);
}

static void write_waits(struct json *json, const struct histogram *histogram,
			enum wait_source source)
{
	if (source == WAITS_UNSEEN)
		json_string(json, "wait", NULL);
	else
		write_histogram(json, "wait", histogram,
				source == WAITS_SAMPLED);
}

static void write_shares(struct json *json, const char *key,
			 const struct share *shares, size_t count,
			 enum wait_source source)
{
	if (source == WAITS_UNSEEN) {
		json_string(json, key, NULL);
		return;
	}
	json_array(json, key);
	for (size_t i = 0; i < count && shares[i].time; i++) {
		json_object(json, NULL);
		json_integer(json, "tid", shares[i].tid);
		write_seconds(json, "wait_s", shares[i].time, true);
		json_end(json);
	}
	json_end(json);
}

static void write_thread(struct json *json, const struct thread_stats *thread,
			 bool sampled)
{
	json_object(json, NULL);
	json_integer(json, "tid", thread->tid);
	json_string(json, "name", thread->name[0] ? thread->name : NULL);
	json_string(json, "pool",
		    thread->name[0] ? pool_name_of(thread).text : NULL);
	write_histogram(json, "hold", &thread->holds, sampled);
	write_waits(json, &thread->waits, thread->process->info.waits);
	write_shares(json, "blocked_by", thread->blockers, BLOCKERS_MAX,
		     thread->process->info.waits);
	json_end(json);
}

static void write_pools(struct json *json, const struct process_stats *process,
			bool sampled)
{
	const pool_list pools = pools_sum(process);

	json_array(json, "pools");
	for (size_t i = 0; i < pools.count; i++) {
		const struct pool *pool = &pools.list[i];

		json_object(json, NULL);
		json_string(json, "name",
			    pool->name.text[0] ? pool->name.text : NULL);
		json_integer(json, "threads", pool->threads);
		write_histogram(json, "hold", &pool->holds, sampled);
		write_waits(json, &pool->waits, process->info.waits);
		json_end(json);
	}
	json_end(json);
	free(pools.list);
}

static void write_lists(struct json *json, const struct gil_stats *stats,
			const struct process_stats *process)
{
	json_array(json, "threads");
	for (const struct thread_stats *t = process->threads; t; t = t->next)
		write_thread(json, t, stats->sampled);
	json_end(json);
	write_pools(json, process, stats->sampled);

	json_array(json, "longest_holds");
	for (const struct hold *h = process->longest;
	     h < process->longest + LONGEST_HOLDS && h->length; h++) {
		json_object(json, NULL);
		json_integer(json, "tid", h->tid);
		write_seconds(json, "start_s", h->start - stats->start, true);
		write_seconds(json, "hold_s", h->length, true);
		json_string(json, "function",
			    h->function ? h->function->name.text : NULL);
		write_shares(json, "victims", h->victims, VICTIMS_MAX,
			     process->info.waits);
		json_end(json);
	}
	json_end(json);

	json_array(json, "functions");
	for (const struct function_stats *f = process->functions; f;
	     f = f->next) {
		json_object(json, NULL);
		json_string(json, "function", f->name.text);
		write_seconds(json, "estimated_hold_s", f->time, true);
		json_end(json);
	}
	json_end(json);
}

static void write_process(struct json *json, const struct findings *findings,
			  const struct process_stats *process)
{
	static const char *const verdicts[] = { "unknown", "gil_off", "unknown",
						"no",	   "partly",  "yes" };
	const struct gil_stats *stats = findings->stats;
	const enum gil_verdict verdict = gil_verdict(process);
	const struct gil *gil = gil_stats_busiest(process);
	const bool known = verdict > VERDICT_GIL_OFF;
	char version[16];

	snprintf(version, sizeof version, "3.%d", process->info.minor);
	json_object(json, NULL);
	json_integer(json, "pid", process->pid);
	json_string(json, "command", process->info.command);
	json_string(json, "host",
		    profile_string(&stats->paths.table.profile, process->host));
	json_number(json, "rank",
		    process->info.rank.is_known
			    ? (double)process->info.rank.number
			    : NAN);
	json_string(json, "python", version);
	json_bool(json, "free_threaded", process->info.free_threaded);
	json_string(json, "bottleneck", verdicts[verdict]);
	write_seconds(json, "wall_s", process->ended - process->started, true);
	write_seconds(json, "held_s", gil->held, known);
	write_seconds(json, "contended_s", gil->contended,
		      known && process->info.waits != WAITS_UNSEEN);
	json_bool(json, "waits_estimated",
		  process->info.waits == WAITS_SAMPLED);
	json_number(json, "switches",
		    known ? (double)count_switches(process) : NAN);
	json_integer(json, "gils", (int64_t)process->gil_count);
	json_integer(json, "events", process->totals.calls);
	write_seconds(json, "estimated_overhead_s",
		      process->totals.calls * findings->event_cost,
		      findings->event_cost || !process->totals.calls);
	write_lists(json, stats, process);
	json_end(json);
}

void gil_json_begin(struct json *json, const char *backend,
		    const struct pids *pids,
		    const struct trace_summary *summary)
{
	json_begin(json);
	json_string(json, "backend", backend);
	json_array(json, "pids");
	for (size_t i = 0; i < pids->count; i++)
		json_integer(json, NULL, pids->list[i]);
	json_end(json);
	json_number(json, "wall_s", summary->wall_s);
	json_string(json, "stopped_by", summary->stopped_by);
	json_strings(json, "files", summary->files.list);
}

void gil_json_write_findings(struct json *json, const struct findings *findings)
{
	const struct gil_stats *stats = findings->stats;

	json_string(json, "method", findings->method);
	json_bool(json, "estimated", stats->sampled);
	json_integer(json, "lost_events", stats->lost);
	json_integer(json, "untraced_processes", findings->untraced);
	json_integer(json, "omitted_processes", stats->processes.evicted);
	json_integer(json, "omitted_threads", stats->threads.evicted);
	json_integer(json, "torn_stacks", stats->paths.flaws[STACK_TORN]);
	json_integer(json, "cut_stacks", stats->paths.flaws[STACK_CUT]);
	if (!stats->paths.table.profile.failed)
		culprits_write_json(json, &stats->paths);
	json_array(json, "processes");
	for (size_t i = 0; i < stats->processes.rows.count; i++)
		write_process(json, findings, stats->processes.rows.list[i]);
	json_end(json);
}
