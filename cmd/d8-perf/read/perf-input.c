/*
 * The records of perf.data are not in order of time, and there are too many to
 * sort. So a first pass builds the address map, and a second looks the samples
 * up in that map.
 */
#include "cmd/d8-perf/read/perf-input.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cmd/d8-perf/read/event-names.h"
#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/read/process-names.h"
#include "cmd/d8-perf/read/stacks.h"
#include "cmd/d8-perf/read/thread-names.h"
#include "cmd/d8-perf/symbol/symfile.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define ACTIVITY "reading the samples"

enum {
	SHORTEST_TICK = 10000, /* of the kernel's timer, in nanoseconds */
	GUESSES_MAX = 100, /* stacks that are searched for a thread's name */
};

/* Whether a process that generated code has a jitdump. */
enum {
	LACKS_DUMP = 1,
	HAS_DUMP,
};

struct work {
	struct analysis *analysis;
	const struct perf_input *input;
	struct task *task;
	double share_done;
	struct perffile file;
	struct addrmap map;
	struct stack_builder stacks;
	struct thread_names names;
	struct process_names nodes;
	struct hash
		processes; /* from a pid to its index in the profile, plus 1 */
	struct hash guesses;  /* for each thread, the stacks searched so far */
	struct hash jit_pids; /* from a pid to LACKS_DUMP or HAS_DUMP */
	ARRAY(uint32_t) pids; /* those that mapped anonymous code */
	struct hash sampled;  /* the ids of the threads that have samples */
	struct hash children; /* the pids that a recorded process forked */
	uint32_t owner;	      /* the pid of the jitdump that is being read */
	const char *dump_path;
	bool clocks_differ; /* V8's clock is not that of the samples */
};

/* Read the next record that can be decoded. The pass is 1 or 2. */
static bool next_record(struct work *w, int pass, struct perf_record *record)
{
	struct perffile *f = &w->file;

	do {
		w->share_done =
			(pass - (double)f->left / (double)f->header.data.size) /
			2;
		if (!task_step(w->task, ACTIVITY, w->share_done) ||
		    w->map.failed || w->analysis->profile.failed ||
		    !perffile_next(f))
			return false;
	} while (!perffile_decode(f, record));
	return true;
}

static void add_build_id(void *map, const char *path, const uint8_t *id,
			 size_t size)
{
	struct object *object = size ? addrmap_object(map, path) : NULL;

	if (object)
		object->id = build_id_of(id, size);
}

static void add_kernel(struct work *w, const char *reference, uint64_t address)
{
	struct object *kernel = addrmap_object(&w->map, KERNEL_NAME);

	if (kernel)
		kernel->reference = (struct symbol){
			address,
			.name = strcmp(reference, "_stext") ? "_text" : "_stext"
		};
}

static void add_jit_process(struct work *w, uint32_t pid)
{
	if (!hash_get(&w->jit_pids, pid))
		w->map.failed |= !hash_set(&w->jit_pids, pid, LACKS_DUMP) ||
				 !array_push(&w->pids, pid);
}

static void add_mapping(struct work *w, const struct perf_record *record)
{
	const struct perf_mmap *m = &record->mmap;

	if (starts_with(m->path, KERNEL_NAME)) {
		add_kernel(w, m->path + strlen(KERNEL_NAME), m->offset);
	} else if (starts_with(m->path, "//anon") ||
		   starts_with(m->path, "[anon")) {
		add_jit_process(w, record->pid);
	} else if (record->pid != KERNEL_PID) {
		add_build_id(&w->map, m->path, m->build_id, m->build_id_size);
		addrmap_add_file(&w->map,
				 (struct range){ .pid = record->pid,
						 .start = m->start,
						 .end = m->start + m->size,
						 .time = record->time,
						 .offset = m->offset },
				 m->path);
	}
}

static void add_to_map(struct work *w, const struct perf_record *record)
{
	w->map.failed |= !thread_names_add(&w->names, record);
	if (record->type == PERF_RECORD_SAMPLE) {
		w->map.failed |= !hash_set(&w->sampled, record->tid, true);
	} else if (record->type == PERF_RECORD_MMAP) {
		add_mapping(w, record);
	} else if (record->type == PERF_RECORD_COMM && record->comm.is_exec) {
		addrmap_add_process(&w->map, record->pid, 0, record->time);
	} else if (record->type == PERF_RECORD_FORK &&
		   record->pid != record->parent) {
		addrmap_add_process(&w->map, record->pid, record->parent,
				    record->time);
		w->map.failed |= !hash_set(&w->children, record->pid, true);
	}
}

