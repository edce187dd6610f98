#include "cmd/utrace-gather/compare/query.h"

#include <string.h>
#include <strings.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

static int parse_loops_merged(const char *text, bool *merged)
{
	/* The words for true are at the odd indexes. */
	static const char words[][6] = { "false", "true", "no", "yes",
					 "0",	  "1",	  "" };

	for (size_t i = 0; i < LENGTH(words); i++) {
		*merged = i % 2;
		if (!text || !strcasecmp(text, words[i]))
			return 0;
	}
	return fail_usage("--loops-merged takes true or false, not '%s'", text);
}

/*
 * Adreno pairs start_X with end_X, and Intel pairs intel_begin_X with
 * intel_end_X. For any other name, end is left empty.
 */
static void derive_end_event(char end[CSV_START_MAX], const char *start)
{
	const char *word = strstr(start, "begin_");

	if (!word || starts_with(start, "start_"))
		word = strstr(start, "start_");
	if (word)
		snprintf(end, CSV_START_MAX, "%.*send%s", (int)(word - start),
			 start, strchr(word, '_'));
}

int query_parse(struct query *q, const struct usage *usage, const char **argv)
{
	const int status = options_parse(usage, argv, &q->settings);

	if (status == OPTIONS_PROCEED && argv[0])
		return fail_usage("unexpected argument %s; see %s --help",
				  argv[0], usage->name);
	return status;
}

int query_open(struct query *q)
{
	const struct compare_settings *settings = &q->settings;
	struct pairing *pairing = &q->reader.pairing;

	message_set_quiet(settings->quiet);
	if (supervisor_open(&q->sv))
		return STATUS_FAILURE;
	q->reader.sv = &q->sv;
	derive_end_event(q->end_event, settings->start);
	pairing->start = settings->start;
	pairing->end = settings->end ? settings->end : q->end_event;
	if (parse_loops_merged(settings->merged, &pairing->loops_merged) ||
	    selection_open(&q->selection, settings->filter))
		return STATUS_USAGE;
	return result_dir_open(&q->reader.dir, settings->results);
}

void query_close(struct query *q)
{
	json_discard(&q->json);
	selection_close(&q->selection);
	reader_close(&q->reader);
	supervisor_close(&q->sv);
}
