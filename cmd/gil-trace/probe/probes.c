#include "cmd/gil-trace/probe/probes.h"

#include <errno.h>

#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/gil-trace/cpython/procfs.h"
#include "lib/base/clock.h"
#include "lib/proc/process.h"

/* By number, since the headers of older kernels lack its name. */
#define REMOVE_ON_EXEC (UINT64_C(1) << 36)

enum {
	SCANS_MAX = 8,
};

const char *const method_names[METHODS] = { "uprobe", "breakpoint", "sample" };

struct definition {
	struct definition *next;
	uint64_t device, inode, offset, id;
	int short_cut; /* the event that has the BPF program, or -1 */
};

/*
 * The kernel swaps the events of a task and its clone where it can, and then
 * drops a uprobe when the wrong one of them exits. An event that is not
 * inherited makes a task no clone. From Linux 6.12 on, so does a flag.
 */
struct pin {
	struct pin *next;
	pid_t tid;
	int fd;
};

void probes_note_task(struct probes *probes, pid_t tid, bool started)
{
	struct pin **link = &probes->pins, *pin;

	if (!probes->needs_pins)
		return;
	while (*link && (*link)->tid != tid)
		link = &(*link)->next;
	if (!started && (pin = *link)) {
		*link = pin->next;
		close(pin->fd);
		free(pin);
	} else if (started && !*link && (pin = malloc(sizeof *pin))) {
		struct perf_event_attr attr = rings_attr_for_tasks();

		attr.inherit = attr.task = attr.mmap = attr.comm = 0;
		*pin = (struct pin){ NULL, tid,
				     perf_event_open(&attr, tid, -1) };
		if (pin->fd >= 0)
			*link = pin;
		else
			free(pin);
	}
}

static bool is_accepted(const struct perf_event_attr *attr)
{
	int fd = perf_event_open(attr, 0, -1);

	return fd >= 0 && !close(fd);
}

static struct perf_event_attr attr_for_tasks(const struct probes *probes)
{
	struct perf_event_attr attr = rings_attr_for_tasks();

	if (probes->method == METHOD_UPROBE && !probes->needs_pins)
		attr.sample_type |= PERF_SAMPLE_READ;
	return attr;
}

static void set_remove_on_exec(struct perf_event_attr *attr)
{
	/* The flags are bit-fields in the word after read_format. */
	char *place = (char *)attr +
		      offsetof(struct perf_event_attr, read_format) +
		      sizeof attr->read_format;
	uint64_t flags;

	memcpy(&flags, place, sizeof flags);
	flags |= REMOVE_ON_EXEC;
	memcpy(place, &flags, sizeof flags);
}

bool probes_open(struct probes *probes, enum method method)
{
	*probes = (struct probes){ .method = method };
	if (!(method == METHOD_UPROBE ? tracefs_open(&probes->tracefs)
				      : probes_can_break()) ||
	    !rings_open(&probes->rings))
		return false;

	struct perf_event_attr attr = attr_for_tasks(probes);

	if (method == METHOD_UPROBE)
		bpf_ring_open(&probes->rings.bpf);
	probes->needs_pins = method == METHOD_UPROBE && !is_accepted(&attr);
	attr = rings_attr_for_tasks();
	set_remove_on_exec(&attr);
	probes->lacks_remove_on_exec = !is_accepted(&attr);
	return true;
}

static void close_events(struct events *events)
{
	while (events->count)
		close(events->fds[--events->count]);
	free(events->fds);
	events->fds = NULL;
}

void events_release(struct events *events)
{
	if (!events || --events->users)
		return;
	close_events(events);
	free(events);
}

void probes_close(struct probes *probes)
{
	close_events(&probes->tasks);
	while (probes->pins)
		probes_note_task(probes, probes->pins->tid, false);
	for (struct definition *first; (first = probes->definitions);
	     free(first)) {
		probes->definitions = first->next;
		if (first->short_cut >= 0)
			close(first->short_cut);
	}
	rings_close(&probes->rings);
	tracefs_close(&probes->tracefs);
}

/* An inherited event has to be bound to a processor to have a ring. */
static bool add_thread(struct probes *probes, struct events *events,
		       const struct perf_event_attr *attr, pid_t tid)
{
	const struct rings *rings = &probes->rings;
	int *fds = realloc(events->fds,
			   (events->count + rings->count) * sizeof *fds);

	if (!fds)
		return false;
	events->fds = fds;
	for (size_t i = 0; i < rings->count; i++) {
		int fd = ring_add_event(&rings->set.list[i], attr, tid);

		if (fd < 0)
			return errno == ESRCH;
		fds[events->count++] = fd;
	}
	return true;
}

