#include "cmd/gil-trace/rings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/clock.h"

enum {
	/* At 200,000 events a second, the largest ring lasts 0.4 s. */
	RING_MAX = 4 << 20,
	RING_MIN = 64 << 10,
	ALL_RINGS = 8 << 20,
	CPUS_MAX = 4096,
	CPU_GAP_MAX = 256, /* processors in a row that may be offline */
	REGISTER_DI = 5,
	REGISTER_X0 = 0,
};

/* A sample, in words: header, ids, time, [processor,] ABI, register. */
enum {
	SAMPLE_TIME = 2,
	SIGNAL_SAMPLE_WORDS = 5,
};

union raw {
	struct perf_event_header header;
	uint64_t words[80];
	struct {
		struct perf_event_header header;
		uint32_t pid, parent, tid;
	} task;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, size, offset;
		char path[512];
	} map; /* a sample and an exec begin alike */
};

int perf_event_open(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, tid, cpu, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

static struct perf_event_attr plain_attr(void)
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

struct perf_event_attr rings_attr_for_call(enum call call, uint16_t machine)
{
	struct perf_event_attr attr = plain_attr();

	attr.inherit = 1;
	attr.sample_period = 1;
	attr.sample_regs_user =
		1U << (machine == EM_X86_64 ? REGISTER_DI : REGISTER_X0);
	/* A field that we have no use for: the size then says which call it is.
	 */
	attr.sample_type |= PERF_SAMPLE_REGS_USER |
			    (call == CALL_WAIT ? PERF_SAMPLE_CPU : 0);
	return attr;
}

struct perf_event_attr rings_attr_for_tasks(void)
{
	struct perf_event_attr attr = plain_attr();

	attr.inherit = attr.task = attr.mmap = attr.comm = attr.comm_exec =
		attr.sample_id_all = 1;
	return attr;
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

/* An ordinary user may lock only so much. */
static bool map_ring(struct ring *ring, size_t size)
{
	const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);

	for (ring->size = size; ring->size >= RING_MIN; ring->size /= 2) {
		void *page =
			mmap(NULL, page_size + ring->size,
			     PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);

		if (page != MAP_FAILED) {
			ring->page = page;
			return true;
		}
	}
	return false;
}

/* Each belongs to an idle event on ourselves, which no target can outlive. */
static bool open_owners(struct rings *rings)
{
	const struct perf_event_attr attr = plain_attr();

	for (int cpu = 0, gap = 0; cpu < CPUS_MAX && gap < CPU_GAP_MAX; cpu++) {
		int fd = perf_event_open(&attr, 0, cpu);

		/* EINVAL is past the last that is possible. */
		if (fd < 0 && errno != ENODEV)
			return errno == EINVAL && rings->count;
		gap = fd < 0 ? gap + 1 : 0;
		if (fd < 0)
			continue;

		struct ring *list =
			realloc(rings->list, (rings->count + 1) * sizeof *list);

		if (!list) {
			close(fd);
			return false;
		}
		list[rings->count++] = (struct ring){ .cpu = cpu, .fd = fd };
		rings->list = list;
	}
	return rings->count;
}

bool rings_open(struct rings *rings)
{
	size_t size = RING_MAX;

	*rings = (struct rings){ 0 };
	if (!open_owners(rings))
		return false;
	while (size > RING_MIN && size * rings->count > ALL_RINGS)
		size /= 2;
	for (size_t i = 0; i < rings->count; i++)
		if (!map_ring(&rings->list[i], size))
			return false;
	return true;
}

void rings_close(struct rings *rings)
{
	for (size_t i = 0; i < rings->count; i++) {
		const struct ring *ring = &rings->list[i];

		if (ring->page)
			munmap(ring->page,
			       (size_t)sysconf(_SC_PAGESIZE) + ring->size);
		close(ring->fd);
	}
	bpf_ring_close(&rings->bpf);
	free(rings->list);
	*rings = (struct rings){ 0 };
}

/* Records are whole words, so a word never wraps. */
static uint64_t word_at(const struct ring *ring, size_t index)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	uint64_t word;

	memcpy(&word, data + ((ring->tail + 8 * index) & (ring->size - 1)),
	       sizeof word);
	return word;
}

static void find_next_time(struct ring *ring)
{
	if (ring->tail == ring->head) {
		ring->next_time = NO_DEADLINE;
		return;
	}

	union raw raw;

	raw.words[0] = word_at(ring, 0);
	if (raw.header.type == PERF_RECORD_SAMPLE)
		ring->next_time = (int64_t)word_at(ring, SAMPLE_TIME);
	else if (raw.header.type == PERF_RECORD_LOST)
		ring->next_time = 0;
	else
		ring->next_time =
			(int64_t)word_at(ring, raw.header.size / 8U - 1);
}

