/*
 * What the compare and details subcommands share: their options, and the reader
 * and selection that are set up from them.
 */
#ifndef UTRACE_QUERY_H
#define UTRACE_QUERY_H

#include "cmd/utrace-gather/compare/selection.h"
#include "lib/base/options.h"
#include "lib/format/verdict.h"

struct compare_settings {
	const char *results, *aliases[2], *start, *end, *merged, *filter;
	const char *json, *csv, *html, *trace_name;
	struct verdict_settings verdict;
	bool all, quiet;
};

struct query {
	struct compare_settings settings;
	struct supervisor sv;
	struct reader reader;
	struct selection selection;
	struct json json;
	char end_event[CSV_START_MAX]; /* the default of --event-end */
};

/* Like options_parse(), but an operand is an error. */
int query_parse(struct query *q, const struct usage *usage, const char **argv);

/*
 * Check the options, and list the results folder. Call query_close() after a
 * failure too.
 */
int query_open(struct query *q);
void query_close(struct query *q);

#endif
