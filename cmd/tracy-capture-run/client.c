#include "cmd/tracy-capture-run/client.h"

#include <endian.h>
#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/message.h"

/* Seconds that a client has for its side of a handshake. */
#define PATIENCE 1

enum handshake_status {
	HANDSHAKE_NO_ANSWER,
	HANDSHAKE_WELCOME,
	HANDSHAKE_MISMATCH,
};

static const struct release {
	uint32_t protocol;
	const char *name;
} releases[] = {
	{ 82, "0.14" },	  { 76, "0.13" }, { 74, "0.12" }, { 69, "0.11.1" },
	{ 66, "0.11.0" }, { 64, "0.10" }, { 63, "0.9" },
};

static struct sockaddr_in loopback(uint16_t port)
{
	return (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_port = htons(port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
}

/* A bind succeeds even while loopback is down. This connect sends nothing. */
bool client_is_reachable(void)
{
	const struct sockaddr_in address = loopback(1);
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	bool reachable =
		fd >= 0 &&
		!connect(fd, (const struct sockaddr *)&address, sizeof address);

	if (fd >= 0)
		close(fd);
	return reachable;
}

/* The port that we got, or 0 and errno. It is free again on return. */
static uint16_t try_port(uint16_t port)
{
	struct sockaddr_in address = loopback(port);
	socklen_t size = sizeof address;
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return 0;
	/* The remains of an earlier run's connection are not in the way. */
	if (port)
		setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 },
			   sizeof(int));
	if (bind(fd, (struct sockaddr *)&address, size) ||
	    getsockname(fd, (struct sockaddr *)&address, &size))
		address.sin_port = 0;
	close(fd);
	return ntohs(address.sin_port);
}

int client_choose_port(uint16_t *port, uint16_t wanted)
{
	*port = wanted ? wanted : try_port(0);
	if (!*port)
		return fail("cannot get a port on " CLIENT_ADDRESS ": %m");
	/* No error, since it may be a tunnel such as adb forward. */
	if (wanted && !try_port(wanted) && errno == EADDRINUSE)
		warning("something already listens on port %u; the trace will be of that, not of a client started here",
			wanted);
	return 0;
}

static int connect_to_client(uint16_t port)
{
	const struct sockaddr_in address = loopback(port);
	const struct timeval patience = { .tv_sec = PATIENCE };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -1;
	/* On loopback, only a full backlog makes connect wait. */
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
	if (!connect(fd, (const struct sockaddr *)&address, sizeof address))
		return fd;
	close(fd);
	return -1;
}

bool client_listens(uint16_t port)
{
	int fd = connect_to_client(port);

	if (fd < 0)
		return false;
	close(fd);
	return true;
}

static uint8_t shake_hands(struct supervisor *sv, uint16_t port,
			   uint32_t protocol)
{
	const struct {
		char magic[8];
		uint32_t protocol;
	} hello = { "TracyPrf", htole32(protocol) };
	uint8_t status = HANDSHAKE_NO_ANSWER;
	int fd = connect_to_client(port);

	if (fd < 0)
		return status;
	if (send(fd, &hello, sizeof hello, MSG_NOSIGNAL) == sizeof hello &&
	    !supervisor_watch(sv, fd)) {
		int64_t deadline = deadline_in(PATIENCE);
		struct event ev;

		do
			ev = supervisor_next(sv, deadline);
		while (ev.kind != EVENT_READABLE && ev.kind != EVENT_DEADLINE);
		recv(fd, &status, sizeof status, MSG_DONTWAIT);
		supervisor_unwatch(sv, fd);
	}
	close(fd);
	return status;
}

const char *client_release(struct supervisor *sv, uint16_t port)
{
	for (size_t i = 0; i < LENGTH(releases); i++) {
		uint8_t status = shake_hands(sv, port, releases[i].protocol);

		if (status == HANDSHAKE_WELCOME)
			return releases[i].name;
		if (status != HANDSHAKE_MISMATCH)
			break;
	}
	return NULL;
}
