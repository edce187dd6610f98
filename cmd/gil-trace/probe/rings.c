#include "cmd/gil-trace/probe/rings.h"

#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/proc/perf-record.h"

enum {
	REGISTER_SI = 4,
	REGISTER_DI = 5,
	REGISTER_X0 = 0,
	REGISTER_X1 = 1,
};

enum {
	/* A sample's words are: header, ids, time, [CPU,] ABI, register. */
	SAMPLE_IDS = 1,
	SAMPLE_TIME = 2,
	SAMPLE_REGISTERS = 4,
	SIGNAL_SAMPLE_SIZE = 5 * 8,
	/* A ring with fewer free bytes may have had to drop an mmap record. */
	LONG_RECORD_SIZE = 640,
};

#define CALL_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER)

/* The CPU field is unused: it lets a sample's size tell the calls apart. */
static const struct perf_event_attr sample_formats[CALLS] = {
	[CALL_SIGNAL] = { .sample_type = CALL_FIELDS },
	[CALL_WAIT] = { .sample_type = CALL_FIELDS | PERF_SAMPLE_CPU },
};

struct perf_event_attr rings_attr_for_call(enum call call, uint16_t machine)
{
	struct perf_event_attr attr = ring_idle_attr();

	attr.inherit = 1;
	attr.sample_period = 1;
	attr.sample_regs_user =
		1U << (machine == EM_X86_64 ? REGISTER_DI : REGISTER_X0);
	attr.sample_type = sample_formats[call].sample_type;
	return attr;
}

struct perf_event_attr rings_attr_for_tasks(void)
{
	struct perf_event_attr attr = ring_idle_attr();

	attr.inherit = attr.task = attr.mmap = attr.comm = attr.comm_exec =
		attr.sample_id_all = 1;
	return attr;
}

/*
 * A thread that leaves its processor inside a system call still has the call's
 * arguments in its user registers. Unlike a tracepoint on futex(2), this needs
 * no tracefs, and does not slow the system calls of the whole machine.
 */
struct perf_event_attr rings_attr_for_switches(void)
{
	struct perf_event_attr attr = rings_attr_for_tasks();

	attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	attr.exclude_kernel = 0;
	attr.context_switch = 1;
	attr.sample_period = 1;
	attr.sample_type = CALL_FIELDS;
	attr.sample_regs_user = OWN_MACHINE == EM_X86_64
					? 1U << REGISTER_DI | 1U << REGISTER_SI
					: 1U << REGISTER_X0 | 1U << REGISTER_X1;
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
HOT uint64_t word_at(const struct ring *ring, size_t index)
{
	uint64_t word;

	memcpy(&word,
	       ring->data + ((ring->tail + 8 * index) & (ring->size - 1)),
	       sizeof word);
	return word;
}

static struct perf_event_header next_header(const struct ring *ring)
{
	const uint64_t word = word_at(ring, 0);
	struct perf_event_header header;

	memcpy(&header, &word, sizeof header);
	return header;
}

/* Merging needs only the time, so a record is not decoded until its turn. */
static void find_next_time(struct cursor *cursor)
{
	const struct ring *ring = cursor->ring;

	if (ring->tail == ring->head) {
		cursor->next_time = NO_DEADLINE;
		return;
	}

	const struct perf_event_header header = next_header(ring);

	if (header.type == PERF_RECORD_SAMPLE)
		cursor->next_time = (int64_t)word_at(ring, SAMPLE_TIME);
	else if (header.type == PERF_RECORD_LOST)
		cursor->next_time = 0;
	else
		cursor->next_time =
			(int64_t)word_at(ring, header.size / 8U - 1);
}

/* Returns false for a record that the tracer has no use for. */
static bool decode(const union perf_raw *raw, struct record *record,
		   struct mapping *mapping)
{
	const enum call call =
		raw->head.size == SIGNAL_SAMPLE_SIZE ? CALL_SIGNAL : CALL_WAIT;
	struct perf_record perf = { 0 };

