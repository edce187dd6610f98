#include "cmd/d8-perf/report/blocked.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/text.h"
#include "lib/profile/table.h"
#include "lib/profile/threads.h"

#define NS_PER_MS INT64_C(1000000)

/* A browser calls a task long from this length on. */
#define STRETCH_MIN (50 * NS_PER_MS)

/*
 * The kernel says that a thread slept, but not whether that was in the event
 * loop. A sleep in the middle of a callback is taken for a wait on a lock or on
 * V8's workers if it is this short, or longer if they are seen to be at work.
 */
#define WAIT_MAX (NS_PER_MS / 2)
#define WORKER_WAIT_MAX (50 * NS_PER_MS)

/* Nothing is known of a thread that has no samples for this long. */
#define SILENCE_MAX NS_PER_SECOND

/* These stand in an event for the index of a sample. */
#define IDLE UINT32_MAX
#define WORKER_RAN (UINT32_MAX - 1)

enum {
	ROWS_MAX = 5,
	STRETCHES_MAX = 100,
};

/* A sample of a process's main thread, or something that happened between two.
 */
struct event {
	int64_t time;
	uint32_t process;
	uint32_t sample; /* its index, IDLE or WORKER_RAN */
};

/* What happened between two samples. */
struct interval {
	bool was_idle, worker_ran;
};

struct finder {
	const struct analysis *analysis;
	const struct profile *profile;
	ARRAY(struct event) events; /* by process and time */
	/* For the stretch in hand, by function and by frame; otherwise 0. */
	uint64_t *function_weights, *frame_weights;
	bool *is_in_program; /* by function */
};

static int by_process_and_time(const void *first, const void *second)
{
	const struct event *a = first, *b = second;

	return a->process != b->process ? ORDER(a->process, b->process)
	       : a->time != b->time	? ORDER(a->time, b->time)
					: ORDER(b->sample, a->sample);
}

static bool is_sample(const struct event *event)
{
	return event->sample < WORKER_RAN;
}

/* node calls V8's workers "V8Worker", and d8 "V8 DefaultWorker". */
static bool add_event(struct finder *f, int64_t time, uint32_t thread,
		      uint32_t sample)
{
	const struct profile_thread *t = &f->profile->threads.list[thread];

	if (!thread_is_main(f->profile, thread)) {
		if (!strstr(profile_string(f->profile, t->name), "V8"))
			return true;
		sample = WORKER_RAN;
	}
	return array_push(&f->events,
			  (struct event){ time, t->process, sample });
}

static bool list_events(struct finder *f)
{
	bool ok = true;

	for (uint32_t i = 0; ok && i < f->profile->samples.count; i++) {
		const struct profile_sample *s = &f->profile->samples.list[i];

		ok = add_event(f, s->time, s->thread, i);
	}
	for (size_t i = 0; ok && i < f->analysis->idle_moments.count; i++) {
		const struct idle_moment *m =
			&f->analysis->idle_moments.list[i];

		ok = add_event(f, m->time, m->thread, IDLE);
	}
	array_sort(&f->events, by_process_and_time);
	return ok;
}

/* The time that a sample stands for, in ns; 0 if that is unknown. */
static double duration_of(const struct finder *f,
			  const struct profile_sample *sample)
{
	if (f->profile->unit == UNIT_NANOSECONDS)
		return (double)sample->weight;
	return f->analysis->rate_hz > 0 ? 1e9 / f->analysis->rate_hz : 0;
}

/* What a stack tells of the callback that is running; nothing if it is broken.
 */
struct callback {
	uint32_t function; /* the outermost of the program's own, or 0 */
	bool is_absent;	   /* the event loop is running, and no JavaScript */
};

static struct callback find_callback(const struct finder *f, uint32_t stack)
{
	const struct profile *profile = f->profile;
	struct callback callback = { 0 };
	const bool has_script = profile_own_frame(profile, stack);

	for (; stack; stack = profile->stacks.list[stack].caller) {
		const uint32_t function = profile_leaf_function(profile, stack);
		const char *name = profile_string(
			profile, profile->functions.list[function].name);

		if (f->is_in_program[function])
			callback.function = function;
		else if (!strcmp(name, CUT_FUNCTION))
			callback.function = 0;
		else if (!has_script && starts_with(name, "uv_"))
			callback.is_absent = true;
	}
	return callback;
}

static bool may_be_one_callback(const struct finder *f, uint32_t first,
				uint32_t second)
{
	const struct callback a = find_callback(f, first),
			      b = find_callback(f, second);

	return !a.is_absent && !b.is_absent &&
	       (!a.function || !b.function || a.function == b.function) &&
	       (profile_own_frame(f->profile, first) ||
		profile_own_frame(f->profile, second));
}

