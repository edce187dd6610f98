/*
 * The file has version 0.11.0, the oldest that the newest Tracy opens. Its
 * sections have no tags or lengths, so each must be there and in its place.
 * Worker::Write() in Tracy's server/TracyWorker.cpp defines them.
 *
 * Each item of the recording goes to the module in native/ that spools its
 * section. At the end the names are looked up, and the spools are written.
 */
#include "cmd/tracy-capture-run/export/tracy-file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cmd/tracy-capture-run/export/native/capture-info.h"
#include "cmd/tracy-capture-run/export/native/gpu.h"
#include "cmd/tracy-capture-run/export/native/locks.h"
#include "cmd/tracy-capture-run/export/native/memory.h"
#include "cmd/tracy-capture-run/export/native/plots.h"
#include "cmd/tracy-capture-run/export/native/scheduling.h"
#include "lib/base/message.h"

enum {
	NEEDS_SECOND_PASS = -1,
	WELCOME_INITIALISED = 16,
	/* Since 0.14 a message has a severity and a source; these are the
	 * usual. */
	INFO_FROM_USER = 0x20,
	FIRST_WITH_SEVERITY = 82,
};

struct PACKED crash_record {
	uint64_t thread;
	int64_t time;
	uint64_t message;
	uint32_t stack;
};

struct converter {
	uint64_t ticks[ITEM_CLOCKS];
	uint32_t thread_id;
	struct thread *thread; /* NULL until an item needs it */
	uint32_t serial_stack;
	uint64_t severities;
	struct crash_record crash;
	struct spool app_info;
	struct stacks stacks;
	struct threads threads;
	struct frames frames;
	struct rows locks, plots;
	struct pools pools;
	struct gpus gpus;
	struct scheduling scheduling;
	struct trace trace;
	struct output output;
};

static void note_crash(struct converter *c, struct thread *thread,
		       const struct item *item)
{
	struct trace *t = &c->trace;
	const int64_t time = trace_time(t, read64(item->bytes + AT_FIRST));

	if (!trace_has_time(t, time))
		return;
	c->crash = (struct crash_record){ thread->id, time, item_pointer(item),
					  thread->next_stack };
	trace_add_name(t, QUERY_STRING, item_pointer(item));
}

static bool has_severity(const struct recording *r, const struct item *item)
{
	const size_t at =
		item->type->query ? item->type->pointer_at : item->size - 1;

	return r->release->protocol >= FIRST_WITH_SEVERITY &&
	       item->bytes[at] != INFO_FROM_USER;
}

/* The thread or fiber that items belong to now. NULL past the limit. */
static struct thread *current_thread(struct converter *c)
{
	if (!c->thread)
		c->thread = native_threads_find_local(&c->trace, &c->threads,
						      c->thread_id);
	return c->thread && c->thread->fiber ? c->thread->fiber : c->thread;
}

static uint32_t take_stack(struct converter *c, const struct item *item)
{
	uint32_t *next = &c->serial_stack;

	if (item->type->clock != TIME_SERIAL) {
		struct thread *thread = current_thread(c);

		if (!thread)
			return 0;
		next = &thread->next_stack;
	}

	const uint32_t stack = *next;

	*next = 0;
	return stack;
}

static void add_to_thread(struct converter *c, const struct item *item,
			  int64_t time, uint32_t stack)
{
	struct trace *t = &c->trace;
	struct thread *thread = current_thread(c);

	if (!thread)
		return;
	switch (item->type->role) {
	case ROLE_ZONE:
	case ROLE_DYNAMIC_ZONE:
		native_zones_begin(t, &c->threads.zones, &thread->zones, item,
				   time, stack);
		break;
	case ROLE_ZONE_END:
		native_zones_end(t, &c->threads.zones, &thread->zones, time);
		break;
	case ROLE_THREAD_STACK:
		thread->next_stack = native_stacks_take_pending(t, &c->stacks);
		break;
	case ROLE_MESSAGE:
		c->severities += has_severity(t->recording, item);
		native_threads_add_message(t, &c->threads, thread, item, stack);
		break;
	case ROLE_CRASH_REPORT:
		note_crash(c, thread, item);
		break;
	default:
		native_zones_annotate(t, &c->threads.zones, &thread->zones,
				      item);
	}
}

static void add_sample(struct converter *c, const struct item *item,
		       int64_t time)
{
	struct thread *thread = native_threads_find_local(
		&c->trace, &c->threads,
		read32(item->bytes + item->type->thread_at));

	if (thread)
		thread_add_sample(&c->trace, &c->stacks, thread, time,
				  item->type->variant == AT_SWITCH);
	c->stacks.pending.count = 0;
}

static void add_app_info(struct converter *c)
{
	const struct string_ref text = string_ref(trace_text(&c->trace));

	spool_write(&c->trace.spill, &c->app_info, &text, sizeof text);
}

