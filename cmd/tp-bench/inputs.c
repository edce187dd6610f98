#include "cmd/tp-bench/inputs.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"

static int add_build(struct inputs *inputs, const char *option,
		     const char *folder)
{
	struct build *build = &inputs->builds[inputs->build_count++];

	if (!realpath(folder, build->folder))
		return fail("cannot use --%s %s: %m", option, folder);
	if (path_format(build->shell, "%s/" SHELL_NAME, build->folder))
		return STATUS_FAILURE;
	return is_program(build->shell)
		       ? 0
		       : fail("cannot run %s: %m", build->shell);
}

static int check_trace(struct trace_file *trace, const char *path)
{
	struct stat st;

	/*
	 * Recent shells take a relative path such as "query", "-q" or
	 * "http://x" for a subcommand, an option or a URL. They take every
	 * word that starts with a slash for a file.
	 */
	if (path_absolute(trace->path, path))
		return STATUS_FAILURE;
	if (stat(path, &st) || access(path, R_OK))
		return failure_set(&trace->failure,
				   "cannot read the trace %s: %m", path);
	if (!S_ISREG(st.st_mode))
		return failure_set(
			&trace->failure,
			"the trace %s is not a plain file; every run reads the trace again, so save it to a file first",
			path);
	trace->bytes = st.st_size;
	return 0;
}

static int refuse_export_over_trace(const struct bench_settings *settings,
				    const char *trace)
{
	const char *const paths[] = { settings->json, settings->csv,
				      settings->verdict.markdown };

	for (size_t i = 0; i < LENGTH(paths); i++)
		if (paths[i] && path_is_same(paths[i], trace))
			return fail("%s would replace the trace", paths[i]);
	return 0;
}

int inputs_check(struct inputs *inputs, const struct bench_settings *settings,
		 const char *const *paths)
{
	size_t count = 1;
	bool any_readable = false;

	if (add_build(inputs, "out", settings->out) ||
	    (settings->baseline &&
	     add_build(inputs, "baseline", settings->baseline)))
		return STATUS_FAILURE;
	while (paths[count])
		count++;
	inputs->traces = calloc(count, sizeof *inputs->traces);
	if (!inputs->traces)
		return fail_memory();
	for (; *paths; paths++) {
		struct trace_file *trace =
			&inputs->traces[inputs->trace_count++];

		trace->is_readable = !check_trace(trace, *paths);
		any_readable |= trace->is_readable;
		if (refuse_export_over_trace(settings, *paths))
			return STATUS_FAILURE;
	}
	return any_readable ? 0 : STATUS_FAILURE;
}

void inputs_free(struct inputs *inputs)
{
	free(inputs->traces);
}
