#include "cmd/tracy-capture-run/wire/connect.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "cmd/tracy-capture-run/wire/loopback.h"
#include "cmd/tracy-capture-run/wire/protocol.h"
#include "lib/base/message.h"

/* Between attempts, in seconds: a share of the wait so far, within limits. */
#define PAUSE_SHARE 0.02
#define PAUSE_MIN 0.001
#define PAUSE_MAX 0.1

/* After the releases that we know, these are tried to name the protocol. */
enum {
	FIRST_GUESS = 40,
	TURNS = 160,
};

int link_open(struct link *link, struct supervisor *sv, const char *host,
	      uint16_t port)
{
	*link = (struct link){ sv, .fd = -1, .since = clock_now() };
	if (!strcmp(host, "localhost"))
		host = CLIENT_ADDRESS;
	if (inet_pton(AF_INET, host, &link->address.v4.sin_addr) > 0)
		link->address.any.sa_family = AF_INET;
	else if (inet_pton(AF_INET6, host, &link->address.v6.sin6_addr) > 0)
		link->address.any.sa_family = AF_INET6;
	else
		return fail_usage(
			"the built-in recorder needs a numeric --address, not '%s'",
			host);
	/* The port is at one place in both. */
	link->address.v4.sin_port = htons(port);
	return 0;
}

static void hang_up(struct link *link)
{
	if (link->fd < 0)
		return;
	supervisor_unwatch(link->sv, link->fd);
	close(link->fd);
	link->fd = -1;
	link->greeted = false;
}

static enum link_news pause_a_while(struct link *link)
{
	const double pause =
		PAUSE_SHARE * seconds_between(link->since, clock_now());

	link->deadline = deadline_in(pause < PAUSE_MIN	 ? PAUSE_MIN
				     : pause > PAUSE_MAX ? PAUSE_MAX
							 : pause);
	return LINK_NOTHING;
}

static enum link_news give_up_attempt(struct link *link)
{
	hang_up(link);
	return pause_a_while(link);
}

void link_drop(struct link *link)
{
	hang_up(link);
	link->since = clock_now();
	link->deadline = deadline_in(PAUSE_MAX / 10);
	link->refusals = 0;
}

static uint32_t protocol_of(uint32_t turn)
{
	for (const struct release *r = releases; r->name; r++)
		if (!turn--)
			return r->protocol;
	return FIRST_GUESS + turn;
}

static bool start_connecting(struct link *link)
{
	const sa_family_t family = link->address.any.sa_family;
	const int fd =
		socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return false;
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if ((connect(fd, &link->address.any,
		     family == AF_INET ? sizeof link->address.v4
				       : sizeof link->address.v6) &&
	     errno != EINPROGRESS) ||
	    supervisor_watch(link->sv, fd)) {
		close(fd);
		return false;
	}
	link->fd = fd;
	return true;
}

static enum link_news greet(struct link *link)
{
	const struct {
		char magic[sizeof HELLO - 1];
		uint32_t protocol;
	} hello = { HELLO, link->protocol = protocol_of(link->turn) };

	if (link->fd < 0 && !start_connecting(link))
		return pause_a_while(link);
	link->greeted = send(link->fd, &hello, sizeof hello, MSG_NOSIGNAL) ==
			sizeof hello;
	if (!link->greeted)
		return errno == EAGAIN ? pause_a_while(link)
				       : give_up_attempt(link);
	link->was_accepted = true;
	link->deadline = NO_DEADLINE;
	return LINK_NOTHING;
}

enum link_news link_step(struct link *link)
{
	uint8_t answer = 0;

	if (!link->greeted)
		return greet(link);
	if (recv(link->fd, &answer, 1, 0) < 0 && errno == EAGAIN)
		return LINK_NOTHING;
	if (answer == HANDSHAKE_WELCOME)
		return LINK_WELCOMED;
	give_up_attempt(link);
	if (answer != HANDSHAKE_MISMATCH)
		return answer == HANDSHAKE_TAKEN ? LINK_TAKEN : LINK_NOTHING;
	link->turn = (link->turn + 1) % TURNS;
	return ++link->refusals % TURNS ? greet(link) : LINK_NO_PROTOCOL;
}
