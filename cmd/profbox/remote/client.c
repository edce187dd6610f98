#include "cmd/profbox/remote/client.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cmd/profbox/remote/deploy.h"
#include "cmd/profbox/remote/download.h"
#include "cmd/profbox/remote/request.h"
#include "cmd/profbox/remote/run-name.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

/* Seconds that the target has to answer after a second stop request. */
#define LAST_WAIT 3.0

enum phase {
	PHASE_OPENING,
	PHASE_RUNNING,
	PHASE_RECEIVING,
	PHASE_REMOVING, /* the results are here */
	PHASE_DONE,
};

struct client {
	struct supervisor *sv;
	const struct target *target;
	const struct remote_settings *settings;
	const struct destinations *outputs;
	const char *const *arguments;

	char run[NAME_MAX], root[PATH_MAX];
	struct tunnel tunnel;
	struct channel *channel;
	struct download download;
	enum phase phase;
	int32_t outcome;
	int64_t deadline;
	bool may_send_input, is_stdout_gone, has_lost_output;
	struct frame unwritten; /* the rest of a frame for stdout or stderr */
};

static int stream_of(const struct frame *frame)
{
	return frame->type == FRAME_STDOUT ? STDOUT_FILENO : STDERR_FILENO;
}

/* A reader that left is no error of ours: the writer there gets SIGPIPE. */
static void give_up_stdout(struct client *c)
{
	if (errno != EPIPE)
		c->has_lost_output = fail("cannot write to stdout: %m");
	c->is_stdout_gone = true;
	channel_put(c->channel, FRAME_STDOUT_GONE, NULL, 0);
}

/* No more than PIPE_BUF, so that a slow reader cannot keep us from Ctrl-C. */
static void write_output(struct client *c)
{
	struct frame *rest = &c->unwritten;
	const ssize_t size =
		write(stream_of(rest), rest->bytes,
		      rest->size < PIPE_BUF ? rest->size : PIPE_BUF);

	if (size >= 0) {
		rest->bytes += size;
		rest->size -= (uint32_t)size;
	} else if (errno != EAGAIN) {
		if (rest->type == FRAME_STDOUT && !c->is_stdout_gone)
			give_up_stdout(c);
		rest->size = 0;
	}
}

/* One frame at a time, so that a stop request never waits behind input. */
static void send_input(struct client *c)
{
	const ssize_t size =
		channel_put_read(c->channel, FRAME_STDIN, STDIN_FILENO);

	c->may_send_input = size < 0 && errno == EAGAIN;
	if (size <= 0 && !c->may_send_input)
		channel_put(c->channel, FRAME_STDIN, NULL, 0);
}

static void pass_on_stop(struct client *c, const struct event *request)
{
	const struct stop stop = { (uint8_t)request->signal,
				   request->from_terminal };

	channel_put(c->channel, FRAME_STOP, &stop, sizeof stop);
	if (request->repeated)
		c->deadline = earlier_of(c->deadline, deadline_in(LAST_WAIT));
	else if (c->phase == PHASE_RECEIVING)
		note("still receiving the results; interrupt again to leave them on the target");
}

/*
 * Reading the terminal from the background would stop us. A target that asks
 * for input without reading it must not make the queue grow.
 */
static bool wants_input(const struct client *c)
{
	const pid_t foreground = tcgetpgrp(STDIN_FILENO);

	return c->may_send_input && c->phase == PHASE_RUNNING &&
	       !channel_is_busy(c->channel) &&
	       (foreground < 0 || foreground == getpgrp());
}

static int serve_event(struct client *c)
{
	const int stream = stream_of(&c->unwritten);

	if (supervisor_watch_for(c->sv, STDIN_FILENO,
				 wants_input(c) ? POLLIN : 0) ||
	    supervisor_watch_for(c->sv, stream,
				 c->unwritten.size ? POLLOUT : 0))
		return STATUS_FAILURE;

	const struct event ev =
		channel_wait(c->channel, c->deadline, !c->unwritten.size);

	supervisor_unwatch(c->sv, stream);
	if (ev.kind == EVENT_STOP_REQUEST)
		pass_on_stop(c, &ev);
	else if (ev.kind == EVENT_READABLE && ev.fd == STDIN_FILENO &&
		 wants_input(c))
		send_input(c);
	else if (ev.kind == EVENT_WRITABLE && ev.fd == stream)
		write_output(c);
	return c->deadline <= clock_now() ||
	       (c->sv->stop_signal && c->phase == PHASE_OPENING);
}

