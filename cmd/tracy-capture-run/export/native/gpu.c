/*
 * Each start and end of a GPU zone names a query. The GPU's own time for that
 * query comes later, and is then patched into the spool.
 */
#include "cmd/tracy-capture-run/export/native/gpu.h"

#include <stdlib.h>

#include "cmd/tracy-capture-run/wire/gpu-clock.h"
#include "lib/base/message.h"

enum {
	CONTEXTS_MAX = 1 << 10,
	OPEN_ZONES_MAX = 1 << 20,
};

struct PACKED context_item {
	uint8_t item_type;
	uint64_t cpu_ticks, gpu_ticks;
	uint32_t thread;
	float period;
	uint8_t id, flags, type;
};

struct PACKED context_record {
	uint64_t thread; /* 0 if any thread may use the context */
	uint8_t is_calibrated;
	uint64_t zones;
	float period;
	uint8_t type;
	struct uint24 name;
	uint64_t wrap; /* the range of the GPU's counter, once it has wrapped */
};

/* A start or an end. Only the times of an end are written. */
struct PACKED edge {
	int64_t times[2]; /* on the CPU and on the GPU */
	int16_t location;
	struct uint24 stack;
	uint16_t thread;
	uint64_t children;
	bool is_end;
};

struct unended_gpu_zone {
	bool is_kept;
	uint64_t at, children;
};

struct gpu_timeline {
	uint64_t thread, roots;
	ARRAY(struct unended_gpu_zone) open;
	size_t kept; /* how many open zones are in the spool */
	struct spool edges;
};

struct gpu_query {
	bool is_pending, is_start;
	struct gpu_timeline *timeline; /* NULL if the zone is not kept */
	uint64_t at;
};

struct gpu_context {
	struct context_record record;
	struct gpu_clock clock;
	struct rows timelines, queries;
};

static void set_clock(struct trace *t, struct gpu_context *c,
		      const struct item *item)
{
	gpu_clock_set(&c->clock, item,
		      trace_time(t, gpu_clock_cpu_ticks(item)));
}

static void add_context(struct trace *t, struct gpus *gpus,
			const struct item *item)
{
	const struct context_item *fields = (const void *)item->bytes;
	struct gpu_context *c =
		rows_find(t, &gpus->contexts, gpus->contexts.all.count,
			  sizeof *c, CONTEXTS_MAX);

	gpus->by_id[fields->id] = c;
	if (!c)
		return;
	set_clock(t, c, item);
	c->record.thread = fields->thread;
	c->record.is_calibrated = c->clock.is_calibrated;
	c->record.period = fields->period;
	c->record.type = fields->type;
}

static void answer_query(struct trace *t, struct gpu_context *c,
			 const struct item *item, uint64_t ticks)
{
	struct gpu_query *query =
		rows_get(&c->queries, read16(item->bytes + AT_GPU_TIME_QUERY));
	const int64_t time =
		trace_note_time(t, gpu_clock_convert(&c->clock, ticks));

	c->record.wrap = c->clock.modulus;
	if (!query || !query->is_pending) {
		t->omitted[OMITTED_UNMATCHED]++;
		return;
	}
	query->is_pending = false;
	if (!query->timeline)
		return;
	c->record.zones += query->is_start;
	spool_patch(&t->spill, &query->timeline->edges,
		    query->at + offsetof(struct edge, times[1]), &time,
		    sizeof time);
}

/* A zone is kept if the CPU starts it in the span that is written. */
static bool begin_zone(struct trace *t, struct gpus *gpus,
		       struct gpu_timeline *line, struct edge start)
{
	struct unended_gpu_zone *parent =
		line->kept ? &line->open.list[line->open.count - 1] : NULL;
	const struct unended_gpu_zone zone = {
		trace_has_time(t, start.times[0]) &&
			(!parent || parent->is_kept),
		spool_size(&line->edges)
	};

	if (zone.is_kept) {
		if (parent)
			gpus->parents += !parent->children++;
		else
			line->roots++;
		line->kept++;
		gpus->zones++;
		trace_count_zone(t, start.location, true);
		spool_write(&t->spill, &line->edges, &start, sizeof start);
	}
	if (gpus->open++ == OPEN_ZONES_MAX)
		t->spill.failed = fail("%s has over %d GPU zones open at once",
				       t->recording->path, OPEN_ZONES_MAX);
	spill_check(&t->spill, array_push(&line->open, zone));
	return zone.is_kept;
}

static bool end_zone(struct trace *t, struct gpus *gpus,
		     struct gpu_timeline *line, int64_t time)
{
	if (!line->open.count) {
		t->omitted[OMITTED_UNMATCHED]++;
		return false;
	}

