/* The kernel's generic events, by the names that perf gives them. */
#ifndef D8_EVENT_NAMES_H
#define D8_EVENT_NAMES_H

#include <linux/perf_event.h>

#include "lib/base/base.h"

/* Set the event from NAME, NAME:u or NAME:k. False if it is none of ours. */
bool event_parse(const char *text, struct perf_event_attr *attr);

/* "events", if it is none of ours. */
const char *event_name(const struct perf_event_attr *attr);

/* Whether it counts nanoseconds. */
bool event_is_clock(const struct perf_event_attr *attr);

#endif
