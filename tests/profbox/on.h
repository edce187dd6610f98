/*
 * What the suites of profbox --on share. They use stand-ins for kubectl, adb
 * and docker. Results arrive in the test's folder, and the targets are folders
 * in
 * ../NAME.targets.
 */
#ifndef TESTS_ON_H
#define TESTS_ON_H

#include "tests/support/test.h"

#define ON "profbox --on kubectl:pod "
#define CAPTURE "tracy-capture-run puppet connect 76 zone z "
#define GATHER "utrace-gather gather --name w --results out --settle 0 "
#define EVENT "append %%MESA_GPU_TRACEFILE 0,0,0,start_"
#define COPIES "$TARGETS/pod/.cache/profbox-0"
#define RUNS "find $TARGETS -name 'profbox-run-*'"

static inline void make_targets(const char *names)
{
	setenv("TARGETS", shell("echo $PWD.targets"), 1);
	shell("mkdir $TARGETS; cd $TARGETS; mkdir -p %s", names);
}

#endif