static void note_text(struct trace *t, struct tail tail)
{
	t->text.count = 0;
	spill_check(&t->spill, bytes_append(&t->text, tail.bytes, tail.size));
}

static void add_item(struct converter *c, const struct item *item)
{
	const struct item_type *type = item->type;
	struct trace *t = &c->trace;
	uint64_t *ticks = &c->ticks[type->clock];
	const uint32_t stack = type->has_stack ? take_stack(c, item) : 0;
	int64_t time = 0;

	if (type->delta_size) {
		*ticks += item_delta(item);
		time = type->clock == TIME_GPU ? 0 : trace_time(t, *ticks);
	}
	switch (type->role) {
	case ROLE_THREAD:
		c->thread_id = read32(item->bytes + AT_FIRST);
		c->thread = NULL;
		*ticks = 0;
		break;
	case ROLE_ZONE:
	case ROLE_DYNAMIC_ZONE:
	case ROLE_ZONE_END:
	case ROLE_ZONE_NAME:
	case ROLE_ZONE_TEXT:
	case ROLE_ZONE_VALUE:
	case ROLE_ZONE_COLOR:
	case ROLE_THREAD_STACK:
	case ROLE_MESSAGE:
	case ROLE_CRASH_REPORT:
		add_to_thread(c, item, time, stack);
		break;
	case ROLE_FRAME_MARK:
	case ROLE_FRAME_START:
	case ROLE_FRAME_END:
	case ROLE_VSYNC:
	case ROLE_IMAGE_DATA:
	case ROLE_FRAME_IMAGE:
		native_frames_add(t, &c->frames, item);
		break;
	case ROLE_PLOT_INTEGER:
	case ROLE_PLOT_FLOAT:
	case ROLE_PLOT_DOUBLE:
	case ROLE_PLOT_CONFIG:
	case ROLE_CLOCK:
	case ROLE_POWER:
		native_plots_add(t, &c->plots, item, time);
		break;
	case ROLE_LOCK:
	case ROLE_LOCK_ANNOUNCE:
	case ROLE_LOCK_TERMINATE:
	case ROLE_LOCK_NAME:
	case ROLE_LOCK_MARK:
		native_locks_add(t, &c->locks, &c->threads, item, time);
		break;
	case ROLE_GPU_CONTEXT:
	case ROLE_GPU_NAME:
	case ROLE_GPU_ZONE:
	case ROLE_GPU_ZONE_END:
	case ROLE_GPU_TIME:
	case ROLE_GPU_CALIBRATION:
	case ROLE_GPU_SYNC:
		native_gpus_add(t, &c->gpus, &c->threads, item, *ticks, stack);
		break;
	case ROLE_CONTEXT_SWITCH:
	case ROLE_WAKEUP:
	case ROLE_THREAD_PID:
	case ROLE_FIBER_ENTER:
	case ROLE_FIBER_LEAVE:
		scheduling_add(t, &c->scheduling, &c->threads, item, time);
		break;
	case ROLE_HARDWARE_SAMPLE:
		scheduling_add_hardware_sample(t, &c->scheduling, item);
		break;
	case ROLE_TOPOLOGY:
		scheduling_add_cpu(t, &c->scheduling, item);
		break;
	case ROLE_POOL_NAME:
		c->pools.next_name = item_pointer(item);
		break;
	case ROLE_MEMORY:
		native_pools_add(t, &c->pools, &c->threads, item, time, stack);
		break;
	case ROLE_STACK:
		native_stacks_note(t, &c->stacks, item);
		break;
	case ROLE_SCRIPT_STACK:
		native_stacks_note_script(t, &c->stacks, item);
		break;
	case ROLE_SERIAL_STACK:
		c->serial_stack = native_stacks_take_pending(t, &c->stacks);
		break;
	case ROLE_SAMPLE:
		add_sample(c, item, time);
		break;
	case ROLE_TEXT:
		note_text(t, item_tail(item));
		break;
	case ROLE_DYNAMIC_LOCATION:
		trace_note_dynamic_location(t, item);
		break;
	case ROLE_APP_INFO:
		add_app_info(c);
		break;
	default:
		t->omitted[OMITTED_GPU_NOTE] += type->role == ROLE_GPU_NOTE;
		t->omitted[OMITTED_SECTION] += type->role == ROLE_SECTION;
	}
}

static void read_events(struct converter *c, struct recording *r,
			struct answers *answers)
{
	struct trace *t = &c->trace;

	trace_open(t);
	native_pools_open(t, &c->pools);
	native_frames_open(
		t, &c->frames,
		trace_time(t, read64(r->welcome_bytes + WELCOME_INITIALISED)));
	for (struct item item; !t->spill.failed && recording_next(r, &item);) {
		if (item.type->role == ROLE_ZONE_VALIDATION)
			continue;
		if (item.type->role >= FIRST_PREFIX && !t->has_all_answers)
			answers_note(answers, r, &item);
		add_item(c, &item);
	}
	if (!t->spill.failed)
		recording_check_range(r, trace_time(t, r->welcome.first_tick),
				      t->last_time);
	t->spill.failed |= r->failed;
	native_threads_finish(t, &c->threads);
	native_frames_finish(t, &c->frames);
	native_gpus_finish(t, &c->gpus);
	scheduling_finish(t, &c->scheduling);
}

