#include "cmd/tracy-capture-run/record/recorder.h"

#include "cmd/tracy-capture-run/record/receive.h"
#include "cmd/tracy-capture-run/wire/connect.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/proc/outcome.h"

/* All in seconds. */
#define PROGRESS_INTERVAL 0.2
#define ADDRESS_WAIT 2.0      /* before concluding that --address is wrong */
#define POLL_INTERVAL 0.1     /* for new programs, and for silence */
#define CLOCK_SILENCE 1.0     /* limit for a client that sends ROLE_CLOCK */
#define KEEPALIVE_SILENCE 6.0 /* others send a keep-alive after 5 s */

struct recorder {
	struct supervisor *sv;
	struct target *target;
	struct trace_files *traces;
	struct recorder_options options;
	struct connection connection;
	struct receiver *receiver; /* while a client is being recorded */
	bool found_any;
	bool failed;	     /* later clients are read, but not saved */
	bool protocol_error; /* later clients are disconnected at once */
	bool disconnecting;  /* disconnect once every query is answered */
	bool cancelled;
	bool warned_silence;
	/* Count polls, because a clock would run on during Ctrl-Z. */
	unsigned silent_polls;
	int64_t last_progress, next_poll;
};

static void close_receiver(struct recorder *r, enum receiver_state state)
{
	r->failed |= receiver_close(r->receiver, state);
	r->protocol_error |= state == RECEIVER_FAILED;
	r->receiver = NULL;
	connection_reset(&r->connection);
}

/*
 * Whether we may disconnect without losing data. A client that has died may
 * still have much unread data in the socket.
 */
static bool is_drained(const struct recorder *r)
{
	const struct queries *queries = &r->receiver->queries;
	struct pollfd client = { r->connection.fd, POLLIN };

	/*
	 * Keep reading even if the data is discarded: an on-demand client
	 * cannot exit cleanly until all of its data has been read.
	 */
	if (r->receiver->discards)
		return queries->terminated || r->disconnecting ||
		       !r->target->command;
	return !queries_count_pending(queries) &&
	       (queries->terminated ||
		(r->disconnecting && r->receiver->bytes &&
		 !poll(&client, 1, 0)));
}

static void read_client(struct recorder *r)
{
	const enum receiver_state state = receiver_read(r->receiver);

	if (state != RECEIVER_ACTIVE || is_drained(r)) {
		close_receiver(r, state);
	} else if (!r->target->command &&
		   seconds_between(r->last_progress, clock_now()) >
			   PROGRESS_INTERVAL) {
		r->last_progress = clock_now();
		progress("%.1f MB so far; Ctrl-C stops and saves",
			 (double)r->receiver->bytes / 1e6);
	}
}

/*
 * A client waits at exit until a server has connected, so even a client that we
 * cannot record is accepted and then disconnected.
 */
static void accept_client(struct recorder *r)
{
	const struct release *release = release_find(r->connection.protocol);

	r->found_any = true;
	if (!release)
		r->failed =
			r->failed ||
			fail("the client uses %s, which the built-in recorder does not support; use the tracy-capture of that release",
			     release_name(r->connection.protocol).text);
	else if (!r->protocol_error &&
		 !(r->receiver = receiver_open(r->target, r->traces,
					       r->connection.fd, release)))
		r->failed = fail_memory();
	if (r->receiver)
		r->receiver->discards = r->failed;
	else
		connection_reset(&r->connection);
}

static void try_connecting(struct recorder *r)
{
	const enum connection_status status = connection_step(&r->connection);

	if (status == CONNECTION_ACCEPTED) {
		accept_client(r);
	} else if (status == CONNECTION_TAKEN && !r->found_any) {
		r->found_any = true;
		r->failed = fail(
			"the client at %s:%u accepts only one connection, and has already had it; restart it, or build it with TRACY_ON_DEMAND",
			r->target->address, r->target->port);
	} else if (status == CONNECTION_NO_PROTOCOL) {
		r->failed = fail(
			"the client uses an unknown Tracy protocol; use the tracy-capture of its release");
		/* No server can connect, so the client would hang at exit. */
		child_call_off(r->sv, &r->target->workload);
	}
}

static double silence_limit(const struct recorder *r)
{
	const double timeout = r->options.exit_timeout;
	const double minimum = r->receiver && r->receiver->queries.has_clock
				       ? CLOCK_SILENCE
				       : KEEPALIVE_SILENCE;

	return timeout > minimum ? timeout : minimum;
}

/*
 * A forwarder that has stalled may never close the connection, so hang up on
 * it. A direct connection cannot stall: its client is stopped or busy, and
 * hanging up would lose the rest of the trace.
 */
static void check_silence(struct recorder *r)
{
	const double limit = silence_limit(r);

	if (!r->connection.sent_hello ||
	    ++r->silent_polls * POLL_INTERVAL < limit)
		return;
	if (r->receiver && !r->receiver->is_direct) {
		warning("nothing has come from %s:%u for %g s (--capture-exit-timeout), so the connection is closed%s",
			r->target->address, r->target->port, limit,
			r->target->workload.running
				? "; if the command now waits at its exit, Ctrl-C ends it"
				: "");
		close_receiver(r, RECEIVER_STALLED);
		r->silent_polls = 0;
	} else if (!r->warned_silence &&
		   (r->receiver || (!r->found_any && r->target->command))) {
		warning("nothing has come from %s:%u for %g s, as when %s; still waiting, and Ctrl-C stops",
			r->target->address, r->target->port, limit,
			r->receiver ? "a debugger has stopped the client"
				    : "a forwarder has stalled");
		r->warned_silence = true;
	}
}

