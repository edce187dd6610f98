#include "cmd/d8-perf/report/upload.h"

#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/strvec.h"

bool upload_is_possible(void)
{
	char path[PATH_MAX];

	return program_find(path, "gcertstatus", NULL);
}

static bool succeeds(struct supervisor *sv, const struct command *command)
{
	struct child child;

	if (supervisor_stopping(sv) || child_start(sv, &child, command))
		return false;
	child_wait(sv, &child);
	return !child_failed(&child);
}

static bool get_certificate(struct supervisor *sv)
{
	const struct command status = { .argv = STRINGS("gcertstatus"),
					.tool = true };
	/*
	 * gcert asks for a password, so run it on our terminal, not as a tool.
	 */
	const struct command renew = { .argv = STRINGS("gcert"),
				       .out = STDERR_FILENO };

	return succeeds(sv, &status) || succeeds(sv, &renew);
}

static int run_pprof(struct upload *upload, struct supervisor *sv,
		     const char *const *argv)
{
	const struct command command = { .argv = argv, .out = STREAM_PIPE };
	struct child pprof;

	if (child_start(sv, &pprof, &command))
		return STATUS_FAILURE;
	child_wait(sv, &pprof);
	if (child_failed(&pprof))
		return child_fail(&pprof, "while uploading");
	snprintf(upload->url, sizeof upload->url, "%s",
		 child_output_last_line(&pprof.output));
	return 0;
}

int upload_profile(struct upload *upload, struct supervisor *sv,
		   const char *profile, const char *comment)
{
	struct strvec argv = { 0 };

	strvec_add_all(&argv, STRINGS("pprof", "-symbolize=local", "-flame"));
	strvec_add(&argv, "-add_comment=%s", comment);
	strvec_add(&argv, "%s", profile);

	int status = strvec_check(&argv);

	if (!status && get_certificate(sv)) {
		status = run_pprof(upload, sv, argv.list);
	} else if (!status) {
		warning("nothing was uploaded; run gcert, and then:");
		argv_show(argv.list);
	}
	strvec_free(&argv);
	return status;
}