/* Whether a stretch goes on from one sample to the next of the same thread. */
static bool continues(const struct finder *f, const struct profile_sample *a,
		      const struct profile_sample *b, struct interval interval)
{
	const bool is_kernel = f->analysis->format == FORMAT_PERF_DATA;
	/* The kernel samples at the end of a period, and V8 at its start. */
	const double pause = (double)b->time - (double)a->time -
			     duration_of(f, is_kernel ? b : a);

	if (pause > SILENCE_MAX)
		return false;
	if (!is_kernel)
		return !interval.was_idle;
	/* Without records of context switches, any pause may be a sleep. */
	if (f->analysis->idle_moments.count ? !interval.was_idle
					    : pause < WAIT_MAX)
		return true;
	return pause < (double)(interval.worker_ran ? WORKER_WAIT_MAX
						    : WAIT_MAX) &&
	       may_be_one_callback(f, a->stack, b->stack);
}

/* Blame the program's line that called into node, if there is such a line. */
static uint32_t blamed_frame(const struct finder *f, uint32_t stack)
{
	const struct profile *profile = f->profile;

	for (uint32_t at = stack; at; at = profile->stacks.list[at].caller)
		if (f->is_in_program[profile_leaf_function(profile, at)])
			return profile->stacks.list[at].frame;
	return profile_own_frame(profile, stack);
}

/* Find the JavaScript function with the most weight, and its hottest line. */
static void find_culprit(const struct finder *f, struct stretch *stretch,
			 const struct event *first, const struct event *last)
{
	const struct profile *profile = f->profile;
	uint64_t all = 0, most = 0, most_on_line = 0;

	for (const struct event *e = first; e <= last; e++) {
		if (!is_sample(e))
			continue;

		const struct profile_sample *s =
			&profile->samples.list[e->sample];
		const uint32_t frame = blamed_frame(f, s->stack);
		const uint32_t function = profile->frames.list[frame].function;

		all += s->weight;
		f->frame_weights[frame] += s->weight;
		f->function_weights[function] += s->weight;
		if (function && f->function_weights[function] > most) {
			most = f->function_weights[function];
			stretch->function = function;
		}
	}
	stretch->share = most ? (double)most / (double)all : 0;
	for (const struct event *e = first; e <= last; e++) {
		if (!is_sample(e))
			continue;

		const uint32_t i =
			blamed_frame(f, profile->samples.list[e->sample].stack);
		const struct profile_frame *frame = &profile->frames.list[i];

		if (frame->function == stretch->function && frame->line &&
		    f->frame_weights[i] > most_on_line) {
			most_on_line = f->frame_weights[i];
			stretch->line = frame->line;
		}
		f->frame_weights[i] = f->function_weights[frame->function] = 0;
	}
}

static bool add_stretch(stretch_list *stretches, const struct finder *f,
			const struct event *first, const struct event *last)
{
	const double rest =
		duration_of(f, &f->profile->samples.list[last->sample]);
	const double length = (double)last->time - (double)first->time + rest;

	/* The times of a damaged recording may be any distance apart. */
	if (length < STRETCH_MIN || fabs((double)first->time) + length > 0x1p61)
		return true;

	struct stretch stretch = {
		first->time, last->time + (int64_t)rest,
		.thread = f->profile->samples.list[first->sample].thread
	};

	find_culprit(f, &stretch, first, last);
	return !stretch.function || array_push(stretches, stretch);
}

static bool find_stretches(stretch_list *stretches, const struct finder *f)
{
	const struct profile_sample *samples = f->profile->samples.list;
	const struct event *first = NULL, *last = NULL;
	struct interval interval = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < f->events.count; i++) {
		const struct event *e = &f->events.list[i];

		interval.was_idle |= e->sample == IDLE;
		interval.worker_ran |= e->sample == WORKER_RAN;
		if (!is_sample(e))
			continue;
		if (!last || last->process != e->process ||
		    !continues(f, &samples[last->sample], &samples[e->sample],
			       interval)) {
			ok = !last || add_stretch(stretches, f, first, last);
			first = e;
		}
		last = e;
		interval = (struct interval){ 0 };
	}
	return ok && (!last || add_stretch(stretches, f, first, last));
}

static int by_length(const void *first, const void *second)
{
	const struct stretch *a = first, *b = second;
	const int order = ORDER(b->end - b->start, a->end - a->start);

	return order ? order : ORDER(a->start, b->start);
}

static const struct profile_process *process_of(const struct profile *profile,
						uint32_t thread)
{
	return &profile->processes.list[profile->threads.list[thread].process];
}

