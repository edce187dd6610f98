#include "cmd/tracy-capture-run/export/native/threads.h"

#include <stdlib.h>

#define FIRST_FIBER_ID (UINT64_C(1) << 32)
#define OPAQUE 0xff000000

enum {
	THREADS_MAX = UINT16_MAX - 1,
	AT_MESSAGE_COLOR = 9,
};

struct PACKED message_record {
	uint64_t id;
	int64_t time;
	struct string_ref text;
	uint32_t color;
	struct uint24 stack;
};

struct PACKED sample_record {
	int64_t time;
	struct uint24 stack;
	uint8_t padding;
};

/* The answer has the thread's name ahead of the name of its process. */
static void name_external_thread(struct trace *t, struct thread *thread)
{
	struct answer answer =
		answer_find(t, QUERY_EXTERNAL_THREAD, thread->id);

	thread->external_name = STRING_UNKNOWN;
	for (struct item item; answer_next(t, &answer, &item);)
		if (item.type->role == ROLE_NAME)
			thread->process_name = trace_tail(t, &item);
		else
			thread->external_name = trace_tail(t, &item);
}

struct thread *native_threads_find(struct trace *t, struct threads *all,
				   uint64_t id)
{
	struct thread *thread =
		rows_find(t, &all->rows, id, sizeof *thread, THREADS_MAX);

	if (thread && !thread->number) {
		thread->id = id;
		thread->number = (uint16_t)all->rows.all.count;
	}
	return thread;
}

static struct thread *make_local(struct thread *thread, uint64_t name_key)
{
	if (thread) {
		thread->is_local = true;
		thread->name_key = name_key;
	}
	return thread;
}

struct thread *native_threads_find_local(struct trace *t, struct threads *all,
					 uint32_t id)
{
	return make_local(native_threads_find(t, all, id), id);
}

struct thread *native_threads_find_fiber(struct trace *t, struct threads *all,
					 uint64_t pointer)
{
	const uint32_t known = hash_get(&all->fibers, pointer);
	const uint32_t number = known ? known : (uint32_t)all->fibers.count + 1;
	struct thread *fiber =
		native_threads_find(t, all, FIRST_FIBER_ID + number - 1);

	if (fiber && !known)
		spill_check(&t->spill, hash_set(&all->fibers, pointer, number));
	return make_local(fiber, pointer);
}

void native_threads_add_message(struct trace *t, struct threads *all,
				struct thread *thread, const struct item *item,
				uint32_t stack)
{
	const int64_t time = trace_time(t, read64(item->bytes + AT_FIRST));

	if (!trace_has_time(t, time))
		return;

	const uint64_t id = spool_size(&all->messages);
	const struct message_record record = {
		id, time,
		item->type->query ? literal_ref(t, item_pointer(item))
				  : string_ref(trace_text(t)),
		item->type->variant == WITH_COLOR
			? OPAQUE | read_color(item->bytes + AT_MESSAGE_COLOR)
			: UINT32_MAX,
		to_uint24(stack)
	};

	spool_write(&t->spill, &all->messages, &record, sizeof record);
	spool_write(&t->spill, &thread->messages, &id, sizeof id);
}

/* Windows sends a sample's kernel and user frames apart, with the same time. */
void thread_add_sample(struct trace *t, struct stacks *stacks,
		       struct thread *thread, int64_t time, bool at_switch)
{
	const bool continues = time && time == thread->sample_time;

	if (!trace_has_time(t, time))
		return;
	if (!continues)
		thread->sample.count = 0;
	native_stacks_move_pending(t, stacks, &thread->sample);

	const uint32_t stack = native_stacks_add(t, stacks, &thread->sample);
	const struct sample_record record = { time, to_uint24(stack) };

	thread->sample_time = stack ? time : 0;
	if (!stack)
		return;
	if (at_switch)
		spool_write(&t->spill, &thread->switch_samples, &record,
			    sizeof record);
	if (continues) {
		spool_patch(&t->spill, &thread->samples,
			    spool_size(&thread->samples) - sizeof record,
			    &record, sizeof record);
		return;
	}
	spool_write(&t->spill, &thread->samples, &record, sizeof record);
	thread->kernel_samples += frame_is_in_kernel(thread->sample.list[0]);
}

bool thread_has_timeline(const struct thread *thread)
{
	return thread->zones.count || spool_size(&thread->samples);
}

void native_threads_finish(struct trace *t, struct threads *all)
{
	for (size_t i = 0; i < all->rows.all.count; i++) {
		struct thread *thread = all->rows.all.list[i];

		native_zones_finish(t, &all->zones, &thread->zones);
		free(thread->sample.list);
	}
	hash_free(&all->fibers);
}

void native_threads_name(struct trace *t, const struct threads *all)
{
	for (size_t i = 0; i < all->rows.all.count; i++) {
		struct thread *thread = all->rows.all.list[i];
		const enum query query =
			thread_is_fiber(thread) ? QUERY_FIBER : QUERY_THREAD;

		thread->name = trace_answer(t, query, thread->name_key);
		name_external_thread(t, thread);
	}
}

static bool is_local(const void *row)
{
	return ((const struct thread *)row)->is_local;
}

static bool has_external_name(const void *row)
{
	return ((const struct thread *)row)->process_name;
}

static void write_name(struct output *out, const void *row)
{
	const struct thread *thread = row;

	output64(out, thread->id);
	output64(out, thread->name);
}

static void write_external_name(struct output *out, const void *row)
{
	const struct thread *thread = row;

	output64(out, thread->id);
	output64(out, thread->process_name);
	output64(out, thread->external_name);
}

/* Map numbers to ids. Number 0 stands for no thread. */
static void write_ids(struct output *out, const struct threads *all)
{
	output64(out, all->rows.all.count + 1);
	output64(out, 0);
	for (size_t i = 0; i < all->rows.all.count; i++)
		output64(out,
			 ((const struct thread *)all->rows.all.list[i])->id);
}

void native_threads_write_names(struct output *out, const struct threads *all)
{
	output_rows(out, &all->rows, is_local, write_name);
	output_rows(out, &all->rows, has_external_name, write_external_name);
	/* Tracy numbers local and external threads apart; we number them alike.
	 */
	write_ids(out, all);
	write_ids(out, all);
}

static int compare_messages(const void *left, const void *right)
{
	const struct message_record *a = left, *b = right;

	return a->time != b->time ? ORDER(a->time, b->time)
				  : ORDER(a->id, b->id);
}

static void write_thread(struct output *out, const void *row)
{
	static const struct series samples = { sizeof(struct sample_record),
					       .times = 1, .padding = 1,
					       .compare = compare_times };
	const struct thread *thread = row;

	output64(out, thread->id);
	output64(out, thread->zones.count);
	output64(out, thread->kernel_samples);
	output_number(out, thread_is_fiber(thread), 1);
	native_zones_write_tree(out, &thread->zones);
	output_list(out, spool_size(&thread->messages) / sizeof(uint64_t),
		    &thread->messages);
	output_series(out, &thread->switch_samples, &samples, 0);
	output_series(out, &thread->samples, &samples, 0);
}

void native_threads_write(struct output *out, const struct threads *all)
{
	static const struct series messages = {
		sizeof(struct message_record),
		offsetof(struct message_record, time), 1,
		.compare = compare_messages
	};

	output_series(out, &all->messages, &messages, 0);
	native_zones_write_shared(out, &all->zones);
	output_rows(out, &all->rows, is_local, write_thread);
}
