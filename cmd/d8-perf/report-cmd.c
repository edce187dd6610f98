#include "cmd/d8-perf/report-cmd.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/record/relocate.h"
#include "cmd/d8-perf/report/results.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/outcome.h"
#include <libgen.h>

static void cut_suffix(char *text, const char *suffix)
{
	if (ends_with(text, suffix))
		text[strlen(text) - strlen(suffix)] = '\0';
}

static void make_stem(char stem[PATH_MAX], const char *path)
{
	snprintf(stem, PATH_MAX, "%s", path);
	cut_suffix(stem, ".part");
	cut_suffix(stem, DATA_EXTENSION);
}

static bool is_recording(const char *name)
{
	return *name != '.' && (ends_with(name, DATA_EXTENSION) ||
				ends_with(name, DATA_EXTENSION ".part") ||
				!strcmp(name, "perf.data"));
}

/*
 * Find the latest recording by the time in its name, because copying changes a
 * file's date.
 */
static int find_latest(char path[PATH_MAX], DIR *folder, const char *name)
{
	char best[NAME_MAX + 1] = "", best_stem[PATH_MAX] = "", stem[PATH_MAX];
	size_t count = 0;

	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (!is_recording(entry->d_name))
			continue;
		count++;
		make_stem(stem, entry->d_name);

		const int order = count == 1 ? 1 : strverscmp(stem, best_stem);

		/*
		 * A .part beside a finished file of the same name was left by
		 * a rewrite that was killed, so prefer the finished file.
		 */
		if (order > 0 || (!order && ends_with(best, ".part"))) {
			memcpy(best_stem, stem, sizeof stem);
			snprintf(best, sizeof best, "%s", entry->d_name);
		}
	}
	if (!count)
		return fail("there is no *" DATA_EXTENSION " in %s", name);
	if (count > 1)
		note("%s is the latest of %zu recordings there", best, count);
	return path_format(path, "%s/%s", name, best);
}

static int find_data(char path[PATH_MAX], const char *name)
{
	char real[PATH_MAX];

	if (!realpath(name, real) || access(real, R_OK))
		return fail("cannot read %s: %m", name);

	DIR *folder = opendir(real);

	if (folder) {
		const int status = find_latest(path, folder, real);

		closedir(folder);
		return status;
	}
	/*
	 * Prefer the original to a .jitted file, which refers to thousands of
	 * other files by their absolute paths.
	 */
	memcpy(path, real, sizeof real);
	cut_suffix(real, ".jitted");
	if (!access(real, R_OK))
		memcpy(path, real, sizeof real);
	return 0;
}

static int read_summary(struct perf_summary *summary, const char *path)
{
	if (access(path, R_OK))
		return fail("cannot read %s: %m", path);

	const char *fault = summary_read(path, summary);

	if (summary->opaque)
		return fail(
			"%s is compressed or holds a hardware trace, which only perf can read",
			path);
	if (fault && (!summary->readable || !summary->samples))
		return fail("%s is %s", path, fault);
	if (fault)
		warning_partial(
			"%s is %s; the report covers only the part that could be read",
			path, fault);
	return 0;
}

/* Choose the folder and the stem of the report's files. */
static int name_outputs(char folder[PATH_MAX], char stem[PATH_MAX],
			const char *named_folder,
			const struct analysis_input *input)
{
	if (named_folder ? folder_make(folder, named_folder)
			 : path_format(folder, "%s", input->folder))
		return STATUS_FAILURE;
	if (access(folder, W_OK))
		return fail(
			"cannot write to %s: %m; name another folder with --perf-data-dir",
			folder);
	return path_format(stem, "%s/%s", folder, path_base(input->stem));
}

static int refuse_to_replace(const char *data, const char *output)
{
	if (output && path_is_same(output, data))
		return fail(
			"%s is the recording; name another file for the output",
			output);
	return 0;
}

/*
 * perf inject opens each jitdump by the absolute path in the recording. If the
 * folder has moved, update those paths, and show the command to run.
 */
static void prepare_for_inject(const struct d8_settings *settings,
			       const struct analysis_input *input,
			       struct perf_summary *summary)
{
	const char *data = input->data;
	char jit_folder[PATH_MAX], jitted[PATH_MAX];
	struct stat st;

	/*
	 * Leave the recording alone if it is damaged, read-only or another
	 * user's, or if the user sent the output elsewhere.
	 */
	if (settings->no_inject || settings->folder || !summary->whole ||
	    !ends_with(data, DATA_EXTENSION) || stat(data, &st) ||
	    st.st_uid != geteuid() || !(st.st_mode & S_IWUSR) ||
	    path_format(jit_folder, "%s.jit", input->stem) ||
	    path_format(jitted, "%s.jitted", data))
		return;

	const char *folder =
		access(jit_folder, F_OK) ? input->folder : jit_folder;

	if (!relocate_find_moved(summary, folder) ||
	    relocate_rewrite(data, summary, folder))
		return;
	result("the folder has moved, so the dumps' paths in %s were updated for perf inject",
	       path_base(data));
	if (!settings->output.quiet)
		argv_show(STRINGS("perf", "--buildid-dir", "/dev/null",
				  "inject", "--jit", "--input", data,
				  "--output", jitted));
}

static int analyse_and_report(struct supervisor *sv,
			      const struct d8_settings *settings,
			      const char *data, struct perf_summary *summary,
			      struct results *results)
{
	char stem[PATH_MAX], path[PATH_MAX];
	char output_folder[PATH_MAX], output_stem[PATH_MAX];

	make_stem(stem, data);
	snprintf(path, sizeof path, "%s", data);

	const struct analysis_input input = { data, stem, dirname(path),
					      summary, settings->split_tiers };

	if (name_outputs(output_folder, output_stem, settings->folder,
			 &input) ||
	    results_open(results, &settings->output, stdout))
		return STATUS_FAILURE;

	struct analysis analysis;
	const struct results_subject subject = { &analysis, summary,
						 output_stem, path_base(stem) };
	struct json *json = &results->json;
	int status = analyse(&analysis, &input, &(struct task){ sv }) ||
		     results_write(results, &subject);

	if (!status)
		prepare_for_inject(settings, &input, summary);
	json_begin(json);
	json_string(json, "folder", output_folder);
	json_string(json, "perf_data", data);
	status |= results_write_json(results, &analysis, summary);
	analysis_free(&analysis);
	return json_finish(json, outcome_of_batch(sv, status));
}

int report_cmd(struct supervisor *sv, const struct d8_settings *settings)
{
	char data[PATH_MAX];
	struct perf_summary summary = { 0 };
	struct results results = { 0 };
	int status = find_data(data, settings->report) ||
		     refuse_to_replace(data, settings->output.json) ||
		     refuse_to_replace(data, settings->output.folded) ||
		     read_summary(&summary, data);

	if (!status)
		status = analyse_and_report(sv, settings, data, &summary,
					    &results);
	results_close(&results);
	summary_free(&summary);
	return status;
}
