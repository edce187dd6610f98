#include "cmd/gil-trace/analyse/stats.h"

#include <string.h>

enum {
	FIRST_COLUMN_WIDTH = 100000, /* nanoseconds */
};

const struct gil *gil_stats_busiest(const struct process_stats *process)
{
	const struct gil *busiest = process->gils;

	for (size_t i = 1; i < process->gil_count; i++)
		if (process->gils[i].held > busiest->held)
			busiest = &process->gils[i];
	return busiest;
}

static const void *row_in(const void *slot)
{
	return *(void *const *)slot;
}

static int64_t weigh_process(const void *slot)
{
	const struct process_stats *process = row_in(slot);

	return process->ended ? gil_stats_busiest(process)->held
			      : WEIGHT_IN_USE;
}

static int64_t weigh_thread(const void *slot)
{
	const struct thread_stats *thread = row_in(slot);

	return thread->ended ? thread->holds.total + thread->waits.total
			     : WEIGHT_IN_USE;
}

static int64_t weigh_function(const void *slot)
{
	const struct function_stats *function = row_in(slot);
	const struct process_stats *process = function->process;

	for (size_t i = 0; i < LONGEST_HOLDS; i++)
		if (process->longest[i].function == function)
			return WEIGHT_IN_USE;
	for (size_t i = 0; i < process->gil_count; i++)
		if (process->gils[i].function == function)
			return WEIGHT_IN_USE;
	return function->time;
}

void gil_stats_retire(struct process_stats *process)
{
	struct process_stats **link = &process->stats->running;

	while (*link && *link != process)
		link = &(*link)->next_running;
	if (*link)
		*link = process->next_running;
}

static void unlink_process(void *row)
{
	struct process_stats *process = row;

	gil_stats_retire(process);
	while (process->threads)
		table_remove(&process->stats->threads, process->threads);
	while (process->functions)
		table_remove(&process->stats->functions, process->functions);
}

static void unlink_thread(void *row)
{
	const struct thread_stats *thread = row;
	struct thread_stats **link = &thread->process->threads;

	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;
}

static void unlink_function(void *row)
{
	const struct function_stats *function = row;
	struct function_stats **link = &function->process->functions;

	while (*link != function)
		link = &(*link)->next;
	*link = function->next;
}

void gil_stats_init(struct gil_stats *stats, struct timeline *timeline,
		    bool sampled, int64_t start)
{
	*stats = (struct gil_stats){
		.timeline = timeline,
		.sampled = sampled,
		.start = start,
		.column_width = FIRST_COLUMN_WIDTH,
		.processes = { PROCESSES_MAX, weigh_process, unlink_process },
		.threads = { THREADS_MAX, weigh_thread, unlink_thread },
		.functions = { FUNCTIONS_MAX, weigh_function, unlink_function },
	};
	paths_init(&stats->paths);
}

void gil_stats_free(struct gil_stats *stats)
{
	table_free(&stats->processes);
	table_free(&stats->threads);
	table_free(&stats->functions);
	paths_free(&stats->paths);
}

struct process_stats *gil_stats_add_process(struct gil_stats *stats, pid_t pid)
{
	struct process_stats *process =
		table_add(&stats->processes, sizeof *process);

	if (!process)
		return NULL;
	process->stats = stats;
	process->pid = pid;
	process->timeline_pid = timeline_choose_pid(stats->timeline, pid);
	process->host = stats->host;
	process->next_running = stats->running;
	return stats->running = process;
}

struct process_stats *gil_stats_find_running(const struct gil_stats *stats,
					     pid_t pid)
{
	struct process_stats *process = stats->running;

	while (process && process->pid != pid)
		process = process->next_running;
	return process;
}

struct thread_stats *gil_stats_find_thread(const struct process_stats *process,
					   pid_t tid)
{
	struct thread_stats *thread = process->threads;

	while (thread && thread->tid != tid)
		thread = thread->next;
	return thread;
}

