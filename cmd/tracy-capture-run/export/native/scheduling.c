#include "cmd/tracy-capture-run/export/native/scheduling.h"

#include <stdlib.h>

enum {
	ADDRESSES_MAX = 1 << 18,
	HARDWARE_EVENTS = 6,
	REASON_FIBER = 99,
	UNKNOWN = UINT8_MAX, /* a reason or a state */

	AT_OLD_THREAD = 9,
	AT_NEW_THREAD = 13,
	AT_CPU = 17,
	AT_REASON = 18,
	AT_STATE = 19,
};

/* One stretch of a thread on a CPU, or of a fiber on a thread. */
struct PACKED run_record {
	int64_t wakeup, start, end;
	uint8_t cpu, reason, state;
	uint64_t host; /* the id of a fiber's thread */
};

struct PACKED cpu_run_record {
	int64_t start, end;
	uint16_t thread;
};

struct scheduled_thread {
	const struct thread *thread;
	uint64_t pid;
	struct {
		uint64_t time;
		uint32_t runs, migrations;
	} totals;
	bool is_running, has_run;
	int64_t wakeup;	       /* 0 unless it waits for a CPU */
	struct run_record run; /* the current or last one */
	struct spool runs;
};

struct sampled_address {
	uint64_t address;
	struct spool times[HARDWARE_EVENTS];
};

enum level {
	PACKAGE,
	CORE,
	HARDWARE_THREAD,
	LEVELS
};

struct cpu_place {
	uint32_t ids[LEVELS];
};

static struct scheduled_thread *
find_state(struct trace *t, struct scheduling *s, const struct thread *thread)
{
	struct scheduled_thread *state =
		thread ? rows_find(t, &s->threads, thread->id, sizeof *state,
				   SIZE_MAX)
		       : NULL;

	if (state)
		state->thread = thread;
	return state;
}

static void end_run(struct trace *t, struct scheduled_thread *state,
		    int64_t end)
{
	if (!state || !state->is_running)
		return;

	struct run_record run = state->run;
	int64_t start = run.start;

	state->is_running = false;
	if (!trace_clip_span(t, &start, &end))
		return;
	run.wakeup = trace_clip(t, run.wakeup);
	run.start = start;
	run.end = end;
	spool_write(&t->spill, &state->runs, &run, sizeof run);
	if (end >= start && !thread_is_fiber(state->thread)) {
		state->totals.runs++;
		state->totals.time += (uint64_t)(end - start);
	}
}

static void begin_run(struct trace *t, struct scheduled_thread *state,
		      struct run_record run)
{
	if (!state)
		return;
	/* The kernel may have lost the event that ended the previous run. */
	end_run(t, state, run.start);
	state->totals.migrations += state->has_run &&
				    state->run.cpu != run.cpu &&
				    trace_has_time(t, run.start);
	run.wakeup = state->wakeup ? state->wakeup : run.start;
	run.state = UNKNOWN;
	state->run = run;
	state->wakeup = 0;
	state->is_running = state->has_run = true;
}

static void end_cpu_run(struct trace *t, struct cpu *cpu, int64_t end)
{
	if (cpu->thread && trace_clip_span(t, &cpu->start, &end))
		spool_push(&t->spill, &cpu->runs, struct cpu_run_record,
			   cpu->start, end, cpu->thread);
	cpu->thread = 0;
}

/* Thread 0 is the idle task. */
static void switch_context(struct trace *t, struct scheduling *s,
			   struct threads *threads, const uint8_t *bytes,
			   int64_t time)
{
	struct scheduled_thread *old =
		rows_get(&s->threads, read32(bytes + AT_OLD_THREAD));
	const uint32_t id = read32(bytes + AT_NEW_THREAD);
	const struct thread *next =
		id ? native_threads_find(t, threads, id) : NULL;
	struct cpu *cpu = &s->cpus[bytes[AT_CPU]];

	if (old) {
		old->run.reason = bytes[AT_REASON];
		old->run.state = bytes[AT_STATE];
		end_run(t, old, time);
	}
	end_cpu_run(t, cpu, time);
	cpu->start = time;
	cpu->thread = next ? next->number : 0;
	begin_run(t, find_state(t, s, next),
		  (struct run_record){ .start = time,
				       .cpu = bytes[AT_CPU],
				       .reason = UNKNOWN });
}

static void switch_fiber(struct trace *t, struct scheduling *s,
			 struct threads *threads, const struct item *item,
			 int64_t time)
{
	struct thread *thread = native_threads_find_local(
		t, threads, read32(item->bytes + item->type->thread_at));

	if (!thread)
		return;
	end_run(t, find_state(t, s, thread->fiber), time);
	thread->fiber = item->type->role == ROLE_FIBER_ENTER
				? native_threads_find_fiber(t, threads,
							    item_pointer(item))
				: NULL;
	begin_run(t, find_state(t, s, thread->fiber),
		  (struct run_record){ .start = time,
				       .reason = REASON_FIBER,
				       .host = thread->id });
}

void scheduling_add(struct trace *t, struct scheduling *s,
		    struct threads *threads, const struct item *item,
		    int64_t time)
{
	const enum role role = item->type->role;

	if (role == ROLE_CONTEXT_SWITCH) {
		switch_context(t, s, threads, item->bytes, time);
		return;
	}
	if (role == ROLE_FIBER_ENTER || role == ROLE_FIBER_LEAVE) {
		switch_fiber(t, s, threads, item, time);
		return;
	}

	const uint32_t id = read32(
		item->bytes + (role == ROLE_WAKEUP ? AT_SECOND : AT_FIRST));
	struct scheduled_thread *state =
		find_state(t, s, native_threads_find(t, threads, id));

	if (state && role == ROLE_THREAD_PID)
		state->pid = read64(item->bytes + AT_SECOND);
	else if (state && !state->is_running && !state->wakeup)
		state->wakeup = time;
}

