#include "cmd/gil-trace/analyse/timeline.h"

#include "lib/base/clock.h"
#include "lib/proc/process.h"

enum {
	EPOCH_TRIES = 16,
};

/*
 * Being preempted between reading the two clocks would shift the whole
 * timeline, so take the quickest of several tries.
 */
static int64_t find_epoch(void)
{
	int64_t epoch = 0, narrowest = INT64_MAX;

	for (int i = 0; i < EPOCH_TRIES; i++) {
		const int64_t before = clock_now();
		const int64_t date = clock_read(CLOCK_REALTIME);
		const int64_t width = clock_now() - before;

		if (width < narrowest) {
			narrowest = width;
			epoch = date - before - width / 2;
		}
	}
	return epoch;
}

void timeline_begin(struct timeline *timeline)
{
	timeline->epoch = find_epoch();
	if (timeline->file.stream)
		trace_writer_begin(&timeline->writer, timeline->file.stream,
				   timeline->file.path);
}

int timeline_commit(struct timeline *timeline, struct strvec *files)
{
	if (!timeline->file.stream)
		return 0;
	if (trace_writer_finish(&timeline->writer) ||
	    outfile_commit(&timeline->file))
		return STATUS_FAILURE;
	strvec_add(files, "%s", timeline->file.path);
	return 0;
}

void timeline_free(struct timeline *timeline)
{
	trace_writer_free(&timeline->writer);
	outfile_discard(&timeline->file);
	hash_free(&timeline->pid_sources);
}

pid_t timeline_choose_pid(struct timeline *timeline, pid_t pid)
{
	const uint32_t first = hash_get(&timeline->pid_sources, (uint64_t)pid);

	if (!first && timeline->source)
		hash_set(&timeline->pid_sources, (uint64_t)pid,
			 timeline->source);
	return first && first != timeline->source
		       ? PID_LIMIT + ++timeline->renumbered
		       : pid;
}

/* Dates are whole microseconds, because a reader's doubles have no digits for
 * more. They are rounded down, as a clock shows them; otherwise a hold could
 * appear to start after the code that ran in it.
 */
static int64_t to_date(const struct timeline *timeline, int64_t time)
{
	return (time + timeline->epoch) / 1000 * 1000;
}

void timeline_add_span(struct timeline *timeline, const char *name, pid_t pid,
		       pid_t tid, int64_t start, int64_t end,
		       const char *function)
{
	const struct trace_argument arguments[] = {
		{ "function", function, NAN }, { 0 }
	};

	if (!timeline->file.stream)
		return;
	trace_writer_add(&timeline->writer,
			 &(struct trace_event){
				 TRACE_SPAN, name, (uint32_t)pid, (uint32_t)tid,
				 to_date(timeline, start),
				 to_date(timeline, end), arguments, true });
}

void timeline_add_name(struct timeline *timeline, enum trace_kind kind,
		       pid_t pid, pid_t tid, const char *name)
{
	if (timeline->file.stream)
		trace_writer_add(&timeline->writer,
				 &(struct trace_event){ kind, name,
							(uint32_t)pid,
							(uint32_t)tid });
}
