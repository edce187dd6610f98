#include "cmd/d8-perf/read/summary.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/read/event-names.h"
#include "cmd/d8-perf/read/perffile.h"
#include "lib/base/clock.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	DUMPS_MAX = 1 << 14,
};

const struct dump *summary_find_dump(const struct perf_summary *summary,
				     const char *path)
{
	for (size_t i = 0; i < summary->dumps.count; i++)
		if (!strcmp(summary->dumps.list[i].path, path))
			return &summary->dumps.list[i];
	return NULL;
}

static bool add_if_dump(struct perf_summary *summary,
			const struct perf_record *record)
{
	const char *path = record->mmap.path, *rest;
	uint64_t pid;

	if (*path != '/' || !starts_with(path_base(path), "jit-"))
		return true;
	rest = path_base(path) + strlen("jit-");
	if (!scan_number(&rest, UINT32_MAX, &pid) ||
	    strcmp(rest, ".dump") != 0 || summary_find_dump(summary, path))
		return true;
	if (summary->dumps.count == DUMPS_MAX ||
	    !array_reserve(&summary->dumps, 1))
		return false;

	const struct dump dump = { .pid = (uint32_t)pid,
				   .owner = record->pid,
				   .time = record->time,
				   .path = strdup(path) };

	summary->dumps.list[summary->dumps.count] = dump;
	return dump.path && ++summary->dumps.count;
}

/*
 * A recent kernel adds missed timer ticks to the period of the next sample, but
 * also counts them as lost. Returns how many a sample includes.
 */
static uint64_t count_late_ticks(const struct perf_event_attr *attr,
				 uint64_t period)
{
	const uint64_t tick =
		attr->freq && attr->sample_freq
			? (uint64_t)NS_PER_SECOND / attr->sample_freq
			: attr->sample_period;

	return tick && event_is_clock(attr) && period > tick ? period / tick - 1
							     : 0;
}

static const char *scan_records(struct perffile *f,
				struct perf_summary *summary)
{
	/*
	 * Recent kernels report a loss in both LOST and LOST_SAMPLES records.
	 */
	uint64_t lost_samples = 0;

	while (!summary->opaque && perffile_next(f)) {
		struct perf_record record;

		summary->samples += f->raw.head.type == PERF_RECORD_SAMPLE;
		summary->throttled += f->raw.head.type == PERF_RECORD_THROTTLE;
		summary->opaque = perffile_is_opaque(f);
		if (!perffile_decode(f, &record))
			continue;
		if (record.type == PERF_RECORD_SAMPLE)
			summary->late_ticks +=
				count_late_ticks(f->attr, record.sample.period);
		else if (record.type == PERF_RECORD_LOST)
			summary->lost += record.lost;
		else if (record.type == PERF_RECORD_LOST_SAMPLES)
			lost_samples += record.lost;
		else if (record.type == PERF_RECORD_MMAP &&
			 !add_if_dump(summary, &record))
			return "a recording of over 16384 processes with a jitdump";
	}
	if (lost_samples > summary->lost + summary->late_ticks)
		summary->lost = lost_samples - summary->late_ticks;
	summary->readable = true;
	summary->whole = !f->unfinished && !f->left;
	if (f->unfinished)
		return "unfinished";
	return f->left && !summary->opaque ? "cut short or damaged" : NULL;
}

const char *summary_read(const char *path, struct perf_summary *summary)
{
	struct perffile f;
	const char *fault = perffile_open(&f, path);

	*summary = (struct perf_summary){ 0 };
	if (!fault)
		fault = scan_records(&f, summary);
	perffile_close(&f);
	return fault;
}

void summary_free(struct perf_summary *summary)
{
	while (summary->dumps.count)
		free(summary->dumps.list[--summary->dumps.count].path);
	free(summary->dumps.list);
}
