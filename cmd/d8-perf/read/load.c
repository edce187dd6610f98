#include "cmd/d8-perf/read/load.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/read/cpuprofile.h"
#include "cmd/d8-perf/read/inspector-file.h"
#include "cmd/d8-perf/read/perf-input.h"
#include "cmd/d8-perf/read/recordings.h"
#include "cmd/d8-perf/read/tick-input.h"
#include "cmd/d8-perf/read/tick-log.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/profile/folded.h"

/* The file's name decides if it can, so that a damaged file is named rightly.
 */
static enum input_format find_format(const char *path)
{
	char start[256];
	const size_t length = file_read(path, start, sizeof start);
	const char *text = skip_byte_order_mark(start);

	if (ends_with(path, INSPECTOR_EXTENSION) ||
	    starts_with(text, INSPECTOR_MAGIC))
		return FORMAT_INSPECTOR;
	if (ends_with(path, ".cpuprofile"))
		return FORMAT_CPUPROFILE;
	if (ends_with(path, ".folded"))
		return FORMAT_FOLDED;
	if (ends_with(path, TICKS_EXTENSION) ||
	    starts_with(text, TICKS_FORMAT) ||
	    starts_with(text, TICK_LOG_START))
		return FORMAT_TICKS;
	if (strstr(path_base(path), "perf.data") ||
	    starts_with(start, "PERFILE") || !length || strlen(start) < length)
		return FORMAT_PERF_DATA;
	return text[strspn(text, " \t\r\n")] == '{' ? FORMAT_CPUPROFILE
						    : FORMAT_FOLDED;
}

static int check_summary(const struct perf_summary *summary, const char *path,
			 const char *fault)
{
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

static int load_perf_data(struct analysis *analysis, const char *path,
			  bool split_tiers, struct task *task)
{
	char stem[PATH_MAX], folder[PATH_MAX];
	struct perf_summary summary;
	const char *fault = summary_read(path, &summary);
	int status = check_summary(&summary, path, fault);

	recording_stem(stem, path);
	snprintf(folder, sizeof folder, "%s", path);
	if (!status) {
		perf_input_count(&analysis->counts, &summary);
		status = perf_input_analyse(
			analysis,
			&(struct perf_input){ path, stem, dirname(folder),
					      &summary, split_tiers },
			task);
	}
	summary_free(&summary);
	return status;
}

/* These formats hold one thread, and do not say which. */
static uint32_t add_only_thread(struct profile *profile)
{
	return profile_intern_thread(
		profile, profile_add_process(profile, 0, ""), 0, "main");
}

static int load_cpuprofile(struct analysis *analysis, const char *path)
{
	struct profile *profile = &analysis->profile;
	const int status =
		analysis_begin_run(analysis,
				   (struct run_description){
					   path, FORMAT_CPUPROFILE,
					   "wall-clock", UNIT_NANOSECONDS }) ||
		cpuprofile_read_file(analysis, add_only_thread(profile), path);

	analysis->counts =
		(struct sample_counts){ !status, profile->samples.count };
	return status;
}

static uint32_t name_label(void *profile, char *label)
{
	return function_of_label(profile, label);
}

static int load_folded(struct analysis *analysis, const char *path)
{
	struct profile *profile = &analysis->profile;
	FILE *in = fopen(path, "re");

	if (!in)
		return fail("cannot read %s: %m", path);

	const int status =
		analysis_begin_run(
			analysis, (struct run_description){ path, FORMAT_FOLDED,
							    "folded stacks",
							    UNIT_SAMPLES }) ||
		folded_read(profile, add_only_thread(profile), in, path,
			    name_label, profile);

	fclose(in);
	analysis->counts = (struct sample_counts){ true, profile->weight };
	return status;
}

int load_runs(struct analysis *analysis, const char *const *paths,
	      bool split_tiers, struct task *task)
{
	int status = 0;

	for (; *paths && !status; paths++) {
		const int fd = open_plain(*paths);

		if (fd < 0)
			return access(*paths, R_OK)
				       ? fail("cannot read %s: %m", *paths)
				       : fail("%s is not a regular file",
					      *paths);
		close(fd);

		const enum input_format format = find_format(*paths);

		if (format == FORMAT_PERF_DATA)
			status = load_perf_data(analysis, *paths, split_tiers,
						task);
		else if (format == FORMAT_TICKS)
			status = tick_input_analyse(analysis, *paths,
						    split_tiers, task);
		else if (format == FORMAT_INSPECTOR)
			status = inspector_file_read(analysis, *paths);
		else if (format == FORMAT_CPUPROFILE)
			status = load_cpuprofile(analysis, *paths);
		else
			status = load_folded(analysis, *paths);
		if (!status && !task_continue(task, "reading the samples", 1))
			status = fail("the report was called off");
	}
	return status;
}
