#include "cmd/d8-perf/attach/inspector.h"

#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cmd/d8-perf/attach/protocol.h"
#include "lib/base/message.h"

/* In seconds. No event tells of another process's ports, so they are polled. */
#define POLL_INTERVAL 0.005
#define SLOW_POLL_INTERVAL 0.1
#define USUAL_PORT_LEAD 0.2
#define USUAL_WAIT 2.0
#define OPEN_WAIT 120.0
#define ANSWER_WAIT 10.0

#define HOW_TO_CLOSE                                                           \
	"to close it, run node inspect -p %d and enter: exec process._debugEnd()"

enum {
	READ_SIZE = 1 << 16,
	HTTP_ANSWER_MAX = 1 << 16,
	CLOSE_ATTEMPTS = 3,
};

/*
 * Most signals would end or suspend us with the inspector open. They are held
 * back and end the recording, and take effect once the inspector is closed.
 */
static int hold_signals(struct inspector *in)
{
	/* The supervisor handles these, or they do nothing by default. */
	static const int harmless[] = { SIGINT,	 SIGTERM, SIGHUP,
					SIGCHLD, SIGPIPE, SIGXFSZ,
					SIGCONT, SIGURG,  SIGWINCH };
	sigset_t set;

	sigfillset(&set);
	for (size_t i = 0; i < LENGTH(harmless); i++)
		sigdelset(&set, harmless[i]);
	sigprocmask(SIG_BLOCK, &set, &in->old_mask);
	in->signal_fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (in->signal_fd < 0)
		return fail("cannot watch for signals: %m");
	return supervisor_watch(in->target->sv, in->signal_fd);
}

static void close_watched(struct inspector *in, int *fd)
{
	if (*fd >= 0) {
		supervisor_unwatch(in->target->sv, *fd);
		close(*fd);
	}
	*fd = -1;
}

static void disconnect(struct inspector *in, const char *reason)
{
	close_watched(in, &in->fd);
	if (!in->input.fault)
		in->input.fault = reason;
}

/* A NUL follows the bytes, so that an HTTP answer can be read as a string. */
static void read_socket(struct inspector *in)
{
	struct websocket_input *input = &in->input;

	if (!websocket_reserve(input, READ_SIZE + 1)) {
		disconnect(in, "its message is too large for the memory");
		return;
	}

	const ssize_t count =
		read(in->fd, input->bytes.list + input->bytes.count, READ_SIZE);

	/* node holds its next small message back until this one is
	 * acknowledged.
	 */
	setsockopt(in->fd, IPPROTO_TCP, TCP_QUICKACK, &(int){ 1 }, sizeof(int));
	if (count > 0)
		input->bytes.count += (size_t)count;
	else
		disconnect(in, "it closed the connection");
	input->bytes.list[input->bytes.count] = '\0';
}

static void await_event(struct inspector *in, int64_t deadline)
{
	const struct event ev = supervisor_next(in->target->sv, deadline);

	if (ev.kind == EVENT_STOP_REQUEST) {
		in->should_stop = true;
		in->should_hurry |= ev.repeated;
	} else if (ev.kind == EVENT_READABLE && ev.fd == in->signal_fd) {
		in->should_stop = true;
		close_watched(in, &in->signal_fd);
	} else if (ev.kind == EVENT_READABLE) {
		read_socket(in);
	}
}

char *inspector_receive(struct inspector *in, int64_t deadline)
{
	char *message = websocket_take(&in->input);

	if (!message && !in->input.fault)
		await_event(in, deadline);
	return message;
}

static void send_bytes(struct inspector *in, const void *bytes, size_t size,
		       int flags)
{
	if (in->fd >= 0 &&
	    send(in->fd, bytes, size, flags | MSG_NOSIGNAL) != (ssize_t)size)
		disconnect(in, "it takes no more requests");
}

void inspector_send(struct inspector *in, const char *request)
{
	uint8_t header[WEBSOCKET_HEADER_MAX];
	const size_t length = strlen(request);

	send_bytes(in, header, websocket_header(header, (uint16_t)length),
		   MSG_MORE);
	send_bytes(in, request, length, 0);
}