/* The thread moves to the front, because the next event is likely its own. */
struct thread_stats *gil_stats_get_thread(struct process_stats *process,
					  pid_t tid)
{
	struct thread_stats **link = &process->threads, *thread;

	while (*link && ((*link)->tid != tid || (*link)->ended))
		link = &(*link)->next;
	if ((thread = *link)) {
		*link = thread->next;
	} else {
		thread = table_add(&process->stats->threads, sizeof *thread);
		if (!thread)
			return NULL;
		thread->process = process;
		thread->tid = tid;
		snprintf(thread->name, sizeof thread->name, "%s",
			 tid == process->pid ? "MainThread" : "");
		process->threads_seen++;
	}
	thread->next = process->threads;
	return process->threads = thread;
}

static void name_function(struct function_stats *function)
{
	function->name =
		stack_table_describe(&function->process->stats->paths.table,
				     (struct profile_frame){ function->index });
}

struct function_stats *gil_stats_get_function(struct process_stats *process,
					      uint32_t index)
{
	struct function_stats *function = process->functions;

	while (function && function->index != index)
		function = function->next;
	if (function)
		return function;
	function = table_add(&process->stats->functions, sizeof *function);
	if (!function)
		return NULL;
	function->process = process;
	function->index = index;
	name_function(function);
	function->next = process->functions;
	return process->functions = function;
}

struct frame_text gil_stats_title(const struct process_stats *process)
{
	const char *host = profile_string(&process->stats->paths.table.profile,
					  process->host);
	struct frame_text title = { "" };
	size_t length = 0;

	if (process->info.rank.is_known)
		length = (size_t)snprintf(
			title.text, sizeof title.text,
			"rank %u on %.64s: ", process->info.rank.number, host);
	else if (process->stats->has_several_hosts)
		length = (size_t)snprintf(title.text, sizeof title.text,
					  "on %.64s: ", host);
	snprintf(title.text + length, sizeof title.text - length, "%s",
		 process->info.command);
	return title;
}

static int by_falling_share(const void *first, const void *second)
{
	const struct share *a = first, *b = second;

	return ORDER(b->time, a->time);
}

static int by_falling_length(const void *first, const void *second)
{
	const struct hold *a = first, *b = second;

	return a->length != b->length ? ORDER(b->length, a->length)
				      : ORDER(a->start, b->start);
}

static int by_rising_hold_time(const void *first, const void *second)
{
	const struct thread_stats *a = row_in(first), *b = row_in(second);

	return a->holds.total != b->holds.total
		       ? ORDER(a->holds.total, b->holds.total)
		       : ORDER(b->tid, a->tid);
}

static int by_rising_time(const void *first, const void *second)
{
	const struct function_stats *a = row_in(first), *b = row_in(second);

	return a->time != b->time ? ORDER(a->time, b->time)
				  : strcmp(b->name.text, a->name.text);
}

/* Each process's lists are rebuilt by pushing rows in rising order. */
void gil_stats_sort(struct gil_stats *stats)
{
	for (size_t i = 0; i < stats->processes.rows.count; i++) {
		struct process_stats *process = stats->processes.rows.list[i];
		struct hold *holds = process->longest;

		process->threads = NULL;
		process->functions = NULL;
		sort(holds, LONGEST_HOLDS, sizeof *holds, by_falling_length);
		for (size_t j = 0; j < LONGEST_HOLDS; j++)
			sort(holds[j].victims, VICTIMS_MAX,
			     sizeof(struct share), by_falling_share);
	}
	array_sort(&stats->threads.rows, by_rising_hold_time);
	for (size_t i = 0; i < stats->threads.rows.count; i++) {
		struct thread_stats *thread = stats->threads.rows.list[i];

		sort(thread->blockers, BLOCKERS_MAX, sizeof(struct share),
		     by_falling_share);
		thread->next = thread->process->threads;
		thread->process->threads = thread;
	}
	/* A file that was found later may call for a longer path. */
	for (size_t i = 0; i < stats->functions.rows.count; i++)
		name_function(stats->functions.rows.list[i]);
	array_sort(&stats->functions.rows, by_rising_time);
	for (size_t i = 0; i < stats->functions.rows.count; i++) {
		struct function_stats *function = stats->functions.rows.list[i];

		function->next = function->process->functions;
		function->process->functions = function;
	}
}
