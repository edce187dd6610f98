#include "cmd/profbox/remote/agent.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "cmd/profbox/remote/binary.h"
#include "cmd/profbox/remote/run-folder.h"
#include "cmd/profbox/remote/stdio-relay.h"
#include "cmd/profbox/remote/tree.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

/* Seconds between tries to lock a run that another agent is still saving. */
#define LOCK_INTERVAL 0.1

/* Seconds for which a workload may ignore Ctrl-C once the user is gone. */
#define SECOND_REQUEST_DELAY 60.0

enum {
	STATUS_SERVED = 100, /* bootstrap.sh looks for this */
};

struct agent {
	const char *self;
	struct supervisor sv;
	struct channel channel;
	struct run_folder run;
	struct relay relay;
	struct child applet;
	bool is_stopping, may_remove;
};

static void take_frame(struct agent *a, const struct frame *frame)
{
	struct stop stop;

	relay_take_frame(&a->relay, frame);
	a->is_stopping |= frame->type == FRAME_STOP;
	a->may_remove |= frame->type == FRAME_REMOVE;
	if (frame->type == FRAME_STOP &&
	    frame_copy(frame, &stop, sizeof stop) &&
	    !(stop.from_terminal && relay_interrupt(&a->relay)))
		child_signal(&a->applet, stop.signal);
}

static void take_frames(struct agent *a)
{
	for (struct frame frame; channel_take(&a->channel, &frame);)
		take_frame(a, &frame);
}

/* The applet is signalled but never killed, since it may have much to save. */
static void serve_event(struct agent *a, int64_t deadline)
{
	relay_watch(&a->relay);

	const struct event ev = channel_wait(&a->channel, deadline, true);

	relay_serve_event(&a->relay, &ev);
	take_frames(a);
	if (ev.kind == EVENT_STOP_REQUEST && !ev.from_terminal)
		child_signal(&a->applet, ev.signal);
}

/* Returns false if the connection is lost. */
static bool flush(struct agent *a)
{
	while (channel_is_busy(&a->channel))
		serve_event(a, NO_DEADLINE);
	return !a->channel.is_lost;
}

static bool await_frame(struct agent *a, struct frame *frame)
{
	while (!channel_take(&a->channel, frame)) {
		if (a->channel.is_lost || a->sv.stop_signal)
			return false;
		channel_wait(&a->channel, NO_DEADLINE, true);
	}
	return true;
}

static bool start_applet(struct agent *a, const struct frame *frame,
			 const struct strvec *argv, const struct strvec *env)
{
	struct command command = { .argv = argv->list, .env = env->list };
	struct streams streams;

	if (strvec_check(argv) || strvec_check(env) ||
	    !frame_copy(frame, &streams, sizeof streams))
		return false;

	const int status = relay_open(&a->relay, &streams, &command) ||
			   child_start(&a->sv, &a->applet, &command);

	close(command.in);
	close(command.out);
	close(command.err);
	return !status;
}

/* Returns whether the applet was started. */
static bool take_request(struct agent *a)
{
	struct strvec argv = { 0 }, env = { 0 };
	struct frame frame = { 0 };

	strvec_add_all(&argv, STRINGS(a->self, "--staged", a->run.root));
	while (await_frame(a, &frame) && frame.type != FRAME_START)
		if (frame.type == FRAME_ARGUMENT)
			strvec_add(&argv, "%s", frame_text(&frame));
		else if (frame.type == FRAME_VARIABLE)
			strvec_add(&env, "%s", frame_text(&frame));
		else if (frame.type != FRAME_PING)
			run_folder_add(&a->run, frame_text(&frame),
				       frame.type == FRAME_FOLDER);

	const bool is_started = frame.type == FRAME_START &&
				start_applet(a, &frame, &argv, &env);

	strvec_free(&argv);
	strvec_free(&env);
	return is_started;
}

static void serve_until(struct agent *a, int64_t deadline)
{
	while (a->applet.running && clock_now() < deadline)
		serve_event(a, deadline);
}

static void wait_for_applet(struct agent *a)
{
	take_frames(a);
	while (a->applet.running && !a->channel.is_lost)
		serve_event(a, NO_DEADLINE);
	/* After the user's own stop request, our TERM would cut the save short.
	 */
	if (a->is_stopping)
		serve_until(a, deadline_in(SECOND_REQUEST_DELAY));
	child_signal(&a->applet, SIGTERM);
	serve_until(a, NO_DEADLINE);
	supervisor_end_strays(&a->sv);
}

