#include "cmd/profbox/remote/stdio-relay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "lib/base/message.h"

#define END_OF_INPUT "\004" /* Ctrl-D */

static const char *const log_names[] = { "stdout", "stderr", "stderr" };

void relay_init(struct relay *relay, struct channel *channel)
{
	*relay = (struct relay){ channel, -1, { -1, -1, -1 }, -1, -1 };
}

static void close_end(const struct relay *relay, int *fd)
{
	if (*fd < 0)
		return;
	supervisor_unwatch(relay->channel->sv, *fd);
	close(*fd);
	*fd = -1;
}

void relay_close(struct relay *relay)
{
	for (size_t i = 0; i < SOURCE_COUNT; i++)
		close_end(relay, &relay->sources[i]);
	close_end(relay, &relay->input);
	close_end(relay, &relay->terminal);
	free(relay->pending_input.list);
	relay_init(relay, relay->channel);
}

/* The user's own terminal echoes what is typed, and turns LF into CR LF. */
static bool open_terminal(struct relay *relay, const struct streams *streams)
{
	const struct winsize size = { streams->rows, streams->columns };
	struct child_output master;
	struct termios modes;

	if (!streams->has_terminal ||
	    (relay->terminal = child_output_open(&master, true)) < 0)
		return false;
	relay->sources[SOURCE_TERMINAL] = master.fd;
	if (tcgetattr(relay->terminal, &modes))
		return false;
	modes.c_lflag &= ~(tcflag_t)(ECHO | ECHONL);
	modes.c_oflag &= ~(tcflag_t)OPOST;
	tcsetattr(relay->terminal, TCSANOW, &modes);
	ioctl(relay->terminal, TIOCSWINSZ, &size);
	ioctl(relay->terminal, TIOCSCTTY, 0);
	return true;
}

static int copy_of(int fd)
{
	return fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

/* Returns the applet's end. */
static int open_pipe(int *ours, bool is_input)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	*ours = ends[is_input];
	fcntl(*ours, F_SETFL, O_NONBLOCK);
	return ends[!is_input];
}

int relay_open(struct relay *relay, const struct streams *streams,
	       struct command *command)
{
	const bool has_terminal = open_terminal(relay, streams);

	relay->input_is_terminal =
		has_terminal && streams->is_terminal[STDIN_FILENO];
	if (relay->input_is_terminal)
		relay->input = copy_of(relay->sources[SOURCE_TERMINAL]);
	command->in = relay->input_is_terminal ? copy_of(relay->terminal)
					       : open_pipe(&relay->input, true);
	command->out =
		has_terminal && streams->is_terminal[STDOUT_FILENO]
			? copy_of(relay->terminal)
			: open_pipe(&relay->sources[SOURCE_STDOUT], false);
	if (has_terminal && streams->is_terminal[STDERR_FILENO])
		command->err = copy_of(relay->terminal);
	else if (streams->is_merged)
		command->err = copy_of(command->out);
	else
		command->err = open_pipe(&relay->sources[SOURCE_STDERR], false);
	relay->terminal_frame = streams->is_terminal[STDOUT_FILENO]
					? FRAME_STDOUT
					: FRAME_STDERR;
	if (command->in < 0 || command->out < 0 || command->err < 0)
		return fail("cannot create a pipe: %m");
	return 0;
}

void relay_open_logs(struct relay *relay)
{
	for (size_t i = SOURCE_STDOUT; i <= SOURCE_STDERR; i++)
		relay->sources[i] = openat(relay->log_folder, log_names[i],
					   O_RDONLY | O_CLOEXEC);
}

void relay_watch(struct relay *relay)
{
	struct channel *channel = relay->channel;

	for (size_t i = 0; i < SOURCE_COUNT; i++)
		if (relay->sources[i] >= 0 &&
		    supervisor_watch_for(channel->sv, relay->sources[i],
					 channel_is_busy(channel) ? 0 : POLLIN))
			close_end(relay, &relay->sources[i]);
	if (relay->input >= 0 &&
	    supervisor_watch_for(channel->sv, relay->input,
				 relay->pending_input.count ? POLLOUT : 0))
		close_end(relay, &relay->input);
}

/* A failure to write the log must not hold up the applet. */
static ssize_t read_into_log(const struct relay *relay, size_t source)
{
	char bytes[1 << 16];
	const ssize_t size = read(relay->sources[source], bytes, sizeof bytes);

	if (size > 0) {
		const int log =
			openat(relay->log_folder, log_names[source],
			       O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

		(void)!write(log, bytes, (size_t)size);
		close(log);
	}
	return size;
}

static bool relay_source(struct relay *relay, size_t source)
{
	const enum frame_type types[] = { FRAME_STDOUT, FRAME_STDERR,
					  relay->terminal_frame };
	int *fd = &relay->sources[source];
	const ssize_t size =
		relay->channel->is_lost
			? read_into_log(relay, source)
			: channel_put_read(relay->channel, types[source], *fd);

	if (size < 0 ? errno != EAGAIN && !relay->channel->is_lost : !size)
		close_end(relay, fd);
	return size > 0;
}

static void write_input(struct relay *relay)
{
	const ssize_t size = write(relay->input, relay->pending_input.list,
				   relay->pending_input.count);

	if (size < 0 && errno != EAGAIN)
		close_end(relay, &relay->input);
	if (size <= 0)
		return;
	relay->pending_input.count -= (size_t)size;
	memmove(relay->pending_input.list, relay->pending_input.list + size,
		relay->pending_input.count);
	if (!relay->pending_input.count)
		channel_put(relay->channel, FRAME_STDIN_WRITTEN, NULL, 0);
}

void relay_serve_event(struct relay *relay, const struct event *ev)
{
	if (ev->kind == EVENT_WRITABLE && ev->fd == relay->input)
		write_input(relay);
	for (size_t i = 0; i < SOURCE_COUNT; i++)
		if (ev->kind == EVENT_READABLE && ev->fd == relay->sources[i])
			relay_source(relay, i);
}

static void take_input(struct relay *relay, const char *bytes, size_t size)
{
	if (size && array_reserve(&relay->pending_input, size)) {
		memcpy(relay->pending_input.list, bytes, size);
		relay->pending_input.count = size;
	} else {
		close_end(relay, &relay->input);
	}
}

void relay_take_frame(struct relay *relay, const struct frame *frame)
{
	if (frame->type == FRAME_STDOUT_GONE)
		close_end(relay, &relay->sources[SOURCE_STDOUT]);
	else if (frame->type != FRAME_STDIN)
		return;
	else if (!frame->size && relay->input_is_terminal)
		take_input(relay, END_OF_INPUT, 1);
	else
		take_input(relay, frame->bytes, frame->size);
}

bool relay_drain(struct relay *relay)
{
	for (size_t i = 0; i < SOURCE_COUNT; i++)
		if (relay->sources[i] >= 0 && relay_source(relay, i))
			return true;
	return false;
}

bool relay_interrupt(const struct relay *relay)
{
	return tcgetpgrp(relay->terminal) == getpgrp() &&
	       !ioctl(relay->sources[SOURCE_TERMINAL], TIOCSIG, SIGINT);
}
