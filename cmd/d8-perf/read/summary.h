/*
 * A first pass over perf.data, which counts its samples and lists the jitdumps
 * that were mapped.
 */
#ifndef D8_SUMMARY_H
#define D8_SUMMARY_H

#include <stdio.h>

#include "lib/base/array.h"

/* A jitdump. V8 maps its jit-PID.dump only so that the path is recorded. */
struct dump {
	uint32_t pid;	/* the pid in the file's name */
	uint32_t owner; /* the pid in the samples, which a namespace changes */
	uint64_t time;
	bool moved;
	char *path;
};

struct perf_summary {
	bool readable; /* at least in part */
	bool whole;    /* neither unfinished, cut nor damaged */
	bool opaque;   /* records are compressed, or hold a hardware trace */
	uint64_t samples, lost, throttled;
	uint64_t late_ticks; /* timer ticks that a later sample includes */
	ARRAY(struct dump) dumps;
	uint64_t repaired; /* names that the recorder has added to the dumps */
};

/*
 * Returns NULL, or a phrase that completes "FILE is ...". Call summary_free()
 * either way.
 */
const char *summary_read(const char *path, struct perf_summary *summary);
void summary_free(struct perf_summary *summary);

/* Returns the jitdump that was recorded with this path, or NULL. */
const struct dump *summary_find_dump(const struct perf_summary *summary,
				     const char *path);

#endif
