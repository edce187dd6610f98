#include "cmd/tracy-capture-run/record/recorder.h"

#include "cmd/tracy-capture-run/record/receive.h"
#include "cmd/tracy-capture-run/wire/connect.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/proc/outcome.h"

/* Seconds. */
#define PROGRESS_INTERVAL 0.2
#define ADDRESS_WAIT 2.0      /* for a client that listens only on loopback */
#define LOOK_INTERVAL 0.1     /* for new programs, and for silence */
#define CLOCK_SILENCE 1.0     /* too long for a client that sends ROLE_CLOCK */
#define KEEPALIVE_SILENCE 6.0 /* any other sends a keep-alive after 5 */

struct recorder {
	struct tracy_run *run;
	struct link link;
	struct intake *intake; /* while a client is being recorded */
	bool found_any;
	bool failed;  /* from then on, nothing is kept */
	bool misread; /* and from then on, clients are only sent away */
	bool leaving; /* as soon as the client has answered all */
	bool hurried;
	bool told_silence;
	unsigned
		silent_looks; /* not a time, which would run on during Ctrl-Z */
	int64_t last_progress, next_look;
};

static void end_intake(struct recorder *r, enum intake_state state)
{
	r->failed |= intake_close(r->intake, state);
	r->misread |= state == INTAKE_FAILED;
	r->intake = NULL;
	link_drop(&r->link);
}

/* A client that has died may have left much on its way to us. */
static bool has_all(const struct recorder *r)
{
	const struct queries *queries = &r->intake->queries;
	struct pollfd client = { r->link.fd, POLLIN };

	/* One that works on demand cannot exit well unless it is heard out. */
	if (r->intake->discards)
		return queries->terminated || r->leaving ||
		       r->run->settings.attach;
	return !queries_count_open(queries) &&
	       (queries->terminated ||
		(r->leaving && r->intake->bytes && !poll(&client, 1, 0)));
}

static void read_client(struct recorder *r)
{
	const enum intake_state state = intake_read(r->intake);

	if (state != INTAKE_GOING || has_all(r)) {
		end_intake(r, state);
	} else if (r->run->settings.attach &&
		   seconds_between(r->last_progress, clock_now()) >
			   PROGRESS_INTERVAL) {
		r->last_progress = clock_now();
		progress("%.1f MB so far; Ctrl-C saves",
			 (double)r->intake->bytes / 1e6);
	}
}

/* A client waits at its exit until someone has come, if only to hang up. */
static void meet_client(struct recorder *r)
{
	const struct release *release = release_find(r->link.protocol);

	r->found_any = true;
	if (!release || !release->flags_at)
		r->failed =
			r->failed ||
			fail("the client is of %s, which the built-in recorder does not know; use its own tracy-capture",
			     release_name(r->link.protocol).text);
	else if (!r->misread &&
		 !(r->intake = intake_open(r->run, r->link.fd, release)))
		r->failed = fail_memory();
	if (r->intake)
		r->intake->discards = r->failed;
	else
		link_drop(&r->link);
}

static void seek_client(struct recorder *r)
{
	struct tracy_run *run = r->run;
	const enum link_news news = link_step(&r->link);

	if (news == LINK_WELCOMED) {
		meet_client(r);
	} else if (news == LINK_TAKEN && !r->found_any) {
		r->found_any = true;
		r->failed = fail(
			"the client at %s:%u has had its one recorder; restart it, or build it with TRACY_ON_DEMAND",
			run->settings.address, run->port);
	} else if (news == LINK_NO_PROTOCOL) {
		r->failed = fail(
			"the client speaks no Tracy protocol that is known; use its own tracy-capture");
		/* Nothing else would end its wait. */
		child_call_off(&run->sv, &run->workload);
	}
}

static double silence_limit(const struct recorder *r)
{
	const double timeout = r->run->settings.exit_timeout;
	const double least = r->intake && r->intake->queries.has_clock
				     ? CLOCK_SILENCE
				     : KEEPALIVE_SILENCE;

	return timeout > least ? timeout : least;
}

/*
 * A forwarder that has stalled may never close the connection, so hang up on
 * it. A direct connection cannot stall: its client is stopped or busy, and
 * hanging up would lose the rest of the trace.
 */
static void check_silence(struct recorder *r)
{
	const struct tracy_run *run = r->run;
	const double limit = silence_limit(r);

	if (!r->link.greeted || ++r->silent_looks * LOOK_INTERVAL < limit)
		return;
	if (r->intake && !r->intake->is_direct) {
		warning("nothing has come from %s:%u for %g s (--capture-exit-timeout), so the connection is closed%s",
			run->settings.address, run->port, limit,
			run->workload.running
				? "; if the command now waits at its exit, Ctrl-C ends it"
				: "");
		end_intake(r, INTAKE_STALLED);
		r->silent_looks = 0;
	} else if (!r->told_silence &&
		   (r->intake || (!r->found_any && !run->settings.attach))) {
		warning("nothing has come from %s:%u for %g s, as when %s; still waiting, and Ctrl-C stops",
			run->settings.address, run->port, limit,
			r->intake ? "a debugger has stopped the client"
				  : "a forwarder has stalled");
		r->told_silence = true;
	}
}

