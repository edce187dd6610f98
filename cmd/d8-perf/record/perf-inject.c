/* perf inject, which turns a jitdump into files that perf report can read. */
#include <sys/stat.h>

#include "cmd/d8-perf/read/summary.h"
#include "cmd/d8-perf/record/perf.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

static int run_inject(struct d8_run *run, const char *output)
{
	struct strvec argv = { 0 };
	struct child inject;

	/* A cache that cannot be written keeps perf out of ~/.debug. */
	strvec_add_all(&argv, STRINGS(run->perf, "--buildid-dir", "/dev/null",
				      "inject", "--jit"));
	strvec_add(&argv, "--input=%s", run->data.path);
	strvec_add(&argv, "--output=%s", output);

	const struct command command = { .name = "perf inject",
					 .argv = argv.list,
					 .tool = true };
	int status =
		strvec_check(&argv) || child_start(&run->sv, &inject, &command);

	if (!status) {
		progress("running perf inject, which --no-inject skips");
		child_wait_saving(&run->sv, &inject);
		if (child_failed(&inject))
			status = child_fail(&inject,
					    "while naming the functions");
	}
	strvec_free(&argv);
	return status;
}

int perf_inject(struct d8_run *run, struct outfile *jitted)
{
	char path[PATH_MAX];
	struct perfdata summary = { 0 };

	if (path_format(path, "%s.jitted", run->data.path) ||
	    outfile_create(jitted, path))
		return STATUS_FAILURE;
	fchmod(fileno(jitted->stream), S_IRUSR | S_IWUSR);

	int status = run_inject(run, jitted->part);
	const char *fault =
		status ? NULL : perfdata_scan(jitted->part, &summary);

	perfdata_free(&summary);
	if (fault)
		status = fail(
			"perf inject ended, but %s is %s; is the disk full?",
			path, fault);
	if (!status)
		return outfile_commit(jitted);
	outfile_discard(jitted);
	return status;
}