static void write_sections(struct converter *c)
{
	struct output *out = &c->output;

	output_begin(out);
	native_capture_info_write(out, &c->trace, &c->frames);
	scheduling_write_topology(out, &c->scheduling);
	output_bytes(out, &c->crash, sizeof c->crash);
	native_frames_write(out, &c->frames);
	trace_write_strings(out, &c->trace);
	native_threads_write_names(out, &c->threads);
	trace_write_locations(out, &c->trace);
	native_locks_write(out, &c->locks);
	native_threads_write(out, &c->threads);
	native_gpus_write(out, &c->gpus);
	native_plots_write(out, &c->plots);
	native_pools_write(out, &c->pools);
	native_stacks_write(out, &c->stacks);
	output_list(out, spool_size(&c->app_info) / sizeof(struct string_ref),
		    &c->app_info);
	native_frames_write_images(out, &c->frames);
	scheduling_write_switches(out, &c->scheduling);
	native_stacks_write_symbols(out, &c->stacks);
	scheduling_write_hardware_samples(out, &c->scheduling);
	output64(out, 0); /* source files, which are not recorded */
	output_finish(out);
}

static void warn_of_omissions(const struct converter *c, const char *path)
{
	static const char *const subjects[OMISSIONS] = {
		[OMITTED_OVER_LIMIT] =
			"event(s) past the limits on threads, locks, plots and the like",
		[OMITTED_TEXT] = "text(s) past the limits on strings",
		[OMITTED_STACK] = "call stack(s) past Tracy's limit",
		[OMITTED_LOCATION] =
			"source location(s) past Tracy's limit; their zones are called (other zones)",
		[OMITTED_LOCK_EVENT] =
			"lock event(s), because Tracy allows a lock 64 threads",
		[OMITTED_UNMATCHED] =
			"event(s) of a zone, frame, lock, allocation or GPU context that never began",
		[OMITTED_NOT_FINITE] = "plot value(s) that are not finite",
		[OMITTED_IMAGE] = "frame image(s) that match no free frame",
		[OMITTED_GPU_NOTE] =
			"GPU annotation(s); converting with --capture-tool keeps them",
		[OMITTED_SECTION] =
			"section(s); converting with --capture-tool keeps them",
	};

	for (size_t i = 0; i < OMISSIONS; i++)
		if (c->trace.omitted[i])
			warning_partial("%s leaves out %" PRIu64 " %s", path,
					c->trace.omitted[i], subjects[i]);
	if (c->severities)
		note("%s has no place for the severity or source of %" PRIu64
		     " message(s); converting with --capture-tool keeps them",
		     path, c->severities);
}

static void free_converter(struct converter *c)
{
	trace_close(&c->trace);
	native_stacks_free(&c->stacks);
	rows_free(&c->threads.rows);
	native_frames_free(&c->frames);
	native_locks_free(&c->locks);
	rows_free(&c->plots);
	native_pools_free(&c->pools);
	native_gpus_free(&c->gpus);
	scheduling_free(&c->scheduling);
	free(c);
}

/* Returns NEEDS_SECOND_PASS before anything has been written. */
static int convert(FILE *out, const char *path, struct recording *recording,
		   struct answers *answers, bool is_second_pass)
{
	struct converter *c = calloc(1, sizeof *c);

	if (!c)
		return fail_memory();

	struct trace *t = &c->trace;

	t->recording = recording;
	t->answers = answers;
	t->has_all_answers = is_second_pass;
	t->from = recording->from;
	t->to = recording->to;
	t->spill.beside = path;
	c->output.file = out;
	c->output.spill = &t->spill;
	c->output.task = recording->task;
	recording_rewind(recording);
	read_events(c, recording, answers);

	const bool is_ready = !t->spill.failed && trace_finish(t);

	if (is_ready) {
		native_threads_name(t, &c->threads);
		native_stacks_name(t, &c->stacks);
		write_sections(c);
	}
	if (is_ready && !t->spill.failed)
		warn_of_omissions(c, path);

	const int status = t->spill.failed ? STATUS_FAILURE
			   : is_ready	   ? 0
					   : NEEDS_SECOND_PASS;

	free_converter(c);
	return status;
}

int export_tracy_file(FILE *out, const char *path, struct recording *recording)
{
	struct answers answers = { 0 };
	int status = convert(out, path, recording, &answers, false);

	if (status == NEEDS_SECOND_PASS)
		status = convert(out, path, recording, &answers, true);
	answers_free(&answers);
	return status;
}
