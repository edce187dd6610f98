#include "cmd/tracy-capture-run/report/memory.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/message.h"

enum {
	POOLS_SHOWN = 10,
	LEAKS_SHOWN = 5,
	PEAKS_SHOWN = 3,
	FRAMES_SHOWN = 3,
	SITE_BITS = 20,
	NO_ZONE = (1 << SITE_BITS) - 1,
	ORIGINS_MAX = 1 << 20, /* past so many, call stacks are ignored */
};

struct pool_sums {
	uint64_t leaked, leaks;
};

struct memory_origin {
	uint32_t pool, site, callstack;
	uint64_t leaked, leaks, at_peak;
};

/* What was allocated within the range, and not freed even after it. */
static bool is_leak(const struct decoder *d, const struct allocation *a)
{
	return heap_is_live(&d->heap, a) && a->time >= d->recording->from &&
	       a->time <= d->recording->to;
}

bool memory_begin(struct memory_stats *stats, const struct decoder *d)
{
	stats->decoder = d;
	stats->pools = calloc(d->heap.pools.count + 1, sizeof *stats->pools);
	stats->track_count = d->tracks.count;
	stats->first = calloc(d->tracks.count, sizeof *stats->first);
	stats->next = calloc(d->heap.count + 1, sizeof *stats->next);
	if (!stats->pools || !stats->first || !stats->next)
		return false;
	for (uint32_t i = (uint32_t)d->heap.count; i; i--) {
		const struct allocation *a = &d->heap.list[i - 1];

		if (!is_leak(d, a) && !heap_is_at_peak(&d->heap, a))
			continue;
		stats->next[i] = stats->first[a->track];
		stats->first[a->track] = i;
		stats->waiting++;
	}
	return true;
}

static bool charge(struct memory_stats *stats, const struct allocation *a,
		   uint32_t site)
{
	const uint32_t callstack =
		stats->origins.count < ORIGINS_MAX ? a->callstack : 0;
	const uint64_t size = allocation_size(a);
	struct memory_origin *origin =
		rows_find(&stats->origins, ((uint64_t)callstack << POOL_BITS |
					    a->pool) << SITE_BITS |
						   site);

	if (!origin)
		return false;
	origin->pool = a->pool;
	origin->site = site;
	origin->callstack = callstack;
	if (heap_is_at_peak(&stats->decoder->heap, a))
		origin->at_peak += size;
	if (is_leak(stats->decoder, a)) {
		origin->leaked += size;
		origin->leaks++;
		stats->pools[a->pool].leaked += size;
		stats->pools[a->pool].leaks++;
	}
	return true;
}

bool memory_add(struct memory_stats *stats, const struct tracy_event *event)
{
	for (uint32_t *first = &stats->first[event->track]; *first;
	     *first = stats->next[*first]) {
		const struct allocation *a =
			&stats->decoder->heap.list[*first - 1];

		if (a->time >= event->end)
			break;
		if (!charge(stats, a,
			    a->time >= event->start ? event->site : NO_ZONE))
			return false;
	}
	return true;
}

static int by_leak(const void *first, const void *second)
{
	const struct memory_origin *a = first, *b = second;

	return a->leaked != b->leaked ? ORDER(b->leaked, a->leaked)
				      : ORDER(b->at_peak, a->at_peak);
}

bool memory_finish(struct memory_stats *stats)
{
	struct tracy_event rest = { .end = INT64_MAX, .site = NO_ZONE };

	for (; rest.track < stats->track_count; rest.track++)
		if (!memory_add(stats, &rest))
			return false;
	array_sort(&stats->origins, by_leak);
	return true;
}

static const char *name_pool(const struct decoder *d, size_t number)
{
	return pool_name(d, d->heap.pools.list[number].name);
}

static void print_origin(FILE *out, const struct decoder *d,
			 const struct memory_origin *origin, uint64_t bytes,
			 const char *state)
{
	report(out, "%10s  %s in %.40s, from %s", bytes_text(bytes).text, state,
	       name_pool(d, origin->pool),
	       origin->site == NO_ZONE ? "outside any zone"
				       : label_site(d, origin->site).text);
	print_callstack(out, d, origin->callstack, FRAMES_SHOWN);
}

