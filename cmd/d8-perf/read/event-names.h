/* Converts between the kernel's generic events and perf's names for them. */
#ifndef D8_EVENT_NAMES_H
#define D8_EVENT_NAMES_H

#include <linux/perf_event.h>

#include "lib/base/base.h"

/*
 * Set the event from NAME, NAME:u or NAME:k. Returns false if the text names no
 * generic event.
 */
bool event_parse(const char *text, struct perf_event_attr *attr);

/* Returns "events" for an event that is not generic. */
const char *event_name(const struct perf_event_attr *attr);

/* Whether the event counts nanoseconds. */
bool event_is_clock(const struct perf_event_attr *attr);

#endif
