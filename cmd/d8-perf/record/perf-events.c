#include "cmd/d8-perf/record/perf-events.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/read/event-names.h"
#include "cmd/d8-perf/record/rate.h"
#include "lib/base/message.h"
#include "lib/proc/process.h"

#define MAX_SAMPLE_RATE "kernel/perf_event_max_sample_rate"

enum {
	FORMAT_LOST = 1 << 4,
	USUAL_MAX_FREQUENCY = 100000,
};

static uint64_t read_max_frequency(void)
{
	return (uint64_t)sysctl_read(MAX_SAMPLE_RATE, USUAL_MAX_FREQUENCY);
}

/* The rate depends on the event, so set it again when the event changes. */
static void set_rate(struct perf_event_attr *attr, struct rate request)
{
	const struct rate rate = rate_choose(request, event_is_clock(attr));
	const uint64_t top = read_max_frequency();

	attr->freq = !rate.count;
	attr->sample_period = rate.count	 ? rate.count
			      : rate.hertz < top ? rate.hertz
						 : top;
}

static void warn_of_lower_rate(const struct perf_event_attr *attr,
			       struct rate request)
{
	const uint64_t top = read_max_frequency();

	if (rate_choose(request, event_is_clock(attr)).hertz <= top) {
		if (event_is_clock(attr))
			rate_warn_of_limit(request);
	} else if (request.hertz != HERTZ_MAX) {
		warning("kernel.perf_event_max_sample_rate allows only %" PRIu64
			" samples a second",
			top);
	}
}

static bool names_event(const struct sampling_settings *settings)
{
	return settings->event && *settings->event;
}

static struct perf_event_attr
make_preferred_attr(const struct sampling_settings *settings)
{
	struct perf_event_attr attr = ring_idle_attr();
	const int64_t depth = sysctl_read("kernel/perf_event_max_stack", 0);

	event_parse(names_event(settings) ? settings->event : "cycles", &attr);
	attr.sample_type |=
		PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_PERIOD;
	set_rate(&attr, rate_requested(settings));
	/*
	 * With PERF_SAMPLE_PERIOD, the kernel ignores --count for a software
	 * event that is not a clock.
	 */
	if (!attr.freq && attr.type == PERF_TYPE_SOFTWARE &&
	    !event_is_clock(&attr))
		attr.sample_type &= ~(uint64_t)PERF_SAMPLE_PERIOD;
	attr.sample_max_stack = depth > UINT16_MAX ? 0 : (uint16_t)depth;
	attr.exclude_callchain_kernel = attr.exclude_kernel;
	attr.exclude_hv = 0;
	attr.read_format = FORMAT_LOST;
	attr.context_switch = 1; /* shows when the event loop goes idle */
	attr.inherit = !settings->no_inherit;
	attr.enable_on_exec = !settings->scoped;
	attr.disabled = attr.sample_id_all = attr.build_id = 1;
	return attr;
}

struct perf_event_attr perf_events_describe(const struct perf_events *events)
{
	struct perf_event_attr attr = events->attr;

	attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
	return attr;
}

/* The tracker records mappings and forks even while sampling is disabled. */
static struct perf_event_attr make_tracker(const struct perf_events *events)
{
	struct perf_event_attr attr = perf_events_describe(events);

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.freq = 0;
	attr.sample_period = attr.enable_on_exec = 1;
	return attr;
}

static void close_events(struct perf_events *events)
{
	while (events->fds.count)
		close(events->fds.list[--events->fds.count]);
}

/* Returns 0, or the errno of the failure. */
static int open_events(struct perf_events *events, pid_t pid)
{
	const size_t per_ring = events->events_per_ring;
	struct perf_event_attr attrs[] = {
		per_ring > 1 ? events->attr : perf_events_describe(events),
		make_tracker(events),
	};

	/* If there is a tracker, it alone records the context switches. */
	attrs[0].context_switch &= per_ring == 1;
	close_events(events);
	for (size_t i = 0; i < per_ring * events->rings.count; i++) {
		const int fd = ring_add_event(&events->rings.list[i / per_ring],
					      &attrs[i % per_ring], pid);

		if (fd < 0)
			return errno;
		events->fds.list[events->fds.count++] = fd;
	}
	return 0;
}

