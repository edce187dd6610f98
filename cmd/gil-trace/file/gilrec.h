/*
 * The records of a recording, which gilrec(5) describes. Each function here
 * both writes and reads its record, so that the two cannot drift apart: it
 * stores the values that it is given, or replaces them by those in the file.
 */
#ifndef GIL_GILREC_H
#define GIL_GILREC_H

#include <stdio.h>

#include "cmd/gil-trace/analyse/event.h"

#define GILREC_MAGIC "GILREC"
#define GILREC_EXTENSION ".gilrec"

enum {
	HOST_NAME_SIZE = 65,
	GILREC_VERSION = 1,
	GILREC_SLOTS = 2048,
	GILREC_TEXT_SIZE = 1024,
	GILREC_TICK = 1000, /* the nanoseconds in its unit of time */
};

/* These numbers are the file's. The first seven take the least room. */
enum gilrec_type {
	GILREC_TAKE, /* where holds are sampled, it only ends a wait */
	GILREC_DROP,
	GILREC_FORCED_DROP,
	GILREC_WAIT,
	GILREC_SAMPLE,
	GILREC_HOLDER_STACK,
	GILREC_WAITER_STACK,
	GILREC_HOLDER,
	GILREC_FIRST_GIL,
	GILREC_LATER_GIL,
	GILREC_THREAD_NAME,
	GILREC_THREAD_END,
	GILREC_PROCESS_START,
	GILREC_PROBES_READY,
	GILREC_PROCESS_END,
	GILREC_LOST,

	/* The others are no events. */
	GILREC_SLOT,
	GILREC_STRING,
	GILREC_FUNCTION,
	GILREC_STACK,
	GILREC_CLOCK,
	GILREC_PID,
	GILREC_WARNING,
	GILREC_END,
};

struct gilrec {
	FILE *stream;
	bool is_reading, sampled;
	bool failed; /* the file ended, or a value is beyond its limit */
	int64_t start, time; /* in ticks; the time is that of the last record */
	uint64_t switches;   /* of the last sample */
};

struct gilrec_header {
	uint64_t version;
	int64_t date; /* of the start, in nanoseconds since 1970 */
	bool sampled;
	struct rank rank;
	char method[16], host[HOST_NAME_SIZE];
};

struct gilrec_end {
	int64_t wall, untraced, event_cost;
	char stopped_by[16];
};

/* What an event that has been read points to. */
struct gilrec_details {
	struct process_info info;
	struct process_totals totals;
	char name[GILREC_TEXT_SIZE];
};

/* These give 0 and "" once the file has failed. */
uint64_t gilrec_number(struct gilrec *file, uint64_t value, uint64_t max);
void gilrec_text(struct gilrec *file, char *text, size_t size);

/* What follows the magic. Only the version is read if that is unknown. */
void gilrec_header(struct gilrec *file, struct gilrec_header *header);

/* What each record starts with. A slot stands for a pid, a tid and a GIL. */
void gilrec_head(struct gilrec *file, enum gilrec_type *type, uint32_t *slot);
void gilrec_slot(struct gilrec *file, struct gil_event *subject);
void gilrec_time(struct gilrec *file, int64_t *time);
void gilrec_end(struct gilrec *file, struct gilrec_end *end);

enum gilrec_type gilrec_type_of(const struct gil_event *event);
void gilrec_event(struct gilrec *file, enum gilrec_type type,
		  struct gil_event *event, struct gilrec_details *details);

#endif
