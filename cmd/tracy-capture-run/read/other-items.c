#include "cmd/tracy-capture-run/read/other-items.h"

#include <math.h>

/* A mark ends one frame and starts the next. */
static void decode_frame_mark(struct decoder *d, const struct item *item)
{
	const enum role role = item->type->role;
	const uint32_t number =
		find_track(d, QUERY_FRAME_SET, item_pointer(item));
	struct track *set = &d->tracks.list[number];
	/* Tracy counts the time before the first FrameMark as frame 1. */
	const uint64_t earlier =
		set->key ? 0 : 1 + d->recording->welcome.earlier_frames;
	const struct tracy_event frame = {
		TRACY_EVENT_FRAME, number, set->last_edge,
		note_time(d, read64(item->bytes + AT_FIRST)),
		.key = earlier + set->frames
	};

	if (set->in_frame && role != ROLE_FRAME_START &&
	    frame.end >= frame.start) {
		event_queue_add(&d->queue, &frame);
		if (!d->main_frames || !set->key)
			d->main_frames = number;
	}
	set->in_frame = role != ROLE_FRAME_END;
	set->frames += set->in_frame;
	set->last_edge = frame.end;
}

static void decode_plot(struct decoder *d, const struct item *item)
{
	const int64_t time = note_time(d, d->ticks[TIME_THREAD]);
	const struct tracy_event event = {
		TRACY_EVENT_PLOT,
		0,
		time,
		time,
		.key = item_pointer(item),
		.text = decoder_name(d, QUERY_PLOT, item_pointer(item)),
		.value = item_plot_value(item)
	};

	if (isfinite(event.value))
		event_queue_add(&d->queue, &event);
}

static void decode_message(struct decoder *d, const struct item *item)
{
	const int64_t time = note_time(d, read64(item->bytes + AT_FIRST));
	struct tracy_event event = { TRACY_EVENT_MESSAGE,
				     track_of(d, d->thread), time, time,
				     .text = d->text };

	if (item->type->query) {
		event.key = item_pointer(item);
		event.text = decoder_name(d, QUERY_STRING, event.key);
	}
	if (item->type->role == ROLE_CRASH_REPORT) {
		event.kind = TRACY_EVENT_CRASH;
		d->crash =
			(struct crash){ event.key, time, event.track,
					d->tracks.list[d->thread].callstack };
	}
	event_queue_add(&d->queue, &event);
}

static void decode_memory(struct decoder *d, const struct item *item)
{
	const int64_t time = note_time(d, d->ticks[TIME_SERIAL]);
	const struct allocation origin = {
		.time = time,
		.track = track_of(d, thread_of(d, item)),
		.callstack = item->type->has_stack ? d->serial_callstack : 0,
	};
	const struct pool *pool =
		heap_apply(&d->heap, d->recording, item, d->pool_name, origin);

	d->pool_name = 0;
	if (pool && d->mode == FOR_TIMELINE)
		event_queue_add(
			&d->queue,
			&(struct tracy_event){ TRACY_EVENT_MEMORY, 0, time,
					       time, .key = pool->name,
					       .value = (double)pool->usage });
}

static void name_lock(struct decoder *d, const struct item *item)
{
	struct lock *lock = locks_find(&d->locks, item_lock(item));

	if (lock)
		lock->site =
			item->type->query
				? sites_find(&d->sites, item_pointer(item))
				: sites_rename(&d->sites, lock->site, d->text);
}

static void decode_gpu_zone(struct decoder *d, const struct item *item)
{
	const uint32_t track =
		find_track(d, TRACK_GPU, gpu_track_key(&d->gpu, item));
	uint32_t *innermost = &d->tracks.list[track].gpu_zone;

	if (item->type->role == ROLE_GPU_ZONE_END)
		gpu_end_zone(&d->gpu, item, innermost);
	else
		gpu_begin_zone(
			&d->gpu, item,
			item->type->query
				? sites_find(&d->sites, item_pointer(item))
				: d->dynamic_site,
			track, innermost);
}

static uint32_t take_callstack(struct decoder *d)
{
	const struct tail stack = { d->stack, d->stack_size };

	d->stack_size = 0;
	return callstacks_intern(&d->callstacks, stack);
}

/* An item without a time counts as in range if the one before it was. */
static void count_item(struct decoder *d, const struct item *item)
{
	const struct item_type *type = item->type;

	if (type->role == ROLE_MESSAGE ||
	    (type->delta_size && type->clock != TIME_GPU)) {
		const int64_t time = to_time(
			d, type->delta_size ? d->ticks[type->clock]
					    : read64(item->bytes + AT_FIRST));

		d->is_in_range =
			time >= d->recording->from && time <= d->recording->to;
	}
	d->counts[type->role] += d->is_in_range;
}

void decode_other_item(struct decoder *d, const struct item *item)
{
	count_item(d, item);
	switch (item->type->role) {
	case ROLE_CLOCK:
		note_time(d, read64(item->bytes + AT_FIRST));
		break;
	case ROLE_FRAME_MARK:
	case ROLE_FRAME_START:
	case ROLE_FRAME_END:
		decode_frame_mark(d, item);
		break;
	case ROLE_PLOT_INTEGER:
	case ROLE_PLOT_FLOAT:
	case ROLE_PLOT_DOUBLE:
		decode_plot(d, item);
		break;
	case ROLE_MESSAGE:
	case ROLE_CRASH_REPORT:
		decode_message(d, item);
		break;
	case ROLE_LOCK_ANNOUNCE:
	case ROLE_LOCK_NAME:
		name_lock(d, item);
		break;
	case ROLE_LOCK:
		locks_apply(&d->locks, item, thread_of(d, item),
			    note_time(d, d->ticks[TIME_SERIAL]), &d->queue);
		break;
	case ROLE_POOL_NAME:
		d->pool_name = item_pointer(item);
		break;
	case ROLE_MEMORY:
		decode_memory(d, item);
		break;
	case ROLE_GPU_ZONE:
	case ROLE_GPU_ZONE_END:
		decode_gpu_zone(d, item);
		break;
	case ROLE_GPU_TIME:
		gpu_note_time(&d->gpu, item, d->ticks[TIME_GPU], &d->queue);
		break;
	case ROLE_GPU_CONTEXT:
	case ROLE_GPU_CALIBRATION:
	case ROLE_GPU_SYNC:
		gpu_set_clock(&d->gpu, item,
			      to_time(d, gpu_clock_cpu_ticks(item)));
		break;
	case ROLE_GPU_NAME:
		gpu_set_name(&d->gpu, item, d->text);
		break;
	case ROLE_STACK:
		d->stack_size = item_tail(item).size < sizeof d->stack
					? item_tail(item).size
					: sizeof d->stack;
		memcpy(d->stack, item_tail(item).bytes, d->stack_size);
		break;
	case ROLE_SERIAL_STACK:
		d->serial_callstack = take_callstack(d);
		break;
	case ROLE_THREAD_STACK:
		d->tracks.list[d->thread].callstack = take_callstack(d);
		break;
	default:
		if (item->type->role >= FIRST_PREFIX && d->mode == FOR_TOTALS)
			answers_note(&d->answers, d->recording, item);
	}
	check_memory(d, !d->queue.failed && !d->sites.failed);
}
