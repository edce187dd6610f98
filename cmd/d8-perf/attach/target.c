#include "cmd/d8-perf/attach/target.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/attach/procfs.h"
#include "cmd/d8-perf/attach/uv-signals.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/elf.h"
#include "lib/proc/need.h"

/* Seconds that a new process gets to call exec and install its handlers. */
#define START_UP_TIME 0.5

/* node::inspector::Agent::StartIoThread(), which SIGUSR1 leads to. */
#define INSPECTOR_SYMBOL "_ZN4node9inspector5Agent13StartIoThreadEv"

/* The longest form of the option that says where the address is given out. */
#define PUBLISH_TO_BOTH "--inspect-publish-uid=stderr,http"

enum {
	DEFAULT_PORT = 9229,
	WORDS_SIZE = 1 << 17, /* of a command line or an environment */
};

static void let_start_up(struct target *t)
{
	const double age =
		(double)clock_read(CLOCK_BOOTTIME) / NS_PER_SECOND -
		(double)t->process.start_time / (double)sysconf(_SC_CLK_TCK);
	const int64_t deadline = deadline_in(START_UP_TIME - age);

	/* Round up, or a script that was built just before would look newer. */
	t->start_date =
		(int64_t)((double)clock_read(CLOCK_REALTIME) / NS_PER_SECOND -
			  age) +
		2;
	while (age > -START_UP_TIME && age < START_UP_TIME &&
	       t->process.running && !t->sv->stop_signal &&
	       supervisor_next(t->sv, deadline).kind != EVENT_DEADLINE)
		;
}

static void read_title(struct target *t)
{
	size_t length =
		process_read(t->pid, "cmdline", t->title, sizeof t->title);

	while (length && !t->title[length - 1])
		length--;
	while (length--)
		if (!t->title[length])
			t->title[length] = ' ';
}

int target_open(struct target *t, struct supervisor *sv, pid_t pid)
{
	struct problem problem;
	const pid_t group = pid_parse(proc_read_status(pid, "\nTgid:\t").text);

	*t = (struct target){ sv, pid };
	if (!has_own_proc(sv, &problem))
		return problem_fail(&problem);
	if (process_start_time(pid) < 0)
		return fail("there is no process %d", pid);
	if (group && group != pid)
		return fail("%d is a thread; use the pid of its process, %d",
			    pid, group);
	if (child_follow(sv, &t->process, "the target", pid))
		return STATUS_FAILURE;
	let_start_up(t);
	if (!proc_read_link(pid, "exe", t->program))
		return fail("cannot inspect process %d: %m%s", pid,
			    errno == EACCES ? "; run as its user or as root"
					    : "");
	read_title(t);
	return 0;
}

void target_close(struct target *t)
{
	child_unfollow(t->sv, &t->process);
}

/* Read the command line or the environment, with a newline before each word. */
static char *read_words(pid_t pid, const char *name, char text[WORDS_SIZE])
{
	const size_t length = process_read(pid, name, text + 1, WORDS_SIZE - 1);

	text[0] = text[length + 1] = '\0';
	for (size_t i = 0; i <= length; i++)
		if (!text[i])
			text[i] = '\n';
	return text;
}

/* The value of NODE_OPTIONS, and then the command line, which overrules it. */
static const char *read_options(pid_t pid, char text[2 * WORDS_SIZE])
{
	char *options =
		strstr(read_words(pid, "environ", text), "\nNODE_OPTIONS=");

	options = options ? options + 1 : text;
	read_words(pid, "cmdline", options + strcspn(options, "\n"));
	return options;
}

uint16_t target_port_in_options(const char *options)
{
	uint64_t port = DEFAULT_PORT, number;

	/* These end in [HOST:]PORT: --inspect=, --inspect-port= and the like.
	 */
	for (const char *at = options; (at = strstr(at, "--inspect"));) {
		/* Only this one may have its value in the next word. */
		if (starts_with(at, "--inspect-port") &&
		    *(at += strlen("--inspect-port")))
			at++;

		const char *end = at + strcspn(at, " \n\""), *digits = end;

		while (digits > at && !strchr("=:", digits[-1]))
			digits--;
		if (scan_number(&digits, UINT16_MAX, &number) && digits == end)
			port = number;
		at = end;
	}
	return (uint16_t)port;
}

uint16_t target_inspector_port(const struct target *t)
{
	char text[2 * WORDS_SIZE];

	return target_port_in_options(read_options(t->pid, text));
}

