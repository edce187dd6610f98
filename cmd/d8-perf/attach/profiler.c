/*
 * V8 keeps a profile in the target's memory until it is stopped. So profiles
 * are collected in pieces, which bounds that memory and what a crash can lose.
 *
 * V8 cannot name code that it optimised in the middle of a loop before the
 * profiler started, and charges its time to the caller. That is just the code
 * that a stuck thread is in. Such a thread is paused once, and a breakpoint is
 * set and removed in each function on its stack. V8 then compiles them anew,
 * this time under their names.
 */
#include "cmd/d8-perf/attach/profiler.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/attach/protocol.h"
#include "cmd/d8-perf/read/inspector-file.h"
#include "lib/base/message.h"

/* In seconds. */
#define STUCK_AFTER 0.1
#define PAUSE_WAIT 2.0
#define FIRST_PIECE 1.0
#define LONGEST_PIECE 8.0
#define STOP_WAIT 10.0

enum {
	THREADS_MAX = 1024, /* at one time */
};

/* The id of a request says what to do with its answer. */
enum request {
	IGNORED = 1,
	STARTED,
	WORKERS_LISTED,
	PROBED,
	DEBUGGER_ENABLED,
	PIECE,
	LAST_PIECE,
};

enum stage {
	STARTING,
	PROBING, /* until it runs a microtask, which a stuck thread never does
		  */
	ENABLING_DEBUGGER,
	PAUSING,
	SAMPLING,
	COLLECTING,
	STOPPING,
};

struct thread {
	uint32_t session; /* 0 for the main thread */
	enum stage stage;
	int64_t deadline; /* of the stage */
	double piece_seconds;
	bool is_new; /* it began after we attached, so V8 can name all its code
		      */
	char name[64];
};

struct profiler {
	struct inspector *inspector;
	const struct profiler_plan *plan;
	ARRAY(struct thread) threads; /* those that owe us samples */
	int64_t deadline;	      /* of the timeout, and then of the stop */
	bool has_listed_workers, is_stopping;
	size_t pieces;
	int status;
};

