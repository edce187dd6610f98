/*
 * Samples a process that already lists its generated code, in a jitdump or a
 * perf map. This needs neither a signal nor the inspector.
 */
#ifndef D8_JIT_FILES_H
#define D8_JIT_FILES_H

#include "cmd/d8-perf/attach/target.h"
#include "cmd/d8-perf/settings.h"
#include "lib/base/outfile.h"

/* The target's own open files, which stay readable after it has ended. */
struct jit_files {
	int dump_fd, map_fd; /* -1 for a file that it does not write */
	uint32_t own_pid; /* in their names; in a container it is not the pid we
			     see */
};

/* Returns whether the process writes either file. Close them in any case. */
bool jit_files_open(struct jit_files *files, pid_t pid);
void jit_files_close(const struct jit_files *files);

/*
 * Record into the data file without committing it, and then copy the files into
 * STEM.jit.
 */
int jit_files_record(const struct jit_files *files, struct target *target,
		     const struct d8_settings *settings, struct outfile *data);

#endif
