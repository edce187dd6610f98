#include "cmd/utrace-gather/compare/compare-cmd.h"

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
};

static int write_export(const struct comparison *c, struct outfile *file,
			int (*write)(FILE *, const struct comparison *))
{
	return file->stream && (write(file->stream, c) || outfile_commit(file));
}

static int report_comparison(struct query *q, const struct comparison *c,
			     struct exports *exports)
{
	const struct compare_settings *settings = &q->settings;
	const bool stdout_is_taken = means_stdout(settings->json) ||
				     means_stdout(settings->csv) ||
				     means_stdout(settings->html);
	const size_t unjudged = gate_warn(c);

	if (!c->changes.count)
		return fail("there is nothing to compare");

	int status = print_comparison(stdout_is_taken ? stderr : stdout, c,
				      settings->quiet ? PRINT_TOTALS
				      : settings->all ? PRINT_ALL
						      : PRINT_SUMMARY) ||
		     (write_export(c, &exports->csv, export_comparison_csv) |
		      write_export(c, &exports->page, write_comparison_page));

	json_begin(&q->json);
	if (export_comparison_json(&q->json, c))
		return outcome_of_batch(&q->sv, true);
	json_bool(&q->json, "all_judged", !unjudged);
	status = outcome_of_batch(&q->sv, status);
	return json_finish(
		&q->json,
		status ? status : gate_decide(c, settings->strict && unjudged));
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
	    outfile_offer(&exports->page, settings->html))
		return STATUS_FAILURE;

	const int status =
		comparison_make(&c, &q->reader, &q->selection,
				settings->aliases, settings->fail_over)
			? outcome_of_batch(&q->sv, true)
			: report_comparison(q, &c, exports);

	comparison_free(&c);
	return status;
}

int compare_main(const struct usage *usage, const char **argv)
{
	struct query q = { .settings.fail_over = -1 };
	const struct compare_settings *settings = &q.settings;
	struct exports exports = { 0 };
	int status = query_parse(&q, usage, argv);

	if (status != OPTIONS_PROCEED)
		return status;

	if (means_stdout(settings->json) + means_stdout(settings->csv) +
		    means_stdout(settings->html) >
	    1)
		return fail_usage(
			"only one of --json, --csv and --html can have stdout");
	status = query_open(&q);
	if (!status)
		status = compare(&q, &exports);
	outfile_discard(&exports.csv);
	outfile_discard(&exports.page);
	query_close(&q);
	return status;
}
