#include "cmd/tracy-capture-run/report/lock-stats.h"

#include <inttypes.h>

#include "lib/base/message.h"

enum {
	LOCKS_SHOWN = 5,
	BLOCKS_SHOWN = 3,
	TRACK_BITS = 20,
};

struct span_sums {
	uint64_t count, total, longest;
};

/* The locks that have one source location and name. */
struct lock_sums {
	uint32_t site;
	uint64_t contended;
	struct span_sums waits, holds;
};

struct lock_block {
	uint32_t site, waiter, holder;
	bool is_unfinished; /* it lasted to the end of the recording */
	struct span_sums spans;
};

static void add_span(struct span_sums *sums, const struct tracy_event *event)
{
	const uint64_t length = (uint64_t)(event->end - event->start);

	sums->count++;
	sums->total += length;
	if (length > sums->longest)
		sums->longest = length;
}

static bool add_block(struct lock_stats *stats, const struct tracy_event *event)
{
	const uint64_t key =
		((uint64_t)event->site << TRACK_BITS | event->track)
			<< TRACK_BITS |
		event->key;
	struct lock_block *block = rows_find(&stats->blocks, key);

	if (!block)
		return false;
	block->site = event->site;
	block->waiter = event->track;
	block->holder = (uint32_t)event->key;
	block->is_unfinished |= event->unfinished;
	add_span(&block->spans, event);
	return true;
}

bool lock_stats_add(struct lock_stats *stats, const struct tracy_event *event)
{
	if (event->kind == TRACY_EVENT_LOCK_BLOCK)
		return add_block(stats, event);

	struct lock_sums *lock = rows_find(&stats->locks, event->site);
	const bool is_wait = event->kind == TRACY_EVENT_LOCK_WAIT;

	if (!lock)
		return false;
	lock->site = event->site;
	lock->contended += is_wait && event->key;
	add_span(is_wait ? &lock->waits : &lock->holds, event);
	return true;
}

static int by_wait(const void *first, const void *second)
{
	const struct lock_sums *a = first, *b = second;

	return ORDER(b->waits.total, a->waits.total);
}

static int by_site_and_time(const void *first, const void *second)
{
	const struct lock_block *a = first, *b = second;

	return a->site != b->site ? ORDER(a->site, b->site)
				  : ORDER(b->spans.total, a->spans.total);
}

void lock_stats_finish(struct lock_stats *stats)
{
	array_sort(&stats->locks, by_wait);
	array_sort(&stats->blocks, by_site_and_time);
}

/* The nth longest of a lock's blocks, or NULL. */
static const struct lock_block *find_block(const struct lock_stats *stats,
					   uint32_t site, size_t n)
{
	const struct lock_block *list = stats->blocks.list;
	size_t low = 0;

	for (size_t high = stats->blocks.count; low < high;) {
		const size_t middle = (low + high) / 2;

		if (list[middle].site < site)
			low = middle + 1;
		else
			high = middle;
	}
	return low + n < stats->blocks.count && list[low + n].site == site
		       ? &list[low + n]
		       : NULL;
}

void lock_stats_print(FILE *out, const struct lock_stats *stats,
		      const struct decoder *decoder)
{
	const struct lock_block *b;

	if (stats->locks.count)
		print_heading(
			out,
			"     Count Contended    Waited  Max wait      Held  Lock");
	for (size_t i = 0; i < stats->locks.count && i < LOCKS_SHOWN; i++) {
		const struct lock_sums *lock = &stats->locks.list[i];

		report(out, "%10" PRIu64 " %9" PRIu64 " %9s %9s %9s  %s",
		       lock->holds.count, lock->contended,
		       time_text(lock->waits.total).text,
		       time_text(lock->waits.longest).text,
		       time_text(lock->holds.total).text,
		       label_site(decoder, lock->site).text);
		for (size_t n = 0;
		     n < BLOCKS_SHOWN && (b = find_block(stats, lock->site, n));
		     n++)
			report(out, "%12s%s blocked %s for %s%s", "",
			       label_track(decoder, b->holder).text,
			       label_track(decoder, b->waiter).text,
			       time_text(b->spans.total).text,
			       b->is_unfinished ? ", and still did at the end"
						: "");
	}
	print_rest(out, stats->locks.count, LOCKS_SHOWN);
}

static void write_block(struct json *json, const struct lock_block *block,
			const struct decoder *decoder)
{
	json_object(json, NULL);
	json_object(json, "holder");
	write_track(json, decoder, block->holder);
	json_end(json);
	json_object(json, "waiter");
	write_track(json, decoder, block->waiter);
	json_end(json);
	write_count(json, "count", block->spans.count);
	write_time(json, "wait_s", block->spans.total);
	json_bool(json, "unfinished", block->is_unfinished);
	json_end(json);
}

void lock_stats_write(struct json *json, const struct lock_stats *stats,
		      const struct decoder *decoder)
{
	const struct lock_block *block;

	json_array(json, "locks");
	for (size_t i = 0; i < stats->locks.count; i++) {
		const struct lock_sums *lock = &stats->locks.list[i];

		json_object(json, NULL);
		write_site(json, decoder, lock->site);
		write_count(json, "count", lock->holds.count);
		write_count(json, "contended", lock->contended);
		write_time(json, "wait_s", lock->waits.total);
		write_time(json, "max_wait_s", lock->waits.longest);
		write_time(json, "held_s", lock->holds.total);
		write_time(json, "max_held_s", lock->holds.longest);
		json_array(json, "blocked");
		for (size_t n = 0; (block = find_block(stats, lock->site, n));
		     n++)
			write_block(json, block, decoder);
		json_end(json);
		json_end(json);
	}
	json_end(json);
}
