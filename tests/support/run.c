/* Running commands as a user would, and checking their output and status. */
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/support/test.h"

enum {
	COMMAND_MAX = 8192,
	SHOWN_MAX = 1500, /* Check limits the size of a message */
	ECHO_WINDOW_MS = 1000,
};

#define FORMAT_COMMAND(command, lead, format)                                  \
	char command[COMMAND_MAX] = lead;                                      \
	va_list args;                                                          \
	va_start(args, format);                                                \
	vsnprintf((command) + sizeof(lead) - 1, COMMAND_MAX - sizeof(lead),    \
		  format, args);                                               \
	va_end(args)

static struct run *new_run(void)
{
	static struct run runs[8];
	static size_t next;
	struct run *run = &runs[next++ % LENGTH(runs)];

	memset(run, 0, sizeof *run);
	return run;
}

static void exec_shell(const char *command, int in, int out, int err)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (dup2(in, 0) == 0 && dup2(out, 1) == 1 && dup2(err, 2) == 2) {
		closefrom(3);
		execl("/bin/sh", "sh", "-c", command, (char *)NULL);
	}
	_exit(STATUS_CANNOT_RUN);
}

static struct run *start_on_pipes(const char *command)
{
	struct run *run = new_run();
	int out[2], err[2];

	ck_assert(!pipe2(out, O_CLOEXEC) && !pipe2(err, O_CLOEXEC));
	run->pid = fork();
	ck_assert_int_ge(run->pid, 0);
	if (!run->pid)
		exec_shell(command, open("/dev/null", O_RDONLY), out[1],
			   err[1]);
	close(out[1]);
	close(err[1]);
	run->out_fd = out[0];
	run->err_fd = err[0];
	return run;
}

struct run *start(const char *format, ...)
{
	FORMAT_COMMAND(command, "exec ", format);
	return start_on_pipes(command);
}

struct run *start_on_terminal(const char *format, ...)
{
	FORMAT_COMMAND(command, "exec ", format);
	struct run *run = new_run();

	run->err_fd = -1;
	run->out_fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	ck_assert(run->out_fd >= 0 && !unlockpt(run->out_fd));
	run->pid = fork();
	ck_assert_int_ge(run->pid, 0);
	if (!run->pid) {
		/*
		 * The first terminal that a session leader opens becomes its
		 * controlling terminal.
		 */
		setsid();

		int fd = open(ptsname(run->out_fd), O_RDWR);

		exec_shell(command, fd, fd, fd);
	}
	return run;
}

static void read_stream(int *fd, char *text, size_t size)
{
	size_t length = strlen(text);
	ssize_t count = read(*fd, text + length, size - length - 1);

	ck_assert_msg(length + 1 < size, "too much output: %.200s", text);
	if (count <= 0) {
		close(*fd);
		*fd = -1;
	}
}

static bool read_more(struct run *run)
{
	struct pollfd fds[] = { { run->out_fd, POLLIN, 0 },
				{ run->err_fd, POLLIN, 0 } };

	if (run->out_fd < 0 && run->err_fd < 0)
		return false;
	poll(fds, LENGTH(fds), -1);
	if (fds[0].revents)
		read_stream(&run->out_fd, run->out, sizeof run->out);
	if (fds[1].revents)
		read_stream(&run->err_fd, run->err, sizeof run->err);
	return true;
}

static bool advance_past(const char *stream, size_t *seen, const char *text)
{
	const char *found = strstr(stream + *seen, text);

	if (found)
		*seen = (size_t)(found - stream) + strlen(text);
	return found;
}

static const char *end_of(const char *text)
{
	return strlen(text) > SHOWN_MAX ? text + strlen(text) - SHOWN_MAX
					: text;
}

void await(struct run *run, const char *text)
{
	while (!advance_past(run->out, &run->out_seen, text) &&
	       !advance_past(run->err, &run->err_seen, text))
		ck_assert_msg(read_more(run), "'%s' never came:\n%s%s", text,
			      end_of(run->out), end_of(run->err));
}

void type(const struct run *run, const char *keys)
{
	ck_assert_int_gt(dprintf(run->out_fd, "%s", keys), 0);
}

