#include "cmd/tracy-capture-run/wire/loopback.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/base/message.h"

#define CONNECT_TIMEOUT 1 /* in seconds */

static struct sockaddr_in loopback(uint16_t port)
{
	return (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_port = htons(port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
}

/*
 * bind() succeeds even while loopback is down, so test with a UDP connect(),
 * which sends nothing.
 */
bool loopback_is_up(void)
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

/* Returns a bound socket and stores its port, or returns -1 with errno set. */
static int bind_to(uint16_t *port)
{
	struct sockaddr_in address = loopback(*port);
	socklen_t size = sizeof address;
	const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -1;
	/* Ignore an earlier run's connection that is still in TIME_WAIT. */
	if (*port)
		setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 },
			   sizeof(int));
	if (bind(fd, (struct sockaddr *)&address, size) ||
	    getsockname(fd, (struct sockaddr *)&address, &size)) {
		close(fd);
		return -1;
	}
	*port = ntohs(address.sin_port);
	return fd;
}

int loopback_listen(uint16_t *port)
{
	const int fd = bind_to(port);

	if (fd < 0 || !listen(fd, SOMAXCONN))
		return fd;
	close(fd);
	return -1;
}

/* Bind the port and release it. Returns the port, or 0 with errno set. */
static uint16_t try_port(uint16_t port)
{
	const int fd = bind_to(&port);

	return fd < 0 || close(fd) ? 0 : port;
}

int loopback_choose_port(uint16_t *port, uint16_t wanted)
{
	*port = wanted ? wanted : try_port(0);
	if (!*port)
		return fail("cannot get a port on " LOOPBACK_ADDRESS ": %m");
	/*
	 * Only warn, because the listener may be a tunnel such as adb forward.
	 */
	if (wanted && !try_port(wanted) && errno == EADDRINUSE)
		warning("something already listens on port %u; that listener will be recorded, and not the command's own client",
			wanted);
	return 0;
}

bool loopback_has_listener(uint16_t port)
{
	const struct sockaddr_in address = loopback(port);
	const struct timeval limit = { .tv_sec = CONNECT_TIMEOUT };
	const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return false;
	/* On loopback, only a full backlog makes connect wait. */
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);

	const bool listens =
		!connect(fd, (const struct sockaddr *)&address, sizeof address);

	close(fd);
	return listens;
}
