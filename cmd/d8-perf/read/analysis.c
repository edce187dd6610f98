/*
 * Records are not in order of time, and there are too many to sort. So one pass
 * draws the atlas, and a second looks the samples up in it.
 */
#include "cmd/d8-perf/read/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cmd/d8-perf/read/event-names.h"
#include "cmd/d8-perf/symbol/symfile.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	SHORTEST_TICK = 10000, /* nanoseconds */
};

/* What is known of a process that generated code. */
enum {
	LACKS_DUMP = 1,
	HAS_DUMP,
};

struct work {
	struct analysis *analysis;
	struct perffile file;
	struct atlas atlas;
	struct hash compilers; /* from a pid to LACKS_DUMP or HAS_DUMP */
	ARRAY(uint32_t) pids;  /* that mapped code of no file */
	struct hash children;  /* the pids that a recorded process forked */
	uint32_t owner;	       /* of the dump that is being read */
	bool timeless;	       /* V8's clock is not that of the samples */
};

static bool next_record(struct work *w, int pass)
{
	struct cancel *cancel = &w->analysis->cancel;
	const struct perffile *f = &w->file;

	cancel->done =
		(pass - (double)f->left / (double)f->header.data.size) / 2;
	return !cancel_step(cancel) && !w->atlas.profile->failed &&
	       perffile_next(&w->file);
}

static void note_id(void *context, const char *path, struct build_id id)
{
	struct object *object = id.text[0] ? atlas_object(context, path) : NULL;

	if (object)
		object->id = id;
}

static void note_kernel(struct work *w, const char *landmark)
{
	struct object *kernel = atlas_object(&w->atlas, KERNEL_NAME);

	if (kernel)
		kernel->landmark = (struct symbol){
			w->file.record.mmap.offset,
			.name = strcmp(landmark, "_stext") ? "_text" : "_stext"
		};
}

static void note_compiler(struct work *w, uint32_t pid)
{
	if (!hash_get(&w->compilers, pid))
		w->atlas.profile->failed |=
			!hash_set(&w->compilers, pid, LACKS_DUMP) ||
			!array_push(&w->pids, pid);
}

static void note_mapping(struct work *w, const char *name)
{
	const struct mmap_record *m = &w->file.record.mmap;

	if (starts_with(name, KERNEL_NAME)) {
		note_kernel(w, name + strlen(KERNEL_NAME));
	} else if (starts_with(name, "//anon") || starts_with(name, "[anon")) {
		note_compiler(w, m->pid);
	} else if (m->pid != KERNEL_PID) {
		note_id(&w->atlas, name, perffile_mapped_id(&w->file));
		atlas_add_file(
			&w->atlas,
			(struct range){ .pid = m->pid,
					.start = m->start,
					.end = m->start + m->size,
					.time = perffile_time(&w->file, name),
					.offset = m->offset },
			name);
	}
}

static void note_record(struct work *w)
{
	const struct perffile *f = &w->file;
	const struct fork_record *fork = &f->record.fork;
	const struct perf_event_header *head = &f->record.head;
	const char *name = perffile_name(f);

	if (head->type == PERF_RECORD_FORK) {
		if (head->size >= sizeof *fork && fork->pid != fork->parent) {
			atlas_add_birth(&w->atlas, fork->pid, fork->parent,
					fork->time);
			w->atlas.profile->failed |=
				!hash_set(&w->children, fork->pid, true);
		}
	} else if (name && head->type != PERF_RECORD_COMM) {
		note_mapping(w, name);
	} else if (name && head->misc & PERF_RECORD_MISC_COMM_EXEC) {
		atlas_add_birth(&w->atlas, fork->pid, 0,
				perffile_time(f, name));
	}
}

static bool note_code(void *context, const struct code *code)
{
	struct work *w = context;

	atlas_add_code(&w->atlas,
		       (struct range){ .pid = w->owner,
				       .start = code->address,
				       .end = code->address + code->size,
				       .time = w->timeless ? 0 : code->time },
		       code->name);
	return !cancel_step(&w->analysis->cancel);
}

/* Beside the data before all, for the folder may have moved. Else empty. */
static void find_file(const struct analysis *a, char path[PATH_MAX],
		      const char *name, const char *last_resort)
{
	if ((snprintf(path, PATH_MAX, "%s.jit/%s", a->stem, name) >= PATH_MAX ||
	     access(path, F_OK)) &&
	    (snprintf(path, PATH_MAX, "%s/%s", a->folder, name) >= PATH_MAX ||
	     access(path, F_OK)))
		snprintf(path, PATH_MAX, "%s", last_resort);
}