/*
 * Threads are born while we work, so look again until there are no new ones.
 * Some then have each event twice, which the ledger puts up with. They may
 * also have no breakpoints to spare, and need none.
 */
static bool add_process(struct probes *probes, struct events *events,
			const struct perf_event_attr *attrs, size_t count,
			pid_t pid)
{
	struct pids tids = { 0 };
	size_t done = 0;
	bool good = true;

	for (int scan = 0; good && scan < SCANS_MAX; scan++) {
		process_list_threads(pid, &tids);
		if (done == tids.count)
			break;
		for (; good && done < tids.count; done++) {
			probes_note_task(probes, tids.list[done], true);
			for (size_t i = 0; good && i < count; i++)
				good = add_thread(probes, events, &attrs[i],
						  tids.list[done]) ||
				       (scan && errno == ENOSPC);
		}
	}
	pids_free(&tids);
	if (good && !done)
		errno = ESRCH;
	return good && done;
}

bool probes_follow(struct probes *probes, pid_t pid)
{
	const struct perf_event_attr attr = attr_for_tasks(probes);

	return add_process(probes, &probes->tasks, &attr, 1, pid);
}

/* The program serves the whole probe, but must not be on an inherited event. */
static int open_short_cut(const struct probes *probes, uint64_t id,
			  enum call call, uint16_t machine)
{
	const struct perf_event_attr attr = { .size = PERF_ATTR_SIZE_VER0,
					      .type = PERF_TYPE_TRACEPOINT,
					      .config = id };
	int fd = probes->rings.bpf.fd ? perf_event_open(&attr, 0, -1) : -1;

	if (fd < 0 || bpf_ring_attach(&probes->rings.bpf, fd, call, machine))
		return fd;
	close(fd);
	return -1;
}

static uint64_t define_once(struct probes *probes, const struct site *site,
			    enum call call)
{
	struct definition *d = probes->definitions;

	while (d && (d->device != site->device || d->inode != site->inode ||
		     d->offset != site->offsets[call]))
		d = d->next;
	if (d)
		return d->id;

	const uint64_t id =
		tracefs_define(&probes->tracefs, site->fd, site->offsets[call]);

	if (id && (d = malloc(sizeof *d))) {
		*d = (struct definition){ probes->definitions,
					  site->device,
					  site->inode,
					  site->offsets[call],
					  id,
					  open_short_cut(probes, id, call,
							 site->machine) };
		probes->definitions = d;
	}
	return id;
}

static struct perf_event_attr
attr_for_breakpoint(enum call call, uint16_t machine, uint64_t address)
{
	struct perf_event_attr attr = rings_attr_for_call(call, machine);

	attr.type = PERF_TYPE_BREAKPOINT;
	attr.config = 0;
	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_addr = address;
	attr.bp_len = machine == EM_X86_64 ? HW_BREAKPOINT_LEN_8
					   : HW_BREAKPOINT_LEN_4;
	return attr;
}

static bool describe_probe(struct probes *probes, const struct site *site,
			   enum call call, struct perf_event_attr *attr)
{
	if (probes->method == METHOD_BREAKPOINT) {
		*attr = attr_for_breakpoint(call, site->machine,
					    site->addresses[call]);
		/* Or they would use up the few that the next program needs. */
		if (!probes->lacks_remove_on_exec)
			set_remove_on_exec(attr);
		return true;
	}
	*attr = rings_attr_for_call(call, site->machine);
	attr->type = PERF_TYPE_TRACEPOINT;
	attr->config = define_once(probes, site, call);
	return attr->config;
}

struct events *probes_attach(struct probes *probes, pid_t pid,
			     const struct site *site)
{
	struct events *events = malloc(sizeof *events);
	struct perf_event_attr attrs[CALLS];
	bool good = true;

	if (!events)
		return NULL;
	*events = (struct events){ .users = 1,
				   .device = site->device,
				   .inode = site->inode };
	for (enum call call = 0; good && call < CALLS; call++)
		good = describe_probe(probes, site, call, &attrs[call]);
	if (good && add_process(probes, events, attrs, CALLS, pid)) {
		events->since = clock_now();
		return events;
	}

	const int error = errno;

	events_release(events);
	errno = error;
	return NULL;
}

bool probes_can_break(void)
{
	const struct perf_event_attr attr = attr_for_breakpoint(
		CALL_SIGNAL, OWN_MACHINE,
		(uintptr_t)probes_can_break & ~(uintptr_t)3);

	/* To a 32-bit caller, the kernel takes a 64-bit address for its own. */
	errno = EOVERFLOW;
	return sizeof(void *) == sizeof(uint64_t) && is_accepted(&attr);
}