static void send_file(struct agent *a, const char *path, const char *name,
		      bool is_private)
{
	const int fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	ssize_t size = -1;

	if (fd >= 0) {
		channel_put_text(&a->channel,
				 is_private ? FRAME_PRIVATE_FILE : FRAME_FILE,
				 name);
		do
			size = channel_put_read(&a->channel, FRAME_DATA, fd);
		while (size > 0 && flush(a));
		close(fd);
	}
	if (size < 0)
		channel_put_text(&a->channel, FRAME_SKIPPED, name);
}

static void send_files(struct agent *a)
{
	struct strvec paths = { 0 };

	if (!tree_list(&paths, a->run.root, TREE_DEPTH_MAX))
		channel_put_text(&a->channel, FRAME_SKIPPED, "a folder");
	for (size_t i = 0; i < paths.count && flush(a); i++) {
		const char *path = paths.list[i];
		const char *name = path + strlen(a->run.root);
		struct stat st;

		if (lstat(path, &st) || S_ISDIR(st.st_mode))
			continue;
		if (!S_ISREG(st.st_mode))
			channel_put_text(&a->channel, FRAME_SKIPPED, name);
		else if (is_placeholder(&st))
			channel_put_text(&a->channel, FRAME_UNCHANGED, name);
		else
			send_file(a, path, name,
				  !(st.st_mode & (S_IRGRP | S_IROTH)));
	}
	strvec_free(&paths);
}

static void send_results(struct agent *a)
{
	const int status = a->applet.status;
	const int32_t outcome =
		WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);

	/*
	 * Without a connection, output goes to the logs. A fetch has no applet
	 * and is reading those logs, so it must stop.
	 */
	while ((flush(a) || a->applet.pid) && relay_drain(&a->relay))
		;
	relay_close(&a->relay);
	channel_put(&a->channel, FRAME_OUTCOME, &outcome, sizeof outcome);
	send_files(a);
	channel_put(&a->channel, FRAME_END, NULL, 0);
	while (!a->may_remove && !a->channel.is_lost)
		serve_event(a, NO_DEADLINE);
	if (!a->may_remove)
		return;
	tree_remove(a->run.path);
	channel_put(&a->channel, FRAME_REMOVED, NULL, 0);
}

static void serve(struct agent *a)
{
	static const char greeting[] = "\n" REPLY_PREFIX AGENT_GREETING "\n";
	struct frame frame;

	channel_put_bytes(&a->channel, greeting, strlen(greeting));
	a->channel.is_framed = true;
	if (!await_frame(a, &frame))
		return;

	const bool is_new = frame.type == FRAME_CREATE;

	if (!run_folder_open(&a->run, frame_text(&frame), is_new, a->self)) {
		channel_put_text(
			&a->channel, FRAME_ERROR,
			is_new ? "no folder is writable; name one with --remote-dir"
			       : "that run is not there: it was fetched already, or never began");
		return;
	}
	a->relay.log_folder = a->run.fd;
	channel_put_text(&a->channel, FRAME_ROOT, a->run.root);
	while (!run_folder_lock(&a->run) && !a->channel.is_lost)
		serve_event(a, deadline_in(LOCK_INTERVAL));
	if (is_new && !take_request(a)) {
		tree_remove(a->run.path);
		return;
	}
	if (is_new)
		wait_for_applet(a);
	else
		relay_open_logs(&a->relay);
	send_results(a);
}

/* Servers that were started in the background pass on ignored signals. */
static void reset_signals(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Before Android 7, adb gives every command a terminal, which edits bytes. */
static void make_stdin_raw(void)
{
	struct termios modes;

	if (tcgetattr(STDIN_FILENO, &modes))
		return;
	cfmakeraw(&modes);
	tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

static int run_agent(const char *self)
{
	struct agent a = { self };

	if (supervisor_open(&a.sv))
		return STATUS_FAILURE;
	relay_init(&a.relay, &a.channel);
	if (!channel_open(&a.channel, &a.sv, STDIN_FILENO, STDOUT_FILENO))
		serve(&a);
	flush(&a);
	relay_close(&a.relay);
	channel_close(&a.channel);
	supervisor_close(&a.sv);
	return 0;
}

/*
 * The path is not taken from /proc, where it ends in "(deleted)" once another
 * target with the same home has stored its copy over ours.
 */
int agent_main(const char *path, const char *hash)
{
	struct binary self = { 0 };

	if (path_format(self.path, "%s", path) || binary_read(&self))
		return STATUS_FAILURE;
	free(self.bytes);
	if (strcmp(self.hash, hash) != 0)
		return STATUS_FAILURE;
	reset_signals();
	make_stdin_raw();

	/*
	 * A transport that loses its connection may kill its command's process
	 * or group. The agent is neither, so that it can still save the run.
	 */
	const pid_t pid = supervisor_detach();

	if (pid)
		return pid < 0 ? STATUS_FAILURE : STATUS_SERVED;
	return run_agent(self.path);
}
