#include "cmd/tracy-capture-run/record/trace-files.h"

#include <string.h>

#include "cmd/tracy-capture-run/record/trace-name.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

int run_create_trace(struct tracy_run *run, const char *program,
		     const char *extension)
{
	const char *name = run->settings.name;
	char stem[PATH_MAX];

	if (!name || !*name)
		name = run->command.argv ? path_base(run->command.argv[0])
					 : program;
	/* The command may have deleted the folder since the run began. */
	return folder_make(stem, run->folder) ||
	       path_format(stem, "%s/%s-%s", run->folder[1] ? run->folder : "",
			   run->stamp.text, trace_name_clean(name).text) ||
	       outfile_create_new(&run->trace, stem, extension);
}

int run_commit_trace(struct tracy_run *run)
{
	if (outfile_commit(&run->trace))
		return STATUS_FAILURE;
	strvec_add(&run->traces, "%s", run->trace.path);
	return strvec_check(&run->traces);
}

int run_fail_unconnected(const struct tracy_run *run)
{
	if (run->settings.attach &&
	    strcmp(run->settings.address, CLIENT_ADDRESS) != 0 &&
	    strcmp(run->settings.address, "localhost") != 0)
		return fail("no client answered at %s:%u",
			    run->settings.address, run->port);
	if (run->settings.attach)
		return fail(
			"no client answered at %s:%u; for a phone, run: adb forward tcp:%u tcp:%u",
			run->settings.address, run->port, run->port, run->port);
	return fail(
		"nothing connected on %s:%u, so there is no trace; %s was "
		"built without TRACY_ENABLE, or ended before it was reached",
		run->settings.address, run->port, run->workload.name);
}

int run_fail_address(const struct tracy_run *run)
{
	return fail(
		"nothing answers at %s:%u: the client listens on " CLIENT_ADDRESS
		" only; leave --address out",
		run->settings.address, run->port);
}
