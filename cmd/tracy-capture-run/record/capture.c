/*
 * tracy-capture holds the trace in memory and saves it when the client
 * disconnects. A signal can crash the tool and lose the trace, so we stop a
 * capture by stopping the workload. The tool shows its state only on a
 * terminal, so it runs on a pseudo-terminal.
 */
#include "cmd/tracy-capture-run/record/capture.h"

#include <arpa/inet.h>
#include <string.h>
#include <time.h>

#include "cmd/tracy-capture-run/record/capture-tool.h"
#include "cmd/tracy-capture-run/wire/connect.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "cmd/tracy-capture-run/wire/protocol.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

/* All in seconds. */
#define START_WAIT 0.5	  /* for the tool's first output */
#define NOTICE_WAIT 0.3	  /* the tool shows a connection up to 0.1 s late */
#define POLL_INTERVAL 0.1 /* for ports, file size and CPU time */
#define CONNECT_WAIT 2.0  /* for a connection to a client that listens */
#define TAIL_WAIT 3.0	  /* before we note a workload that still runs */
#define EXIT_WAIT 1.0	  /* for a client to end after its trace is saved */
#define SILENCE_WAIT 3.0  /* a live client sends data ten times a second */

/* A tool that uses less than this share of a CPU is only polling. */
#define BUSY_SHARE 0.1

enum {
	STATUS_LINE_MAX = 128,
	/* NOTICE_WAIT, counted in polls during which the tool got CPU time. */
	NOTICE_POLLS = 3,
};

struct capture {
	struct supervisor *sv;
	struct target *target;
	struct trace_files *traces;
	struct capture_options options;
	struct child tool;
	char file[PATH_MAX]; /* where the tool saves */
	bool failed, mismatch, falls_back, interrupted, warned_silence;
	bool tool_hung_up, warned_lost, warned_tail;
	/*
	 * Only one instrumented process was known when the tool exited, so that
	 * process was its client.
	 */
	bool had_one_program;
	char last_line[STATUS_LINE_MAX];
	int64_t last_progress;
	int64_t file_size, cpu_time, last_poll;
	int active_polls;
};

static bool tool_shows(struct capture *c, const char *text)
{
	return c->tool.running &&
	       strstr(child_output_last_line(&c->tool.output), text);
}

static bool is_connecting(struct capture *c)
{
	return c->tool.output.terminal && tool_shows(c, "Connecting to");
}

static bool is_recording(struct capture *c)
{
	return tool_shows(c, "bps |");
}

/* SIGINT makes the tool disconnect and save. */
static void interrupt_tool(struct capture *c)
{
	if (c->interrupted)
		return;
	child_signal(&c->tool, SIGINT);
	c->interrupted = true;
	c->last_progress = clock_now();
}

static void read_line(struct capture *c, const char *line)
{
	if (strncmp(line, c->last_line, sizeof c->last_line - 1) != 0)
		c->last_progress = clock_now();
	snprintf(c->last_line, sizeof c->last_line, "%s", line);
	if (strstr(line, "incompatible protocol"))
		c->mismatch = true;
	if (strstr(line, "Instrumentation failure")) {
		c->tool_hung_up = true;
		warning_partial("the trace ends early: %s", line);
	}
	if (!strcmp(line, "Zones: 0"))
		warning_partial(
			"the trace has no zones; a client that was built with TRACY_ON_DEMAND drops every zone that begins before %s connects",
			c->tool.name);
}

static int handle_mismatch(struct capture *c)
{
	c->falls_back = c->options.may_fall_back;
	if (c->falls_back) {
		note("%s and the client are from different Tracy releases",
		     c->tool.name);
		return STATUS_FAILURE;
	}

	const uint32_t protocol =
		connection_probe_protocol(c->sv, c->target->port);

	return fail("the client and %s have different Tracy versions, and so "
		    "different protocols; use the tracy-capture of %s",
		    c->tool.name,
		    protocol ? release_name(protocol).text
			     : "the client's release");
}

static struct event next_tool_event(struct capture *c, int64_t deadline)
{
	struct event ev = supervisor_next(c->sv, deadline);

	if (ev.child == &c->tool && ev.kind == EVENT_LINE) {
		read_line(c, ev.line);
	} else if (ev.child == &c->tool && ev.kind == EVENT_OUTPUT) {
		if (!is_recording(c))
			c->last_progress = clock_now();
	}
	return ev;
}

/*
 * Collect the trace once the tool has exited. Calling this again does nothing.
 */
