/*
 * The records are not in time order, and there are too many to sort. So a first
 * pass builds the address map, and a second looks each sample up in it.
 */
#include "cmd/d8-perf/read/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cmd/d8-perf/read/event-names.h"
#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/symbol/symfile.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define ACTIVITY "reading the samples"

enum {
	SHORTEST_TICK = 10000, /* nanoseconds */
};

/* Whether a process that generated code has a jitdump. */
enum {
	LACKS_DUMP = 1,
	HAS_DUMP,
};

struct work {
	struct analysis *analysis;
	const struct analysis_input *input;
	struct task *task;
	double share_done;
	struct perffile file;
	struct addrmap map;
	ARRAY(uint32_t) functions; /* the profile's function for each code id */
	struct hash jit_pids;	   /* from a pid to LACKS_DUMP or HAS_DUMP */
	ARRAY(uint32_t) pids;	   /* those that mapped anonymous code */
	struct hash children;	   /* the pids that a recorded process forked */
	uint32_t owner;		   /* the pid whose jitdump is being read */
	bool clocks_differ;	   /* V8 and the samples use different clocks */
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
	if (record->type == PERF_RECORD_MMAP) {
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

	addrmap_add_code(
		&w->map,
		(struct range){ .pid = w->owner,
				.start = code->address,
				.end = code->address + code->size,
				.time = w->clocks_differ ? 0 : code->time },
		code->name);
	return task_step(w->task, ACTIVITY, w->share_done);
}

/*
 * Look beside perf.data first, because the folder may have been moved. If the
 * file is not there, use the fallback path, which may be "".
 */
static void find_file(const struct analysis_input *input, char path[PATH_MAX],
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
	const struct analysis_input *input = w->input;
	char path[PATH_MAX] = "", map[PATH_MAX], tmp_map[64];

	if (!task_continue(w->task, ACTIVITY, w->share_done))
		return;
	snprintf(tmp_map, sizeof tmp_map, PERF_MAP_FOLDER "/perf-%u.map",
		 dump->pid);
	/*
	 * In a later analysis, the map in /tmp may belong to another process
	 * with the same pid.
	 */
	find_file(input, map, path_base(tmp_map),
		  input->is_fresh ? tmp_map : "");
	if (dump->path)
		find_file(input, path, path_base(dump->path), dump->path);
	w->owner = dump->owner;
	jitdump_read(path, map, dump, add_code, w, &w->analysis->recovered);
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

static uint32_t add_function(struct work *w, const struct code_name *code)
{
	struct profile *profile = &w->analysis->profile;

	return profile_add_function(
		profile, code->file
				 ? function_of_symbol(&profile->names,
						      code->name, code->file)
				 : function_of_code(&profile->names, code->name,
						    w->input->split_tiers));
}

/* Returns the profile's function at an address, and adds it if it is new. */
static uint32_t find_function(struct work *w, uint32_t pid, uint64_t address,
			      uint64_t time)
{
	const uint32_t id = addrmap_find(&w->map, pid, address, time);

	while (w->functions.count <= id) {
		const size_t next = w->functions.count;
		const uint32_t function =
			next == CODE_UNKNOWN
				? FUNCTION_UNKNOWN
				: add_function(w,
					       &w->map.code_names.list[next]);

		if (!array_push(&w->functions, function)) {
			w->analysis->profile.failed = true;
			return FUNCTION_UNKNOWN;
		}
	}
	return w->functions.list[id];
}

static void add_sample(struct work *w, const struct perf_record *record)
{
	const struct perf_sample *sample = &record->sample;
	struct profile *profile = &w->analysis->profile;
	uint32_t pid = sample->in_kernel ? KERNEL_PID : record->pid;
	uint32_t stack[DEPTH_MAX];
	size_t depth = 0;
	bool is_caller = false;

	for (size_t i = 0; i < sample->depth; i++) {
		const uint64_t entry = sample->chain[i];

		if (entry >= PERF_CONTEXT_MAX) {
			pid = entry == PERF_CONTEXT_USER ? record->pid
							 : KERNEL_PID;
			is_caller = false;
			continue;
		}
		/*
		 * A return address can lie just past its function, so look up
		 * the byte before it.
		 */
		stack[depth++] =
			find_function(w, pid, entry - is_caller, record->time);
		is_caller = true;
	}
	/*
	 * Code without frame pointers leaves garbage at the end of a chain, so
	 * drop the outermost frames that are unknown.
	 */
	while (depth > 1 && stack[depth - 1] == FUNCTION_UNKNOWN)
		depth--;
	if (!depth) {
		stack[depth++] = find_function(
			w, sample->in_kernel ? KERNEL_PID : record->pid,
			sample->address, record->time);
	} else if (depth == profile->stack_limit) {
		stack[depth++] = FUNCTION_CUT;
		profile->cut.samples++;
		profile->cut.weight += sample->period;
	}
	if (stack[0] == FUNCTION_UNKNOWN &&
	    hash_get(&w->children, record->pid) &&
	    hash_get(&w->jit_pids, record->pid) != HAS_DUMP)
		w->analysis->unknown_in_children += sample->period;
	profile_add_sample(profile, stack, depth, sample->period);
}

static void describe_event(struct profile *profile,
			   const struct perf_event_attr *attr)
{
	profile->event = event_name(attr);
	profile->in_nanoseconds = event_is_clock(attr);
	if (profile->in_nanoseconds && !attr->freq &&
	    attr->sample_period < SHORTEST_TICK) {
		warning_partial(
			"the kernel's timer takes no --count under %d, so this report has no times",
			SHORTEST_TICK);
		profile->in_nanoseconds = false;
	}
	if (attr->freq)
		profile->rate_hz = (double)attr->sample_freq;
	else if (profile->in_nanoseconds)
		profile->rate_hz = NS_PER_SECOND / (double)attr->sample_period;
	else
		profile->rate_hz = NAN;
	profile->lacks_kernel = attr->exclude_kernel;
	profile->stack_limit = attr->sample_max_stack ? attr->sample_max_stack
						      : DEFAULT_STACK_LIMIT;
	if (attr->exclude_callchain_user ||
	    !(attr->sample_type & PERF_SAMPLE_CALLCHAIN))
		warning_partial(
			"the samples have no frame-pointer stacks, so this report lacks the callers");
}

static int run_passes(struct work *w)
{
	const struct analysis_input *input = w->input;
	char symbols[PATH_MAX];
	struct perf_record record;

	if (path_format(symbols, "%s.symbols", input->stem))
		return STATUS_FAILURE;
	describe_event(&w->analysis->profile, w->file.attr);
	perffile_visit_build_ids(&w->file, add_build_id, &w->map);
	for (perffile_rewind(&w->file); next_record(w, 1, &record);)
		add_to_map(w, &record);

	const bool may_be_cut =
		!input->is_fresh && symfile_read(&w->map, symbols);

	read_all_code(w);
	if (addrmap_seal(&w->map))
		return STATUS_FAILURE;
	for (perffile_rewind(&w->file); next_record(w, 2, &record);)
		if (record.type == PERF_RECORD_SAMPLE)
			add_sample(w, &record);
	if (!task_continue(w->task, ACTIVITY, w->share_done))
		return fail("the report was called off");
	if (w->map.failed)
		return fail_memory();
	if (may_be_cut)
		symfile_check_coverage(&w->map, symbols);
	return profile_finish(&w->analysis->profile) ||
	       (input->is_fresh && symfile_write(&w->map, symbols));
}

int analyse(struct analysis *analysis, const struct analysis_input *input,
	    struct task *task)
{
	*analysis = (struct analysis){ 0 };
	if (profile_open(&analysis->profile))
		return STATUS_FAILURE;

	struct work w = { analysis, input, task,
			  .map = { input->folder, task } };
	const char *fault = perffile_open(&w.file, input->data);
	const int status =
		fault ? fail("%s is %s", input->data, fault) : run_passes(&w);

	perffile_close(&w.file);
	addrmap_free(&w.map);
	free(w.functions.list);
	hash_free(&w.jit_pids);
	hash_free(&w.children);
	free(w.pids.list);
	analysis->is_complete = !status;
	return status;
}

void analysis_free(struct analysis *analysis)
{
	profile_free(&analysis->profile);
}
