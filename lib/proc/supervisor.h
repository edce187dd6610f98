/*
 * The supervisor starts processes, turns all that happens into events, and
 * sees to it that nothing outlives the run. It has no threads and no signal
 * handlers. Applets pull events with supervisor_next(), or use one of the
 * waits built on it.
 *
 * A workload shares our process group and, unless told otherwise, our streams.
 * A tool has a group of its own, out of the terminal's reach, and we read its
 * output. A stray is a descendant that was reparented to us when its parent
 * ended.
 *
 * The caller owns each struct child, and keeps it in place while it is running.
 */
#ifndef SUPERVISOR_H
#define SUPERVISOR_H

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/proc/child-output.h"
#include "lib/proc/process.h"

/* How long a process has to obey a signal, in seconds. */
#define GRACE 5.0

/* A stream of a command is one of our descriptors, or one of these. */
enum {
	STREAM_DEFAULT = 0,
	STREAM_EMPTY = -1,    /* input that is at its end */
	STREAM_PIPE = -2,     /* output that becomes events */
	STREAM_TERMINAL = -3, /* the same, through a pseudo-terminal */
};

/*
 * Pass a command by its address and never copy it: with LTO, gcc 12 drops the
 * stores to an argv array whose address reaches its reader in a copied struct.
 */
struct command {
	const char *name; /* for messages; by default, that of argv[0] */
	const char *const *argv;
	const char *const
		*env; /* changes to ours: NAME=value, or NAME to unset */
	bool tool;
	bool held; /* stop short of exec until child_release() */
	/* No other workload follows, so our inherited descriptors become its.
	 */
	bool takes_descriptors;
	bool echo; /* copy the output that we read to our stderr */
	int in, out, err;
	int pass[4]; /* descriptors that the child gets under their numbers */
	double timeout; /* in seconds from exec; 0 for none */
};

enum child_stage {
	CHILD_LEFT_ALONE,
	CHILD_STOPPING,
	CHILD_KILLED,
	CHILD_ENDED, /* its pid is no longer ours to use */
};

struct child {
	const char *name;
	pid_t pid;
	bool running; /* until its EVENT_EXIT */
	bool timed_out;
	bool called_off; /* see child_call_off() */
	int status;	 /* from wait4; 0 if it was not our child */
	struct rusage usage;
	int64_t started, ended;
	struct child_output output;

	/* The rest is the supervisor's. */
	struct child *next;
	const char *program; /* until it has been executed */
	enum child_stage stage;
	int64_t deadline; /* for the next stage */
	double timeout;
	int gate;  /* a socket that holds it before exec and returns errno */
	int pidfd; /* of a process that is not our child */
	int64_t start_time; /* of such a process, if there is no pidfd */
	uint64_t read_limit;
	bool tool, takes_descriptors, foreign, spared, fresh_output;
};

enum event_kind {
	EVENT_DEADLINE,
	EVENT_STOP_REQUEST, /* INT, TERM or HUP */
	EVENT_EXIT,	    /* after all of the child's lines */
	EVENT_STRAY_EXIT,
	EVENT_LINE,
	EVENT_OUTPUT, /* the child wrote; see child_output_last_line() */
	EVENT_READABLE,
	EVENT_WRITABLE,
};

struct event {
	enum event_kind kind;
	struct child *child;
	const char *line; /* until the next event */
	int fd;
	int signal;
	bool repeated;	    /* not the first request: cut waits short */
	bool from_terminal; /* our whole process group got the signal */
};

struct supervisor {
	int stop_signal; /* the first request, or 0 */
	sigset_t stop_signals;

	/* The rest is the supervisor's. */
	struct child *children;
	struct pids ignored; /* children that are not ours to end */
	int signal_fd;
	struct event request, last_request;
	int64_t last_request_time;
	bool stray_exited, subreaper;
	ARRAY(struct pollfd) watched;
	size_t turn; /* of the watched descriptors, the next to be served */
	ARRAY(struct pollfd) polled; /* only its room is used */
	sigset_t original_mask;
	struct sigaction original_sigchld;
};

/* Signals stay blocked after the close, so that they cannot cut a save short.
 */
int supervisor_open(struct supervisor *sv);

/* End every child and stray, and wait for them. */
void supervisor_close(struct supervisor *sv);

struct event supervisor_next(struct supervisor *sv, int64_t deadline);

/* Whether a stop has been requested by now. The event is not consumed. */
bool supervisor_stopping(struct supervisor *sv);

/* EVENT_READABLE comes for as long as the descriptor is readable. */
int supervisor_watch(struct supervisor *sv, int fd);
void supervisor_unwatch(struct supervisor *sv, int fd);

/* Replace the descriptor's watch by one for POLLIN, for POLLOUT, or by none. */
int supervisor_watch_for(struct supervisor *sv, int fd, short events);

/*
 * End the strays, with TERM and then KILL, and return how many there were. Like
 * the waits below, this drops the events of other children: look at their
 * state.
 */
size_t supervisor_end_strays(struct supervisor *sv);
bool supervisor_has_strays(struct supervisor *sv);

/*
 * Before supervisor_open(), go on as a child in a session of its own, out of
 * reach of signals to our pid or group. Returns 0 there. In the parent it
 * returns the child's pid once the child has ended, or -1 after printing an
 * error.
 */
pid_t supervisor_detach(void);

/* These fail with 126 or 127 if the program cannot be run. */
int child_start(struct supervisor *sv, struct child *child,
		const struct command *command);
int child_release(struct supervisor *sv, struct child *child);

/* Take charge of a tool that made itself a daemon. */
int child_adopt(struct supervisor *sv, struct child *child, const char *name,
		pid_t pid);

/* Get EVENT_EXIT for someone else's process. It runs on when we end. */
int child_follow(struct supervisor *sv, struct child *child, const char *name,
		 pid_t pid);
void child_unfollow(struct supervisor *sv, struct child *child);

/* Let the child time out this many seconds from now; 0 is never. */
void child_limit(struct child *child, double timeout);

/* Signals reach a tool's whole group, and wake a process that is stopped. */
void child_signal(const struct child *child, int signal);

/* Kill the child if it still runs in GRACE seconds. child_stop() signals it
 * first.
 */
void child_start_grace(struct child *child);
void child_stop(struct child *child, int signal);
void child_kill(struct child *child);

/* Forward a stop request to a workload. A repeated request kills it. */
void child_pass_on(struct child *child, const struct event *request);

/* Wait for the exit, passing stop requests on. */
void child_wait(struct supervisor *sv, struct child *child);

/*
 * The next line of a tool's output, or NULL once the tool has exited. A stop
 * request kills the tool; if it must finish, only a repeated request does.
 */
const char *child_next_line(struct supervisor *sv, struct child *child,
			    bool must_finish);

/* Wait for a tool that is saving. Only a repeated request kills it. */
void child_wait_saving(struct supervisor *sv, struct child *child);

/* Send TERM, then KILL after GRACE, and wait. The child need not be running. */
void child_end(struct supervisor *sv, struct child *child);

/* End a workload because its capture failed. Its status then means nothing. */
void child_call_off(struct supervisor *sv, struct child *child);

/* The exit status as a shell would give it. */
int child_exit_code(const struct child *child);
bool child_failed(const struct child *child);
bool child_died_of(const struct child *child, int signal);

struct ending {
	char text[80];
};

/* How it ended: "exited with status 3", "timed out after 5 s"... */
struct ending child_ending(const struct child *child);

/* Say "NAME ENDING WHEN" and show its last output. Returns STATUS_FAILURE. */
int child_fail(const struct child *child, const char *when);

#endif
