/*
 * V8 names its files by pid and, before node 22, chooses their folders itself.
 * perf inject then writes thousands more beside each dump. This gets them all
 * into the output folder.
 */
#ifndef D8_DUMP_FILES_H
#define D8_DUMP_FILES_H

#include "cmd/d8-perf/read/summary.h"
#include "cmd/d8-perf/run.h"

/* Set run->jit_folder: the output folder, unless pids could collide there. */
int dumps_choose_folder(struct d8_run *run);

/* Make STEM.jit, and set run->jit_folder to it. */
int dumps_make_own_folder(struct d8_run *run);

/* Around the run, with the workload held: lead its dump to that folder. */
void dumps_link(const struct d8_run *run);
void dumps_unlink(const struct d8_run *run);

/*
 * Create the workload's perf map before the engine does, and keep it open, so
 * that its names survive if the output folder is deleted during the run.
 */
void dumps_hold_map(struct d8_run *run);

/* Save that map in the run's folder again if it is missing there; close it. */
void dumps_release_map(struct d8_run *run);

/*
 * Move in the dumps and maps that went elsewhere, say so in the finished data
 * file, and mend the dumps that were cut.
 */
int dumps_gather(const struct d8_run *run, struct perfdata *summary,
		 uint64_t *recovered);

/*
 * If the dumps are no longer at the paths in the data file, but are in this
 * folder, rewrite those paths. Returns whether the file was rewritten.
 */
bool dumps_follow_move(const char *data, struct perfdata *summary,
		       const char *folder);

/* After a failed recording, just leave nothing outside the folder. */
void dumps_gather_map(const struct d8_run *run);

#endif
