#include "cmd/utrace-gather/compare/selection.h"

#include <inttypes.h>
#include <string.h>

#include "lib/base/message.h"

/* Print the filter with a caret under a column, if it fits on one line. */
static void point_at(const char *filter, size_t column)
{
	if (column > 200 || strpbrk(filter, "\t\r\n"))
		return;
	report(stderr, "  %.240s", filter);
	report(stderr, "  %*s", (int)column, "^");
}

int selection_open(struct selection *s, const char *filter)
{
	*s = (struct selection){ 0 };
	if (!filter || !filter[strspn(filter, " ")])
		return 0;
	s->filter = filter;

	const struct filter_result result = filter_apply(filter, NULL);

	if (!result.column)
		return 0;
	fail_usage("--filter, column %zu: %s", result.column, result.problem);
	point_at(filter, result.column);
	return STATUS_USAGE;
}

void selection_close(struct selection *s)
{
	names_free(&s->keys);
}

int selection_passes(struct selection *s, struct reader *reader,
		     const struct series *series, int count, size_t event)
{
	const struct params *params = NULL;
	struct filter_result result = { 0 };
	bool is_decided = false;

	for (int i = 0; i < count && s->filter && !result.passes; i++) {
		params = series_params(&series[i], event, reader, i);
		if (!params)
			return -1;
		result = filter_apply(s->filter, params);
		is_decided |= !result.column;
	}
	s->tried++;
	if (params && !is_decided && !s->undecided++) {
		s->first_problem = result;
		for (size_t i = 0; i < params->count; i++)
			names_add(&s->keys, params->list[i].key, SIZE_MAX);
	}
	return !params || result.passes;
}

int selection_check(struct selection *s, size_t passed)
{
	const struct filter_result *first = &s->first_problem;

	if (s->undecided && s->undecided == s->tried) {
		if (first->lacks_parameter)
			fail_with_choices(&s->keys, "--filter, column %zu: %s",
					  first->column, first->problem);
		else
			fail("--filter, column %zu: %s", first->column,
			     first->problem);
		point_at(s->filter, first->column);
		return STATUS_FAILURE;
	}
	if (s->undecided)
		warning_partial(
			"events left out because --filter cannot be evaluated for them: %" PRIu64
			"; the first at column %zu: %s",
			s->undecided, first->column, first->problem);
	return passed || !s->tried || !s->filter
		       ? 0
		       : fail("--filter matches none of the %" PRIu64 " events",
			      s->tried);
}

void selection_write_json(struct json *json, const struct selection *s,
			  const struct reader *reader)
{
	json_string(json, "results", reader->dir.folder);
	json_string(json, "event_start", reader->pairing.start);
	json_string(json, "event_end", reader->pairing.end);
	json_bool(json, "loops_merged", reader->pairing.loops_merged);
	json_string(json, "filter", s->filter);
	json_integer(json, "undecided_events", (int64_t)s->undecided);
}
