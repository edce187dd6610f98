#include "cmd/gil-trace/probe/rings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/clock.h"

enum {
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

struct perf_event_attr rings_attr_for_call(enum call call, uint16_t machine)
{
	struct perf_event_attr attr = ring_idle_attr();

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
	struct perf_event_attr attr = ring_idle_attr();

	attr.inherit = attr.task = attr.mmap = attr.comm = attr.comm_exec =
		attr.sample_id_all = 1;
	return attr;
}

bool rings_open(struct rings *rings)
{
	*rings = (struct rings){ 0 };
	if (!ring_open_all(&rings->set))
		return false;
	rings->cursors = calloc(rings->set.count, sizeof *rings->cursors);
	for (; rings->cursors && rings->count < rings->set.count;
	     rings->count++)
		rings->cursors[rings->count].ring =
			&rings->set.list[rings->count];
	return rings->cursors;
}

void rings_close(struct rings *rings)
{
	ring_close_all(&rings->set);
	bpf_ring_close(&rings->bpf);
	free(rings->cursors);
	*rings = (struct rings){ 0 };
}

/* Records are whole words, so a word never wraps. */
static uint64_t word_at(const struct ring *ring, size_t index)
{
	uint64_t word;

	memcpy(&word,
	       ring->data + ((ring->tail + 8 * index) & (ring->size - 1)),
	       sizeof word);
	return word;
}

static void find_next_time(struct cursor *cursor)
{
	const struct ring *ring = cursor->ring;

	if (ring->tail == ring->head) {
		cursor->next_time = NO_DEADLINE;
		return;
	}

	union raw raw;

	raw.words[0] = word_at(ring, 0);
	if (raw.header.type == PERF_RECORD_SAMPLE)
		cursor->next_time = (int64_t)word_at(ring, SAMPLE_TIME);
	else if (raw.header.type == PERF_RECORD_LOST)
		cursor->next_time = 0;
	else
		cursor->next_time =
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

static bool pop_record(struct cursor *cursor, struct record *record,
		       struct mapping *mapping)
{
	struct ring *ring = cursor->ring;
	union raw raw;

	*record = (struct record){ .time = cursor->next_time };
	raw.words[0] = word_at(ring, 0);
	for (size_t i = 1; i < raw.header.size / 8U && i < LENGTH(raw.words);
	     i++)
		raw.words[i] = word_at(ring, i);
	cursor->was_full &= raw.header.type != PERF_RECORD_LOST;
	ring->tail += raw.header.size;
	find_next_time(cursor);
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

static struct cursor *find_oldest(const struct rings *rings)
{
	struct cursor *oldest = rings->cursors;

	for (size_t i = 1; i < rings->count; i++)
		if (rings->cursors[i].next_time < oldest->next_time)
			oldest = &rings->cursors[i];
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
		struct cursor *cursor = &rings->cursors[i];
		struct ring *ring = cursor->ring;

		ring_acquire(ring);
		/* A mapping's long record is lost while a sample still fits. */
		cursor->was_full |= ring->head - ring->tail >
				    ring->size - sizeof(union raw);
		find_next_time(cursor);
	}
	while (!busy) {
		const struct bpf_note *note = bpf_ring_peek(&rings->bpf, &busy);
		struct cursor *oldest = find_oldest(rings);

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
		ring_release(rings->cursors[i].ring);
}

bool rings_hide_loss(const struct rings *rings)
{
	for (size_t i = 0; i < rings->count; i++)
		if (rings->cursors[i].was_full)
			return true;
	return false;
}
