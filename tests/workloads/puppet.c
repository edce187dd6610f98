/*
 * A workload that does what its arguments say, verb after verb:
 *
 *	puppet block TERM say ready await TERM exit 3
 *
 * "child" and "daemon" fork, and the child does the verbs up to "end". A word
 * that starts with % is replaced by that variable of the environment; %CHILD is
 * the pid of the last child.
 */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/base.h"
#include "tests/workloads/filter.h"

static char **next;
static int tracy = -1;

static _Noreturn void give_up(const char *what)
{
	perror(what);
	exit(99);
}

static const char *word(void)
{
	if (!*next)
		give_up("a verb lacks its word");

	const char *text = *next++;
	const char *value = text[0] == '%' ? getenv(text + 1) : text;

	return value ? value : "unset";
}

static int number(void)
{
	return (int)strtol(word(), NULL, 10);
}

static const char *const signal_names[] = {
	[SIGHUP] = "HUP",   [SIGINT] = "INT",	[SIGKILL] = "KILL",
	[SIGUSR1] = "USR1", [SIGSEGV] = "SEGV", [SIGPIPE] = "PIPE",
	[SIGTERM] = "TERM", [SIGCHLD] = "CHLD", [SIGSTOP] = "STOP",
	[SIGXFSZ] = "XFSZ",
};

static int signal_word(void)
{
	const char *name = word();

	for (int i = 0; i < (int)LENGTH(signal_names); i++)
		if (signal_names[i] && !strcmp(signal_names[i], name))
			return i;
	give_up(name);
}

static sigset_t signal_set(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal_word());
	return set;
}

static void do_say(void)
{
	dprintf(STDOUT_FILENO, "%s\n", word());
}

static void do_warn(void)
{
	dprintf(STDERR_FILENO, "%s\n", word());
}

static void do_exit(void)
{
	exit(number());
}

static void do_raise(void)
{
	raise(signal_word());
}

static void do_signal_parent(void)
{
	kill(getppid(), signal_word());
}

static void do_pause(void)
{
	pause();
}

static void do_sleep(void)
{
	poll(NULL, 0, number());
}

static void do_ignore(void)
{
	signal(signal_word(), SIG_IGN);
}

static void do_block(void)
{
	const sigset_t set = signal_set();

	sigprocmask(SIG_BLOCK, &set, NULL);
}

static void do_await(void)
{
	const sigset_t set = signal_set();
	siginfo_t info;

	while (sigwaitinfo(&set, &info) < 0)
		;
	dprintf(STDOUT_FILENO, "%s from %s\n", signal_names[info.si_signo],
		info.si_code == SI_KERNEL ? "the terminal" : "a process");
}

static void do_signals(void)
{
	sigset_t blocked, pending;

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	sigpending(&pending);
	printf("signals:");
	for (int i = 0; i < (int)LENGTH(signal_names); i++) {
		struct sigaction action;

		if (!signal_names[i])
			continue;
		if (sigismember(&blocked, i))
			printf(" %s %s",
			       sigismember(&pending, i) ? "pending" : "blocked",
			       signal_names[i]);
		if (!sigaction(i, NULL, &action) &&
		    action.sa_handler == SIG_IGN)
			printf(" ignored %s", signal_names[i]);
	}
	puts(".");
}

static void do_descriptors(void)
{
	printf("descriptors:");
	for (int fd = 0; fd < 256; fd++)
		if (fcntl(fd, F_GETFD) >= 0)
			printf(" %d", fd);
	puts(".");
}

static void do_read(void)
{
	char line[256];

	printf("read: %s",
	       fgets(line, sizeof line, stdin) ? line : "nothing\n");
}

static void do_append(void)
{
	const char *path = word();
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);

	if (fd < 0 || dprintf(fd, "%s\n", word()) < 0 || close(fd))
		give_up(path);
}

static void do_flood(void)
{
	for (int lines = number(); lines--;)
		printf("line %d of the flood\n", lines);
}

static void do_allocate(void)
{
	size_t size = (size_t)number() << 20;
	static volatile char *memory;

	memory = malloc(size);
	for (size_t i = 0; memory && i < size; i += 4096)
		memory[i] = 1;
}

static void do_exec(void)
{
	execvp(*next, next);
	give_up(*next);
}