static bool set_offsets(stretch_list *stretches, const struct profile *profile)
{
	int64_t *starts = calloc(profile->runs, sizeof *starts);

	if (!starts)
		return false;
	for (uint32_t run = 0; run < profile->runs; run++)
		starts[run] = INT64_MAX;
	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct profile_sample *s = &profile->samples.list[i];
		int64_t *start = &starts[process_of(profile, s->thread)->run];

		*start = earlier_of(*start, s->time);
	}
	for (size_t i = 0; i < stretches->count; i++) {
		struct stretch *s = &stretches->list[i];

		s->offset =
			s->start - starts[process_of(profile, s->thread)->run];
	}
	free(starts);
	return true;
}

static void add_mark(struct profile *profile, const struct stretch *stretch)
{
	char label[128];

	snprintf(label, sizeof label, "Blocked by %s",
		 profile_string(
			 profile,
			 profile->functions.list[stretch->function].name));
	profile_add_mark(profile, (struct profile_mark){
					  stretch->start, stretch->end,
					  profile_intern_string(profile, label),
					  stretch->thread });
}

int blocked_find(stretch_list *stretches, struct analysis *analysis)
{
	struct profile *profile = &analysis->profile;

	if (!profile->has_times)
		return 0;

	struct finder f = {
		analysis,
		profile,
		.function_weights =
			calloc(profile->functions.count, sizeof(uint64_t)),
		.frame_weights =
			calloc(profile->frames.count, sizeof(uint64_t)),
		.is_in_program = calloc(profile->functions.count, sizeof(bool)),
	};

	for (uint32_t i = 0; f.is_in_program && i < profile->functions.count;
	     i++)
		f.is_in_program[i] = function_is_in_program(profile, i);

	const bool ok = f.function_weights && f.frame_weights &&
			f.is_in_program && list_events(&f) &&
			find_stretches(stretches, &f) &&
			set_offsets(stretches, profile);

	array_sort(stretches, by_length);
	if (stretches->count > STRETCHES_MAX)
		stretches->count = STRETCHES_MAX;
	for (size_t i = 0; i < stretches->count; i++)
		add_mark(profile, &stretches->list[i]);
	free(f.events.list);
	free(f.function_weights);
	free(f.frame_weights);
	free(f.is_in_program);
	return ok ? profile_check(profile) : fail_memory();
}

static void print_stretch(FILE *out, const struct stretch *stretch,
			  const struct totals *totals)
{
	const struct profile *profile = totals->profile;
	const struct profile_process *process =
		process_of(profile, stretch->thread);
	char run[24] = "", name[96] = "";

	if (profile->runs > 1)
		snprintf(run, sizeof run, ", run %u", process->run + 1);
	if (profile->processes.count > profile->runs)
		snprintf(name, sizeof name, ", in %.60s (pid %u)",
			 profile_string(profile, process->name), process->pid);
	report(out, "%7s %8.3f s %5.0f%%  %s%s%s",
	       stamp_nanoseconds((double)(stretch->end - stretch->start)).text,
	       seconds_between(0, stretch->offset), 100 * stretch->share,
	       format_function(totals, stretch->function, stretch->line).text,
	       name, run);
}

void blocked_print(FILE *out, const stretch_list *stretches,
		   const struct totals *totals)
{
	if (!stretches->count)
		return;
	report(out, "%7s %10s %6s  %s", "Length", "Began at", "Share",
	       "Event loop blocked, and the function that filled the time");
	for (size_t i = 0; i < stretches->count && i < ROWS_MAX; i++)
		print_stretch(out, &stretches->list[i], totals);
	if (stretches->count > ROWS_MAX)
		report(out, "The page and the JSON list the longest %zu.",
		       stretches->count);
	report(out, "%s", "");
}

void blocked_write_json(struct json *json, const stretch_list *stretches,
			const struct totals *totals)
{
	json_array(json, "blocked");
	for (size_t i = 0; i < stretches->count; i++) {
		const struct stretch *s = &stretches->list[i];
		const struct profile_process *process =
			process_of(totals->profile, s->thread);

		json_object(json, NULL);
		json_number(json, "start_s", seconds_between(0, s->offset));
		json_number(json, "duration_s",
			    seconds_between(s->start, s->end));
		json_integer(json, "pid", process->pid);
		json_integer(json, "run", process->run + 1);
		json_object(json, "function");
		table_write_function(json, totals, s->function);
		json_number(json, "share", s->share);
		json_number(json, "hottest_line",
			    s->line ? (double)s->line : NAN);
		json_end(json);
		json_end(json);
	}
	json_end(json);
}
