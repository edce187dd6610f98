#include "cmd/utrace-gather/compare/compare-cmd.h"

#include <math.h>

#include "cmd/utrace-gather/compare/export.h"
#include "cmd/utrace-gather/compare/gate.h"
#include "cmd/utrace-gather/compare/page.h"
#include "cmd/utrace-gather/compare/print.h"
#include "cmd/utrace-gather/compare/query.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

struct exports {
	struct outfile csv, page;
	struct verdict verdict;
};

static int count_stdout(const struct compare_settings *settings)
{
	return means_stdout(settings->json) + means_stdout(settings->csv) +
	       means_stdout(settings->html) +
	       means_stdout(settings->verdict.markdown);
}

static int write_export(const struct comparison *c, struct outfile *file,
			int (*write)(FILE *, const struct comparison *))
{
	return file->stream && (write(file->stream, c) || outfile_commit(file));
}

static int report_comparison(struct query *q, const struct comparison *c,
			     struct exports *exports)
{
	const struct compare_settings *settings = &q->settings;
	FILE *const out = count_stdout(settings) ? stderr : stdout;
	struct verdict *verdict = &exports->verdict;
	const size_t unjudged = gate_warn(c);

	if (!c->changes.count)
		return fail("there is nothing to compare");
	verdict->has_gaps = unjudged;
	gate_add_figures(verdict, c);
	/* With --quiet, the output is only the totals of Mesa's script. */
	verdict_print(settings->quiet ? NULL : out, verdict);
	if (verdict->markdown.body)
		print_events_markdown(verdict->markdown.body, c);

	int status = print_comparison(out, c,
				      settings->quiet ? PRINT_TOTALS
				      : settings->all ? PRINT_ALL
						      : PRINT_SUMMARY) ||
		     (write_export(c, &exports->csv, export_comparison_csv) |
		      write_export(c, &exports->page, write_comparison_page));

	json_begin(&q->json);
	if (export_comparison_json(&q->json, c))
		return outcome_of_batch(&q->sv, true);
	verdict_begin_json(&q->json, verdict);
	json_end(&q->json);
	return json_finish(
		&q->json,
		verdict_finish(verdict, outcome_of_batch(&q->sv, status)));
}

static int compare(struct query *q, struct exports *exports)
{
	const struct compare_settings *settings = &q->settings;
	struct comparison c;

	if (result_dir_check_alias(&q->reader.dir, NULL,
				   settings->aliases[0]) ||
	    result_dir_check_alias(&q->reader.dir, NULL,
				   settings->aliases[1]) ||
	    json_open(&q->json, settings->json) ||
	    outfile_offer(&exports->csv, settings->csv) ||
	    outfile_offer(&exports->page, settings->html) ||
	    verdict_open(&exports->verdict, &settings->verdict))
		return STATUS_FAILURE;

	const int status =
		comparison_make(&c, &q->reader, &q->selection,
				settings->aliases, settings->verdict.fail_over)
			? outcome_of_batch(&q->sv, true)
			: report_comparison(q, &c, exports);

	comparison_free(&c);
	return status;
}

int compare_main(const struct usage *usage, const char **argv)
{
	struct query q = { .settings.verdict.fail_over = NAN };
	const struct compare_settings *settings = &q.settings;
	struct exports exports = { 0 };
	int status = query_parse(&q, usage, argv);

	if (status != OPTIONS_PROCEED)
		return status;

	if (count_stdout(settings) > 1)
		return fail_usage(
			"only one of --json, --csv, --html and --markdown can write to stdout");
	status = query_open(&q);
	if (!status)
		status = compare(&q, &exports);
	outfile_discard(&exports.csv);
	outfile_discard(&exports.page);
	verdict_close(&exports.verdict);
	query_close(&q);
	return status;
}
