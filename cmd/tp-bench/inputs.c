#include "cmd/tp-bench/inputs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/tp-bench/heap-run.h"
#include "cmd/tp-bench/profile-names.h"
#include "lib/message.h"
#include "lib/path.h"

static int check_build(struct bench *bench, const char *option,
		       const char *folder)
{
	struct build *build = &bench->builds[bench->build_count++];

	if (!realpath(folder, build->folder))
		return fail("cannot use --%s %s: %m", option, folder);
	if (path_format(build->shell, "%s/" SHELL_NAME, build->folder))
		return STATUS_FAILURE;
	return is_program(build->shell)
		       ? 0
		       : fail("cannot run %s: %m", build->shell);
}

static int check_trace(struct trial *trial, const char *trace)
{
	struct stat st;

	/* Recent shells take some relative names for subcommands or URLs. */
	if (path_absolute(trial->trace, trace))
		return STATUS_FAILURE;
	if (stat(trace, &st) || access(trace, R_OK))
		return failure_set(&trial->unreadable,
				   "cannot read the trace %s: %m", trace);
	if (!S_ISREG(st.st_mode))
		return failure_set(
			&trial->unreadable,
			"the trace %s is not a plain file, which each run could read afresh",
			trace);
	trial->bytes = st.st_size;
	return 0;
}

static int check_exports(const struct bench_settings *settings,
			 const char *trace)
{
	const char *const paths[] = { settings->json, settings->csv,
				      settings->markdown };

	for (size_t i = 0; i < LENGTH(paths); i++)
		if (paths[i] && path_is_same(paths[i], trace))
			return fail("%s would replace the trace", paths[i]);
	return 0;
}

/* With several traces, each has its name in there; and its place, if need be.
 */
static int name_profiles(struct bench *bench, size_t number, const char *stem)
{
	struct trial *trial = &bench->trials[number];
	const char *name = path_base(trial->trace);
	char middle[PATH_MAX] = "";
	size_t bearers = 0;

	for (size_t i = 0; i < bench->trial_count; i++)
		bearers += !strcmp(path_base(bench->trials[i].trace), name);
	if (bench->trial_count > 1 &&
	    path_format(middle, bearers > 1 ? "%s_%zu_" : "%s_", name,
			number + 1))
		return STATUS_FAILURE;
	return path_format(trial->profiles[RUN_HEAP_MAX], "%s%smax", stem,
			   middle) ||
	       path_format(trial->profiles[RUN_HEAP_REST], "%s%srest", stem,
			   middle);
}

/* A profile must replace neither a trace nor a profile of an earlier trace. */
static int claim_profile(const struct bench *bench, const struct trial *trial,
			 enum run_kind kind)
{
	const char *path = trial->profiles[kind];

	for (const struct trial *other = bench->trials;
	     other < bench->trials + bench->trial_count; other++) {
		if (path_is_same(path, other->trace))
			return fail("%s would replace the trace", path);
		if (other < trial && !strcmp(path, other->profiles[kind]))
			return fail(
				"%s would be the profile of two traces; rename %s",
				path, trial->trace);
	}
	return reserve_profile(bench->profile_folder_fd, path);
}

/* The prefix may bring folders of its own, or be a whole path. */
static int name_all_profiles(struct bench *bench)
{
	const struct bench_settings *settings = &bench->settings;
	const char *prefix = settings->prefix, *name = path_base(prefix);
	const bool whole = prefix[0] == '/' || !settings->result[0];
	char stem[PATH_MAX], folder[PATH_MAX];

	if (path_format(stem, "%s%s%.*s", whole ? "" : settings->result,
			whole ? "" : "/", (int)(name - prefix), prefix) ||
	    folder_make(folder, stem) ||
	    path_format(stem, "%s/%s", folder, name))
		return STATUS_FAILURE;
	if (access(folder, W_OK))
		return fail("cannot write to %s: %m", folder);
	bench->profile_folder_fd = open(folder, O_RDONLY | O_CLOEXEC);
	for (size_t i = 0; i < bench->trial_count; i++)
		if (name_profiles(bench, i, stem) ||
		    claim_profile(bench, &bench->trials[i], RUN_HEAP_MAX) ||
		    claim_profile(bench, &bench->trials[i], RUN_HEAP_REST))
			return STATUS_FAILURE;
	return 0;
}

int inputs_check(struct bench *bench, const char *const *traces)
{
	const struct bench_settings *settings = &bench->settings;
	size_t count = 1, refused = 0;

	if (check_build(bench, "out", settings->out) ||
	    (settings->baseline &&
	     check_build(bench, "baseline", settings->baseline)))
		return STATUS_FAILURE;
	while (traces[count])
		count++;
	bench->trials = calloc(count, sizeof *bench->trials);
	if (!bench->trials)
		return fail_memory();
	for (; *traces; traces++) {
		struct trial *trial = &bench->trials[bench->trial_count++];

		refused += trial->refused = check_trace(trial, *traces);
		if (check_exports(settings, *traces))
			return STATUS_FAILURE;
	}
	return refused == count ||
	       (heap_is_possible(bench) && name_all_profiles(bench));
}

void inputs_free(struct bench *bench)
{
	for (size_t i = 0; i < bench->trial_count; i++)
		for (size_t k = 0; k < (size_t)RUN_KINDS * BUILDS; k++)
			free(bench->trials[i]
				     .series[k / BUILDS][k % BUILDS]
				     .runs.list);
	free(bench->trials);
	if (bench->profile_folder_fd > 0)
		close(bench->profile_folder_fd);
}
