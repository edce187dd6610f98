#include "cmd/d8-perf/record/sampler.h"

#include <string.h>
#include <strings.h>

#include "cmd/d8-perf/read/event-names.h"
#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/record/perf-events.h"
#include "cmd/d8-perf/symbol/kernel-symbols.h"
#include "lib/base/message.h"

/* The part of perf.data that precedes the records. */
struct preamble {
	struct perf_header header;
	uint8_t attr[PERF_ATTR_SIZE_VER5];
	struct perf_section ids;
};

/* The fields that end every record other than a sample. */
struct trailer {
	uint32_t pid, tid;
	uint64_t time;
};

/* A PERF_RECORD_MMAP record, up to its path. */
struct mmap_record {
	struct perf_event_header head;
	uint32_t pid, tid;
	uint64_t start, size, offset;
};

struct sampler {
	const struct sampling_settings *settings;
	struct workload *workload;
	struct outfile *data;
	struct perf_events events;
	uint64_t size; /* bytes of records written */
	bool was_full;
};

/* Accept each of perf's spellings of CLOCK_MONOTONIC. */
static bool is_monotonic(const char *clock)
{
	return !strcasecmp(clock, "mono") || !strcasecmp(clock, "monotonic") ||
	       !strcasecmp(clock, "clock_monotonic") || !strcmp(clock, "1");
}

bool sampler_find_unsupported(const struct sampling_settings *settings,
			      char *text, size_t size)
{
	struct perf_event_attr attr;

	if (strcmp(settings->call_graph, "fp") != 0)
		return snprintf(text, size, "--call-graph %s",
				settings->call_graph);
	if (!is_monotonic(settings->clockid))
		return snprintf(text, size, "--clockid %s", settings->clockid);
	if (settings->event && *settings->event &&
	    !event_parse(settings->event, &attr))
		return snprintf(text, size, "--event %s", settings->event);
	if (settings->raw_samples)
		return snprintf(text, size, "--raw-samples");
	return settings->perf_args.count &&
	       snprintf(text, size, "the argument %s",
			settings->perf_args.list[0]);
}

static void append(struct sampler *s, const void *bytes, size_t size)
{
	s->size += fwrite(bytes, 1, size, s->data->stream);
}

/*
 * This is written twice. The first time the data size is 0, which tells readers
 * that the file is unfinished.
 */
static void write_preamble(const struct sampler *s)
{
	const struct perf_event_attr attr = perf_events_describe(&s->events);
	const size_t attr_size =
		sizeof(struct preamble) - sizeof(struct perf_header);
	struct preamble preamble = {
		.header = { PERF_MAGIC, sizeof preamble.header, attr_size,
			    .attrs = { sizeof preamble.header, attr_size },
			    .data = { sizeof preamble, s->size } },
	};

	memcpy(preamble.attr, &attr, sizeof preamble.attr);
	fwrite(&preamble, sizeof preamble, 1, s->data->stream);
}

/* The kernel writes no mapping record for its own code, so make one. */
static void append_kernel(struct sampler *s)
{
	struct symbol start;
	struct {
		struct mmap_record mmap;
		char name[24];
		struct trailer trailer;
	} record = { { { PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
			 sizeof record },
		       .pid = UINT32_MAX } };

	if (s->events.attr.exclude_kernel || !kernel_symbols_find_start(&start))
		return;
	record.mmap.start = record.mmap.offset = start.address;
	record.mmap.size = UINT64_MAX - start.address;
	stpcpy(stpcpy(record.name, KERNEL_NAME), start.name);
	append(s, &record, sizeof record);
}

/*
 * The kernel reports lost samples only before its next record, which may never
 * come. So add a record of the final count.
 */
static void append_losses(struct sampler *s)
{
	const struct {
		struct perf_event_header head;
		uint64_t count;
		struct trailer trailer;
	} record = { { PERF_RECORD_LOST_SAMPLES, 0, sizeof record },
		     perf_events_count_lost(&s->events) };

	if (s->was_full && record.count)
		append(s, &record, sizeof record);
}

static void append_ring(struct sampler *s, struct ring *ring)
{
	ring_acquire(ring);
	s->was_full |= ring->head - ring->tail > ring->size / 8 * 7;
	while (ring->tail != ring->head) {
		const size_t at = (size_t)ring->tail & (ring->size - 1);
		const size_t unread = (size_t)(ring->head - ring->tail);
		const size_t size =
			unread < ring->size - at ? unread : ring->size - at;

		append(s, ring->data + at, size);
		ring->tail += size;
	}
	ring_release(ring);
}

