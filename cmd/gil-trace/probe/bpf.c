#include "cmd/gil-trace/probe/bpf.h"

#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The inode number of the initial pid namespace, which is fixed. */
#define FIRST_PID_NAMESPACE 0xeffffffcU

enum {
	/*
	 * Enough for a quarter of a second at Python's highest rate of calls.
	 */
	RING_SIZE = 4 << 20,
	RECORD_SIZE = BPF_RINGBUF_HDR_SZ + sizeof(struct bpf_call),
	SAVED_DI = 112, /* offsets of the first argument in struct pt_regs */
	SAVED_X0 = 0,
};

/* clang-format off */
#define SET(to, number)        { BPF_ALU64 | BPF_MOV | BPF_K, to, 0, 0, number }
#define COPY(to, from)         { BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0 }
#define OR(to, number)         { BPF_ALU64 | BPF_OR | BPF_K, to, 0, 0, number }
#define SET_MAP(to, fd)        { BPF_LD | BPF_DW, to, BPF_PSEUDO_MAP_FD, 0, fd }, { 0 }
#define LOAD(to, from, offset) { BPF_LDX | BPF_MEM | BPF_DW, to, from, offset, 0 }
#define SAVE(field)            { BPF_STX | BPF_MEM | BPF_DW, 7, 0, offsetof(struct bpf_call, field), 0 }
#define CALL(helper)           { BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper }
#define SKIP_UNLESS_NULL(count) { BPF_JMP | BPF_JNE | BPF_K, 0, 0, count, 0 }
#define RETURN(number)         SET(0, number), { BPF_JMP | BPF_EXIT, 0, 0, 0, 0 }
/* clang-format on */

static int bpf(int command, const union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof *attr);
}

bool bpf_ring_attach(const struct bpf_ring *ring, int event, enum call call,
		     uint16_t machine)
{
	const struct bpf_insn code[] = {
		COPY(6, 1),
		SET_MAP(1, ring->fd),
		SET(2, sizeof(struct bpf_call)),
		SET(3, 0),
		CALL(ringbuf_reserve),
		SKIP_UNLESS_NULL(2),
		RETURN(1),
		COPY(7, 0),
		CALL(ktime_get_ns),
		SAVE(time),
		CALL(get_current_pid_tgid),
		SAVE(tid),
		LOAD(0, 6, machine == EM_X86_64 ? SAVED_DI : SAVED_X0),
		OR(0, (int32_t)call),
		SAVE(address),
		COPY(1, 7),
		SET(2, BPF_RB_NO_WAKEUP),
		CALL(ringbuf_submit),
		RETURN(0),
	};
	/* The union is static because the kernel needs its unused bytes to be
	 * 0. */
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_KPROBE;
	attr.insn_cnt = LENGTH(code);
	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t) "MIT";

	const int program = bpf(BPF_PROG_LOAD, &attr);
	const bool attached =
		program >= 0 && !ioctl(event, PERF_EVENT_IOC_SET_BPF, program);

	if (program >= 0)
		close(program);
	return attached;
}

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

void bpf_ring_open(struct bpf_ring *ring)
{
	static const union bpf_attr attr = { .map_type = BPF_MAP_TYPE_RINGBUF,
					     .max_entries = RING_SIZE };
	struct stat st;

	*ring = (struct bpf_ring){ 0 };
	/*
	 * The program reports the ids of the initial pid namespace, and the
	 * ring's positions are the kernel's longs. Both must match ours.
	 */
	if (sizeof(long) < sizeof(uint64_t) || stat("/proc/self/ns/pid", &st) ||
	    st.st_ino != FIRST_PID_NAMESPACE)
		return;

	const int fd = bpf(BPF_MAP_CREATE, &attr);

	if (fd < 0)
		return;

	/* Records divide the ring evenly, so none wraps. */
	void *consumer = mmap(NULL, page_size(), PROT_READ | PROT_WRITE,
			      MAP_SHARED, fd, 0);
	void *producer = mmap(NULL, page_size() + RING_SIZE, PROT_READ,
			      MAP_SHARED, fd, (off_t)page_size());

	*ring = (struct bpf_ring){ fd, consumer, producer,
				   (char *)producer + page_size() };
	if (consumer == MAP_FAILED || producer == MAP_FAILED)
		bpf_ring_close(ring);
}

void bpf_ring_close(struct bpf_ring *ring)
{
	if (!ring->fd)
		return;
	munmap(ring->consumed, page_size());
	munmap((void *)ring->produced, page_size() + RING_SIZE);
	close(ring->fd);
	*ring = (struct bpf_ring){ 0 };
}

const struct bpf_call *bpf_ring_peek(struct bpf_ring *ring, bool *busy)
{
	*busy = false;
	/* Read the end rarely: each read takes a cache line from the target. */
	if (ring->fd && ring->position == ring->end)
		ring->end = __atomic_load_n(ring->produced, __ATOMIC_ACQUIRE);
	if (ring->position == ring->end)
		return NULL;

	const char *record = ring->data + ring->position % RING_SIZE;

	*busy = __atomic_load_n((const uint32_t *)record, __ATOMIC_ACQUIRE) &
		BPF_RINGBUF_BUSY_BIT;
	return *busy ? NULL
		     : (const struct bpf_call *)(record + BPF_RINGBUF_HDR_SZ);
}

void bpf_ring_pop(struct bpf_ring *ring)
{
	ring->position += RECORD_SIZE;
}

void bpf_ring_release(const struct bpf_ring *ring)
{
	if (ring->fd)
		__atomic_store_n(ring->consumed, ring->position,
				 __ATOMIC_RELEASE);
}
