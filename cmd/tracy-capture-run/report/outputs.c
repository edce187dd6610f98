#include "cmd/tracy-capture-run/report/outputs.h"

#include <dirent.h>
#include <sys/stat.h>

#include "cmd/tracy-capture-run/read/range.h"
#include "cmd/tracy-capture-run/report/csv.h"
#include "cmd/tracy-capture-run/report/report.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/profile/folded.h"
#include "lib/profile/page.h"
#include "lib/profile/runs.h"

static bool needs_profile(const struct output_settings *s)
{
	return s->baseline || s->html || s->folded;
}

bool outputs_are_wanted(const struct output_settings *s)
{
	return needs_profile(s) || s->csv || s->range || s->verdict.markdown;
}

static int is_recording(const struct dirent *entry)
{
	return *entry->d_name != '.' &&
	       (ends_with(entry->d_name, TRACYREC_EXTENSION) ||
		ends_with(entry->d_name, TRACYREC_EXTENSION ".part"));
}

int outputs_find(struct strvec *paths, const char *path,
		 const struct output_settings *s)
{
	const char *const files[] = { s->html, s->folded, s->csv, s->json,
				      s->verdict.markdown };
	struct stat st;

	if (stat(path, &st) || !S_ISDIR(st.st_mode))
		strvec_add(paths, "%s", path);
	else if (runs_find(paths, path, is_recording, s->baseline))
		return STATUS_FAILURE;
	else if (!paths->count)
		return fail("there is no *" TRACYREC_EXTENSION
			    " in %s; only --backend builtin records one",
			    path);
	for (size_t i = 0; i < paths->count; i++)
		for (size_t j = 0; j < LENGTH(files); j++)
			if (files[j] && path_is_same(files[j], paths->list[i]))
				return fail(
					"%s is the recording; name another file for the output",
					files[j]);
	return strvec_check(paths);
}

/* The side is NULL for a recording that only gets a report. */
static int read_recording(struct outputs *outputs, struct side *side,
			  const char *path, FILE *out, struct json *json,
			  bool is_last)
{
	FILE *const csv = is_last ? outputs->csv.stream : NULL;
	struct markdown *markdown = &outputs->verdict.markdown;
	struct recording *recording = recording_open(path);
	struct tracy_stats stats = { 0 };

	if (!recording)
		return STATUS_FAILURE;
	recording->task = outputs->task;

	const int status = range_select(recording, outputs->settings->range) ||
			   tracy_stats_collect(&stats, recording,
					       side ? &side->zones : NULL) ||
			   (side && side_add_frames(side, &stats)) ||
			   (csv && csv_write_zones(csv, &stats));

	if (!status)
		tracy_report(&stats, out, json);
	if (!status && is_last && markdown->body &&
	    !outputs->settings->baseline)
		tracy_report_print(markdown_plain_body(markdown), &stats);
	tracy_stats_free(&stats);
	recording_close(recording);
	return status;
}

static struct side *start_run(const struct outputs *outputs, struct side *side,
			      enum recording_use use)
{
	struct profile *profile = &side->zones.profile;

	profile->runs += use == USE_NEW_RUN && profile->processes.count;
	return needs_profile(outputs->settings) && use != USE_REPORT_ONLY
		       ? side
		       : NULL;
}

static enum recording_use use_of(const struct strvec *paths, size_t i)
{
	const uint64_t number = runs_number(paths->list[i]);

	return i && number && number == runs_number(paths->list[i - 1])
		       ? USE_SAME_RUN
		       : USE_NEW_RUN;
}

/* The baseline has a task of its own, so that the first Ctrl-C stops it. */
static int read_baseline(struct outputs *outputs)
{
	struct task *const later = outputs->task, task = { later->sv };
	struct strvec paths = { 0 };
	int status = outputs_find(&paths, outputs->settings->baseline,
				  outputs->settings);

	outputs->task = &task;
	for (size_t i = 0; i < paths.count && !status; i++)
		status = read_recording(
			outputs,
			start_run(outputs, &outputs->old, use_of(&paths, i)),
			paths.list[i], NULL, &(struct json){ 0 }, false);
	outputs->task = later;
	strvec_free(&paths);
	return status;
}

static int open_side(struct side *side)
{
	struct profile *profile = &side->zones.profile;

	if (profile_init(profile, &zone_profile_type))
		return STATUS_FAILURE;
	profile->label = profile_intern_string(profile, "time in zones");
	return 0;
}