static int drain(struct sampler *s)
{
	/*
	 * This record lets perf sort the records without reading them all
	 * first.
	 */
	static const struct perf_event_header round = { RECORD_FINISHED_ROUND,
							0, sizeof round };

	for (size_t i = 0; i < s->events.rings.count; i++)
		append_ring(s, &s->events.rings.list[i]);
	append(s, &round, sizeof round);
	if (fflush(s->data->stream) || ferror(s->data->stream))
		return fail("cannot write %s: %m", s->data->path);
	return 0;
}

static void handle_control_commands(const struct sampler *s)
{
	const struct control_commands commands =
		control_read(&s->workload->control);

	if (commands.count)
		perf_events_enable(&s->events, commands.enable);
	control_acknowledge(&s->workload->control, commands);
}

static int sample_until_exit(struct sampler *s)
{
	struct workload *workload = s->workload;
	int status =
		supervisor_watch(workload->sv, workload->control.command[0]);

	for (size_t i = 0; !status && i < s->events.rings.count; i++)
		status = supervisor_watch(workload->sv,
					  s->events.rings.list[i].fd);
	while (!status && workload->child.running) {
		const struct event ev =
			supervisor_next(workload->sv, NO_DEADLINE);

		if (ev.kind == EVENT_STOP_REQUEST)
			child_pass_on(&workload->child, &ev);
		else if (ev.kind == EVENT_READABLE &&
			 ev.fd == workload->control.command[0])
			handle_control_commands(s);
		else if (ev.kind == EVENT_READABLE)
			status = drain(s);
	}
	for (size_t i = 0; i < s->events.rings.count; i++)
		supervisor_unwatch(workload->sv, s->events.rings.list[i].fd);
	perf_events_enable(&s->events, false);
	return status;
}

static int finish_file(struct sampler *s)
{
	append_losses(s);
	if (drain(s))
		return STATUS_FAILURE;
	rewind(s->data->stream);
	write_preamble(s);
	return fflush(s->data->stream)
		       ? fail("cannot write %s: %m", s->data->path)
		       : 0;
}

static int record_held(struct sampler *s)
{
	struct workload *workload = s->workload;

	if (perf_events_open(&s->events, s->settings, workload->child.pid))
		return workload_cancel(workload);
	write_preamble(s);
	append_kernel(s);
	if (drain(s) || supervisor_stopping(workload->sv))
		return workload_cancel(workload);

	const int status = workload_release(workload) || sample_until_exit(s);

	workload_finish(workload);
	return status ? status : finish_file(s);
}

int sampler_record(const struct sampling_settings *settings,
		   struct workload *workload, struct outfile *data)
{
	struct sampler s = { settings, workload, data };
	const int status = workload_hold(workload) || record_held(&s);

	perf_events_close(&s.events);
	return status;
}

static int record_running(struct sampler *s, const struct running_process *p)
{
	const ring_set *rings = &s->events.rings;
	int status = perf_events_open(&s->events, s->settings, p->child->pid);

	for (size_t i = 0; !status && i < p->other_threads.count; i++)
		status = perf_events_add_thread(&s->events,
						p->other_threads.list[i]);
	if (status)
		return status;
	write_preamble(s);
	append_kernel(s);
	append(s, p->records, p->records_size);
	for (size_t i = 0; !status && i < rings->count; i++)
		status = supervisor_watch(p->sv, rings->list[i].fd);
	perf_events_enable(&s->events, true);
	note("sampling process %d with the built-in sampler%s", p->child->pid,
	     p->timeout > 0 ? "" : "; press Ctrl-C to stop");

	const int64_t deadline =
		p->timeout > 0 ? deadline_in(p->timeout) : NO_DEADLINE;

	while (!status && p->child->running && !p->sv->stop_signal &&
	       supervisor_next(p->sv, deadline).kind != EVENT_DEADLINE)
		status = drain(s);
	perf_events_enable(&s->events, false);
	for (size_t i = 0; i < rings->count; i++)
		supervisor_unwatch(p->sv, rings->list[i].fd);
	return status ? status : finish_file(s);
}

int sampler_attach(const struct sampling_settings *settings,
		   const struct running_process *process, struct outfile *data)
{
	struct sampler s = { settings, NULL, data };
	const int status = record_running(&s, process);

	perf_events_close(&s.events);
	return status;
}
