/* --report: the results of a recording that was made earlier, or elsewhere. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/record/dump-files.h"
#include "cmd/d8-perf/steps.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/outcome.h"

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

/* By the stamp in the name, since copying changes a file's date. */
static int find_latest(char path[PATH_MAX], DIR *folder, const char *name)
{
	char best[NAME_MAX + 1] = "", best_stem[PATH_MAX] = "", stem[PATH_MAX];
	size_t count = 0;

	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (!is_recording(entry->d_name))
			continue;
		count++;
		make_stem(stem, entry->d_name);
		if (strverscmp(stem, best_stem) > 0 || count == 1) {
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
	/* What perf inject made refers to thousands of files by their paths. */
	memcpy(path, real, sizeof real);
	cut_suffix(real, ".jitted");
	if (!access(real, R_OK))
		memcpy(path, real, sizeof real);
	return 0;
}

static int survey(struct perfdata *found, const char *path)
{
	if (access(path, R_OK))
		return fail("cannot read %s: %m", path);

	const char *fault = perfdata_scan(path, found);

	if (found->opaque)
		return fail(
			"%s is compressed or holds a hardware trace, which only perf can read",
			path);
	if (fault && (!found->readable || !found->samples))
		return fail("%s is %s", path, fault);
	if (fault)
		warning_partial(
			"%s is %s; this is of the part that could be read",
			path, fault);
	return 0;
}

static int name_outputs(struct d8_run *run, const char *folder,
			const char *stem)
{
	if (run->settings.folder
		    ? folder_make(run->folder, run->settings.folder)
		    : path_format(run->folder, "%s", folder))
		return STATUS_FAILURE;
	if (access(run->folder, W_OK))
		return fail(
			"cannot write to %s: %m; name another folder with --perf-data-dir",
			run->folder);
	return path_format(run->stem, "%s/%s", run->folder, path_base(stem));
}

static int refuse_to_replace(const char *data, const char *output)
{
	if (output && path_is_same(output, data))
		return fail(
			"%s is the recording; name another file for the output",
			output);
	return 0;
}

/* perf inject opens each jitdump by the absolute path that the recording has.
 */
static void prepare_for_inject(const struct d8_settings *settings,
			       const struct analysis *analysis,
			       struct perfdata *found)
{
	const char *data = analysis->data;
	char jit_folder[PATH_MAX], jitted[PATH_MAX];
	struct stat st;

	/* Leave the file alone if it is not ours or the output goes elsewhere.
	 */
	if (settings->no_inject || settings->folder || !found->whole ||
	    !ends_with(data, DATA_EXTENSION) || stat(data, &st) ||
	    st.st_uid != geteuid() || !(st.st_mode & S_IWUSR) ||
	    path_format(jit_folder, "%s.jit", analysis->stem) ||
	    path_format(jitted, "%s.jitted", data))
		return;
	if (!dumps_follow_move(data, found,
			       access(jit_folder, F_OK) ? analysis->folder
							: jit_folder))
		return;
	result("the folder has moved, so the dumps' paths in %s were updated for perf inject",
	       path_base(data));
	if (!settings->quiet)
		argv_show(STRINGS("perf", "--buildid-dir", "/dev/null",
				  "inject", "--jit", "--input", data,
				  "--output", jitted));
}

int d8_revisit(struct d8_run *run, struct results *results)
{
	char data[PATH_MAX], stem[PATH_MAX], folder[PATH_MAX];
	struct json *json = &results->json;

	if (find_data(data, run->settings.report) ||
	    refuse_to_replace(data, run->settings.json) ||
	    refuse_to_replace(data, run->settings.folded) ||
	    survey(&results->survey, data))
		return STATUS_FAILURE;
	make_stem(stem, data);
	snprintf(folder, sizeof folder, "%.*s",
		 (int)(path_base(data) - data) - (path_base(data) > data + 1),
		 data);
	if (name_outputs(run, folder, stem) ||
	    results_open(results, &run->settings))
		return STATUS_FAILURE;
	results->analysis = (struct analysis){ data, stem, folder };

	int status = results_make(results, run, path_base(stem));

	if (!status)
		prepare_for_inject(&run->settings, &results->analysis,
				   &results->survey);
	json_begin(json);
	json_string(json, "folder", run->folder);
	json_string(json, "perf_data", data);
	status |= results_write_json(results);
	return json_finish(json, outcome_of_batch(&run->sv, status));
}
