#include "cmd/gil-trace/probe/probes.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/gil-trace/cpython/procfs.h"
#include "lib/base/clock.h"
#include "lib/proc/process.h"

/* The bit of remove_on_exec, a field that older kernel headers lack. */
#define REMOVE_ON_EXEC (UINT64_C(1) << 36)

enum {
	SCANS_MAX = 8,
};

/* A uprobe that we have defined in tracefs. */
struct definition {
	struct definition *next;
	uint64_t device, inode, offset, id;
	int bpf_event; /* the event that has the BPF program, or -1 */
};

/* When switching between a task and its clone, the kernel swaps their inherited
 * events, and it then removes a uprobe when the wrong task exits. A pin is one
 * extra event that is not inherited, which stops the swapping. From Linux 6.12
 * on, PERF_SAMPLE_READ has the same effect and no pins are needed.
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
	struct perf_event_attr attr = probes->method == METHOD_FUTEX
					      ? rings_attr_for_switches()
					      : rings_attr_for_tasks();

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

bool probes_open(struct probes *probes, enum method method,
		 struct problem *problem)
{
	*probes = (struct probes){ .method = method };
	if (!(method == METHOD_UPROBE  ? tracefs_open(&probes->tracefs, problem)
	      : method == METHOD_FUTEX ? probes_check_futex(problem)
				       : probes_check_breakpoints(problem)))
		return false;
	if (!rings_open(&probes->rings))
		return method_failed(problem, method, errno);

	struct perf_event_attr attr = attr_for_tasks(probes);

	probes->rings.samples_are_switches = method == METHOD_FUTEX;
	if (method == METHOD_UPROBE)
		bpf_ring_open(&probes->rings.bpf);
	probes->needs_pins = method == METHOD_UPROBE && !is_accepted(&attr);
	attr = rings_attr_for_tasks();
	set_remove_on_exec(&attr);
	probes->lacks_remove_on_exec = !is_accepted(&attr);
	return true;
}

static void close_events(struct probe_set *set)
{
	for (size_t i = 0; i < set->fds.count; i++)
		close(set->fds.list[i]);
	free(set->fds.list);
	*set = (struct probe_set){ 0 };
}

struct probe_set *probe_set_share(struct probe_set *set)
{
	if (set)
		set->users++;
	return set;
}

void probe_set_release(struct probe_set *set)
{
	if (!set || --set->users)
		return;
	close_events(set);
	free(set);
}

void probes_close(struct probes *probes)
{
	probe_set_release(probes->trial);
	close_events(&probes->tasks);
	while (probes->pins)
		probes_note_task(probes, probes->pins->tid, false);
	for (struct definition *first; (first = probes->definitions);
	     free(first)) {
		probes->definitions = first->next;
		if (first->bpf_event >= 0)
			close(first->bpf_event);
	}
	rings_close(&probes->rings);
	tracefs_close(&probes->tracefs);
}

/*
 * An inherited event can write to a ring only if it is bound to one processor.
 * Returns false and errno on failure; a thread that has exited is no failure.
 */
static bool add_thread(struct probes *probes, struct probe_set *set,
		       const struct perf_event_attr *attr, pid_t tid)
{
	const struct rings *rings = &probes->rings;

	if (!array_reserve(&set->fds, rings->count))
		return false;
	for (size_t i = 0; i < rings->count; i++) {
		int fd = ring_add_event(&rings->set.list[i], attr, tid);

		if (fd < 0)
			return errno == ESRCH;
		set->fds.list[set->fds.count++] = fd;
	}
	return true;
}

/*
 * Threads may start while we work, so list them again until none is new. A new
 * thread may have inherited the events already. It then reports each call
 * twice, which the analysis tolerates, or has no debug register left (ENOSPC),
 * which does not matter.
 */
static bool add_process(struct probes *probes, struct probe_set *set,
			const struct perf_event_attr *attrs, size_t count,
			pid_t pid, struct problem *problem)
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
				good = add_thread(probes, set, &attrs[i],
						  tids.list[done]) ||
				       (scan && errno == ENOSPC);
		}
	}
	if (!good)
		method_failed(problem, probes->method, errno);
	else if (!done)
		problem_set(problem, "check that it is still running",
			    "cannot list the threads of process %d", pid);
	pids_free(&tids);
	return good && done;
}

bool probes_follow(struct probes *probes, pid_t pid, struct problem *problem)
{
	const struct perf_event_attr attr = attr_for_tasks(probes);

	return add_process(probes, &probes->tasks, &attr, 1, pid, problem);
}

/*
 * A BPF program runs for every hit of a uprobe, whichever event it is attached
 * to. That event must not be inherited, so the program gets one of its own.
 */
static int open_bpf_event(const struct probes *probes, uint64_t id,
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
					  open_bpf_event(probes, id, call,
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
		/* Breakpoints left after an exec would occupy the debug
		 * registers. */
		if (!probes->lacks_remove_on_exec)
			set_remove_on_exec(attr);
		return true;
	}
	*attr = rings_attr_for_call(call, site->machine);
	attr->type = PERF_TYPE_TRACEPOINT;
	attr->config = define_once(probes, site, call);
	return attr->config;
}

struct probe_set *probes_attach(struct probes *probes, pid_t pid,
				const struct site *site,
				struct problem *problem)
{
	struct probe_set *set = calloc(1, sizeof *set);
	struct perf_event_attr attrs[CALLS];
	bool good = set;

	for (enum call call = 0; good && call < CALLS; call++)
		good = describe_probe(probes, site, call, &attrs[call]);
	if (!good) {
		method_failed(problem, probes->method, errno);
		free(set);
		return NULL;
	}
	*set = (struct probe_set){ .users = 1,
				   .device = site->device,
				   .inode = site->inode };
	if (!add_process(probes, set, attrs, CALLS, pid, problem)) {
		probe_set_release(set);
		return NULL;
	}
	set->since = clock_now();
	return set;
}

bool probes_check_breakpoints(struct problem *problem)
{
	const struct perf_event_attr attr = attr_for_breakpoint(
		CALL_SIGNAL, OWN_MACHINE,
		(uintptr_t)probes_check_breakpoints & ~(uintptr_t)3);

	/*
	 * The kernel takes a 64-bit address from a 32-bit caller for its own.
	 */
	if (sizeof(void *) < sizeof(uint64_t))
		return method_unavailable(problem, METHOD_BREAKPOINT,
					  "use the 64-bit profbox",
					  "this profbox is a 32-bit program");
	return is_accepted(&attr) ||
	       method_failed(problem, METHOD_BREAKPOINT, errno);
}

bool probes_check_futex(struct problem *problem)
{
	const struct perf_event_attr attr = rings_attr_for_switches();

	return is_accepted(&attr) ||
	       method_failed(problem, METHOD_FUTEX, errno);
}