/* For "#!/puppet script": go on with the file's words, one to a line. */
static void do_script(void)
{
	static char text[4096], *words[256];
	const char *path = word();
	int fd = open(path, O_RDONLY);
	size_t count = 0;

	if (fd < 0 || read(fd, text, sizeof text - 1) < 0 || close(fd))
		give_up(path);
	strtok(text, "\n");
	while (count < LENGTH(words) - 1 && (words[count] = strtok(NULL, "\n")))
		count++;
	next = words;
}

static void do_new_call(void)
{
	syscall(SYS_pidfd_open, getpid(), 0);
}

static bool forks(const char *verb)
{
	return !strcmp(verb, "child") || !strcmp(verb, "daemon");
}

/* The parent goes on once the child is in its session. */
static void do_fork(void)
{
	int ready[2];
	char byte;

	if (pipe(ready))
		give_up("pipe");

	pid_t pid = fork();

	if (!pid && !strcmp(next[-1], "daemon"))
		setsid();
	close(ready[1]);
	if (pid < 0 || (pid && read(ready[0], &byte, 1)))
		give_up("fork");
	close(ready[0]);

	char text[16];

	snprintf(text, sizeof text, "%d", pid);
	setenv("CHILD", text, 1);
	for (int depth = !!pid; depth && *next; next++)
		depth += forks(*next) - !strcmp(*next, "end");
}

static void do_end(void)
{
	exit(0);
}

static void do_wait(void)
{
	wait(NULL);
}

static void do_filter(void)
{
	if (!filter_install(word()))
		give_up("seccomp");
}

/* Be a Tracy client, as far as the handshake, until a server is welcome. */
static void do_connect(void)
{
	const char *port = getenv("TRACY_PORT");
	const struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port =
			htons((uint16_t)strtol(port ? port : "8086", NULL, 10)),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	const uint32_t protocol = (uint32_t)number();
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 },
		   sizeof(int));
	if (bind(listener, (const struct sockaddr *)&address, sizeof address) ||
	    listen(listener, 4))
		give_up("listen");
	for (;; close(tracy)) {
		uint32_t hello[3];

		tracy = accept(listener, NULL, NULL);
		if (recv(tracy, hello, sizeof hello, MSG_WAITALL) !=
		    sizeof hello)
			continue;
		send(tracy, hello[2] == protocol ? "\1" : "\2", 1,
		     MSG_NOSIGNAL);
		if (hello[2] == protocol)
			break;
	}
	close(listener);
}

static void do_zone(void)
{
	dprintf(tracy, "[%s]", word());
}

static void do_hear(void)
{
	char bytes[64];
	const ssize_t count = recv(tracy, bytes, sizeof bytes, MSG_WAITALL);

	printf("heard %zd bytes\n", count > 0 ? count : 0);
}

static void do_disconnect(void)
{
	close(tracy);
}

static const struct {
	const char *name;
	void (*run)(void);
} verbs[] = {
	{ "allocate", do_allocate },
	{ "append", do_append },
	{ "await", do_await },
	{ "block", do_block },
	{ "child", do_fork },
	{ "connect", do_connect },
	{ "daemon", do_fork },
	{ "descriptors", do_descriptors },
	{ "disconnect", do_disconnect },
	{ "end", do_end },
	{ "exec", do_exec },
	{ "exit", do_exit },
	{ "filter", do_filter },
	{ "flood", do_flood },
	{ "hear", do_hear },
	{ "ignore", do_ignore },
	{ "new-call", do_new_call },
	{ "pause", do_pause },
	{ "raise", do_raise },
	{ "read", do_read },
	{ "say", do_say },
	{ "script", do_script },
	{ "signal-parent", do_signal_parent },
	{ "signals", do_signals },
	{ "sleep", do_sleep },
	{ "wait", do_wait },
	{ "warn", do_warn },
	{ "zone", do_zone },
};

int main(int argc, char **argv)
{
	for (next = argv + !!argc; *next; fflush(stdout)) {
		const char *name = *next++;
		size_t i = 0;

		while (strcmp(verbs[i].name, name) != 0)
			if (++i == LENGTH(verbs))
				give_up(name);
		verbs[i].run();
	}
	return 0;
}
