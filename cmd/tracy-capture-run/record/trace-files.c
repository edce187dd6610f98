#include "cmd/tracy-capture-run/record/trace-files.h"

#include <string.h>
#include <unistd.h>

#include "cmd/tracy-capture-run/record/trace-name.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/profile/runs.h"

int trace_files_open(struct trace_files *traces, const char *folder,
		     const char *name)
{
	*traces = (struct trace_files){ .stamp = stamp_now("%Y%m%d-%H%M%S"),
					.name = name };
	if (folder_make(traces->folder, folder))
		return STATUS_FAILURE;
	if (access(traces->folder, W_OK))
		return fail("cannot write to %s: %m", traces->folder);
	return 0;
}

/*
 * Create STEM.runN. If another series has the name of the first file, this
 * series takes another name, so that a comparison cannot mix the two.
 */
static int create_run(struct trace_files *traces, const char *stem,
		      const char *extension)
{
	char name[PATH_MAX];

	for (unsigned n = 2;; n++) {
		if (path_format(name, "%s%s" RUN_INFIX "%u", stem,
				traces->series, traces->run) ||
		    outfile_create_new(&traces->current, name, extension))
			return STATUS_FAILURE;
		if (traces->saved.count ||
		    !strcmp(traces->current.path + strlen(name), extension))
			return 0;
		outfile_discard(&traces->current);
		snprintf(traces->series, sizeof traces->series, "_%u", n);
	}
}

int trace_files_create(struct trace_files *traces, const char *program,
		       const char *extension)
{
	const char *name = traces->name ? traces->name : program;
	char stem[PATH_MAX];

	/* The command may have deleted the folder since the run began. */
	return folder_make(stem, traces->folder) ||
	       path_format(stem, "%s/%s-%s",
			   traces->folder[1] ? traces->folder : "",
			   traces->stamp.text, trace_name_clean(name).text) ||
	       (traces->run ? create_run(traces, stem, extension)
			    : outfile_create_new(&traces->current, stem,
						 extension));
}

int trace_files_commit(struct trace_files *traces)
{
	if (outfile_commit(&traces->current))
		return STATUS_FAILURE;
	strvec_add(&traces->saved, "%s", traces->current.path);
	return strvec_check(&traces->saved);
}