static bool add_code(void *context, const struct code *code)
{
	struct work *w = context;
	const uint32_t lines =
		code->lines.size ? stacks_add_lines(&w->stacks, w->dump_path,
						    code->name, code->lines)
				 : 0;

	addrmap_add_code(
		&w->map,
		(struct range){ .pid = w->owner,
				.start = code->address,
				.end = code->address + code->size,
				.time = w->clocks_differ ? 0 : code->time,
				.offset = lines },
		code->name);
	return task_step(w->task, ACTIVITY, w->share_done);
}

/* Look beside perf.data first, because the folder may have been moved. If the
 * file is not there, take the fallback, which may be "". */
static void find_file(const struct perf_input *input, char path[PATH_MAX],
		      const char *name, const char *fallback)
{
	if ((snprintf(path, PATH_MAX, "%s.jit/%s", input->stem, name) >=
		     PATH_MAX ||
	     access(path, F_OK)) &&
	    (snprintf(path, PATH_MAX, "%s/%s", input->folder, name) >=
		     PATH_MAX ||
	     access(path, F_OK)))
		snprintf(path, PATH_MAX, "%s", fallback);
}

static void read_code(struct work *w, const struct dump *dump)
{
	const struct perf_input *input = w->input;
	char path[PATH_MAX] = "", map[PATH_MAX], tmp_map[64];

	if (!task_continue(w->task, ACTIVITY, w->share_done))
		return;
	snprintf(tmp_map, sizeof tmp_map, PERF_MAP_FOLDER "/perf-%u.map",
		 dump->pid);
	/* Later, a map in /tmp may be that of another process with this pid. */
	find_file(input, map, path_base(tmp_map),
		  input->is_fresh ? tmp_map : "");
	if (dump->path)
		find_file(input, path, path_base(dump->path), dump->path);
	w->owner = dump->owner;
	w->dump_path = path;
	jitdump_read(path, map, dump, add_code, w,
		     &w->analysis->counts.recovered);
	w->dump_path = NULL;
	w->analysis->date =
		earlier_of(w->analysis->date, jitdump_read_date(path));
}

static void read_all_code(struct work *w)
{
	const struct perf_summary *summary = w->input->summary;
	const struct perf_event_attr *attr = w->file.attr;

	w->clocks_differ = !attr->use_clockid ||
			   attr->clockid != CLOCK_MONOTONIC ||
			   !(attr->sample_type & PERF_SAMPLE_TIME);
	if (w->clocks_differ && summary->dumps.count)
		warning_partial(
			"the samples are not on V8's clock, so code at a reused address may be misnamed; record with --clockid mono");
	for (size_t i = 0; i < summary->dumps.count; i++) {
		read_code(w, &summary->dumps.list[i]);
		hash_set(&w->jit_pids, w->owner, HAS_DUMP);
	}
	for (size_t i = 0; i < w->pids.count; i++)
		if (hash_get(&w->jit_pids, w->pids.list[i]) == LACKS_DUMP)
			read_code(w, &(struct dump){ w->pids.list[i],
						     w->pids.list[i] });
}

static uint32_t find_process(struct work *w, uint32_t pid)
{
	struct analysis *analysis = w->analysis;
	const uint32_t known = hash_get(&w->processes, pid);

	if (known)
		return known - 1;

	const uint32_t process = profile_add_process(
		&analysis->profile, pid,
		process_names_get(&w->nodes, pid,
				  thread_names_process(&w->names, pid)));

	w->map.failed |= !hash_set(&w->processes, pid, process + 1);
	if (hash_get(&w->children, pid) &&
	    hash_get(&w->jit_pids, pid) != HAS_DUMP)
		w->map.failed |= !hash_set(&analysis->children_without_dump,
					   process, true);
	return process;
}

/* A thread without a name of its own gets one from its first few stacks. */
static const char *
find_new_name(struct work *w, const struct perf_record *record, uint32_t stack)
{
	const uint32_t guesses = hash_get(&w->guesses, record->tid);

	if (guesses == GUESSES_MAX)
		return NULL;

	const char *name = thread_names_thread(&w->names, record->tid);

	if (!name && record->tid != record->pid)
		name = thread_names_guess(&w->analysis->profile, stack);
	w->map.failed |= !hash_set(&w->guesses, record->tid,
				   name ? GUESSES_MAX : guesses + 1);
	return name || guesses ? name
			       : thread_names_process(&w->names, record->pid);
}

static void add_sample(struct work *w, const struct perf_record *record)
{
	struct profile *profile = &w->analysis->profile;
	const uint32_t stack = stacks_build(&w->stacks, record);
	const uint32_t thread = profile_intern_thread(
		profile, find_process(w, record->pid), record->tid,
		find_new_name(w, record, stack));

	profile_append_sample(profile,
			      (struct profile_sample){
				      (int64_t)(record->time & INT64_MAX),
				      record->sample.period, thread, stack });
}