static int start(struct client *c, const struct frame *frame)
{
	if (frame->type == FRAME_ERROR)
		return fail("%s: %s", c->target->text, frame_text(frame));
	if (frame->type != FRAME_ROOT)
		return 0;
	if (path_format(c->root, "%s", frame_text(frame)) ||
	    (!c->settings->fetch &&
	     request_put(c->channel, c->outputs, c->arguments, c->root,
			 c->settings->chdir)))
		return STATUS_FAILURE;
	c->may_send_input = !c->settings->fetch;
	c->phase = PHASE_RUNNING;
	return 0;
}

static void follow_run(struct client *c, const struct frame *frame)
{
	if (frame->type == FRAME_STDOUT || frame->type == FRAME_STDERR)
		c->unwritten = *frame;
	else if (frame->type == FRAME_STDIN_WRITTEN)
		c->may_send_input = true;
	else if (frame->type == FRAME_OUTCOME &&
		 frame_copy(frame, &c->outcome, sizeof c->outcome))
		c->phase = PHASE_RECEIVING;
}

static int receive(struct client *c, const struct frame *frame)
{
	if (frame->type != FRAME_END)
		return download_take(&c->download, frame);
	if (download_commit(&c->download))
		return STATUS_FAILURE;
	c->phase = PHASE_REMOVING;
	if (c->download.left_out)
		return STATUS_FAILURE;
	channel_put(c->channel, FRAME_REMOVE, NULL, 0);
	return 0;
}

static int take_frame(struct client *c, const struct frame *frame)
{
	if (c->phase == PHASE_OPENING)
		return start(c, frame);
	if (c->phase == PHASE_RECEIVING)
		return receive(c, frame);
	if (c->phase == PHASE_RUNNING)
		follow_run(c, frame);
	else if (frame->type == FRAME_REMOVED)
		c->phase = PHASE_DONE;
	return 0;
}

static void exchange_frames(struct client *c)
{
	struct frame frame;
	int status = 0;

	channel_put_text(c->channel,
			 c->settings->fetch ? FRAME_FETCH : FRAME_CREATE,
			 c->run);
	while (!status && c->phase != PHASE_DONE)
		if (!c->unwritten.size && channel_take(c->channel, &frame))
			status = take_frame(c, &frame);
		else if (!c->unwritten.size && c->channel->is_lost)
			status = fail("the connection to %s was lost",
				      c->target->text);
		else
			status = serve_event(c);
	supervisor_unwatch(c->sv, STDIN_FILENO);
}

/* It repeats the applet's options, which say what may be written here. */
static void show_fetch_command(const struct client *c)
{
	struct strvec argv = { 0 };

	strvec_add_all(&argv,
		       STRINGS(program_invocation_name, "--on", c->target->text,
			       "--fetch", c->run, "--into", c->outputs->base));
	if (c->settings->remote_dir)
		strvec_add_all(&argv, STRINGS("--remote-dir",
					      c->settings->remote_dir));
	for (const char *const *word = c->arguments;
	     word <= c->outputs->last_option; word++)
		strvec_add(&argv, "%s", *word);
	result("the run stops and keeps its results on the target; fetch them with:");
	if (!strvec_check(&argv))
		argv_show(argv.list);
	strvec_free(&argv);
}

/* We die of the applet's signal only if that signal was sent to us too. */
static int report_outcome(const struct client *c)
{
	const bool is_whole = !c->download.left_out && !c->has_lost_output;

	if (c->phase == PHASE_REMOVING)
		warning("a copy of the results may remain on %s, in %s",
			c->target->text, c->root);
	else if (c->phase != PHASE_OPENING && c->phase != PHASE_DONE)
		show_fetch_command(c);
	if (c->phase < PHASE_REMOVING)
		return outcome_of_batch(c->sv, true);
	if (c->outcome >= 0 || c->outcome <= -NSIG)
		return (uint8_t)c->outcome ? (uint8_t)c->outcome : !is_whole;
	return sigismember(&c->sv->stop_signals, -c->outcome) == 1
		       ? c->outcome
		       : STATUS_SIGNAL - c->outcome;
}

int client_run(struct supervisor *sv, const struct target *target,
	       const struct remote_settings *settings,
	       const struct destinations *outputs, const char *const *arguments)
{
	struct client c = { sv,	     target,	settings,
			    outputs, arguments, .deadline = NO_DEADLINE };

	c.channel = &c.tunnel.channel;
	if (settings->fetch)
		snprintf(c.run, sizeof c.run, "%s", settings->fetch);
	else
		run_name_make(c.run);
	if (!download_open(&c.download, outputs, c.run, run_name_time(c.run)) &&
	    !deploy(&c.tunnel, sv, target, settings->remote_dir))
		exchange_frames(&c);
	download_close(&c.download);
	tunnel_close(&c.tunnel);
	return report_outcome(&c);
}