static bool has_inode(const listener_list *listeners, uint64_t inode)
{
	for (size_t i = 0; i < listeners->count; i++)
		if (listeners->list[i].inode == inode)
			return true;
	return false;
}

/* A running target whose descriptors cannot be read may still be listening. */
static bool is_listening(const struct inspector *in)
{
	const struct target *target = in->target;
	struct listener listener = { in->listener.inode };

	if (sockets_mark_owned(&listener, 1, target->pid))
		return listener.is_owned;
	return process_start_time(target->pid) == target->process.start_time;
}

/*
 * Send a request on a new connection, and return the answer once it contains
 * the given end, or NULL. A stop request does not cut this short, because the
 * inspector can only be closed through a connection.
 */
static const char *http_get(struct inspector *in, const char *path,
			    const char *headers, const char *end)
{
	const int64_t deadline = deadline_in(ANSWER_WAIT);
	struct websocket_input *input = &in->input;
	char request[REQUEST_SIZE];

	close_watched(in, &in->fd);
	input->bytes.count = input->taken = 0;
	input->fault = NULL;
	in->fd = sockets_connect(in->target->pid, &in->listener);
	/* Check again, for the port may have changed hands before we connected.
	 */
	if (in->fd < 0 || !is_listening(in) ||
	    supervisor_watch(in->target->sv, in->fd))
		disconnect(in, "the connection failed");
	send_bytes(in, request,
		   (size_t)snprintf(
			   request, sizeof request,
			   "GET /%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n",
			   path, headers),
		   0);
	while (in->fd >= 0 && input->bytes.count < HTTP_ANSWER_MAX &&
	       clock_now() < deadline) {
		await_event(in, deadline);

		const char *found = input->bytes.count
					    ? strstr(input->bytes.list, end)
					    : NULL;

		if (found) {
			input->taken = (size_t)(found - input->bytes.list) +
				       strlen(end);
			return input->bytes.list;
		}
	}
	return NULL;
}

/* The key guards against confused proxies, so a constant one will do here. */
static bool connect_websocket(struct inspector *in)
{
	const char *list = http_get(in, "json/list", "", "\"title\":");
	const char *answer = NULL;
	char path[UUID_LENGTH + 1];

	if (list && protocol_find_uuid(path, list))
		answer = http_get(
			in, path,
			"Upgrade: websocket\r\nConnection: Upgrade\r\n"
			"Sec-WebSocket-Version: 13\r\n"
			"Sec-WebSocket-Key: cHJvZmJveCBkOC1wZXJmIQ==\r\n",
			"\r\n\r\n");
	if (answer && !strncmp(answer, "HTTP/1.1 101", strlen("HTTP/1.1 101")))
		return true;
	disconnect(in, "it does not answer as an inspector does");
	return false;
}

/*
 * Look for the inspector among the target's own ports. The usual port is the
 * inspector's; after the signal, so is a port on the loopback that is new.
 */
static bool find_listener(struct inspector *in, uint16_t port,
			  const listener_list *before)
{
	for (size_t i = 0; i < in->listeners.count; i++) {
		const struct listener *l = &in->listeners.list[i];

		if (l->is_owned &&
		    (l->port == port ||
		     (before && !in->listener.inode && sockets_is_loopback(l) &&
		      !has_inode(before, l->inode))))
			in->listener = *l;
	}
	return in->listener.inode;
}

/*
 * node opens the inspector when its main thread next runs JavaScript or polls.
 * Leaving before that would leave it open, so one stop request is not enough.
 */
static int await_listener(struct inspector *in, uint16_t port,
			  const listener_list *before)
{
	const int64_t start = clock_now();
	const pid_t pid = in->target->pid;
	bool is_late = false;

	for (;;) {
		await_event(in, deadline_in(is_late ? SLOW_POLL_INTERVAL
						    : POLL_INTERVAL));

		const double waited = seconds_between(start, clock_now());
		/* The program may open a port too, so the usual one gets a
		 * lead. */
		const bool takes_any = !port || waited > USUAL_PORT_LEAD;

		if (sockets_list(&in->listeners, pid) &&
		    find_listener(in, port, takes_any ? before : NULL))
			return 0;
		if (!in->target->process.running)
			return fail("node %d ended before it could be profiled",
				    pid);
		if (waited > OPEN_WAIT || (is_late && in->should_hurry))
			return fail(
				"node %d has not opened its inspector, but may still do so; " HOW_TO_CLOSE,
				pid, pid);
		if (!is_late && waited > USUAL_WAIT) {
			warning("still waiting for the inspector of node %d, which may be blocked in a system call; if the inspector was already open, press Ctrl-C twice and name its port with --inspect-port",
				pid);
			is_late = true;
		}
	}
}