	const struct unended_gpu_zone *zone =
		&line->open.list[--line->open.count];

	gpus->open--;
	if (!zone->is_kept)
		return false;
	line->kept--;
	spool_patch(&t->spill, &line->edges,
		    zone->at + offsetof(struct edge, children), &zone->children,
		    sizeof zone->children);
	spool_push(&t->spill, &line->edges, struct edge, { time, NEVER },
		   .is_end = true);
	return true;
}

/* A context that is bound to one thread has one timeline, of thread 0. */
static void add_edge(struct trace *t, struct gpus *gpus, struct gpu_context *c,
		     struct threads *threads, const struct item *item,
		     struct edge edge)
{
	const uint32_t id =
		c->record.thread ? 0 : read32(item->bytes + AT_GPU_THREAD);
	const struct thread *thread =
		id ? native_threads_find_local(t, threads, id) : NULL;
	struct gpu_timeline *line =
		rows_find(t, &c->timelines, id, sizeof *line, UINT16_MAX);
	struct gpu_query *query =
		rows_find(t, &c->queries, read16(item->bytes + AT_GPU_QUERY),
			  sizeof *query, SIZE_MAX);

	if (!line || !query)
		return;
	line->thread = id;
	*query = (struct gpu_query){ true, item->type->role == ROLE_GPU_ZONE,
				     .at = spool_size(&line->edges) };
	if (query->is_start) {
		edge.location = trace_location(t, item);
		edge.thread = thread ? thread->number : 0;
	}
	if (query->is_start ? begin_zone(t, gpus, line, edge)
			    : end_zone(t, gpus, line, edge.times[0]))
		query->timeline = line;
}

void native_gpus_add(struct trace *t, struct gpus *gpus,
		     struct threads *threads, const struct item *item,
		     uint64_t ticks, uint32_t stack)
{
	const enum role role = item->type->role;
	struct gpu_context *c = gpus->by_id[item_gpu_context(item)];

	if (role == ROLE_GPU_CONTEXT)
		add_context(t, gpus, item);
	else if (!c)
		t->omitted[OMITTED_UNMATCHED]++;
	else if (role == ROLE_GPU_NAME)
		c->record.name = to_uint24(trace_text(t));
	else if (role == ROLE_GPU_TIME)
		answer_query(t, c, item, ticks);
	else if (role == ROLE_GPU_CALIBRATION || role == ROLE_GPU_SYNC)
		set_clock(t, c, item);
	else
		add_edge(t, gpus, c, threads, item,
			 (struct edge){ { trace_time(t, ticks), NEVER },
					.stack = to_uint24(stack) });
}

void native_gpus_finish(struct trace *t, struct gpus *gpus)
{
	for (size_t i = 0; i < gpus->contexts.all.count; i++) {
		const struct gpu_context *c = gpus->contexts.all.list[i];

		for (size_t k = 0; k < c->timelines.all.count; k++) {
			struct gpu_timeline *line = c->timelines.all.list[k];

			while (line->open.count)
				end_zone(t, gpus, line, NEVER);
			free(line->open.list);
		}
	}
}

static void write_timeline(struct output *out, const void *row)
{
	const struct gpu_timeline *line = row;
	int64_t previous[2] = { 0 };

	output64(out, line->thread);
	output64(out, line->roots);
	for (struct piece piece = { 0 };
	     spool_next(out->spill, &line->edges, &piece);)
		for (struct edge *edge = (struct edge *)piece.bytes;
		     (uint8_t *)edge < piece.bytes + piece.size; edge++) {
			for (size_t i = 0; i < LENGTH(previous); i++) {
				edge->times[i] -= previous[i];
				previous[i] += edge->times[i];
			}
			output_bytes(out, edge,
				     edge->is_end
					     ? sizeof previous
					     : offsetof(struct edge, is_end));
		}
}

static void write_context(struct output *out, const void *row)
{
	const struct gpu_context *c = row;

	output_bytes(out, &c->record, sizeof c->record);
	output_rows(out, &c->timelines, NULL, write_timeline);
}

void native_gpus_write(struct output *out, const struct gpus *gpus)
{
	output64(out, gpus->zones);
	output64(out, gpus->parents);
	output_rows(out, &gpus->contexts, NULL, write_context);
}

void native_gpus_free(struct gpus *gpus)
{
	for (size_t i = 0; i < gpus->contexts.all.count; i++) {
		struct gpu_context *c = gpus->contexts.all.list[i];

		rows_free(&c->timelines);
		rows_free(&c->queries);
	}
	rows_free(&gpus->contexts);
}
