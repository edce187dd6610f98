/* An event of a timeline, as each format of trace-writer.h takes it. */
#ifndef TRACE_EVENT_H
#define TRACE_EVENT_H

#include <math.h>

#include "lib/base/base.h"

enum trace_kind {
	/*
	 * The spans of a thread must nest. Where two have an edge at the same
	 * time, the edge that was added first counts as the earlier one.
	 */
	TRACE_SPAN,
	TRACE_INSTANT,
	TRACE_COUNTER, /* its value is its one argument, a finite number */

	/* These have no time. A process is named before its counters. */
	TRACE_PROCESS_NAME,
	TRACE_THREAD_NAME,
};

/* The text or, if that is NULL, the number. A NaN leaves the argument out. */
struct trace_argument {
	const char *key, *text;
	double number;
};

/* Times are in nanoseconds, and only a span has an end. */
struct trace_event {
	enum trace_kind kind;
	const char *name;
	uint32_t pid, tid;
	int64_t start, end;
	/* NULL, or a list that ends with a NULL key. */
	const struct trace_argument *arguments;
	/* The name stays unchanged at its address until the trace is done. */
	bool name_is_constant;
};

static inline bool trace_argument_is_set(const struct trace_argument *argument)
{
	return argument->text || isfinite(argument->number);
}

#endif
