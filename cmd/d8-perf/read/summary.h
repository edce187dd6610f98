/* A summary of perf.data: its counts, and where V8's dumps are. */
#ifndef D8_SUMMARY_H
#define D8_SUMMARY_H

#include <stdio.h>

#include "lib/base/array.h"

/* V8 maps its jit-PID.dump for no other reason than to leave this record. */
struct dump {
	uint32_t pid;	/* as in its name */
	uint32_t owner; /* as the samples have it */
	uint64_t time;
	bool moved;
	char *path;
};

struct perf_summary {
	bool readable; /* at least in part */
	bool whole;    /* neither unfinished, cut nor damaged */
	bool opaque;   /* records are compressed, or hold a hardware trace */
	uint64_t samples, lost, throttled;
	uint64_t late_ticks; /* of the timer, which a later sample stands for */
	ARRAY(struct dump) dumps;
	uint64_t repaired; /* names that the recorder has added to the dumps */
};

/* NULL, or what is wrong with the file. Free the summary either way. */
const char *summary_read(const char *path, struct perf_summary *summary);
void summary_free(struct perf_summary *summary);

/* Returns the jitdump that was recorded with this path, or NULL. */
const struct dump *summary_find_dump(const struct perf_summary *summary,
				     const char *path);

#endif