static void look_for_inspector(void *found, const Elf64_Sym *symbol,
			       size_t index, const char *strings)
{
	(void)index;
	*(bool *)found |= !strcmp(strings + symbol->st_name, INSPECTOR_SYMBOL);
}

static bool exports_inspector(pid_t pid)
{
	const int fd = open_plain(proc_path(pid, "exe").text);
	struct elf elf;
	bool found = false;

	if (fd < 0)
		return false;
	if (elf_open(&elf, fd))
		free(elf_visit_symbols(&elf, SHT_DYNSYM, look_for_inspector,
				       &found));
	close(fd);
	return found;
}

/* Distributions build node as a small program around a shared library. */
static bool runs_libnode(const struct target *t)
{
	FILE *maps = fopen(proc_path(t->pid, "maps").text, "re");
	struct mapping m;
	bool found = false;

	while (!found && proc_next_mapping(maps, &m))
		found = starts_with(path_base(m.path), "libnode.so");
	if (maps)
		fclose(maps);
	return found && starts_with(path_base(t->program), "node");
}

int target_check_node(const struct target *t)
{
	char text[2 * WORDS_SIZE];

	if (!runs_libnode(t) && !exports_inspector(t->pid))
		return fail(
			"process %d runs %s, which is not a node with an inspector; it was left alone",
			t->pid, t->program);

	const char *option =
		strstr(read_options(t->pid, text), "--inspect-publish-uid");

	/* Without the address, we could open the inspector but never close it.
	 */
	if (option && !memmem(option, strnlen(option, sizeof PUBLISH_TO_BOTH),
			      "http", strlen("http")))
		return fail(
			"node %d hides its inspector's address with --inspect-publish-uid; it was left alone",
			t->pid);
	return 0;
}

/* Returns a worker process of the cluster whose primary this is, or 0. */
static pid_t find_cluster_worker(pid_t primary)
{
	char text[WORDS_SIZE];
	struct pids all = { 0 };
	pid_t worker = 0;

	process_list(&all);
	for (size_t i = 0; i < all.count && !worker; i++)
		if (process_parent(all.list[i]) == primary &&
		    strstr(read_words(all.list[i], "environ", text),
			   "\nNODE_UNIQUE_ID="))
			worker = all.list[i];
	pids_free(&all);
	return worker;
}

static int check_listener_is_absent(const struct target *t)
{
	const enum listener_answer answer =
		uv_signals_find_listener(t->pid, t->program);

	if (answer == LISTENER_PRESENT)
		return fail(
			"node %d has its own SIGUSR1 listener, which would run in place of the inspector; it was left alone. Start it with --perf-basic-prof or --inspect to profile it",
			t->pid);
	if (answer == LISTENER_UNKNOWN)
		return fail(
			"cannot tell whether node %d has its own SIGUSR1 listener, which might end it: %s; if it has none, add --no-listener-check",
			t->pid,
			errno ? "reading its memory needs root or CAP_SYS_PTRACE"
			      : "libuv was not found in its memory");
	return 0;
}

static int check_signal_is_handled(pid_t pid)
{
	const char state = *proc_read_status(pid, "\nState:\t").text;
	const struct status_value value = proc_read_status(pid, "\nSigCgt:\t");
	const char *mask = value.text;
	uint64_t caught = 0;

	/* A signal would wait, and open the inspector after we have gone. */
	if (state == 'T' || state == 't')
		return fail("node %d is stopped; continue it first", pid);
	if (!scan_hex(&mask, &caught) || !(caught >> (SIGUSR1 - 1) & 1))
		return fail(
			"node %d does not handle SIGUSR1, so its inspector cannot be opened; it was left alone. It may have --disable-sigusr1 or --permission, or still be starting",
			pid);
	return 0;
}

int target_signal(const struct target *t, bool check_listener)
{
	const pid_t worker = find_cluster_worker(t->pid);
	char program[PATH_MAX];

	if (worker)
		return fail(
			"node %d is the primary of a cluster, and would pass SIGUSR1 on to every worker process; it was left alone. Profile one of those, as with --pid %d",
			t->pid, worker);
	/* Reading the memory takes time, so the handler is checked again after
	 * it. */
	if (check_signal_is_handled(t->pid) ||
	    (check_listener && check_listener_is_absent(t)) ||
	    check_signal_is_handled(t->pid))
		return STATUS_FAILURE;
	proc_read_link(t->pid, "exe", program);
	if (process_start_time(t->pid) != t->process.start_time ||
	    strcmp(program, t->program) != 0)
		return fail("node %d has ended", t->pid);
	return kill(t->pid, SIGUSR1) ? fail("cannot signal node %d: %m", t->pid)
				     : 0;
}
