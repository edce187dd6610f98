/*
 * A short cut for uprobes: a BPF program notes each call in a ring of its own,
 * which spares the target the making of a perf sample. When that ring is full,
 * the program lets the sample be made after all.
 */
#ifndef GIL_BPF_H
#define GIL_BPF_H

#include "cmd/gil-trace/cpython/image.h"

/* A zeroed one is closed, and has nothing to read. */
struct bpf_ring {
	int fd;
	unsigned long *consumed;
	const unsigned long *produced;
	const char *data;
	unsigned long position, end;
};

struct bpf_note {
	int64_t time;
	uint32_t tid, pid;
	uint64_t address; /* plus the enum call, since it is aligned */
};

/* It stays closed where the kernel is before 5.8, or will not have it. */
void bpf_ring_open(struct bpf_ring *ring);
void bpf_ring_close(struct bpf_ring *ring);

/* Run the program at every hit of this event's probe, while the event is open.
 */
bool bpf_ring_attach(const struct bpf_ring *ring, int event, enum call call,
		     uint16_t machine);

/* The oldest note, or NULL; then *busy says whether one is being written. */
const struct bpf_note *bpf_ring_peek(struct bpf_ring *ring, bool *busy);
void bpf_ring_pop(struct bpf_ring *ring);

/* Give the room of what was popped back to the kernel. */
void bpf_ring_release(const struct bpf_ring *ring);

#endif
