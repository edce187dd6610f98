#include "cmd/d8-perf/report-cmd.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/read/load.h"
#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/read/recordings.h"
#include "cmd/d8-perf/record/output-folder.h"
#include "cmd/d8-perf/record/relocate.h"
#include "cmd/d8-perf/report/results.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/staging.h"
#include "lib/base/text.h"
#include "lib/proc/outcome.h"

struct session {
	struct task task;
	const struct d8_settings *settings;
	struct strvec paths, baseline_paths;
	char folder[PATH_MAX], stem[PATH_MAX]; /* for output files that the user
						  did not name */
	struct analysis analysis, baseline;
	struct results results;
};

/* Choose where the output files go. With --html, a read-only folder of
 * recordings is not an error: the pprof file is just not written. */
static int name_outputs(struct session *s)
{
	const struct d8_settings *settings = s->settings;
	char series[PATH_MAX], copy[PATH_MAX];

	if (s->paths.count > 1)
		recording_series(series, s->paths.list[s->paths.count - 1]);
	else
		recording_stem(series, s->paths.list[0]);
	memcpy(copy, series, sizeof copy);
	/* Under --on, files beside the recording would stay on the target. */
	if (settings->folder || staging_is_active()
		    ? output_folder_make(s->folder, copy, settings->folder)
		    : path_format(s->folder, "%s", dirname(copy)))
		return STATUS_FAILURE;
	if (!access(s->folder, W_OK))
		return path_format(s->stem, "%s/%s", s->folder,
				   path_base(series));
	if (settings->output.html && !settings->folder)
		return 0;
	return fail(
		"cannot write to %s: %m; name another folder with --perf-data-dir",
		s->folder);
}

/*
 * perf inject opens each jitdump by the absolute path in the recording. If the
 * folder has moved, update those paths, and show the command to run.
 */
static void prepare_for_inject(const struct d8_settings *settings,
			       const char *data)
{
	char stem[PATH_MAX], folder[PATH_MAX], jitted[PATH_MAX];
	struct perf_summary summary;
	struct stat st;

	recording_stem(stem, data);
	/*
	 * Leave the recording alone if it is read-only or another user's, or if
	 * the user sent the output elsewhere.
	 */
	if (settings->no_inject || settings->folder ||
	    !ends_with(data, DATA_EXTENSION) || stat(data, &st) ||
	    st.st_uid != geteuid() || !(st.st_mode & S_IWUSR) ||
	    path_format(folder, "%s.jit", stem) ||
	    path_format(jitted, "%s.jitted", data))
		return;

	const char *dumps = access(folder, F_OK) ? dirname(folder) : folder;
	const bool is_updated = !summary_read(data, &summary) &&
				summary.whole &&
				relocate_find_moved(&summary, dumps) &&
				!relocate_rewrite(data, &summary, dumps);

	summary_free(&summary);
	if (!is_updated)
		return;
	result("the folder has moved, so the dumps' paths in %s were updated for perf inject",
	       path_base(data));
	if (!settings->output.quiet)
		argv_show(STRINGS("perf", "--buildid-dir", "/dev/null",
				  "inject", "--jit", "--input", data,
				  "--output", jitted));
}

static int prepare(struct session *s)
{
	const struct d8_settings *settings = s->settings;

	return recordings_find(&s->paths, settings->report,
			       settings->baseline) ||
	       (settings->baseline &&
		recordings_find(&s->baseline_paths, settings->baseline,
				true)) ||
	       results_protect(&settings->output, s->paths.list) ||
	       results_protect(&settings->output, s->baseline_paths.list) ||
	       name_outputs(s) ||
	       results_open(&s->results, &settings->output, stdout);
}

static int analyse_and_report(struct session *s)
{
	const struct d8_settings *settings = s->settings;
	const struct results_subject subject = {
		.analysis = &s->analysis,
		.baseline = settings->baseline ? &s->baseline : NULL,
		.stem = *s->stem ? s->stem : NULL,
		.title = path_base(*s->stem ? s->stem : s->paths.list[0]),
	};

	return load_runs(&s->analysis, s->paths.list, settings->split_tiers,
			 &s->task) ||
	       (settings->baseline &&
		load_runs(&s->baseline, s->baseline_paths.list,
			  settings->split_tiers, &s->task)) ||
	       results_write(&s->results, &subject);
}

static int run_stages(struct session *s)
{
	struct json *json = &s->results.json;

	if (prepare(s))
		return STATUS_FAILURE;

	const char *latest = s->paths.list[s->paths.count - 1];
	int status = analyse_and_report(s);

	/* A file that could not be read at all leaves no JSON. */
	if (status && !s->analysis.counts.is_known)
		return outcome_of_batch(s->task.sv, true);
	if (!status && *s->stem && s->paths.count == 1 &&
	    !s->settings->baseline)
		prepare_for_inject(s->settings, latest);
	json_begin(json);
	json_string(json, "folder", s->folder);
	json_string(json, "perf_data",
		    s->analysis.format == FORMAT_PERF_DATA ? latest : NULL);
	json_strings(json, "recordings", s->paths.list);
	json_strings(json, "baseline_recordings", s->baseline_paths.list);
	status |= results_write_json(&s->results, &s->analysis);
	return results_finish(&s->results,
			      outcome_of_batch(s->task.sv, status));
}

int report_cmd(struct supervisor *sv, const struct d8_settings *settings)
{
	struct session s = { { sv }, settings };
	const int status = run_stages(&s);

	results_close(&s.results);
	analysis_free(&s.analysis);
	analysis_free(&s.baseline);
	strvec_free(&s.paths);
	strvec_free(&s.baseline_paths);
	return status;
}