static void check_tool(struct capture *c)
{
	if (c->tool.running || c->failed || c->traces->saved.count)
		return;
	c->failed = c->mismatch ? handle_mismatch(c)
				: capture_tool_collect(&c->traces->current,
						       &c->tool, c->file) ||
					  trace_files_commit(c->traces);
}

static int start_tool(struct capture *c)
{
	if (capture_tool_start(c->sv, &c->tool, c->options.tool,
			       c->target->address, c->target->port,
			       &c->traces->current, c->file))
		return STATUS_FAILURE;

	/* Let the tool fail, if it is going to, before the workload starts. */
	int64_t deadline = deadline_in(START_WAIT);

	while (c->tool.running && !tool_shows(c, "Connecting to") &&
	       next_tool_event(c, deadline).kind != EVENT_DEADLINE)
		;
	check_tool(c);
	return c->failed || supervisor_stopping(c->sv);
}

/*
 * Whether the tool may be connecting to an address where no client listens. An
 * address other than loopback is valid for a workload such as ssh.
 */
static bool may_miss_client(struct capture *c)
{
	const char *address = c->target->address;
	struct in_addr numeric;

	if (!c->tool.running || !strcmp(address, LOOPBACK_ADDRESS))
		return false;
	if (c->tool.output.terminal)
		return is_connecting(c);
	return inet_pton(AF_INET, address, &numeric) && numeric.s_addr;
}

/*
 * If the client listens on loopback while the tool connects elsewhere, both
 * would wait for ever, so fail the capture.
 */
static void check_address(struct capture *c, int64_t *not_listening)
{
	if (!may_miss_client(c) || !loopback_has_listener(c->target->port))
		*not_listening = clock_now();
	else if (seconds_between(*not_listening, clock_now()) > CONNECT_WAIT)
		c->failed = target_fail_address(c->target);
}

/*
 * After exit() inside a zone, the client and the tool both wait for ever for
 * the zone to end. Tell the user, and on Ctrl-C make the tool save.
 */
static void check_silence(struct capture *c)
{
	if (!is_recording(c) ||
	    seconds_between(c->last_progress, clock_now()) < SILENCE_WAIT)
		return;
	/*
	 * After TERM or HUP the workload is soon killed, which ends the wait.
	 */
	if (c->sv->stop_signal == SIGINT) {
		interrupt_tool(c);
	} else if (!c->warned_silence && !c->sv->stop_signal) {
		note("the client has stopped sending; if it called exit() inside a "
		     "zone, or a port forwarder has stalled, Ctrl-C saves the trace");
		c->warned_silence = true;
	}
}

/*
 * The tool saves and exits in the same way whether the client finished or lost
 * its connection. Tell the two apart by whether the client still runs.
 */
static void check_after_save(struct capture *c, double since_save)
{
	const struct program *first = c->target->programs.found.list;

	if (since_save >= EXIT_WAIT && !c->warned_lost && !c->interrupted &&
	    !c->tool_hung_up && c->had_one_program &&
	    program_runs_client(first->pid)) {
		warning_partial(
			"the connection was lost while %s ran on, so its later events are missing",
			first->name);
		c->warned_lost = true;
	}
	if (since_save >= TAIL_WAIT && !c->warned_tail) {
		note("the trace is saved, but %s is still running; if it starts a second instrumented program, that one will wait at its exit until Ctrl-C",
		     c->target->workload.name);
		c->warned_tail = true;
	}
}

/*
 * A connected tool prints its status on a terminal ten times a second. Polling
 * at those moments needs no timer, and so no wake-ups of our own.
 */
static bool prints_status(struct capture *c)
{
	return c->tool.running && c->tool.output.terminal && !is_connecting(c);
}

static void wait_for_workload(struct capture *c)
{
	int64_t not_listening = clock_now(), saved = 0;
	int64_t next_poll = deadline_in(POLL_INTERVAL);

	while (c->target->workload.running && !c->failed) {
		struct event ev = next_tool_event(
			c, prints_status(c) ? NO_DEADLINE : next_poll);

		if (ev.kind == EVENT_STOP_REQUEST) {
			child_pass_on(&c->target->workload, &ev);
		} else if (ev.kind == EVENT_LINE) {
			check_silence(c);
		} else if (ev.kind == EVENT_EXIT) {
			check_tool(c);
			saved = clock_now();
			c->had_one_program =
				c->target->programs.found.count == 1;
		} else if (deadline_in(POLL_INTERVAL / 2) >= next_poll) {
			/* A status line may come a little before its time. */
			programs_scan(&c->target->programs, c->tool.pid);
			if (c->tool.running)
				check_address(c, &not_listening);
			else if (saved)
				check_after_save(
					c, seconds_between(saved, clock_now()));
			next_poll = deadline_in(POLL_INTERVAL);
		}
	}
}