int outputs_open(struct outputs *outputs, const struct output_settings *s,
		 struct task *task)
{
	outputs->settings = s;
	outputs->task = task;
	outputs->new.zones.keeps_times = s->html;
	return open_side(&outputs->new) ||
	       (s->baseline &&
		(open_side(&outputs->old) || read_baseline(outputs))) ||
	       outfile_offer(&outputs->page, s->html) ||
	       outfile_offer(&outputs->folded, s->folded) ||
	       outfile_offer(&outputs->csv, s->csv) ||
	       verdict_open(&outputs->verdict, &s->verdict);
}

int outputs_add(struct outputs *outputs, const char *path,
		enum recording_use use, bool is_last, FILE *out,
		struct json *json)
{
	return read_recording(outputs, start_run(outputs, &outputs->new, use),
			      path, outputs->settings->baseline ? NULL : out,
			      json, is_last);
}

int outputs_add_all(struct outputs *outputs, const struct strvec *paths,
		    FILE *out, struct json *json)
{
	for (size_t i = 0; i < paths->count; i++) {
		const bool is_last = i + 1 == paths->count;

		if ((is_last || needs_profile(outputs->settings)) &&
		    outputs_add(outputs, paths->list[i], use_of(paths, i),
				is_last, is_last ? out : NULL,
				is_last ? json : &(struct json){ 0 }))
			return STATUS_FAILURE;
	}
	return 0;
}

static int sum_side(struct side *side)
{
	if (profile_check(&side->zones.profile) ||
	    totals_compute(&side->totals, &side->zones.profile))
		return STATUS_FAILURE;
	side->totals.period = 1; /* Folded stacks count nanoseconds. */
	return 0;
}

static int write_page(struct outputs *outputs)
{
	struct profile *profile = &outputs->new.zones.profile;
	const struct page page = {
		profile_string(profile, profile->processes.list->name),
		&(struct page_profile){ profile }, 1, message_partial_reasons(),
		STRINGS("A zone's time includes any time that its thread waited or slept.")
	};

	return (outputs->settings->baseline &&
		diff_annotate(&outputs->comparison.diff, profile)) ||
	       page_write(outputs->page.stream, &page);
}

static int commit(struct outfile *file, struct json *json, const char *key)
{
	const bool is_open = file->stream;
	const int status = is_open && outfile_commit(file);

	json_string(json, key, is_open && !status ? file->path : NULL);
	return status;
}

/* The page comes last, because it adds the baseline's zones to the profile. */
int outputs_finish(struct outputs *outputs, FILE *out, struct json *json)
{
	const struct output_settings *s = outputs->settings;
	struct tracy_comparison *comparison = &outputs->comparison;

	if ((needs_profile(s) && sum_side(&outputs->new)) ||
	    (s->baseline &&
	     (sum_side(&outputs->old) ||
	      tracy_comparison_make(comparison, &outputs->old, &outputs->new))))
		return STATUS_FAILURE;
	if (s->baseline) {
		tracy_comparison_print(out, comparison, &outputs->verdict);
		tracy_comparison_write(json, comparison, &outputs->verdict);
	} else {
		json_string(json, "comparison", NULL);
	}
	if (commit(&outputs->csv, json, "csv") ||
	    (s->folded &&
	     folded_write(outputs->folded.stream, &outputs->new.totals)) ||
	    commit(&outputs->folded, json, "folded") ||
	    (s->html && write_page(outputs)) ||
	    commit(&outputs->page, json, "flame_graph"))
		return STATUS_FAILURE;
	if (s->html && !means_stdout(s->html))
		result("flame graph: %s", outputs->page.path);
	return 0;
}

int outputs_count_stdout(const struct output_settings *s)
{
	return means_stdout(s->json) + means_stdout(s->html) +
	       means_stdout(s->folded) + means_stdout(s->csv) +
	       means_stdout(s->verdict.markdown);
}

FILE *outputs_text_stream(const struct output_settings *s)
{
	return outputs_count_stdout(s) ? stderr : stdout;
}

void outputs_close(struct outputs *outputs)
{
	outfile_discard(&outputs->page);
	outfile_discard(&outputs->folded);
	outfile_discard(&outputs->csv);
	verdict_close(&outputs->verdict);
	tracy_comparison_free(&outputs->comparison);
	side_free(&outputs->old);
	side_free(&outputs->new);
}
