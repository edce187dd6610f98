#include "cmd/d8-perf/record/sampler.h"

#include <string.h>
#include <strings.h>

#include "cmd/d8-perf/read/event-names.h"
#include "cmd/d8-perf/record/perf-events.h"
#include "cmd/d8-perf/record/workload.h"
#include "cmd/d8-perf/symbol/kernel-symbols.h"
#include "lib/base/message.h"

/* All that comes before the data. */
struct preamble {
	struct perf_header header;
	uint8_t attr[PERF_ATTR_SIZE_VER5];
	struct perf_section ids;
};

/* What ends every record but a sample. */
struct trailer {
	uint32_t pid, tid;
	uint64_t time;
};

struct sampler {
	struct d8_run *run;
	struct counters counters;
	FILE *out;
	uint64_t size; /* of the data */
	bool was_full;
};

/* As perf lets it be spelled. */
static bool is_monotonic(const char *clock)
{
	return !strcasecmp(clock, "mono") || !strcasecmp(clock, "monotonic") ||
	       !strcasecmp(clock, "clock_monotonic") || !strcmp(clock, "1");
}

bool sampler_find_obstacle(const struct d8_run *run, char *text, size_t size)
{
	const struct d8_settings *s = &run->settings;
	struct perf_event_attr attr;

	if (strcmp(s->call_graph, "fp") != 0)
		return snprintf(text, size, "--call-graph %s", s->call_graph);
	if (!is_monotonic(s->clockid))
		return snprintf(text, size, "--clockid %s", s->clockid);
	if (s->event && *s->event && !event_parse(s->event, &attr))
		return snprintf(text, size, "--event %s", s->event);
	if (s->raw_samples)
		return snprintf(text, size, "--raw-samples");
	return run->perf_args.count &&
	       snprintf(text, size, "the argument %s", run->perf_args.list[0]);
}

static void append(struct sampler *s, const void *bytes, size_t size)
{
	s->size += fwrite(bytes, 1, size, s->out);
}

/* With a size of 0 at first, which readers know for an unfinished file. */
static void write_preamble(const struct sampler *s)
{
	const struct perf_event_attr attr = counters_describe(&s->counters);
	const size_t attr_size =
		sizeof(struct preamble) - sizeof(struct perf_header);
	struct preamble preamble = {
		.header = { PERF_MAGIC, sizeof preamble.header, attr_size,
			    .attrs = { sizeof preamble.header, attr_size },
			    .data = { sizeof preamble, s->size } },
	};

	memcpy(preamble.attr, &attr, sizeof preamble.attr);
	fwrite(&preamble, sizeof preamble, 1, s->out);
}

/* The kernel tells of every mapping but its own. */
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

	if (s->counters.attr.exclude_kernel || !kernel_find_start(&start))
		return;
	record.mmap.start = record.mmap.offset = start.address;
	record.mmap.size = UINT64_MAX - start.address;
	stpcpy(stpcpy(record.name, KERNEL_NAME), start.name);
	append(s, &record, sizeof record);
}

/* The kernel tells of a loss only along with the next record, if one comes. */
static void append_losses(struct sampler *s)
{
	const struct {
		struct perf_event_header head;
		uint64_t count;
		struct trailer trailer;
	} record = { { PERF_RECORD_LOST_SAMPLES, 0, sizeof record },
		     counters_count_lost(&s->counters) };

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
	/* It lets perf put the records in order without reading them all. */
	static const struct perf_event_header round = { RECORD_FINISHED_ROUND,
							0, sizeof round };

	for (size_t i = 0; i < s->counters.rings.count; i++)
		append_ring(s, &s->counters.rings.list[i]);
	append(s, &round, sizeof round);
	if (fflush(s->out) || ferror(s->out))
		return fail("cannot write %s: %m", s->run->data.path);
	return 0;
}

static void obey_engine(const struct sampler *s)
{
	const struct commands commands = control_read(&s->run->control);

	if (commands.count)
		counters_enable(&s->counters, commands.enable);
	control_acknowledge(&s->run->control, commands);
}

static int sample_to_the_end(struct sampler *s)
{
	struct d8_run *run = s->run;
	int status = supervisor_watch(&run->sv, run->control.command[0]);

	for (size_t i = 0; !status && i < s->counters.rings.count; i++)
		status = supervisor_watch(&run->sv,
					  s->counters.rings.list[i].fd);
	while (!status && run->workload.running) {
		const struct event ev = supervisor_next(&run->sv, NO_DEADLINE);

		if (ev.kind == EVENT_STOP_REQUEST)
			child_pass_on(&run->workload, &ev);
		else if (ev.kind == EVENT_READABLE &&
			 ev.fd == run->control.command[0])
			obey_engine(s);
		else if (ev.kind == EVENT_READABLE)
			status = drain(s);
	}
	for (size_t i = 0; i < s->counters.rings.count; i++)
		supervisor_unwatch(&run->sv, s->counters.rings.list[i].fd);
	counters_enable(&s->counters, false);
	return status;
}

static int record_held(struct sampler *s)
{
	struct d8_run *run = s->run;

	if (counters_open(&s->counters, &run->settings, run->workload.pid))
		return workload_cancel(run);
	write_preamble(s);
	append_kernel(s);
	if (drain(s) || supervisor_stopping(&run->sv))
		return workload_cancel(run);

	const int status = workload_release(run) || sample_to_the_end(s);

	workload_finish(run);
	if (status)
		return status;
	append_losses(s);
	if (drain(s))
		return STATUS_FAILURE;
	rewind(s->out);
	write_preamble(s);
	return fflush(s->out) ? fail("cannot write %s: %m", run->data.path) : 0;
}

int sampler_record(struct d8_run *run)
{
	struct sampler s = { run, .out = run->data.stream };
	const int status = workload_hold(run) || record_held(&s);

	counters_close(&s.counters);
	return status;
}