/* Leave out the origins whose part of the peak is shown already as a leak. */
static void print_peaks(FILE *out, const struct memory_stats *stats)
{
	const struct memory_origin *top[PEAKS_SHOWN + 1];
	size_t count = 0;

	for (size_t i = 0; i < stats->origins.count; i++) {
		const struct memory_origin *origin = &stats->origins.list[i];
		size_t at = count;

		if (origin->at_peak <= origin->leaked)
			continue;
		for (; at && top[at - 1]->at_peak < origin->at_peak; at--)
			top[at] = top[at - 1];
		top[at] = origin;
		count += count < PEAKS_SHOWN;
	}
	for (size_t i = 0; i < count; i++)
		print_origin(out, stats->decoder, top[i], top[i]->at_peak,
			     "at the peak");
}

void memory_print(FILE *out, const struct memory_stats *stats)
{
	const struct decoder *d = stats->decoder;
	size_t leaks = 0;

	if (d->heap.pools.count)
		print_heading(
			out,
			"    Allocs      Peak Not freed    Blocks  Memory pool");
	for (size_t i = 0; i < d->heap.pools.count && i < POOLS_SHOWN; i++)
		report(out, "%10" PRIu64 " %9s %9s %9" PRIu64 "  %.80s",
		       d->heap.pools.list[i].allocations,
		       bytes_text(d->heap.pools.list[i].peak).text,
		       bytes_text(stats->pools[i].leaked).text,
		       stats->pools[i].leaks, name_pool(d, i));
	print_rest(out, d->heap.pools.count, POOLS_SHOWN);
	for (;
	     leaks < stats->origins.count && stats->origins.list[leaks].leaked;
	     leaks++)
		if (leaks < LEAKS_SHOWN)
			print_origin(out, d, &stats->origins.list[leaks],
				     stats->origins.list[leaks].leaked,
				     "never freed");
	print_rest(out, leaks, LEAKS_SHOWN);
	print_peaks(out, stats);
}

static void write_sums(struct json *json, uint64_t peak, uint64_t leaked,
		       uint64_t leaks)
{
	write_count(json, "peak_bytes", peak);
	write_count(json, "leaked_bytes", leaked);
	write_count(json, "leaked_blocks", leaks);
}

static void write_origin(struct json *json, const struct decoder *d,
			 const struct memory_origin *origin)
{
	json_object(json, NULL);
	json_string(json, "pool", name_pool(d, origin->pool));
	write_sums(json, origin->at_peak, origin->leaked, origin->leaks);
	if (origin->site == NO_ZONE) {
		json_string(json, "zone", NULL);
	} else {
		json_object(json, "zone");
		write_site(json, d, origin->site);
		json_end(json);
	}
	write_callstack(json, d, origin->callstack);
	json_end(json);
}

void memory_write(struct json *json, const struct memory_stats *stats)
{
	const struct decoder *d = stats->decoder;
	uint64_t leaked = 0;

	json_object(json, "memory");
	json_array(json, "pools");
	for (size_t i = 0; i < d->heap.pools.count; i++) {
		const struct pool *pool = &d->heap.pools.list[i];

		json_object(json, NULL);
		json_string(json, "name", name_pool(d, i));
		write_sums(json, pool->peak, stats->pools[i].leaked,
			   stats->pools[i].leaks);
		write_time(json, "peak_s", (uint64_t)pool->peak_time);
		write_count(json, "allocations", pool->allocations);
		write_count(json, "allocated_bytes", pool->allocated);
		write_count(json, "frees", pool->frees);
		write_count(json, "unmatched_frees", pool->unmatched_frees);
		json_end(json);
		leaked += stats->pools[i].leaked;
	}
	json_end(json);
	write_count(json, "leaked_bytes", leaked);
	json_array(json, "origins");
	for (size_t i = 0; i < stats->origins.count; i++)
		write_origin(json, d, &stats->origins.list[i]);
	json_end(json);
	json_end(json);
}

void memory_free(struct memory_stats *stats)
{
	rows_free(&stats->origins);
	free(stats->pools);
	free(stats->first);
	free(stats->next);
}
