/* Helpers for the suites that run real Tracy clients. */
#ifndef TRACY_CLIENTS_H
#define TRACY_CLIENTS_H

#include <sys/wait.h>

#include "tests/support/test.h"

/*
 * The number of clients: two from the cache, and the libTracyClient.so in the
 * folder $TRACY_CLIENT if that is set.
 */
#define CLIENTS (getenv("TRACY_CLIENT") ? 3 : 2)

static inline const char *client_name(int number)
{
	static const char *const names[] = { "0.13.1", "0.11.1",
					     "TRACY_CLIENT" };

	return names[number];
}

/* A label for a test that runs each row of a table with each client. */
static inline const char *client_label(int number, const char *row_name)
{
	char *label;

	return asprintf(&label, "%s, %s", client_name(number), row_name) < 0
		       ? row_name
		       : label;
}

static const char *client_folder(int number)
{
	static char path[4096];

	if (number == 2)
		return getenv("TRACY_CLIENT");
	snprintf(path, sizeof path, "%s/tracy-%s/lib", suite_cache(),
		 client_name(number));
	return path;
}

static const char *prepare_for_clients(void)
{
	for (int i = 0; i < CLIENTS; i++)
		if (access(client_folder(i), F_OK))
			return "the clients are not in the cache; make test-all fetches them with micromamba";
	/* As root, a client would trace the whole machine. */
	setenv("TRACY_NO_CONTEXT_SWITCH", "1", 1);
	setenv("TRACY_NO_VSYNC_CAPTURE", "1", 1);
	setenv("TRACY_NO_SYS_TRACE", "1", 1);
	setenv("TRACY_NO_SAMPLING", "1", 1);
	setenv("TRACY_NO_INVARIANT_CHECK", "1", 1);
	/* A client broadcasts on UDP, so give it no network but loopback. */
	return suite_isolate();
}

static void build_workload(int client, const char *source, const char *name)
{
	shell("lib=%s; cc -g -o %s $TESTS/workloads/%s -pthread -L$lib -lTracyClient -Wl,-rpath,$lib",
	      client_folder(client), name, source);
}

static inline void build_client(int number, const char *name)
{
	build_workload(number, "zones.c", name);
}

/*
 * Forward port 9000 to 9001. The forwarder leads a process group of its own.
 * It logs to a file, because the log of a second of retries can fill a pipe.
 */
static inline struct run *start_forwarder(const char *socat_options)
{
	struct run *forwarder = start(
		"setsid socat -d -d TCP4-LISTEN:9000,reuseaddr,fork TCP4:127.0.0.1:9001%s 2>socat.log",
		socat_options);

	shell("until grep -qs 'listening on' socat.log; do sleep 0.01; done");
	return forwarder;
}

static inline void stop_forwarder(struct run *forwarder)
{
	kill(-forwarder->pid, SIGKILL);
	finish(forwarder);
	while (waitpid(-forwarder->pid, NULL, 0) > 0)
		;
}

#endif