/* The parameters are members of a JSON object, with no backslash in them. */
static PRINTF(5, 6) void request(struct profiler *p, uint32_t session,
				 enum request id, const char *method,
				 const char *format, ...)
{
	char params[128], plain[REQUEST_SIZE / 2], wrapped[2 * REQUEST_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(params, sizeof params, format, arguments);
	va_end(arguments);
	snprintf(plain, sizeof plain,
		 "{\"id\":%d,\"method\":\"%s\",\"params\":{%s}}", id, method,
		 params);
	if (!session) {
		inspector_send(p->inspector, plain);
		return;
	}

	char *out =
		wrapped +
		sprintf(wrapped,
			"{\"id\":%d,\"method\":\"NodeWorker.sendMessageToWorker\",\"params\":{\"sessionId\":\"%u\",\"message\":\"",
			IGNORED, session);

	for (const char *c = plain; *c; *out++ = *c++)
		if (*c == '"')
			*out++ = '\\';
	memcpy(out, "\"}}", sizeof "\"}}");
	inspector_send(p->inspector, wrapped);
}

static void call(struct profiler *p, const struct thread *t, enum request id,
		 const char *method)
{
	request(p, t->session, id, method, " ");
}

static void enter_stage(struct thread *t, enum stage stage, double seconds)
{
	t->stage = stage;
	t->deadline = seconds > 0 ? deadline_in(seconds) : NO_DEADLINE;
}

static void sample_next_piece(struct thread *t)
{
	enter_stage(t, SAMPLING, t->piece_seconds);
	if (t->piece_seconds < LONGEST_PIECE)
		t->piece_seconds *= 2;
}

static void restart_timeout(struct profiler *p)
{
	if (p->plan->timeout > 0 && !p->is_stopping)
		p->deadline = deadline_in(p->plan->timeout);
}

/* node's title for a worker is "[worker 1] NAME"; the default name says
 * nothing.
 */
static void name_thread(struct thread *t, const char *title)
{
	size_t length = 0;

	for (; *title && strcmp(title, " WorkerThread") != 0 &&
	       length < sizeof t->name - 1;
	     title++)
		if (!strchr("[]", *title))
			t->name[length++] = *title;
}

static void start_thread(struct profiler *p, uint32_t session,
			 const char *title)
{
	struct thread t = { session, STARTING, NO_DEADLINE, FIRST_PIECE,
			    p->has_listed_workers };

	name_thread(&t, title);
	if (p->threads.count == THREADS_MAX || !array_push(&p->threads, t)) {
		warning_partial(
			"%s is not profiled: there are too many threads",
			t.name);
		return;
	}
	request(p, session, IGNORED,
		"NodeRuntime.notifyWhenWaitingForDisconnect",
		"\"enabled\":true");
	call(p, &t, IGNORED, "Profiler.enable");
	request(p, session, IGNORED, "Profiler.setSamplingInterval",
		"\"interval\":%u", 1000000 / p->plan->hertz);
	call(p, &t, STARTED, "Profiler.start");
}

/* A worker that is exiting waits until we detach from it. */
static void drop_thread(struct profiler *p, struct thread *t)
{
	if (t->session)
		request(p, 0, IGNORED, "NodeWorker.detach",
			"\"sessionId\":\"%u\"", t->session);
	*t = p->threads.list[--p->threads.count];
}

static void write_piece(struct profiler *p, const struct thread *t,
			const char *profile)
{
	FILE *out = p->plan->out;

	if (p->status && ferror(out))
		return;
	inspector_file_write_piece(out, t->session, t->name, profile);
	p->pieces += !!profile;
	if (fflush(out) || ferror(out))
		p->status = fail("cannot write the recording: %m");
}

static void lose_thread(struct profiler *p, struct thread *t)
{
	write_piece(p, t, NULL);
	drop_thread(p, t);
}

/*
 * A second profile bridges the restart. Without one, V8 would walk its whole
 * heap again, and forget the names of the code that is running.
 */
static void restart_profile(struct profiler *p, const struct thread *t,
			    enum request id)
{
	static const char bridge[] =
		"\"expression\":\"void console.%s('d8-perf')\",\"silent\":true";

	request(p, t->session, IGNORED, "Runtime.evaluate", bridge, "profile");
	call(p, t, id, "Profiler.stop");
	call(p, t, IGNORED, "Profiler.start");
	request(p, t->session, IGNORED, "Runtime.evaluate", bridge,
		"profileEnd");
}

static bool is_being_probed(const struct thread *t)
{
	return t->stage >= PROBING && t->stage <= PAUSING;
}

/* Disabling the debugger also removes its breakpoints and cancels its pause. */
static void end_probe(struct profiler *p, struct thread *t)
{
	if (t->stage == ENABLING_DEBUGGER || t->stage == PAUSING)
		call(p, t, IGNORED, "Debugger.disable");
	sample_next_piece(t);
}

static void recompile_stack(struct profiler *p, struct thread *t,
			    const struct protocol_message *m)
{
	for (size_t i = 0; i < m->frame_count; i++)
		request(p, t->session, IGNORED, "Debugger.setBreakpoint",
			"\"location\":{\"scriptId\":\"%u\",\"lineNumber\":%u,\"columnNumber\":%u}",
			m->frames[i].script, m->frames[i].line,
			m->frames[i].column);
	call(p, t, IGNORED, "Debugger.resume");
	end_probe(p, t);
	/* The samples so far name the caller, so drop them and begin again. */
	restart_profile(p, t, IGNORED);
	restart_timeout(p);
}

static void stop_thread(struct profiler *p, struct thread *t)
{
	if (t->stage == STOPPING)
		return;
	end_probe(p, t);
	call(p, t, LAST_PIECE, "Profiler.stop");
	enter_stage(t, STOPPING, 0);
}

static void stop_all(struct profiler *p)
{
	if (p->is_stopping)
		return;
	p->is_stopping = true;
	p->deadline = deadline_in(STOP_WAIT);
	for (size_t i = p->threads.count; i--;)
		stop_thread(p, &p->threads.list[i]);
}

static void handle_deadline(struct profiler *p, struct thread *t)
{
	if (t->stage == PROBING) {
		call(p, t, DEBUGGER_ENABLED, "Debugger.enable");
		enter_stage(t, ENABLING_DEBUGGER, STOP_WAIT);
	} else if (t->stage == SAMPLING) {
		restart_profile(p, t, PIECE);
		enter_stage(t, COLLECTING, 0);
	} else {
		/* Native code, such as a regular expression, cannot be paused.
		 */
		end_probe(p, t);
	}
}

static void handle_start(struct profiler *p, struct thread *t)
{
	if (!t->session) {
		note("sampling node %d through its inspector%s",
		     p->inspector->target->pid,
		     p->plan->timeout > 0 ? "" : "; press Ctrl-C to stop");
		restart_timeout(p);
	}
	if (t->is_new) {
		sample_next_piece(t);
		return;
	}
	request(p, t->session, PROBED, "Runtime.evaluate",
		"\"expression\":\"0\",\"awaitPromise\":true");
	enter_stage(t, PROBING, STUCK_AFTER);
}

static void handle_answer(struct profiler *p, struct thread *t,
			  const struct protocol_message *m)
{
	if (m->id == STARTED && *m->error) {
		p->status = fail("V8 cannot profile %s: %s", t->name, m->error);
		drop_thread(p, t);
	} else if (m->id == STARTED && t->stage == STARTING) {
		handle_start(p, t);
	} else if (m->id == WORKERS_LISTED) {
		p->has_listed_workers = true;
	} else if (m->id == PROBED && is_being_probed(t)) {
		end_probe(p, t);
	} else if (m->id == DEBUGGER_ENABLED && t->stage == ENABLING_DEBUGGER) {
		/* Neither our breakpoints nor "debugger;" are to stop the
		 * thread.
		 */
		request(p, t->session, IGNORED, "Debugger.setBreakpointsActive",
			"\"active\":false");
		call(p, t, IGNORED, "Debugger.pause");
		enter_stage(t, PAUSING, PAUSE_WAIT);
	} else if (m->id == PIECE || m->id == LAST_PIECE) {
		write_piece(p, t, m->profile);
		if (m->id == LAST_PIECE)
			drop_thread(p, t);
		else if (t->stage == COLLECTING)
			sample_next_piece(t);
	}
}

static void handle_message(struct profiler *p, struct thread *t,
			   const struct protocol_message *m)
{
	if (!strcmp(m->method, "NodeRuntime.waitingForDisconnect")) {
		p->inspector->is_exiting |= !t->session;
		stop_thread(p, t);
	} else if (strcmp(m->method, "Debugger.paused") != 0) {
		handle_answer(p, t, m);
	} else if (t->stage == PAUSING) {
		recompile_stack(p, t, m);
	} else if (is_being_probed(t)) {
		/* The pause is another debugger's, and not ours to resume. */
		end_probe(p, t);
	}
}

static struct thread *find_thread(const struct profiler *p, uint32_t session)
{
	for (size_t i = 0; i < p->threads.count; i++)
		if (p->threads.list[i].session == session)
			return &p->threads.list[i];
	return NULL;
}

static void dispatch(struct profiler *p, char *text)
{
	struct protocol_message m;
	const char *fault = protocol_decode(&m, text);
	const uint32_t session = m.session;
	struct thread *t = find_thread(p, session);

	if (!fault && m.inner)
		fault = protocol_decode(&m, m.inner);
	if (fault) {
		p->status = fail("node %d sent a damaged message: %s",
				 p->inspector->target->pid, fault);
	} else if (!strcmp(m.method, "NodeWorker.attachedToWorker")) {
		if (!t && !p->is_stopping)
			start_thread(p, session, m.title);
	} else if (t && !strcmp(m.method, "NodeWorker.detachedFromWorker")) {
		lose_thread(p, t);
	} else if (t) {
		handle_message(p, t, &m);
	}
}

/* Act on the deadlines that have passed, and return the next one. */
static int64_t tend_threads(struct profiler *p)
{
	const int64_t now = clock_now();
	int64_t next = NO_DEADLINE;
	bool is_probing = false;

	for (size_t i = 0; i < p->threads.count; i++) {
		struct thread *t = &p->threads.list[i];

		if (t->deadline <= now)
			handle_deadline(p, t);
		next = earlier_of(next, t->deadline);
		is_probing |= is_being_probed(t);
	}
	/* The timeout waits for a probe, or a short run would name the caller.
	 */
	if (p->status || p->inspector->should_stop ||
	    p->inspector->is_exiting || (!is_probing && p->deadline <= now))
		stop_all(p);
	return is_probing && !p->is_stopping ? next
					     : earlier_of(next, p->deadline);
}

static bool is_finished(const struct profiler *p)
{
	const struct inspector *inspector = p->inspector;

	return !p->threads.count || inspector->input.fault ||
	       inspector->should_hurry ||
	       (p->is_stopping && p->deadline <= clock_now());
}

int profiler_record(struct inspector *inspector,
		    const struct profiler_plan *plan, size_t *pieces)
{
	struct profiler p = { inspector, plan, .deadline = NO_DEADLINE };

	start_thread(&p, 0, "main");
	request(&p, 0, WORKERS_LISTED, "NodeWorker.enable",
		"\"waitForDebuggerOnStart\":false");
	/* A main thread that is blocked may never start, so count from now too.
	 */
	if (plan->timeout > 0)
		p.deadline = deadline_in(plan->timeout + STOP_WAIT);
	while (!is_finished(&p)) {
		char *text = inspector_receive(inspector, tend_threads(&p));

		if (text)
			dispatch(&p, text);
	}
	if (inspector->input.fault)
		warning("lost the inspector of node %d: %s",
			inspector->target->pid, inspector->input.fault);
	while (p.threads.count)
		lose_thread(&p, &p.threads.list[0]);
	free(p.threads.list);
	*pieces = p.pieces;
	return p.status;
}
