/*
 * Gets V8's jit-PID.dump and perf-PID.map files into the output folder. Before
 * node 22, V8 writes the jitdump to the current folder and the map to /tmp, and
 * perf inject then writes thousands of files beside each jitdump.
 *
 * The pid that these functions take is the workload's.
 */
#ifndef D8_DUMP_FILES_H
#define D8_DUMP_FILES_H

#include <limits.h>
#include <sys/types.h>

#include "cmd/d8-perf/read/summary.h"

struct dump_files {
	char folder[PATH_MAX];	    /* where the files belong */
	bool engine_dumps_to_cwd;   /* the engine lacks --perf-prof-path */
	bool engine_takes_map_path; /* it has --perf-basic-prof-path */
	bool folder_was_deleted;    /* during the run; folder is a new one */
	int map_fd;		    /* see dump_files_hold_map(); or -1 */
};

/* Use the output folder, or STEM.jit if the folder already has jitdumps. */
int dump_files_choose_folder(struct dump_files *files, const char *folder,
			     const char *stem);

/* Create STEM.jit, and use it. */
int dump_files_make_own_folder(struct dump_files *files, const char *stem);

/*
 * For an engine that dumps to the current folder, put a symbolic link there
 * that leads into ours. Link before the engine starts, and unlink after it
 * ends.
 */
void dump_files_link(const struct dump_files *files, pid_t pid);
void dump_files_unlink(const struct dump_files *files, pid_t pid);

/*
 * Create the workload's perf map before the engine does, and keep it open, so
 * that its names survive if the output folder is deleted during the run.
 */
void dump_files_hold_map(struct dump_files *files, pid_t pid);

/*
 * Close the held map. If its folder was deleted, first copy the map into the
 * new folder.
 */
void dump_files_release_map(struct dump_files *files, pid_t pid);

/*
 * Move in the jitdumps and maps that were written elsewhere, update their paths
 * in the finished data file, and repair the jitdumps that were cut short. A
 * system-wide recording also lists other people's jitdumps, so none is moved.
 */
int dump_files_collect(const struct dump_files *files, pid_t pid,
		       const char *data, struct perf_summary *summary,
		       bool is_system_wide);

/* Move in the workload's map alone, so that nothing is left in /tmp. */
void dump_files_collect_map(const struct dump_files *files, pid_t pid);

/*
 * Copy in the map of a process, unless it is there. The original stays, because
 * for a process without a jitdump perf report reads the map from /tmp.
 */
int dump_files_copy_map(const struct dump_files *files, pid_t pid);

/* Copy the rest of an open file to a new one. */
int dump_files_copy(int fd, const char *to);

#endif
