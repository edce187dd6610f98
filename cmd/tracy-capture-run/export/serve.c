#include "cmd/tracy-capture-run/export/serve.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cmd/tracy-capture-run/export/replay.h"
#include "cmd/tracy-capture-run/record/capture-tool.h"
#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

/* Seconds that a peer has to send its hello. */
#define HELLO_WAIT 2

struct server {
	struct supervisor *sv;
	struct recording *recording;
	double idle_timeout;
	struct answers answers;
	struct child tool; /* tracy-capture, if we started the viewer */
	int listener;
};

static int open_server(struct server *s, uint16_t *port)
{
	s->listener = loopback_listen(port);
	if (s->listener < 0)
		return fail("cannot listen on " LOOPBACK_ADDRESS ":%u: %m",
			    *port);
	return answers_collect(&s->answers, s->recording);
}

static void close_server(struct server *s)
{
	if (s->listener >= 0)
		close(s->listener);
	answers_free(&s->answers);
}

/* Returns false on a stop request, at the deadline, or if our tool exits. */
static bool await_input(struct server *s, int fd, int64_t deadline)
{
	struct supervisor *sv = s->sv;
	struct event ev = { EVENT_LINE };

	if (supervisor_watch(sv, fd))
		return false;
	while (!sv->stop_signal && (s->tool.running || !s->tool.pid) &&
	       ev.kind != EVENT_READABLE && ev.kind != EVENT_DEADLINE)
		ev = supervisor_next(sv, deadline);
	supervisor_unwatch(sv, fd);
	return ev.kind == EVENT_READABLE;
}

/* Returns the peer's protocol, or 0 if the peer is not a Tracy tool. */
static uint32_t read_hello(struct server *s, int fd)
{
	const int64_t deadline = deadline_in(HELLO_WAIT);
	uint8_t hello[HELLO_SIZE] = { 0 };
	ssize_t count;

	for (size_t size = 0; size < sizeof hello; size += (size_t)count)
		if (!await_input(s, fd, deadline) ||
		    (count = recv(fd, hello + size, sizeof hello - size, 0)) <=
			    0)
			return 0;
	return memcmp(hello, HELLO, strlen(HELLO))
		       ? 0
		       : read32(hello + strlen(HELLO));
}

/*
 * Returns the socket of a viewer with the recording's protocol, or -1. The
 * protocol of the last viewer that was refused is stored in *other.
 */
static int await_viewer(struct server *s, double timeout, uint32_t *other)
{
	const int64_t deadline =
		timeout > 0 ? deadline_in(timeout) : NO_DEADLINE;
	const uint32_t ours = s->recording->release->protocol;

	while (await_input(s, s->listener, deadline)) {
		const int fd = accept4(s->listener, NULL, NULL, SOCK_CLOEXEC);
		const uint32_t theirs = fd < 0 ? 0 : read_hello(s, fd);
		const uint8_t verdict =
			theirs == ours ? HANDSHAKE_WELCOME : HANDSHAKE_MISMATCH;

		if (fd < 0)
			break;
		setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 },
			   sizeof(int));
		if (theirs && send(fd, &verdict, 1, MSG_NOSIGNAL) == 1 &&
		    theirs == ours)
			return fd;
		close(fd);
		*other = theirs ? theirs : *other;
		if (theirs && !s->tool.pid)
			warning("refused a viewer from %s; the recording needs one from %s",
				release_name(theirs).text,
				release_name(ours).text);
	}
	return -1;
}

static int serve(struct server *s, int fd)
{
	const int status = replay_recording(s->sv, fd, s->recording,
					    &s->answers, s->idle_timeout);

	close(fd);
	return status;
}

int serve_to_viewer(struct supervisor *sv, struct recording *recording,
		    uint16_t port, double connect_timeout, double idle_timeout)
{
	struct server s = { sv, recording, idle_timeout };
	uint32_t other = 0;
	int status = open_server(&s, &port);

	if (!status) {
		result("connect the profiler of %s to " LOOPBACK_ADDRESS ":%u",
		       release_name(recording->release->protocol).text, port);

		const int fd = await_viewer(&s, connect_timeout, &other);

		status = fd >= 0 ? serve(&s, fd)
				 : sv->stop_signal ||
					   fail("no viewer connected");
	}
	close_server(&s);
	return status;
}

static int feed_tool(struct server *s, const struct outfile *trace,
		     const char *file)
{
	uint32_t other = 0;
	const int fd = await_viewer(s, s->idle_timeout, &other);

	if (s->sv->stop_signal && fd < 0)
		return STATUS_FAILURE;
	if (fd < 0 && other)
		return fail(
			"%s is from %s, but the recording needs the tracy-capture of %s; name it with --capture-tool",
			s->tool.name, release_name(other).text,
			release_name(s->recording->release->protocol).text);
	if (fd < 0)
		return s->tool.running
			       ? fail("%s did not connect", s->tool.name)
			       : child_fail(&s->tool, "before it connected");

	const int status = serve(s, fd);

	if (s->sv->stop_signal)
		return STATUS_FAILURE;
	progress("%s is saving", s->tool.name);
	child_wait(s->sv, &s->tool);
	if (status)
		child_output_print_tail(&s->tool.output);
	return status || s->sv->stop_signal ||
	       capture_tool_collect(trace, &s->tool, file);
}

int serve_to_capture_tool(struct supervisor *sv, struct recording *recording,
			  const char *tool, struct outfile *trace,
			  double idle_timeout)
{
	struct server s = { sv, recording, idle_timeout, .listener = -1 };
	char file[PATH_MAX];
	uint16_t port = 0;

	if (!trace->part[0])
		return fail("%s must be a regular file", trace->path);

	const int status =
		open_server(&s, &port) ||
		capture_tool_start(sv, &s.tool, tool, LOOPBACK_ADDRESS, port,
				   trace, file) ||
		feed_tool(&s, trace, file);

	child_kill(&s.tool);
	child_wait(sv, &s.tool);
	if (s.tool.pid)
		unlink(file);
	close_server(&s);
	return status;
}