/* Wait for an event, handle the client's socket and timers, and return it. */
static struct event next_event(struct recorder *r, int64_t deadline)
{
	const struct event ev = supervisor_next(
		r->sv, earlier_of(earlier_of(deadline, r->next_poll),
				  r->connection.deadline));

	if (ev.kind == EVENT_READABLE)
		r->silent_polls = 0;
	if (ev.kind == EVENT_READABLE && r->receiver)
		read_client(r);
	else if (ev.kind == EVENT_READABLE ||
		 clock_now() >= r->connection.deadline)
		try_connecting(r);
	if (clock_now() >= r->next_poll) {
		if (r->target->workload.pid)
			programs_scan(&r->target->programs, 0);
		check_silence(r);
		r->next_poll = deadline_in(POLL_INTERVAL);
	}
	r->cancelled |= ev.repeated;
	return ev;
}

/*
 * If the client listens on loopback while we connect elsewhere, both would wait
 * for ever, so fail the recording.
 */
static void check_address(struct recorder *r, bool *was_listening)
{
	const bool listens =
		!r->found_any && loopback_has_listener(r->target->port);

	if (listens && *was_listening) {
		r->failed = target_fail_address(r->target);
		child_call_off(r->sv, &r->target->workload);
	}
	*was_listening = listens;
}

static void record_workload(struct recorder *r)
{
	const bool is_elsewhere = strcmp(r->target->address, LOOPBACK_ADDRESS);
	int64_t next_check =
		is_elsewhere ? deadline_in(ADDRESS_WAIT / 2) : NO_DEADLINE;
	bool was_listening = false;

	while (r->target->workload.running) {
		const struct event ev = next_event(r, next_check);

		if (ev.kind == EVENT_STOP_REQUEST)
			child_pass_on(&r->target->workload, &ev);
		if (clock_now() < next_check)
			continue;
		check_address(r, &was_listening);
		next_check = r->found_any ? NO_DEADLINE
					  : deadline_in(ADDRESS_WAIT / 2);
	}
}

/* A launcher may have left the real client in the background. */
static void record_strays(struct recorder *r)
{
	const int64_t deadline = deadline_in(r->options.exit_timeout);
	bool any = supervisor_has_strays(r->sv);

	while (any && (r->receiver || !r->found_any) && !r->failed &&
	       !r->sv->stop_signal && !r->target->workload.timed_out &&
	       clock_now() < deadline)
		if (next_event(r, deadline).kind == EVENT_STRAY_EXIT)
			any = supervisor_has_strays(r->sv);
}

static void record_attached(struct recorder *r)
{
	const double timeout = r->options.timeout;
	const double limit = r->options.exit_timeout;
	int64_t deadline =
		deadline_in(timeout > 0 && timeout < limit ? timeout : limit);

	progress("waiting for a client at %s:%u", r->target->address,
		 r->target->port);
	while (!r->found_any && !r->failed && !r->sv->stop_signal &&
	       clock_now() < deadline)
		next_event(r, deadline);
	deadline = timeout > 0 ? deadline_in(timeout) : NO_DEADLINE;
	while (r->receiver && !r->sv->stop_signal && clock_now() < deadline)
		next_event(r, deadline);
}

static void disconnect(struct recorder *r)
{
	const int64_t deadline = deadline_in(r->options.exit_timeout);

	r->disconnecting = true;
	while (r->receiver && !is_drained(r) && !r->cancelled &&
	       clock_now() < deadline)
		next_event(r, deadline);
	if (r->receiver)
		close_receiver(r, RECEIVER_ACTIVE);
}

static int record_command(struct recorder *r)
{
	if (!r->target->workload.pid && target_start(r->target, r->sv))
		return STATUS_FAILURE;
	record_workload(r);
	record_strays(r);
	return 0;
}

static int fail_unrecorded(const struct recorder *r)
{
	if (!r->connection.was_accepted)
		return target_fail_unconnected(r->target);
	return fail(
		"%s:%u accepted the connection, but no Tracy client answered; if the port is forwarded, check that the program runs at the other end and listens on that port, and that no other profiler is connected to it",
		r->target->address, r->target->port);
}

int recorder_record(struct supervisor *sv, struct target *target,
		    struct trace_files *traces,
		    const struct recorder_options *options, bool *cancelled)
{
	struct recorder r = { sv, target, traces, *options,
			      .next_poll = deadline_in(POLL_INTERVAL) };

	if (connection_open(&r.connection, sv, target->address, target->port))
		return STATUS_FAILURE;
	if (!target->command)
		record_attached(&r);
	else
		r.failed = record_command(&r) || r.failed;
	disconnect(&r);
	connection_reset(&r.connection);
	*cancelled = r.cancelled;
	return r.failed || (!traces->saved.count && fail_unrecorded(&r));
}