	if (!perf_record_decode(&perf, raw, &sample_formats[call]))
		return false;
	record->pid = (pid_t)perf.pid;
	record->tid = (pid_t)perf.tid;
	switch (perf.type) {
	case PERF_RECORD_SAMPLE:
		record->kind = RECORD_CALL;
		record->call = call;
		record->number = perf.sample.user_register;
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->kind = perf.type == PERF_RECORD_FORK ? RECORD_FORK
							     : RECORD_EXIT;
		record->parent = (pid_t)perf.parent;
		return true;
	case PERF_RECORD_COMM:
		record->kind = RECORD_EXEC;
		return perf.comm.is_exec;
	case PERF_RECORD_MMAP:
		record->kind = RECORD_MAP;
		record->mapping = mapping;
		*mapping = (struct mapping){ perf.mmap.start,
					     perf.mmap.start + perf.mmap.size,
					     perf.mmap.offset };
		snprintf(mapping->path, sizeof mapping->path, "%s",
			 perf.mmap.path);
		return true;
	case PERF_RECORD_LOST:
		record->kind = RECORD_LOST;
		record->number = perf.lost;
		return true;
	default:
		return false;
	}
}

/* The futex on which a sampled thread goes to sleep, or 0. */
static uint64_t find_futex(const union perf_raw *raw)
{
	/* Registers are in the order of their numbers, so SI precedes DI. */
	const size_t first = OWN_MACHINE == EM_X86_64;
	const uint64_t *registers = raw->words + SAMPLE_REGISTERS;

	if (raw->head.size < 8 * (SAMPLE_REGISTERS + 2))
		return 0;

	const uint32_t operation =
		(uint32_t)registers[!first] & ~(uint32_t)FUTEX_CLOCK_REALTIME;

	return operation == FUTEX_WAIT_PRIVATE ||
			       operation == FUTEX_WAIT_BITSET_PRIVATE
		       ? registers[first]
		       : 0;
}

/* The sample stands for leaving, so the switch record of that is not needed. */
static bool decode_switch(const union perf_raw *raw, struct record *record)
{
	const bool is_sample = raw->head.type == PERF_RECORD_SAMPLE;

	record->kind = is_sample ? RECORD_SWITCH_OUT : RECORD_SWITCH_IN;
	record->pid = (pid_t)(uint32_t)raw->words[SAMPLE_IDS];
	record->tid = (pid_t)(raw->words[SAMPLE_IDS] >> 32);
	record->number = is_sample ? find_futex(raw) : 0;
	return is_sample || !(raw->head.misc & PERF_RECORD_MISC_SWITCH_OUT);
}

static bool pop_record(const struct rings *rings, struct cursor *cursor,
		       struct record *record, struct mapping *mapping)
{
	struct ring *ring = cursor->ring;
	union perf_raw raw;

	record->time = cursor->next_time;
	raw.head = next_header(ring);
	for (size_t i = 1, words = raw.head.size / 8U; i < words; i++)
		raw.words[i] = word_at(ring, i);
	cursor->was_full &= raw.head.type != PERF_RECORD_LOST;
	ring->tail += raw.head.size;
	find_next_time(cursor);
	if (raw.head.type == PERF_RECORD_SWITCH ||
	    (raw.head.type == PERF_RECORD_SAMPLE &&
	     rings->samples_are_switches))
		return decode_switch(&raw, record);
	return decode(&raw, record, mapping);
}

static struct record decode_bpf_call(const struct bpf_call *call)
{
	return (struct record){
		.kind = RECORD_CALL,
		.time = call->time,
		.pid = (pid_t)call->pid,
		.tid = (pid_t)call->tid,
		.call = call->address & 1 ? CALL_WAIT : CALL_SIGNAL,
		.number = call->address & ~UINT64_C(1),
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

/* The heads of the rings are read after `until`. So if one record led to
 * another, on any processor, the first is never missing when the second is
 * read.
 */
bool rings_drain(struct rings *rings, int64_t until,
		 void (*take)(void *context, const struct record *),
		 void *context)
{
	struct mapping mapping;
	struct record record = { 0 };
	bool busy = !rings->count;

	for (size_t i = 0; i < rings->count; i++) {
		struct cursor *cursor = &rings->cursors[i];
		struct ring *ring = cursor->ring;

		ring_acquire(ring);
		cursor->was_full |=
			ring->head - ring->tail > ring->size - LONG_RECORD_SIZE;
		find_next_time(cursor);
	}
	while (!busy) {
		const struct bpf_call *call = bpf_ring_peek(&rings->bpf, &busy);
		struct cursor *oldest = find_oldest(rings);

		if (call &&
		    call->time <= earlier_of(until, oldest->next_time)) {
			record = decode_bpf_call(call);
			bpf_ring_pop(&rings->bpf);
			take(context, &record);
		} else if (busy || oldest->next_time > until) {
			break;
		} else if (pop_record(rings, oldest, &record, &mapping)) {
			take(context, &record);
		}
	}
	bpf_ring_release(&rings->bpf);
	for (size_t i = 0; i < rings->count; i++)
		ring_release(rings->cursors[i].ring);
	return !busy;
}

bool rings_may_have_unreported_loss(const struct rings *rings)
{
	for (size_t i = 0; i < rings->count; i++)
		if (rings->cursors[i].was_full)
			return true;
	return false;
}
