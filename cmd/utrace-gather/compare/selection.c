#include "cmd/utrace-gather/compare/selection.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

static int choose_merging(struct selection *s)
{
	static const char words[][6] = { "false", "true", "no", "yes",
					 "0",	  "1",	  "" };

	for (size_t i = 0; i < LENGTH(words); i++) {
		s->source.pairing.drops_outer_frames = i % 2;
		if (!s->settings.merged ||
		    !strcasecmp(s->settings.merged, words[i]))
			return 0;
	}
	return fail_usage("--loops-merged takes true or false, not '%s'",
			  s->settings.merged);
}

/* Adreno has start_X and end_X; Intel has intel_begin_X and intel_end_X. */
static void choose_partner(struct selection *s)
{
	const char *start = s->settings.start, *word = strstr(start, "begin_");

	if (!word || starts_with(start, "start_"))
		word = strstr(start, "start_");
	s->source.pairing.start = start;
	s->source.pairing.end = s->settings.end ? s->settings.end : s->partner;

	if (word)
		snprintf(s->partner, sizeof s->partner, "%.*send%s",
			 (int)(word - start), start, strchr(word, '_'));
}

static void point_at(const char *filter, size_t column)
{
	if (column > 200 || strpbrk(filter, "\t\r\n"))
		return;
	report(stderr, "  %.240s", filter);
	report(stderr, "  %*s", (int)column, "^");
}

static int check_filter(struct selection *s)
{
	if (s->settings.filter &&
	    !s->settings.filter[strspn(s->settings.filter, " ")])
		s->settings.filter = NULL;
	if (!s->settings.filter)
		return 0;

	const struct verdict verdict = filter_apply(s->settings.filter, NULL);

	if (!verdict.column)
		return 0;
	fail_usage("--filter, column %zu: %s", verdict.column, verdict.problem);
	point_at(s->settings.filter, verdict.column);
	return STATUS_USAGE;
}

int selection_parse(struct selection *s, const struct usage *usage,
		    const char **argv)
{
	const int status = options_parse(usage, argv, &s->settings);

	if (status == OPTIONS_PROCEED && argv[0])
		return fail_usage("unexpected argument %s; see %s --help",
				  argv[0], usage->name);
	return status;
}

int selection_open(struct selection *s)
{
	message_set_quiet(s->settings.quiet);
	if (supervisor_open(&s->source.sv))
		return STATUS_FAILURE;
	choose_partner(s);
	if (choose_merging(s) || check_filter(s))
		return STATUS_USAGE;
	return shelf_open(&s->source.shelf, s->settings.results);
}

void selection_close(struct selection *s)
{
	json_discard(&s->json);
	names_free(&s->keys);
	source_close(&s->source);
}

int selection_passes(struct selection *s, const struct side *sides, int count,
		     size_t event)
{
	const struct params *params = NULL;
	struct verdict verdict = { 0 };
	bool is_decided = false;

	for (int i = 0; i < count && s->settings.filter && !verdict.passes;
	     i++) {
		params = side_params(&sides[i], event, &s->source, i);
		if (!params)
			return -1;
		verdict = filter_apply(s->settings.filter, params);
		is_decided |= !verdict.column;
	}
	s->tried++;
	if (params && !is_decided && !s->undecided++) {
		s->first_problem = verdict;
		for (size_t i = 0; i < params->count; i++)
			names_add(&s->keys, params->list[i].key, SIZE_MAX);
	}
	return !params || verdict.passes;
}

int selection_check(struct selection *s, size_t passed)
{
	const struct verdict *first = &s->first_problem;

	if (s->undecided && s->undecided == s->tried) {
		if (starts_with(first->problem, "there is no"))
			fail_with_choices(&s->keys, "--filter, column %zu: %s",
					  first->column, first->problem);
		else
			fail("--filter, column %zu: %s", first->column,
			     first->problem);
		point_at(s->settings.filter, first->column);
		return STATUS_FAILURE;
	}
	if (s->undecided)
		warning_partial(
			"events left out, since --filter cannot decide them: %" PRIu64
			"; the first at column %zu: %s",
			s->undecided, first->column, first->problem);
	return passed || !s->tried || !s->settings.filter
		       ? 0
		       : fail("--filter passes none of the %" PRIu64 " events",
			      s->tried);
}

void selection_write_json(const struct selection *s, struct json *json)
{
	json_string(json, "results", s->settings.results);
	json_string(json, "event_start", s->source.pairing.start);
	json_string(json, "event_end", s->source.pairing.end);
	json_bool(json, "loops_merged", s->source.pairing.drops_outer_frames);
	json_string(json, "filter", s->settings.filter);
	json_integer(json, "undecided_events", (int64_t)s->undecided);
}
