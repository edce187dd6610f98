/*
 * Starts a private instance of traced, Perfetto's tracing service. It gets
 * sockets of its own, because on the default ones it would silently take the
 * place of the system's traced.
 */
#ifndef TP_TRACED_H
#define TP_TRACED_H

#include "cmd/tp-bench/failure.h"
#include "lib/base/strvec.h"

/* Set the first two fields and leave the rest zeroed. */
struct traced {
	const char *build_folder;
	bool verbose;

	struct child child;
	/* NAME=value settings that connect a program to this instance. */
	char producer_env[96], consumer_env[96];
};

/*
 * Add the words that run one of Perfetto's programs: its own path, or else
 * "tracebox NAME". Returns false if the build folder has neither.
 */
bool perfetto_add_program(struct strvec *argv, const char *build_folder,
			  const char *name);

/* Returns once traced is ready. The caller ends the child, even on failure. */
int traced_start(struct traced *traced, struct supervisor *sv,
		 struct failure *failure);

#endif
