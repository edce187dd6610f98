/* compare: whether one alias is faster than another. */
#include "cmd/utrace-gather/commands.h"
#include "cmd/utrace-gather/compare/comparison.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

struct exports {
	struct outfile csv, page;
};

static int export(const struct comparison *c, struct outfile *file,
		  int (*write)(FILE *, const struct comparison *))
{
	return file->stream && (write(file->stream, c) || outfile_commit(file));
}

static int conclude(const struct comparison *c, struct exports *exports)
{
	struct selection *s = c->selection;
	const struct compare_settings *settings = &s->settings;
	const bool is_taken = means_stdout(settings->json) ||
			      means_stdout(settings->csv) ||
			      means_stdout(settings->html);
	const size_t unjudged = gate_warn(c);

	if (!c->changes.count)
		return fail("there is nothing to compare");

	int status = comparison_print(is_taken ? stderr : stdout, c) ||
		     (export(c, &exports->csv, comparison_write_csv) |
		      export(c, &exports->page, comparison_write_page));

	json_begin(&s->json);
	if (comparison_write_json(&s->json, c))
		return outcome_of_batch(&s->source.sv, true);
	json_bool(&s->json, "all_judged", !unjudged);
	status = outcome_of_batch(&s->source.sv, status);
	return json_finish(&s->json,
			   status ? status : gate_decide(c, unjudged));
}

static int compare(struct selection *s, struct exports *exports)
{
	const struct compare_settings *settings = &s->settings;
	struct comparison c;

	if (shelf_check_alias(&s->source.shelf, NULL, settings->aliases[0]) ||
	    shelf_check_alias(&s->source.shelf, NULL, settings->aliases[1]) ||
	    json_open(&s->json, settings->json) ||
	    outfile_offer(&exports->csv, settings->csv) ||
	    outfile_offer(&exports->page, settings->html))
		return STATUS_FAILURE;

	const int status = comparison_make(&c, s)
				   ? outcome_of_batch(&s->source.sv, true)
				   : conclude(&c, exports);

	comparison_free(&c);
	return status;
}

int compare_main(const struct usage *usage, const char **argv)
{
	struct selection s = { .settings.fail_over = -1 };
	const struct compare_settings *settings = &s.settings;
	struct exports exports = { 0 };
	int status = selection_parse(&s, usage, argv);

	if (status != OPTIONS_PROCEED)
		return status;

	if (means_stdout(settings->json) + means_stdout(settings->csv) +
		    means_stdout(settings->html) >
	    1)
		return fail_usage(
			"only one of --json, --csv and --html can have stdout");
	status = selection_open(&s);
	if (!status)
		status = compare(&s, &exports);
	outfile_discard(&exports.csv);
	outfile_discard(&exports.page);
	selection_close(&s);
	return status;
}