static int64_t read_cpu_time(pid_t pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) ? 0 : clock_read(clock);
}

/* A large save prints nothing, but it uses CPU time or grows the file. */
static void poll_progress(struct capture *c)
{
	int64_t now = clock_now(), size = path_size(c->file);
	int64_t cpu_time = read_cpu_time(c->tool.pid);

	if (size != c->file_size ||
	    seconds_between(c->cpu_time, cpu_time) >
		    BUSY_SHARE * seconds_between(c->last_poll, now))
		c->last_progress = now;
	c->active_polls += cpu_time != c->cpu_time;
	c->file_size = size;
	c->cpu_time = cpu_time;
	c->last_poll = now;
	if (size > 0)
		progress("saving the trace: %.1f MB", (double)size / 1e6);
}

static int check_for_stall(struct capture *c)
{
	double timeout = c->options.exit_timeout;

	if (seconds_between(c->last_progress, clock_now()) <= timeout)
		return 0;
	if (!c->interrupted) {
		warning("%s made no progress for %g s (--capture-exit-timeout); "
			"interrupting it",
			c->tool.name, timeout);
		interrupt_tool(c);
		return 0;
	}
	fail("%s did not finish; killing it", c->tool.name);
	child_output_print_tail(&c->tool.output);
	return STATUS_FAILURE;
}

/* A launcher may have left the real client in the background. */
static void wait_for_strays(struct capture *c)
{
	int64_t deadline = deadline_in(c->options.exit_timeout);
	bool any = supervisor_has_strays(c->sv);

	while (any && c->tool.running && !c->sv->stop_signal &&
	       !c->target->workload.timed_out) {
		struct event ev = next_tool_event(c, deadline);

		if (ev.kind == EVENT_DEADLINE)
			break;
		if (ev.kind == EVENT_STRAY_EXIT)
			any = supervisor_has_strays(c->sv);
	}
	if (any)
		outcome_tidy_up(c->sv, &c->target->workload);
}

static void wait_for_save(struct capture *c)
{
	const int64_t gone = c->last_progress = clock_now();
	int64_t deadline = deadline_in(POLL_INTERVAL);

	while (c->tool.running && !c->failed) {
		struct event ev = next_tool_event(c, deadline);
		double waited = seconds_between(gone, clock_now());

		if (ev.repeated)
			c->failed = fail("stopped before the trace was saved");
		/*
		 * If the tool still records, its client is not a process of
		 * ours, and only an interrupt makes the tool save.
		 */
		else if (is_recording(c) &&
			 (ev.kind == EVENT_STOP_REQUEST ||
			  waited > c->options.exit_timeout + NOTICE_WAIT))
			interrupt_tool(c);
		if (ev.kind != EVENT_DEADLINE)
			continue;
		deadline = deadline_in(POLL_INTERVAL);
		poll_progress(c);
		if (is_connecting(c))
			c->failed = (c->active_polls >= NOTICE_POLLS ||
				     waited >= CONNECT_WAIT) &&
				    target_fail_unconnected(c->target);
		else if (waited >= NOTICE_WAIT)
			c->failed = check_for_stall(c);
	}
}

static void record(struct capture *c)
{
	if (start_tool(c) || target_start(c->target, c->sv))
		return;
	wait_for_workload(c);
	if (c->falls_back)
		return;
	if (c->failed) {
		/*
		 * With no tool to take its data, the client would hang at exit.
		 */
		child_call_off(c->sv, &c->target->workload);
		return;
	}
	wait_for_strays(c);
	wait_for_save(c);
	check_tool(c);
}

enum capture_outcome capture_record(struct supervisor *sv,
				    struct target *target,
				    struct trace_files *traces,
				    const struct capture_options *options)
{
	struct capture c = { sv, target, traces, *options, .file_size = -1 };

	if (trace_files_create(traces, NULL, ".tracy"))
		return CAPTURE_FINISHED;
	record(&c);
	child_kill(&c.tool);
	child_wait(sv, &c.tool);
	if (!traces->saved.count) {
		rename(c.file, traces->current.part);
		outfile_abandon(&traces->current);
	}
	return c.falls_back ? CAPTURE_FALL_BACK : CAPTURE_FINISHED;
}
