/* The layout of a perf.data file, and a reader of its records in file order. */
#ifndef D8_PERFFILE_H
#define D8_PERFFILE_H

#include <stdio.h>

#include "lib/base/hash.h"
#include "lib/proc/perf-record.h"

#define PERF_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" */

#define DATA_EXTENSION ".perf.data"

/* The record types that perf adds to the kernel's. */
enum {
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

enum {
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

struct perffile {
	FILE *file;
	struct perf_header header;
	bool unfinished; /* the data size is 0, so read the whole file */
	uint64_t left;	 /* bytes of data not yet read */
	ARRAY(struct perf_event_attr) attrs;
	struct hash ids; /* from a sample's id to its index in attrs, plus 1 */
	const struct perf_event_attr *attr; /* the first sampling event */
	union perf_raw raw;		    /* the record that was read last */
	char buffer[1 << 16];		    /* for stdio */
};

/*
 * Returns NULL, or a phrase that completes "FILE is ...". Call perffile_close()
 * either way.
 */
const char *perffile_open(struct perffile *f, const char *path);
void perffile_close(struct perffile *f);

/*
 * Read the next record. Returns false at the end; if f->left is not 0 then, the
 * file is cut short or damaged.
 */
bool perffile_next(struct perffile *f);
bool perffile_rewind(struct perffile *f);

/*
 * Whether the record is compressed or starts a hardware trace. Only perf can
 * read those.
 */
bool perffile_is_opaque(const struct perffile *f);

/*
 * Decode the record that was read last. Returns false for a damaged record, for
 * a type that is not decoded, and for a sample of an event other than f->attr.
 */
bool perffile_decode(const struct perffile *f, struct perf_record *record);

/*
 * Pass each build id that is listed after the data to a function. Call
 * perffile_rewind() before reading more records.
 */
typedef void build_id_visitor(void *context, const char *path,
			      const uint8_t *id, size_t size);
void perffile_visit_build_ids(struct perffile *f, build_id_visitor *visit,
			      void *context);

#endif
