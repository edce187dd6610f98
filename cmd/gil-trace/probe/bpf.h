/* A faster path for uprobes: a BPF program writes each call to a ring of its
 * own, which costs the target less than a perf sample. When that ring is full,
 * the program lets the kernel write the perf sample instead.
 */
#ifndef GIL_BPF_H
#define GIL_BPF_H

#include "cmd/gil-trace/cpython/image.h"

/* A zeroed ring is closed, and has nothing to read. */
struct bpf_ring {
	int fd;
	unsigned long *consumed;
	const unsigned long *produced;
	const char *data;
	unsigned long position, end;
};

struct bpf_call {
	int64_t time;
	uint32_t tid, pid;
	uint64_t address; /* aligned, so its lowest bit holds the enum call */
};

/* The ring stays closed before Linux 5.8, or if the kernel refuses BPF. */
void bpf_ring_open(struct bpf_ring *ring);
void bpf_ring_close(struct bpf_ring *ring);

/* Run the program at every hit of an event's probe, until the event closes. */
bool bpf_ring_attach(const struct bpf_ring *ring, int event, enum call call,
		     uint16_t machine);

/* The oldest call, or NULL; *busy then says whether one is being written. */
const struct bpf_call *bpf_ring_peek(struct bpf_ring *ring, bool *busy);
void bpf_ring_pop(struct bpf_ring *ring);

/* Let the kernel reuse the space of the calls that were popped. */
void bpf_ring_release(const struct bpf_ring *ring);

#endif
