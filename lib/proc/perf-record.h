/*
 * Decodes the records that the kernel's perf events write. A record has the
 * same layout in a ring buffer and in a perf.data file. Its bytes are
 * untrusted: nothing past the size in its header is read.
 */
#ifndef PERF_RECORD_H
#define PERF_RECORD_H

#include <linux/perf_event.h>

#include "lib/base/base.h"

/* The bytes of one record. The size in its header has 16 bits. */
union perf_raw {
	struct perf_event_header head;
	uint64_t words[UINT16_MAX / 8 + 1];
	char bytes[UINT16_MAX + 1];
};

/* A field that the event does not record is 0. */
struct perf_sample {
	bool in_kernel;
	uint64_t address;
	uint64_t period;       /* the number of events since the last sample */
	const uint64_t *chain; /* leaf first, with PERF_CONTEXT_* markers */
	size_t depth;
	/*
	 * The first register of attr.sample_regs_user. It is not decoded if the
	 * sample also has raw data or a branch stack.
	 */
	uint64_t user_register;
};

struct perf_mmap {
	uint64_t start, size, offset;
	const char *path;
	const uint8_t *build_id;
	size_t build_id_size; /* 0 if the record has no build id */
};

struct perf_comm {
	const char *name;
	bool is_exec;
};

/* A decoded record. Its pointers point into the raw record. */
struct perf_record {
	uint32_t type; /* PERF_RECORD_*; an MMAP2 record is given as MMAP */
	uint32_t pid, tid;
	uint64_t time; /* 0 if the record has no time */
	union {
		struct perf_sample sample;
		struct perf_mmap mmap;
		struct perf_comm comm;
		uint32_t parent;    /* the parent's pid, in FORK and EXIT */
		uint64_t lost;	    /* the count, in LOST and LOST_SAMPLES */
		bool goes_to_sleep; /* in SWITCH: out, and not preempted */
	};
};

/*
 * Decode a record of the event with this attr. Returns false if the record is
 * too short for its fields, or is of a type that struct perf_record does not
 * name.
 */
bool perf_record_decode(struct perf_record *record, const union perf_raw *raw,
			const struct perf_event_attr *attr);

/*
 * The id of the event that took a sample. All the events of a perf.data file
 * have the id in the same place, so the attr may be that of any of them.
 */
uint64_t perf_record_sample_id(const union perf_raw *raw,
			       const struct perf_event_attr *attr);

/* The string at this offset, or NULL if it does not end within the record. */
const char *perf_record_string(const union perf_raw *raw, size_t offset);

/* The bytes that a string takes in a record: it is padded to whole words. */
size_t perf_record_string_size(const char *text);

#endif