static bool decode(const union raw *raw, struct record *record,
		   struct mapping *mapping)
{
	const size_t words = raw->header.size / 8U;

	record->pid = (pid_t)raw->map.pid;
	record->tid = (pid_t)raw->map.tid;
	switch (raw->header.type) {
	case PERF_RECORD_SAMPLE:
		record->kind = RECORD_CALL;
		record->call =
			words == SIGNAL_SAMPLE_WORDS ? CALL_SIGNAL : CALL_WAIT;
		record->number = raw->words[words - 1];
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->kind = raw->header.type == PERF_RECORD_FORK
				       ? RECORD_FORK
				       : RECORD_EXIT;
		record->parent = (pid_t)raw->task.parent;
		record->tid = (pid_t)raw->task.tid;
		return true;
	case PERF_RECORD_COMM:
		record->kind = RECORD_EXEC;
		return raw->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	case PERF_RECORD_MMAP:
		record->kind = RECORD_MAP;
		record->mapping = mapping;
		*mapping = (struct mapping){ raw->map.start,
					     raw->map.start + raw->map.size,
					     raw->map.offset };
		snprintf(mapping->path, sizeof mapping->path, "%.511s",
			 raw->map.path);
		return true;
	case PERF_RECORD_LOST:
		record->kind = RECORD_LOST;
		record->number = raw->words[2];
		return true;
	default:
		return false;
	}
}

static bool pop_record(struct ring *ring, struct record *record,
		       struct mapping *mapping)
{
	union raw raw;

	*record = (struct record){ .time = ring->next_time };
	raw.words[0] = word_at(ring, 0);
	for (size_t i = 1; i < raw.header.size / 8U && i < LENGTH(raw.words);
	     i++)
		raw.words[i] = word_at(ring, i);
	ring->was_full &= raw.header.type != PERF_RECORD_LOST;
	ring->tail += raw.header.size;
	find_next_time(ring);
	return decode(&raw, record, mapping);
}

static struct record decode_note(const struct bpf_note *note)
{
	return (struct record){
		.kind = RECORD_CALL,
		.time = note->time,
		.pid = (pid_t)note->pid,
		.tid = (pid_t)note->tid,
		.call = note->address & 1 ? CALL_WAIT : CALL_SIGNAL,
		.number = note->address & ~UINT64_C(1),
	};
}

static struct ring *find_oldest(const struct rings *rings)
{
	struct ring *oldest = rings->list;

	for (size_t i = 1; i < rings->count; i++)
		if (rings->list[i].next_time < oldest->next_time)
			oldest = &rings->list[i];
	return oldest;
}

/*
 * The kernel's heads are read after the instant, so whatever caused a record
 * that we hand over is there too.
 */
void rings_drain(struct rings *rings, int64_t until,
		 void (*take)(void *context, const struct record *),
		 void *context)
{
	struct mapping mapping;
	struct record record;
	bool busy = !rings->count;

	for (size_t i = 0; i < rings->count; i++) {
		struct ring *ring = &rings->list[i];

		ring->head = __atomic_load_n(&ring->page->data_head,
					     __ATOMIC_ACQUIRE);
		ring->was_full |=
			ring->head - ring->tail >
			ring->size -
				sizeof(uint64_t) * (SIGNAL_SAMPLE_WORDS + 1);
		find_next_time(ring);
	}
	while (!busy) {
		const struct bpf_note *note = bpf_ring_peek(&rings->bpf, &busy);
		struct ring *oldest = find_oldest(rings);

		if (note &&
		    note->time <= earlier_of(until, oldest->next_time)) {
			record = decode_note(note);
			bpf_ring_pop(&rings->bpf);
			take(context, &record);
		} else if (busy || oldest->next_time > until) {
			break;
		} else if (pop_record(oldest, &record, &mapping)) {
			take(context, &record);
		}
	}
	bpf_ring_release(&rings->bpf);
	for (size_t i = 0; i < rings->count; i++)
		__atomic_store_n(&rings->list[i].page->data_tail,
				 rings->list[i].tail, __ATOMIC_RELEASE);
}

bool rings_hide_loss(const struct rings *rings)
{
	for (size_t i = 0; i < rings->count; i++)
		if (rings->list[i].was_full)
			return true;
	return false;
}
