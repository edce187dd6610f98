#include "lib/ring.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	/* At 10 MB a second, the largest ring lasts 0.4 s. */
	RING_MAX = 4 << 20,
	RING_MIN = 64 << 10,
	ALL_RINGS = 8 << 20,
	CPUS_MAX = 4096,
	CPU_GAP_MAX = 256, /* processors in a row that may be offline */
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

/* Each belongs to an idle event on ourselves, which no target can outlive. */
static bool open_owners(ring_set *rings)
{
	const struct perf_event_attr attr = ring_idle_attr();

	for (int cpu = 0, gap = 0; cpu < CPUS_MAX && gap < CPU_GAP_MAX; cpu++) {
		int fd = perf_event_open(&attr, 0, cpu);

		/* EINVAL is past the last that is possible. */
		if (fd < 0 && errno != ENODEV)
			return errno == EINVAL && rings->count;
		gap = fd < 0 ? gap + 1 : 0;
		if (fd >= 0 && !array_push(rings, (struct ring){ cpu, fd })) {
			close(fd);
			return false;
		}
	}
	return rings->count;
}

bool ring_open_all(ring_set *rings)
{
	size_t size = RING_MAX;

	*rings = (ring_set){ 0 };
	if (!open_owners(rings))
		return false;
	while (size > RING_MIN && size * rings->count > ALL_RINGS)
		size /= 2;
	/* An ordinary user may lock only so much, and each needs its share. */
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
