/* The layout of perf.data, and a reader that goes through it in order. */
#ifndef D8_PERFFILE_H
#define D8_PERFFILE_H

#include <linux/perf_event.h>
#include <stdio.h>

#include "lib/base/hash.h"

#define PERF_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" */

/* Its mapping is named so, and then after a symbol that is at its offset. */
#define KERNEL_NAME "[kernel.kallsyms]"

/* The records that perf adds to the kernel's. */
enum {
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

enum {
	BUILD_ID_MAX = 20,
	DEFAULT_STACK_LIMIT = 127,
};

struct perf_section {
	uint64_t offset, size;
};

/* Right after the data comes one section for each feature bit that is set. */
struct perf_header {
	uint64_t magic, size, attr_size;
	struct perf_section attrs, data, event_types;
	uint64_t features[4];
};

/* How the records of a mapping begin. */
struct mmap_record {
	struct perf_event_header head;
	uint32_t pid, tid;
	uint64_t start, size, offset;
};

struct fork_record {
	struct perf_event_header head;
	uint32_t pid, parent, tid, parent_tid;
	uint64_t time;
};

union perf_record {
	struct perf_event_header head;
	struct mmap_record mmap;
	struct fork_record fork;
	uint64_t words[UINT16_MAX / 8 + 1];
	char bytes[UINT16_MAX + 1];
};

struct perffile {
	FILE *file;
	struct perf_header header;
	bool unfinished; /* the data is taken to run to the end of the file */
	uint64_t left;	 /* of the data */
	ARRAY(struct perf_event_attr) attrs;
	struct hash ids;		    /* to a place in attrs, from 1 */
	const struct perf_event_attr *attr; /* the first that takes samples */
	union perf_record record;	    /* the one that was read last */
	char buffer[1 << 16];		    /* for stdio */
};

/* NULL, or what is wrong with the file. Close it either way. */
const char *perffile_open(struct perffile *f, const char *path);
void perffile_close(struct perffile *f);

/* False at the end. If some of the data is left then, it is cut or damaged. */
bool perffile_next(struct perffile *f);
bool perffile_rewind(struct perffile *f);

/* The record is compressed, or a hardware trace follows it. */
bool perffile_is_opaque(const struct perffile *f);

/* A word of the record; 0 past its end. */
uint64_t perffile_word(const struct perffile *f, size_t index);

/* The name in the record of a mapping or an exec; NULL in any other. */
const char *perffile_name(const struct perffile *f);
size_t padded_size(const char *name);

/* When the record with that name was written; 0 if it does not say. */
uint64_t perffile_time(const struct perffile *f, const char *name);

/* In hexadecimal; empty if there is none. */
struct build_id {
	char text[2 * BUILD_ID_MAX + 1];
};

struct build_id build_id_of(const void *bytes, size_t size);
struct build_id perffile_mapped_id(const struct perffile *f);

/* The list of ids that follows the data. Rewind afterwards. */
typedef void id_visitor(void *context, const char *path, struct build_id id);
void perffile_visit_ids(struct perffile *f, id_visitor *visit, void *context);

struct sample {
	uint32_t pid;
	bool in_kernel;
	uint64_t address, time, period;
	const uint64_t *chain; /* from the leaf, in the record */
	size_t depth;
};

/* False unless the record is a whole sample of f->attr's event. */
bool perffile_sample(const struct perffile *f, struct sample *sample);

#endif