/* A thread that gives up its processor has most likely gone idle. */
static void add_switch(struct work *w, const struct perf_record *record)
{
	/* A thread that has no samples is to stay out of the profile. */
	if (record->goes_to_sleep && hash_get(&w->sampled, record->tid))
		analysis_add_idle(
			w->analysis,
			profile_intern_thread(&w->analysis->profile,
					      find_process(w, record->pid),
					      record->tid, NULL),
			(int64_t)(record->time & INT64_MAX));
}

static int begin_run(struct work *w)
{
	const struct perf_event_attr *attr = w->file.attr;
	struct analysis *analysis = w->analysis;
	bool is_time = event_is_clock(attr);

	if (is_time && !attr->freq && attr->sample_period < SHORTEST_TICK) {
		warning_partial(
			"the kernel's timer takes no --count under %d, so this report has no times",
			SHORTEST_TICK);
		is_time = false;
	}
	if (attr->exclude_callchain_user ||
	    !(attr->sample_type & PERF_SAMPLE_CALLCHAIN))
		warning_partial(
			"the samples have no frame-pointer stacks, so this report lacks the callers");
	if (analysis_begin_run(
		    analysis,
		    (struct run_description){
			    w->input->data, FORMAT_PERF_DATA, event_name(attr),
			    is_time ? UNIT_NANOSECONDS : UNIT_EVENTS }))
		return STATUS_FAILURE;
	if (attr->freq)
		analysis->rate_hz = (double)attr->sample_freq;
	else if (is_time)
		analysis->rate_hz = NS_PER_SECOND / (double)attr->sample_period;
	analysis->profile.has_times &= !!(attr->sample_type & PERF_SAMPLE_TIME);
	analysis->lacks_kernel |= attr->exclude_kernel;
	analysis->stack_limit = w->stacks.stack_limit =
		attr->sample_max_stack ? attr->sample_max_stack
				       : DEFAULT_STACK_LIMIT;
	return 0;
}

static int read_both_passes(struct work *w)
{
	const struct perf_input *input = w->input;
	char symbols[PATH_MAX];
	struct perf_record record;

	if (path_format(symbols, "%s.symbols", input->stem) || begin_run(w))
		return STATUS_FAILURE;
	process_names_read(&w->nodes, input->stem);
	perffile_visit_build_ids(&w->file, add_build_id, &w->map);
	for (perffile_rewind(&w->file); next_record(w, 1, &record);)
		add_to_map(w, &record);

	const bool may_be_cut =
		!input->is_fresh && symfile_read(&w->map, symbols);

	read_all_code(w);
	if (stacks_begin(&w->stacks))
		return STATUS_FAILURE;
	for (perffile_rewind(&w->file); next_record(w, 2, &record);)
		if (record.type == PERF_RECORD_SAMPLE)
			add_sample(w, &record);
		else if (record.type == PERF_RECORD_SWITCH)
			add_switch(w, &record);
	if (!task_continue(w->task, ACTIVITY, w->share_done))
		return fail("the report was called off");
	if (w->map.failed)
		return fail_memory();
	if (may_be_cut)
		symfile_check_coverage(&w->map, symbols);
	return profile_check(&w->analysis->profile) ||
	       (input->is_fresh && symfile_write(&w->map, symbols));
}

int perf_input_analyse(struct analysis *analysis,
		       const struct perf_input *input, struct task *task)
{
	struct work w = { analysis, input, task, .map = { input->folder, task },
			  .stacks = { analysis, &w.map, input->split_tiers } };
	const char *fault = perffile_open(&w.file, input->data);
	const int status = fault ? fail("%s is %s", input->data, fault)
				 : read_both_passes(&w);

	perffile_close(&w.file);
	addrmap_free(&w.map);
	stacks_free(&w.stacks);
	thread_names_free(&w.names);
	process_names_free(&w.nodes);
	hash_free(&w.processes);
	hash_free(&w.guesses);
	hash_free(&w.jit_pids);
	hash_free(&w.sampled);
	hash_free(&w.children);
	free(w.pids.list);
	return status;
}

void perf_input_count(struct sample_counts *counts,
		      const struct perf_summary *summary)
{
	counts->is_known |= summary->readable && !summary->opaque;
	counts->samples += summary->samples;
	counts->lost += summary->lost;
	counts->throttled += summary->throttled;
	counts->late_ticks += summary->late_ticks;
	counts->recovered += summary->repaired;
}