static int signal_and_wait(struct inspector *in, uint16_t port,
			   bool check_listener)
{
	const listener_list before = in->listeners;

	for (size_t i = 0; i < before.count; i++)
		if (before.list[i].port == port)
			return fail(
				"node %d cannot open its inspector, because another process listens on port %u; it was left alone",
				in->target->pid, port);
	if (supervisor_stopping(in->target->sv))
		return fail("stopped before node %d was profiled",
			    in->target->pid);
	if (target_signal(in->target, check_listener))
		return STATUS_FAILURE;
	in->is_ours = true;
	in->listeners = (listener_list){ 0 };

	const int status = await_listener(in, port, &before);

	free(before.list);
	return status;
}

int inspector_open(struct inspector *in, struct target *target,
		   const struct attach_settings *settings)
{
	*in = (struct inspector){ target, .fd = -1, .signal_fd = -1 };
	if (hold_signals(in) || target_check_node(target) ||
	    sockets_check_network(target->pid))
		return STATUS_FAILURE;

	const uint16_t port = settings->port ? (uint16_t)settings->port
					     : target_inspector_port(target);

	if (!sockets_list(&in->listeners, target->pid))
		return fail("cannot list the ports of node %d: %m",
			    target->pid);
	if (!find_listener(in, port, NULL) &&
	    signal_and_wait(in, port, !settings->no_listener_check))
		return STATUS_FAILURE;
	if (!connect_websocket(in))
		return fail("cannot use port %u of node %d: %s",
			    in->listener.port, target->pid, in->input.fault);
	if (in->is_ours && !sockets_is_loopback(&in->listener))
		warning("the options of node %d open its inspector to other machines, which can run code in it until the recording ends",
			target->pid);
	return 0;
}

/*
 * Returns whether the request was sent. node hangs up when it has obeyed. The
 * program may have replaced the global "process", so the console's own
 * require() is the second way to it.
 */
static bool request_close(struct inspector *in)
{
	if (in->input.fault && !connect_websocket(in))
		return false;
	inspector_send(
		in,
		"{\"id\":0,\"method\":\"Runtime.evaluate\",\"params\":{\"includeCommandLineAPI\":true,"
		"\"expression\":\"try { process._debugEnd() } catch { require('process')._debugEnd() }\"}}");

	const bool is_sent = in->fd >= 0;
	const int64_t deadline =
		deadline_in(in->should_hurry ? USUAL_WAIT : ANSWER_WAIT);

	while (clock_now() < deadline && (!in->input.fault || is_listening(in)))
		if (in->input.fault) {
			close_watched(in, &in->fd);
			await_event(in, deadline_in(POLL_INTERVAL));
		} else {
			inspector_receive(in, deadline);
		}
	return is_sent;
}

static int close_listener(struct inspector *in)
{
	const pid_t pid = in->target->pid;

	for (int i = 0; i < CLOSE_ATTEMPTS && is_listening(in); i++)
		if (request_close(in) && !in->input.fault && is_listening(in))
			return fail(
				"node %d does not answer; its inspector stays open on port %u until its main thread runs again",
				pid, in->listener.port);
	if (!is_listening(in))
		return 0;
	return fail(
		"the inspector of node %d is still open on port %u; " HOW_TO_CLOSE,
		pid, in->listener.port, pid);
}

int inspector_close(struct inspector *in)
{
	const int status = in->is_ours && in->listener.inode &&
			   !in->is_exiting && close_listener(in);

	close_watched(in, &in->fd);
	close_watched(in, &in->signal_fd);
	free(in->input.bytes.list);
	free(in->listeners.list);
	return status;
}

void inspector_release_signals(const struct inspector *in)
{
	sigprocmask(SIG_SETMASK, &in->old_mask, NULL);
}
