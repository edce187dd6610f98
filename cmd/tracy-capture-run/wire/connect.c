#include "cmd/tracy-capture-run/wire/connect.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "cmd/tracy-capture-run/wire/loopback.h"
#include "cmd/tracy-capture-run/wire/protocol.h"
#include "lib/base/message.h"

/*
 * The pause between attempts is a share of the time waited so far, within these
 * limits in seconds.
 */
#define PAUSE_SHARE 0.02
#define PAUSE_MIN 0.001
#define PAUSE_MAX 0.1

#define HANDSHAKE_TIMEOUT 1 /* in seconds, when probing */

/*
 * After the known releases, protocol numbers from FIRST_GUESS on are tried, so
 * that an error message can name the client's protocol.
 */
enum {
	FIRST_GUESS = 40,
	PROTOCOLS_TRIED = 160,
};

/* A client listens on IPv4 unless it has IPv6 too, so IPv4 is preferred. */
int connection_open(struct connection *connection, struct supervisor *sv,
		    const char *host, uint16_t port)
{
	struct addrinfo *list;
	/* An empty container has no /etc/hosts to look localhost up in. */
	const int error = getaddrinfo(
		strcmp(host, "localhost") ? host : LOOPBACK_ADDRESS, NULL,
		&(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &list);

	*connection = (struct connection){ sv, .fd = -1,
					   .search_start = clock_now() };
	if (error)
		return fail(
			"cannot look up --address %s: %s; check the name, or give a numeric address",
			host, gai_strerror(error));
	for (const struct addrinfo *a = list;
	     a && connection->address.any.sa_family != AF_INET; a = a->ai_next)
		if (a == list || a->ai_family == AF_INET)
			memcpy(&connection->address, a->ai_addr, a->ai_addrlen);
	freeaddrinfo(list);
	/* The port has the same offset in sockaddr_in and sockaddr_in6. */
	connection->address.v4.sin_port = htons(port);
	return 0;
}

static void close_socket(struct connection *connection)
{
	if (connection->fd < 0)
		return;
	supervisor_unwatch(connection->sv, connection->fd);
	close(connection->fd);
	connection->fd = -1;
	connection->sent_hello = false;
}

static enum connection_status schedule_retry(struct connection *connection)
{
	const double pause =
		PAUSE_SHARE *
		seconds_between(connection->search_start, clock_now());

	connection->deadline = deadline_in(pause < PAUSE_MIN   ? PAUSE_MIN
					   : pause > PAUSE_MAX ? PAUSE_MAX
							       : pause);
	return CONNECTION_PENDING;
}

static enum connection_status close_and_retry(struct connection *connection)
{
	close_socket(connection);
	return schedule_retry(connection);
}

void connection_reset(struct connection *connection)
{
	close_socket(connection);
	connection->search_start = clock_now();
	connection->deadline = deadline_in(PAUSE_MAX / 10);
	connection->mismatches = 0;
}

static uint32_t protocol_of(uint32_t attempt)
{
	for (const struct release *r = releases; r->name; r++)
		if (!attempt--)
			return r->protocol;
	return FIRST_GUESS + attempt;
}

static bool start_connecting(struct connection *connection)
{
	const sa_family_t family = connection->address.any.sa_family;
	const int fd =
		socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return false;
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if ((connect(fd, &connection->address.any,
		     family == AF_INET ? sizeof connection->address.v4
				       : sizeof connection->address.v6) &&
	     errno != EINPROGRESS) ||
	    supervisor_watch(connection->sv, fd)) {
		close(fd);
		return false;
	}
	connection->fd = fd;
	return true;
}

static enum connection_status send_hello(struct connection *connection)
{
	const struct {
		char magic[sizeof HELLO - 1];
		uint32_t protocol;
	} hello = { HELLO,
		    connection->protocol = protocol_of(connection->attempt) };

	if (connection->fd < 0 && !start_connecting(connection))
		return schedule_retry(connection);
	connection->sent_hello = send(connection->fd, &hello, sizeof hello,
				      MSG_NOSIGNAL) == sizeof hello;
	if (!connection->sent_hello)
		return errno == EAGAIN ? schedule_retry(connection)
				       : close_and_retry(connection);
	connection->was_accepted = true;
	connection->deadline = NO_DEADLINE;
	return CONNECTION_PENDING;
}

enum connection_status connection_step(struct connection *connection)
{
	uint8_t answer = 0;

	if (!connection->sent_hello)
		return send_hello(connection);
	if (recv(connection->fd, &answer, 1, 0) < 0 && errno == EAGAIN)
		return CONNECTION_PENDING;
	if (answer == HANDSHAKE_WELCOME)
		return CONNECTION_ACCEPTED;
	close_and_retry(connection);
	if (answer != HANDSHAKE_MISMATCH)
		return answer == HANDSHAKE_TAKEN ? CONNECTION_TAKEN
						 : CONNECTION_PENDING;
	connection->attempt = (connection->attempt + 1) % PROTOCOLS_TRIED;
	return ++connection->mismatches % PROTOCOLS_TRIED
		       ? send_hello(connection)
		       : CONNECTION_NO_PROTOCOL;
}

uint32_t connection_probe_protocol(struct supervisor *sv, uint16_t port)
{
	const int64_t deadline = deadline_in(HANDSHAKE_TIMEOUT);
	enum connection_status status = CONNECTION_PENDING;
	struct connection connection;

	connection_open(&connection, sv, LOOPBACK_ADDRESS, port);
	while (clock_now() < deadline &&
	       !(status = connection_step(&connection)))
		supervisor_next(sv, earlier_of(deadline, connection.deadline));
	connection_reset(&connection);
	return status == CONNECTION_ACCEPTED ? connection.protocol : 0;
}
