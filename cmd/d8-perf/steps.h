/* The two things that d8-perf does. Each returns the applet's outcome. */
#ifndef D8_STEPS_H
#define D8_STEPS_H

#include "cmd/d8-perf/report/results.h"

#define DATA_EXTENSION ".perf.data"

/* session.c. The command is the engine's; typed is our whole command line. */
int d8_record(struct d8_run *run, struct results *results,
	      const char *const *command, const char *typed);

/* revisit.c */
int d8_revisit(struct d8_run *run, struct results *results);

#endif
