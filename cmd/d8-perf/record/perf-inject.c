#include "cmd/d8-perf/record/perf-inject.h"

#include <sys/stat.h>

#include "cmd/d8-perf/read/summary.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/strvec.h"

static int run_inject(struct supervisor *sv, const char *perf, const char *data,
		      const char *output)
{
	struct strvec argv = { 0 };
	struct child inject;

	/* An unwritable build-id cache keeps perf from filling ~/.debug. */
	strvec_add_all(&argv, STRINGS(perf, "--buildid-dir", "/dev/null",
				      "inject", "--jit"));
	strvec_add(&argv, "--input=%s", data);
	strvec_add(&argv, "--output=%s", output);

	const struct command command = { .name = "perf inject",
					 .argv = argv.list,
					 .tool = true };
	int status = strvec_check(&argv) || child_start(sv, &inject, &command);

	if (!status) {
		progress("running perf inject, which --no-inject skips");
		child_wait_saving(sv, &inject);
		if (child_failed(&inject))
			status = child_fail(&inject,
					    "while naming the functions");
	}
	strvec_free(&argv);
	return status;
}

int perf_inject(struct supervisor *sv, const char *perf, const char *data,
		struct outfile *jitted)
{
	char path[PATH_MAX];
	struct perf_summary summary = { 0 };

	if (path_format(path, "%s.jitted", data) ||
	    outfile_create(jitted, path))
		return STATUS_FAILURE;
	fchmod(fileno(jitted->stream), S_IRUSR | S_IWUSR);

	int status = run_inject(sv, perf, data, jitted->part);
	const char *fault =
		status ? NULL : summary_read(jitted->part, &summary);

	summary_free(&summary);
	if (fault)
		status = fail(
			"perf inject ended, but %s is %s; is the disk full?",
			path, fault);
	if (!status)
		return outfile_commit(jitted);
	outfile_discard(jitted);
	return status;
}
