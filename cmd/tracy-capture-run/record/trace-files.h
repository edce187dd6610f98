/*
 * The trace files that one run creates in the output folder. They are written
 * one at a time, and named STAMP-NAME.EXTENSION.
 */
#ifndef TRACY_TRACE_FILES_H
#define TRACY_TRACE_FILES_H

#include "lib/base/clock.h"
#include "lib/base/outfile.h"
#include "lib/base/strvec.h"

struct trace_files {
	char folder[PATH_MAX];
	struct stamp stamp;
	const char *name; /* NULL to name each file after its program */
	unsigned
		run; /* from 1 with --runs, to name the files by; otherwise 0 */
	char series[16]; /* tells apart two --runs that start in one second */
	struct outfile current; /* the file that is being written */
	struct strvec saved;	/* the paths of the finished files */
	bool may_be_partial;	/* reading a saved file may give warnings */
};

/* Create the folder and check that it is writable. The caller frees saved. */
int trace_files_open(struct trace_files *traces, const char *folder,
		     const char *name);

/* Create the next file as traces->current. */
int trace_files_create(struct trace_files *traces, const char *program,
		       const char *extension);

/* Give the current file its final name, and add it to traces->saved. */
int trace_files_commit(struct trace_files *traces);

#endif