/* The next event, once the client's own have been dealt with. */
static struct event serve(struct recorder *r, int64_t deadline)
{
	const struct event ev = supervisor_next(
		&r->run->sv, earlier_of(earlier_of(deadline, r->next_look),
					r->link.deadline));

	if (ev.kind == EVENT_READABLE)
		r->silent_looks = 0;
	if (ev.kind == EVENT_READABLE && r->intake)
		read_client(r);
	else if (ev.kind == EVENT_READABLE || clock_now() >= r->link.deadline)
		seek_client(r);
	if (clock_now() >= r->next_look) {
		if (r->run->workload.pid)
			programs_scan(&r->run->programs, 0);
		check_silence(r);
		r->next_look = deadline_in(LOOK_INTERVAL);
	}
	r->hurried |= ev.repeated;
	return ev;
}

/* Left alone, the client and we would wait for each other for ever. */
static void check_address(struct recorder *r, bool *was_listening)
{
	struct tracy_run *run = r->run;
	const bool listens = !r->found_any && client_listens(run->port);

	if (listens && *was_listening) {
		r->failed = run_fail_address(run);
		child_call_off(&run->sv, &run->workload);
	}
	*was_listening = listens;
}

static void follow_workload(struct recorder *r)
{
	struct tracy_run *run = r->run;
	const bool is_elsewhere = strcmp(run->settings.address, CLIENT_ADDRESS);
	int64_t look =
		is_elsewhere ? deadline_in(ADDRESS_WAIT / 2) : NO_DEADLINE;
	bool was_listening = false;

	while (run->workload.running) {
		const struct event ev = serve(r, look);

		if (ev.kind == EVENT_STOP_REQUEST)
			child_pass_on(&run->workload, &ev);
		if (clock_now() < look)
			continue;
		check_address(r, &was_listening);
		look = r->found_any ? NO_DEADLINE
				    : deadline_in(ADDRESS_WAIT / 2);
	}
}

/* A launcher may have left the real client in the background. */
static void follow_strays(struct recorder *r)
{
	struct tracy_run *run = r->run;
	const int64_t deadline = deadline_in(run->settings.exit_timeout);
	bool any = supervisor_has_strays(&run->sv);

	while (any && (r->intake || !r->found_any) && !r->failed &&
	       !run->sv.stop_signal && !run->workload.timed_out &&
	       clock_now() < deadline)
		if (serve(r, deadline).kind == EVENT_STRAY_EXIT)
			any = supervisor_has_strays(&run->sv);
}

static void follow_attached(struct recorder *r)
{
	const struct tracy_run *run = r->run;
	const double timeout = run->settings.timeout;
	const double patience = run->settings.exit_timeout;
	int64_t deadline = deadline_in(
		timeout > 0 && timeout < patience ? timeout : patience);

	progress("waiting for a client at %s:%u", run->settings.address,
		 run->port);
	while (!r->found_any && !r->failed && !run->sv.stop_signal &&
	       clock_now() < deadline)
		serve(r, deadline);
	deadline = timeout > 0 ? deadline_in(timeout) : NO_DEADLINE;
	while (r->intake && !run->sv.stop_signal && clock_now() < deadline)
		serve(r, deadline);
}

static void take_leave(struct recorder *r)
{
	const int64_t deadline = deadline_in(r->run->settings.exit_timeout);

	r->leaving = true;
	while (r->intake && !has_all(r) && !r->hurried &&
	       clock_now() < deadline)
		serve(r, deadline);
	if (r->intake)
		end_intake(r, INTAKE_GOING);
}

static int follow_command(struct recorder *r)
{
	struct tracy_run *run = r->run;

	if (!run->workload.pid) {
		argv_note(run->command.argv);
		if (child_start(&run->sv, &run->workload, &run->command))
			return STATUS_FAILURE;
	}
	follow_workload(r);
	follow_strays(r);
	return 0;
}

static int fail_unrecorded(const struct recorder *r)
{
	const struct tracy_run *run = r->run;

	if (!r->link.was_accepted)
		return run_fail_unconnected(run);
	return fail(
		"%s:%u accepted the connection, but no Tracy client answered; if the port is forwarded, check that the program runs at the other end and listens on that port, and that no other profiler is connected to it",
		run->settings.address, run->port);
}

int recorder_record(struct tracy_run *run)
{
	struct recorder r = { run };

	if (link_open(&r.link, &run->sv, run->settings.address, run->port))
		return STATUS_FAILURE;
	if (run->settings.attach)
		follow_attached(&r);
	else
		r.failed = follow_command(&r) || r.failed;
	take_leave(&r);
	link_drop(&r.link);
	run->in_a_hurry = r.hurried;
	return r.failed || (!run->traces.count && fail_unrecorded(&r));
}