void scheduling_add_hardware_sample(struct trace *t, struct scheduling *s,
				    const struct item *item)
{
	const uint64_t address = read64(item->bytes + AT_FIRST);
	const int64_t time = trace_time(t, read64(item->bytes + AT_SECOND));
	struct sampled_address *row =
		trace_has_time(t, time) ? rows_find(t, &s->addresses, address,
						    sizeof *row, ADDRESSES_MAX)
					: NULL;

	if (!row)
		return;
	row->address = address;
	spool_write(&t->spill, &row->times[item->type->variant], &time,
		    sizeof time);
}

/* Since 0.11.1 a die comes after the package; the file has no place for it. */
void scheduling_add_cpu(struct trace *t, struct scheduling *s,
			const struct item *item)
{
	const uint8_t *end = item->bytes + item->size;
	const struct cpu_place place = { { read32(item->bytes + AT_FIRST),
					   read32(end - 8), read32(end - 4) } };

	if (s->topology.count == UINT16_MAX)
		t->omitted[OMITTED_OVER_LIMIT]++;
	else
		spill_check(&t->spill, array_push(&s->topology, place));
}

static int compare_places(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct cpu_place));
}

void scheduling_finish(struct trace *t, struct scheduling *s)
{
	for (size_t i = 0; i < s->threads.all.count; i++)
		end_run(t, s->threads.all.list[i], NEVER);
	for (size_t i = 0; i < LENGTH(s->cpus); i++)
		end_cpu_run(t, &s->cpus[i], NEVER);
	array_sort(&s->topology, compare_places);
}

/* Count the different ids at a level, among the places that share those above.
 */
static size_t count_ids(const struct cpu_place *places, size_t count,
			size_t level)
{
	size_t ids = 0;

	for (size_t i = 0;
	     i < count && !memcmp(places, &places[i], level * sizeof(uint32_t));
	     i++)
		ids += !i || places[i].ids[level] != places[i - 1].ids[level];
	return ids;
}

/* The topology is a tree, in which an id is followed by its children's count.
 */
void scheduling_write_topology(struct output *out, const struct scheduling *s)
{
	const struct cpu_place *places = s->topology.list;
	const size_t count = s->topology.count;

	output64(out, count_ids(places, count, PACKAGE));
	for (size_t i = 0; i < count; i++) {
		size_t level = 0;

		while (i && level < LEVELS &&
		       places[i].ids[level] == places[i - 1].ids[level])
			level++;
		while (level < LEVELS) {
			output_number(out, places[i].ids[level++], 4);
			if (level < LEVELS)
				output64(out, count_ids(&places[i], count - i,
							level));
		}
	}
}

static bool has_shown_runs(const void *row)
{
	const struct scheduled_thread *state = row;

	return spool_size(&state->runs) && thread_has_timeline(state->thread);
}

static void write_runs(struct output *out, const void *row)
{
	static const struct series runs = { sizeof(struct run_record),
					    .times = 3 };
	const struct scheduled_thread *state = row;

	output64(out, state->thread->id);
	output_series(out, &state->runs, &runs, 0);
}

static bool has_pid(const void *row)
{
	return ((const struct scheduled_thread *)row)->pid;
}

static void write_pid(struct output *out, const void *row)
{
	const struct scheduled_thread *state = row;

	output64(out, state->thread->id);
	output64(out, state->pid);
}

static bool has_totals(const void *row)
{
	return ((const struct scheduled_thread *)row)->totals.runs;
}

static void write_totals(struct output *out, const void *row)
{
	const struct scheduled_thread *state = row;

	output64(out, state->thread->id);
	output_bytes(out, &state->totals, sizeof state->totals);
}

void scheduling_write_switches(struct output *out, const struct scheduling *s)
{
	static const struct series runs = { sizeof(struct cpu_run_record),
					    .times = 2 };
	uint64_t size = 0;

	output_rows(out, &s->threads, has_shown_runs, write_runs);
	for (size_t i = 0; i < LENGTH(s->cpus); i++)
		size += spool_size(&s->cpus[i].runs);
	output64(out, size / runs.size);
	for (size_t i = 0; i < LENGTH(s->cpus); i++)
		output_series(out, &s->cpus[i].runs, &runs, 0);
	output_rows(out, &s->threads, has_pid, write_pid);
	output_rows(out, &s->threads, has_totals, write_totals);
}

static void write_address(struct output *out, const void *row)
{
	static const struct series times = { sizeof(int64_t), .times = 1,
					     .compare = compare_times };
	const struct sampled_address *sampled = row;

	output64(out, sampled->address);
	for (size_t i = 0; i < HARDWARE_EVENTS; i++)
		output_series(out, &sampled->times[i], &times, 0);
}

void scheduling_write_hardware_samples(struct output *out,
				       const struct scheduling *s)
{
	output_rows(out, &s->addresses, NULL, write_address);
}

void scheduling_free(struct scheduling *s)
{
	rows_free(&s->threads);
	rows_free(&s->addresses);
	free(s->topology.list);
}