static bool is_permission_error(int error)
{
	return error == EACCES || error == EPERM;
}

/*
 * After a failed open, give up one feature so that the open can be retried. An
 * older kernel returns EINVAL without saying which feature it lacks. Returns
 * false if there is nothing left to give up.
 */
static bool fall_back(struct perf_event_attr *attr, int error,
		      const struct sampling_settings *settings)
{
	if (is_permission_error(error) && !attr->exclude_kernel &&
	    !attr->exclude_user) {
		attr->exclude_kernel = attr->exclude_callchain_kernel = 1;
		attr->exclude_hv = 1;
	} else if (error == EINVAL && attr->read_format) {
		attr->read_format = 0;
	} else if (error == EINVAL && attr->build_id) {
		attr->build_id = 0;
	} else if (error == EINVAL && attr->sample_max_stack) {
		attr->sample_max_stack = 0;
	} else if (error == EINVAL && attr->context_switch) {
		attr->context_switch = 0;
	} else if (!names_event(settings) && attr->type == PERF_TYPE_HARDWARE) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_CPU_CLOCK;
		set_rate(attr, rate_requested(settings));
	} else if (error == EINVAL && attr->freq && attr->sample_freq > 1 &&
		   !sysctl_read(MAX_SAMPLE_RATE, 0)) {
		attr->sample_freq /= 2;
	} else {
		return false;
	}
	return true;
}

static int fail_for_descriptors(void)
{
	return fail(
		"the sampler needs up to three open files for each processor, which the hard limit does not allow; raise ulimit -Hn");
}

static int fail_to_open(const struct perf_events *events, int error)
{
	struct problem problem;

	if (error == EMFILE)
		return fail_for_descriptors();
	if (!may_sample(&problem))
		return problem_fail(&problem);
	if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
		return fail(
			"this machine cannot sample %s; leave out --event to sample cpu-clock",
			event_name(&events->attr));
	return fail("cannot sample %s: %s%s", event_name(&events->attr),
		    strerror(error),
		    is_permission_error(error) ? "; run as root" : "");
}

int perf_events_open(struct perf_events *events,
		     const struct sampling_settings *settings, pid_t pid)
{
	struct problem problem;
	int error;

	*events = (struct perf_events){ make_preferred_attr(settings),
					.events_per_ring =
						settings->scoped ? 2 : 1 };
	ring_raise_descriptor_limit();
	if (!ring_open_all(&events->rings)) {
		error = errno;
		if (error == EMFILE)
			return fail_for_descriptors();
		return !may_sample(&problem)
			       ? problem_fail(&problem)
			       : fail("cannot set up the buffers for samples: %s; try a higher ulimit -l",
				      strerror(error));
	}
	if (!array_reserve(&events->fds,
			   events->events_per_ring * events->rings.count))
		return fail_memory();
	while ((error = open_events(events, pid)))
		if (!fall_back(&events->attr, error, settings))
			return fail_to_open(events, error);
	warn_of_lower_rate(&events->attr, rate_requested(settings));
	return 0;
}

int perf_events_add_thread(struct perf_events *events, pid_t tid)
{
	const struct perf_event_attr attr = perf_events_describe(events);

	if (!array_reserve(&events->fds, events->rings.count))
		return fail_memory();
	for (size_t i = 0; i < events->rings.count; i++) {
		const int fd =
			ring_add_event(&events->rings.list[i], &attr, tid);

		if (fd < 0)
			return errno == ESRCH ? 0 : fail_to_open(events, errno);
		events->fds.list[events->fds.count++] = fd;
	}
	return 0;
}

void perf_events_close(struct perf_events *events)
{
	close_events(events);
	free(events->fds.list);
	ring_close_all(&events->rings);
}

void perf_events_enable(const struct perf_events *events, bool enable)
{
	for (size_t i = 0; i < events->fds.count; i += events->events_per_ring)
		ioctl(events->fds.list[i],
		      enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
		      0);
}

uint64_t perf_events_count_lost(const struct perf_events *events)
{
	uint64_t lost = 0, values[2];

	for (size_t i = 0; i < events->fds.count; i++)
		if (read(events->fds.list[i], values, sizeof values) ==
		    sizeof values)
			lost += values[1];
	return lost;
}
