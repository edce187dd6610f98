#include "cmd/profbox/on.h"

#include <string.h>
#include <sys/prctl.h>

#include "cmd/profbox/remote/client.h"
#include "cmd/profbox/remote/run-name.h"
#include "cmd/profbox/remote/several.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

static int check_settings(const struct remote_settings *settings,
			  struct target *last)
{
	for (size_t i = 0; i < settings->targets.count; i++)
		if (target_parse(last, settings->targets.list[i]))
			return STATUS_USAGE;
	if (settings->remote_dir && (settings->remote_dir[0] != '/' ||
				     strchr(settings->remote_dir, '\n')))
		return fail_usage("--remote-dir takes an absolute path");
	if (settings->fetch &&
	    (settings->targets.count > 1 || run_name_time(settings->fetch) < 0))
		return fail_usage(
			"--fetch takes one target and the name of a run, as printed when the connection was lost");
	return 0;
}

static int run(const struct remote_settings *settings,
	       const struct target *target, const struct destinations *outputs,
	       const char *const *arguments)
{
	const bool has_several = settings->targets.count > 1;
	struct supervisor sv;

	if (has_several && outputs->uses_stdout)
		return fail_usage(
			"with several targets, each output needs a file name, not '-'");
	if ((!has_several && destinations_check(outputs)) ||
	    supervisor_open(&sv))
		return STATUS_FAILURE;
	/* adb's server and ssh's ControlPersist master are meant to stay. */
	prctl(PR_SET_CHILD_SUBREAPER, 0);

	const int outcome =
		has_several
			? several_run(&sv, settings, outputs, arguments)
			: client_run(&sv, target, settings, outputs, arguments);

	supervisor_close(&sv);
	return outcome;
}

int on_run(const struct remote_settings *settings, const struct usage *usage,
	   const char *const *arguments)
{
	char base[PATH_MAX];
	struct destinations outputs;
	struct target target;

	if (check_settings(settings, &target))
		return STATUS_USAGE;
	if (folder_make(base, settings->into ? settings->into : "."))
		return STATUS_FAILURE;

	int status = destinations_find(&outputs, usage, arguments, base);

	if (status == OPTIONS_PROCEED)
		status = run(settings, &target, &outputs, arguments);
	destinations_free(&outputs);
	return status;
}