static void read_code(struct work *w, const struct dump *dump)
{
	struct analysis *a = w->analysis;
	char path[PATH_MAX] = "", map[PATH_MAX], stray[64];

	if (cancel_poll(&a->cancel))
		return;
	snprintf(stray, sizeof stray, PERF_MAP_FOLDER "/perf-%u.map",
		 dump->pid);
	/* Later, what is there may be of another process with that pid. */
	find_file(a, map, path_base(stray), a->is_fresh ? stray : "");
	if (dump->path)
		find_file(a, path, path_base(dump->path), dump->path);
	w->owner = dump->owner;
	jitdump_read(path, map, dump, note_code, w, &a->recovered);
}

static void read_all_code(struct work *w)
{
	const struct perfdata *survey = w->analysis->survey;
	const struct perf_event_attr *attr = w->file.attr;

	w->timeless = !attr->use_clockid || attr->clockid != CLOCK_MONOTONIC ||
		      !(attr->sample_type & PERF_SAMPLE_TIME);
	if (w->timeless && survey->dumps.count)
		warning_partial(
			"the samples are not on V8's clock, which is mono; where code took the place of other code, both get the later name");
	for (size_t i = 0; i < survey->dumps.count; i++) {
		read_code(w, &survey->dumps.list[i]);
		hash_set(&w->compilers, w->owner, HAS_DUMP);
	}
	for (size_t i = 0; i < w->pids.count; i++)
		if (hash_get(&w->compilers, w->pids.list[i]) == LACKS_DUMP)
			read_code(w, &(struct dump){ w->pids.list[i],
						     w->pids.list[i] });
}

static void add_sample(struct work *w, const struct sample *sample)
{
	struct profile *profile = w->atlas.profile;
	uint32_t pid = sample->in_kernel ? KERNEL_PID : sample->pid;
	uint32_t stack[DEPTH_MAX];
	size_t depth = 0;
	bool is_caller = false;

	for (size_t i = 0; i < sample->depth; i++) {
		const uint64_t entry = sample->chain[i];

		if (entry >= PERF_CONTEXT_MAX) {
			pid = entry == PERF_CONTEXT_USER ? sample->pid
							 : KERNEL_PID;
			is_caller = false;
			continue;
		}
		/* A call may be the last thing in its function. */
		stack[depth++] = atlas_find(&w->atlas, pid, entry - is_caller,
					    sample->time);
		is_caller = true;
	}
	/* Without frame pointers, a chain goes astray, or round in circles. */
	while (depth > 1 && stack[depth - 1] == FUNCTION_UNKNOWN)
		depth--;
	if (!depth) {
		stack[depth++] = atlas_find(
			&w->atlas, sample->in_kernel ? KERNEL_PID : sample->pid,
			sample->address, sample->time);
	} else if (depth == profile->stack_limit) {
		stack[depth++] = FUNCTION_CUT;
		profile->cut.samples++;
		profile->cut.weight += sample->period;
	}
	if (stack[0] == FUNCTION_UNKNOWN &&
	    hash_get(&w->children, sample->pid) &&
	    hash_get(&w->compilers, sample->pid) != HAS_DUMP)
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
			"the samples have no stacks by frame pointer, so this report lacks the callers");
}

static int work_through(struct work *w)
{
	struct analysis *a = w->analysis;
	char symbols[PATH_MAX];
	struct sample sample;

	if (path_format(symbols, "%s.symbols", a->stem))
		return STATUS_FAILURE;
	describe_event(w->atlas.profile, w->file.attr);
	perffile_visit_ids(&w->file, note_id, &w->atlas);
	for (perffile_rewind(&w->file); next_record(w, 1);)
		note_record(w);

	const bool may_be_cut =
		!a->is_fresh && symfile_read(&w->atlas, symbols);

	read_all_code(w);
	if (atlas_seal(&w->atlas))
		return STATUS_FAILURE;
	for (perffile_rewind(&w->file); next_record(w, 2);)
		if (perffile_sample(&w->file, &sample))
			add_sample(w, &sample);
	if (cancel_poll(&a->cancel))
		return fail("the report was called off");
	if (may_be_cut)
		symfile_check_coverage(&w->atlas, symbols);
	return profile_finish(w->atlas.profile) ||
	       (a->is_fresh && symfile_write(&w->atlas, symbols));
}

int analyse(struct analysis *analysis, struct profile *profile)
{
	if (profile_open(profile))
		return STATUS_FAILURE;

	struct work w = { analysis, .atlas = { profile, analysis->folder,
					       analysis->split_tiers,
					       &analysis->cancel } };
	const char *fault = perffile_open(&w.file, analysis->data);
	const int status = fault ? fail("%s is %s", analysis->data, fault)
				 : work_through(&w);

	perffile_close(&w.file);
	atlas_free(&w.atlas);
	hash_free(&w.compilers);
	hash_free(&w.children);
	free(w.pids.list);
	return status;
}
