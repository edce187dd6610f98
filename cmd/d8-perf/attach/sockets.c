#include "cmd/d8-perf/attach/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/d8-perf/attach/procfs.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

enum {
	/* The fields of a line of /proc/net/tcp. */
	FIELD_ADDRESS = 1,
	FIELD_STATE = 3,
	FIELD_INODE = 9,

	WORD_DIGITS = 8,
	SEND_SECONDS = 5, /* the longest that connect() and send() may block */
};

/* An address is printed as 32-bit words in our own byte order, then ":PORT". */
static bool parse_address(const char *text, struct listener *listener)
{
	uint64_t number;

	for (size_t i = 0; i < (listener->is_ipv6 ? 4 : 1); i++) {
		char word[WORD_DIGITS + 1] = "";
		const char *digits = strncat(word, text, WORD_DIGITS);

		text += strlen(word);
		if (!scan_hex(&digits, &number))
			return false;
		listener->address[i] = (uint32_t)number;
	}
	if (*text++ != ':' || !scan_hex(&text, &number))
		return false;
	listener->port = (uint16_t)number;
	return true;
}

static bool parse_listener(char *line, struct listener *listener)
{
	const char *fields[FIELD_INODE + 1];
	uint64_t state;

	for (size_t i = 0; i < LENGTH(fields); i++)
		if (!(fields[i] = strtok_r(i ? NULL : line, " ", &line)))
			return false;
	return scan_hex(&fields[FIELD_STATE], &state) && state == TCP_LISTEN &&
	       parse_address(fields[FIELD_ADDRESS], listener) &&
	       scan_number(&fields[FIELD_INODE], UINT64_MAX, &listener->inode);
}

static bool read_table(listener_list *listeners, pid_t pid, bool is_ipv6)
{
	FILE *table = fopen(
		proc_path(pid, is_ipv6 ? "net/tcp6" : "net/tcp").text, "re");
	struct listener listener = { .is_ipv6 = is_ipv6 };
	char line[256];

	if (!table)
		return is_ipv6 && errno == ENOENT;

	bool ok = true;

	/* Listeners follow the heading. A busy server has many lines after
	 * them.
	 */
	for (bool is_heading = true; ok && fgets(line, sizeof line, table);
	     is_heading = false)
		if (parse_listener(line, &listener))
			ok = array_push(listeners, listener);
		else if (!is_heading)
			break;
	fclose(table);
	return ok;
}

bool sockets_mark_owned(struct listener *list, size_t count, pid_t pid)
{
	struct descriptor d;
	uint64_t inode;
	DIR *folder = opendir(proc_path(pid, "fd").text);

	while (proc_next_descriptor(folder, &d)) {
		const char *digits = d.link + strlen("socket:[");

		if (starts_with(d.link, "socket:[") &&
		    scan_number(&digits, UINT64_MAX, &inode))
			for (size_t i = 0; i < count; i++)
				list[i].is_owned |= list[i].inode == inode;
	}
	return folder && !closedir(folder);
}

bool sockets_list(listener_list *listeners, pid_t pid)
{
	listeners->count = 0;
	return read_table(listeners, pid, false) &&
	       read_table(listeners, pid, true) &&
	       sockets_mark_owned(listeners->list, listeners->count, pid);
}

bool sockets_is_loopback(const struct listener *listener)
{
	const uint32_t *words = listener->address;

	return listener->is_ipv6 ? !(words[0] | words[1] | words[2]) &&
					   ntohl(words[3]) == 1
				 : ntohl(words[0]) >> 24 == IN_LOOPBACKNET;
}

struct socket_request {
	pid_t pid;
	int family, type;
	int fd; /* is replaced by the new socket */
};

static bool enter(pid_t pid, const char *namespace)
{
	const int fd = open(proc_path(pid, namespace).text, O_RDONLY);
	const bool is_entered = fd >= 0 && !setns(fd, 0);

	if (fd >= 0)
		close(fd);
	return is_entered;
}

/* The owner of a rootless container gets the right through its user namespace.
 */
static int make_socket_inside(void *argument)
{
	const struct socket_request *r = argument;

	if (!enter(r->pid, "ns/net") &&
	    !(enter(r->pid, "ns/user") && enter(r->pid, "ns/net")))
		return EPERM;

	const int fd = socket(r->family, r->type, 0);

	return fd < 0 || dup3(fd, r->fd, O_CLOEXEC) < 0 || close(fd) ? errno
								     : 0;
}

/*
 * A socket stays in the network that it was made in. A child that shares our
 * descriptors makes it, because there is no way back out of a user namespace.
 */
static int make_socket(pid_t pid, int family, int type)
{
	struct socket_request request = {
		pid, family, type, socket(family, type | SOCK_CLOEXEC, 0)
	};
	_Alignas(16) char stack[1 << 15];
	int status;

	if (request.fd < 0 || proc_is_shared(pid, "ns/net"))
		return request.fd;

	const pid_t child = clone(make_socket_inside, stack + sizeof stack,
				  CLONE_FILES, &request);

	if (child > 0 && waitpid(child, &status, (int)__WCLONE) == child) {
		if (!status)
			return request.fd;
		errno = WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
	}
	close(request.fd);
	return -1;
}

static int connect_to(pid_t pid, const struct listener *listener, int type)
{
	const struct sockaddr_in v4 = { AF_INET,
					htons(listener->port),
					{ listener->address[0] } };
	struct sockaddr_in6 v6 = { AF_INET6, htons(listener->port) };
	const int fd =
		make_socket(pid, listener->is_ipv6 ? AF_INET6 : AF_INET, type);

	if (fd < 0)
		return -1;
	memcpy(&v6.sin6_addr, listener->address, sizeof v6.sin6_addr);
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO,
		   &(struct timeval){ SEND_SECONDS }, sizeof(struct timeval));
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	/* Linux takes a wildcard address to mean the loopback. */
	if (listener->is_ipv6
		    ? !connect(fd, (const struct sockaddr *)&v6, sizeof v6)
		    : !connect(fd, (const struct sockaddr *)&v4, sizeof v4))
		return fd;
	close(fd);
	return -1;
}

int sockets_connect(pid_t pid, const struct listener *listener)
{
	return connect_to(pid, listener, SOCK_STREAM);
}

/* Connecting a datagram socket looks the route up, and sends nothing. */
int sockets_check_network(pid_t pid)
{
	const struct listener loopback = {
		.port = 1, .address = { htonl(INADDR_LOOPBACK) }
	};
	const int fd = connect_to(pid, &loopback, SOCK_DGRAM);

	if (fd >= 0)
		return close(fd);
	return fail(
		"cannot reach 127.0.0.1 in the network of node %d: %m%s", pid,
		errno == EPERM
			? "; run as root, or run d8-perf inside its container"
			: "");
}