int finish(struct run *run)
{
	int status;

	/*
	 * Keep the terminal open until the command has exited, because closing
	 * it would send the command SIGHUP.
	 */
	int terminal = run->out_fd >= 0 ? dup(run->out_fd) : -1;

	while (read_more(run))
		;
	ck_assert_int_eq(waitpid(run->pid, &status, 0), run->pid);
	if (terminal >= 0)
		close(terminal);
	run->status =
		WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
	return run->status;
}

struct run *run(const char *format, ...)
{
	FORMAT_COMMAND(command, "exec ", format);
	struct run *started = start_on_pipes(command);

	finish(started);
	return started;
}

const char *shell(const char *format, ...)
{
	FORMAT_COMMAND(command, "set -e; ", format);
	struct run *script = start_on_pipes(command);

	ck_assert_msg(!finish(script), "%.500s\nfailed: %s", command,
		      end_of(script->err));

	size_t length = strlen(script->out);

	if (length && script->out[length - 1] == '\n')
		script->out[length - 1] = '\0';
	return script->out;
}

void write_file(const char *path, const char *bytes, size_t size)
{
	FILE *file = fopen(path, "we");

	ck_assert(file && fwrite(bytes, 1, size, file) == size &&
		  !fclose(file));
}

static bool has_pending_signal(pid_t pid, int signal)
{
	const char *mask =
		shell("sed -n 's/^ShdPnd:.//p' /proc/%d/status", pid);

	return strtoull(mask, NULL, 16) >> (signal - 1) & 1;
}

void signal_again(const struct run *run, int signal)
{
	/*
	 * profbox ignores a repeat for ECHO_WINDOW_MS after it has read the
	 * first signal, so start the wait once that signal is no longer
	 * pending.
	 */
	while (has_pending_signal(run->pid, signal))
		;
	poll(NULL, 0, 3 * ECHO_WINDOW_MS / 2);
	kill(run->pid, signal);
}

void hang_up(struct run *run)
{
	close(run->out_fd);
	close(run->err_fd);
	run->out_fd = run->err_fd = -1;
	kill(run->pid, SIGHUP);
}

void await_orphans(void)
{
	while (wait(NULL) > 0)
		;
}

void check_text(const char *text, const char *part, bool wanted,
		const char *file, int line)
{
	ck_assert_msg(*text, "%s:%d: the text to search for '%s' is empty",
		      file, line, part);
	ck_assert_msg(!!strstr(text, part) == wanted, "%s:%d: '%s' is %s:\n%s",
		      file, line, part, wanted ? "not in" : "in", end_of(text));
}

void check_status(const struct run *run, int status, const char *file, int line)
{
	ck_assert_msg(run->status == status, "%s:%d: status %d, not %d:\n%s%s",
		      file, line, run->status, status, end_of(run->out),
		      end_of(run->err));
}

void assert_refused(const char *command, const struct refusal *refusal)
{
	static const char inventory[] =
		"find . -type f -exec cksum {} + | sort";
	const char *before = shell(inventory);
	const struct run *refused = run("%s %s", command, refusal->arguments);

	assert_status(refused, refusal->status);
	assert_has(refused->err, refusal->message);
	assert_same(strchr(refused->err, '\n'), "\n");
	assert_same(refused->out, "");
	assert_same(shell(inventory), before);
}

/*
 * Each search also looks for something that must be there, "usage" and the
 * signalfd call, so that it cannot pass on empty input.
 */
void assert_keeps_android_rules(const char *command)
{
	assert_same(
		shell("strings $(command -v profbox) | grep -oE '/bin/sh|usage' | sort -u"),
		"usage");
	/* Android always has a seccomp filter on, so the command gets one too.
	 */
	shell("puppet filter no-subreaper exec strace -o .calls %s", command);
	/* The test's own folders may be in /tmp, so their paths are removed. */
	assert_same(
		shell("sed \"s|$PWD||g; s|$TESTS||g; s/^signalfd.*/signalfd/\" .calls | grep -v '^\\(read\\|write\\|execve\\|access\\|stat\\|mkdir.*EEXIST\\)' | grep -E "
		      "'^signalfd|\"/bin/sh|\"/tmp[/\"]|^(mknod|link|pidfd|close_range|clone3|faccessat2|openat2)|sun_path=\"' | uniq"),
		"signalfd");
}
