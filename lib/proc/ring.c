#include "lib/proc/ring.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	/* At 10 MB a second, the largest ring lasts 0.4 s. */
	RING_MAX = 4 << 20,
	RING_MIN = 64 << 10,
	ALL_RINGS = 8 << 20,
	CPUS_MAX = 4096,
	CPU_SETS = CPUS_MAX / (CHAR_BIT * sizeof(cpu_set_t)),
	CPU_SETS_SIZE = CPU_SETS * sizeof(cpu_set_t),
};

int perf_event_open(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, tid, cpu, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

struct perf_event_attr ring_idle_attr(void)
{
	return (struct perf_event_attr){
		.size = PERF_ATTR_SIZE_VER5,
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

int ring_add_event(const struct ring *ring, const struct perf_event_attr *attr,
		   pid_t tid)
{
	int fd = perf_event_open(attr, tid, ring->cpu);

	if (fd < 0 || !ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return fd;
	close(fd);
	return -1;
}

static bool map_ring(struct ring *ring, size_t size)
{
	const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
	void *page = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE,
			  MAP_SHARED, ring->fd, 0);

	if (page == MAP_FAILED)
		return false;
	ring->page = page;
	ring->data = (char *)page + page_size;
	ring->size = size;
	return true;
}

static void unmap_rings(ring_set *rings)
{
	for (size_t i = 0; i < rings->count; i++) {
		struct ring *ring = &rings->list[i];

		if (ring->page)
			munmap(ring->page,
			       (size_t)sysconf(_SC_PAGESIZE) + ring->size);
		ring->page = NULL;
	}
}

/*
 * The processors that are online, or all of them if there is no /sys. lxcfs
 * renumbers that list, so the processors that we may run on are added.
 */
static void find_online_cpus(cpu_set_t online[CPU_SETS])
{
	char text[4096];
	const char *at = text;
	uint64_t first, last;

	if (!file_read("/sys/devices/system/cpu/online", text, sizeof text)) {
		memset(online, 0xff, CPU_SETS_SIZE);
		return;
	}
	CPU_ZERO_S(CPU_SETS_SIZE, online);
	sched_getaffinity(0, CPU_SETS_SIZE, online);
	/* The list reads like "0-3,8". */
	for (; scan_number(&at, CPUS_MAX - 1, &first); at += *at == ',') {
		last = first;
		if (*at == '-') {
			at++;
			scan_number(&at, CPUS_MAX - 1, &last);
		}
		for (size_t cpu = (size_t)first; cpu <= last; cpu++)
			CPU_SET_S(cpu, CPU_SETS_SIZE, online);
	}
}

/* Each ring belongs to an idle event on ourselves, which outlives any target.
 */
static bool open_owners(ring_set *rings)
{
	const struct perf_event_attr attr = ring_idle_attr();
	cpu_set_t online[CPU_SETS];

	find_online_cpus(online);
	for (size_t cpu = 0; cpu < CPUS_MAX; cpu++) {
		if (!CPU_ISSET_S(cpu, CPU_SETS_SIZE, online))
			continue;

		int fd = perf_event_open(&attr, 0, (int)cpu);

		/* ENODEV is an offline processor; EINVAL is past the last one.
		 */
		if (fd < 0 && errno != ENODEV)
			return errno == EINVAL && rings->count;
		if (fd >= 0 &&
		    !array_push(rings, (struct ring){ (int)cpu, fd })) {
			close(fd);
			return false;
		}
	}
	return rings->count;
}

/* Phones turn processors on and off, and a ring cannot be added afterwards. */
static void warn_of_new_cpus(const ring_set *rings)
{
	cpu_set_t online[CPU_SETS];

	find_online_cpus(online);
	if (CPU_COUNT_S(CPU_SETS_SIZE, online) == CPUS_MAX)
		return;
	for (size_t i = 0; i < rings->count; i++)
		CPU_CLR_S((size_t)rings->list[i].cpu, CPU_SETS_SIZE, online);
	if (CPU_COUNT_S(CPU_SETS_SIZE, online))
		warning_partial(
			"processors that came online during the run were not recorded: %d",
			CPU_COUNT_S(CPU_SETS_SIZE, online));
}

void ring_raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

bool ring_open_all(ring_set *rings)
{
	size_t size = RING_MAX;

	*rings = (ring_set){ 0 };
	if (!open_owners(rings))
		return false;
	while (size > RING_MIN && size * rings->count > ALL_RINGS)
		size /= 2;
	/* Halve the rings until all of them fit in the user's locked-memory
	 * limit. */
	for (; size >= RING_MIN; size /= 2) {
		size_t i = 0;

		while (i < rings->count && map_ring(&rings->list[i], size))
			i++;
		if (i == rings->count)
			return true;
		unmap_rings(rings);
	}
	return false;
}

void ring_close_all(ring_set *rings)
{
	if (rings->count && rings->list[0].page)
		warn_of_new_cpus(rings);
	unmap_rings(rings);
	for (size_t i = 0; i < rings->count; i++)
		close(rings->list[i].fd);
	free(rings->list);
	*rings = (ring_set){ 0 };
}

void ring_acquire(struct ring *ring)
{
	ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

void ring_release(const struct ring *ring)
{
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}
