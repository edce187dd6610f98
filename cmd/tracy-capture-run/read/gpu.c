#include "cmd/tracy-capture-run/read/gpu.h"

#include <stdlib.h>

enum {
	PENDING_ZONES_MAX = 1 << 20,
	AT_CONTEXT_THREAD = 17,
};

struct gpu_zone {
	uint32_t site, track;
	uint32_t
		outer; /* the zone around it or, once free, the next free one */
	int64_t start; /* -1 until its first timestamp */
};

uint64_t gpu_track_key(const struct gpu *gpu, const struct item *item)
{
	const uint8_t context = item_gpu_context(item);

	return key_of_pair(context,
			   gpu->contexts[context].has_one_queue
				   ? 0
				   : read32(item->bytes + AT_GPU_THREAD));
}

static void await_query(struct gpu *gpu, const struct item *item, uint32_t zone)
{
	uint32_t **zones = &gpu->contexts[item_gpu_context(item)].zones;

	if (*zones || (*zones = calloc(UINT16_MAX + 1, sizeof **zones)))
		(*zones)[read16(item->bytes + AT_GPU_QUERY)] = zone;
}

/* A zone that cannot be added stays untimed, as do those open around it. */
void gpu_begin_zone(struct gpu *gpu, const struct item *item, uint32_t site,
		    uint32_t track, uint32_t *innermost)
{
	const struct gpu_zone zone = { site, track, *innermost, -1 };

	gpu->untimed++;
	*innermost = gpu->first_free;
	if (*innermost) {
		gpu->first_free = gpu->zones.list[*innermost - 1].outer;
		gpu->zones.list[*innermost - 1] = zone;
	} else if (gpu->zones.count < PENDING_ZONES_MAX &&
		   array_push(&gpu->zones, zone)) {
		*innermost = (uint32_t)gpu->zones.count;
	}
	await_query(gpu, item, *innermost);
}

void gpu_end_zone(struct gpu *gpu, const struct item *item, uint32_t *innermost)
{
	await_query(gpu, item, *innermost);
	if (*innermost)
		*innermost = gpu->zones.list[*innermost - 1].outer;
}

static int64_t place_edge(struct gpu_context *context, int64_t time,
			  int64_t gap)
{
	const bool is_close =
		time >= context->last_time && time < context->last_edge + gap;

	context->last_time = time;
	return context->last_edge = is_close ? context->last_edge + gap : time;
}

void gpu_note_time(struct gpu *gpu, const struct item *item, uint64_t ticks,
		   struct event_queue *queue)
{
	struct gpu_context *context = &gpu->contexts[item_gpu_context(item)];
	const uint16_t query = read16(item->bytes + AT_GPU_TIME_QUERY);
	const uint32_t number = context->zones ? context->zones[query] : 0;
	const int64_t time =
		place_edge(context, gpu_clock_convert(&context->clock, ticks),
			   gpu->edge_gap);

	if (!number)
		return;

	struct gpu_zone *zone = &gpu->zones.list[number - 1];

	context->zones[query] = 0;
	if (zone->start < 0) {
		zone->start = time;
		return;
	}
	event_queue_add(queue, &(struct tracy_event){
				       TRACY_EVENT_GPU_ZONE, zone->track,
				       time < zone->start ? time : zone->start,
				       time < zone->start ? zone->start : time,
				       zone->site });
	gpu->untimed--;
	zone->outer = gpu->first_free;
	gpu->first_free = number;
}

void gpu_set_clock(struct gpu *gpu, const struct item *item, int64_t cpu_time)
{
	struct gpu_context *context = &gpu->contexts[item_gpu_context(item)];

	gpu_clock_set(&context->clock, item, cpu_time);
	if (item->type->role == ROLE_GPU_CONTEXT)
		context->has_one_queue =
			read32(item->bytes + AT_CONTEXT_THREAD);
}

void gpu_set_name(struct gpu *gpu, const struct item *item, const char *name)
{
	struct gpu_context *context = &gpu->contexts[item_gpu_context(item)];

	free(context->name);
	context->name = strdup(name);
}

void gpu_free(struct gpu *gpu)
{
	for (size_t i = 0; i < LENGTH(gpu->contexts); i++) {
		free(gpu->contexts[i].name);
		free(gpu->contexts[i].zones);
	}
	free(gpu->zones.list);
}
