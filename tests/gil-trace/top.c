/* --top on a pseudo-terminal. */
#include <sys/ioctl.h>
#include <termios.h>

#include "tests/gil-trace/helpers.h"

#define TOP "env TERM=xterm gil-trace --top "
#define FRAME_END "A\r"
#define ERASE "\r\033[J"

const char *suite_prepare(void)
{
	return isolate_with_python();
}

static void await_frame(struct run *r)
{
	await(r, "WHERE");
	await(r, FRAME_END);
}

struct shares {
	double held, waited;
};

/* From the first row of a thread. Its shares are the 15 bytes before its name.
 */
static struct shares find_shares(const char *screen, const char *name)
{
	const char *row = strstr(strstr(screen, "WHERE"), name);
	struct shares shares;
	char *end;

	ck_assert_msg(row, "no row of %s in: %s", name, screen);
	shares.held = strtod(row - 15, &end);
	shares.waited = strtod(end + 1, &end);
	ck_assert_int_eq(*end, '%');
	return shares;
}

TEST_STRINGS(rows_show_who_holds_who_waits_and_where, methods)
{
	struct run *target = start_python("starves"),
		   *r = start_on_terminal(TOP "--method %s --pid %d",
					  methods[row], target->pid);

	await_frame(r);
	type(r, "q");
	ck_assert_int_eq(finish(r), 0);
	ck_assert_double_gt(find_shares(r->out, "busy").held, 50);
	ck_assert_double_gt(find_shares(r->out, "MainThread").waited, 30);
	ck_assert_double_lt(find_shares(r->out, "MainThread").held, 40);
	assert_has(r->out, "busy        spin (gil.py:");
	assert_has(r->out, "MainThread  starves (gil.py:");
	assert_has(strstr(r->out, ERASE), "Longest holds");
	assert_same(shell("ls -A"), "");
	end_python(target);
}

static const struct {
	const char *name, *options, *keys;
	int signal;
	bool ends_target;
	int status;
} ways_out[] = {
	{ "q", "", "q" },
	{ "Ctrl-C", "", "\003" },
	{ "Ctrl-backslash", "", "\034", .status = -SIGQUIT },
	{ "TERM", "", .signal = SIGTERM },
	{ "HUP", "", .signal = SIGHUP },
	{ "USR2", "", .signal = SIGUSR2, .status = -SIGUSR2 },
	{ "duration", "--duration 2" },
	{ "exit of the target", "", .ends_target = true },
};

/* The master side of a pseudo-terminal shows the modes of the other side. */
static struct termios read_modes(int fd)
{
	struct termios modes;

	memset(&modes, 0, sizeof modes);
	ck_assert_int_eq(tcgetattr(fd, &modes), 0);
	return modes;
}

TEST_ROWS(terminal_is_restored, ways_out)
{
	struct run *target = start_python("lopsided"),
		   *r = start_on_terminal(
			   "sh -c 'ulimit -c 0; read _; exec " TOP
			   "--method sample %s --pid %d'",
			   ways_out[row].options, target->pid);
	const int terminal = dup(r->out_fd);
	const struct termios before = read_modes(terminal);

	type(r, "\n");
	await_frame(r);
	if (ways_out[row].keys)
		type(r, ways_out[row].keys);
	kill(r->pid, ways_out[row].signal);
	if (ways_out[row].ends_target)
		end_python(target);
	ck_assert_int_eq(finish(r), ways_out[row].status);

	const struct termios after = read_modes(terminal);

	ck_assert_mem_eq(&before, &after, sizeof before);
	assert_has(r->out, ERASE);
	assert_lacks(strstr(r->out, ERASE), "\033[?7l");
	if (!ways_out[row].ends_target)
		end_python(target);
}

TEST(terminal_still_works_after_sigkill)
{
	struct run *target = start_python("lopsided"),
		   *r = start_on_terminal(TOP "--method sample --pid %d",
					  target->pid);
	const int terminal = dup(r->out_fd);

	await_frame(r);
	kill(r->pid, SIGKILL);
	ck_assert_int_eq(finish(r), -SIGKILL);
	ck_assert_uint_eq(read_modes(terminal).c_lflag & (ICANON | ECHO | ISIG),
			  ICANON | ECHO | ISIG);
	assert_lacks(r->out, "\033[?25l");
	assert_lacks(r->out, "\033[?1049h");
	end_python(target);
}

/* Unlike bash, dash leaves the terminal's modes as a stopped job had them. */
TEST(ctrl_z_restores_the_terminal_and_fg_resumes)
{
	struct run *
		target = start_python("lopsided"),
	       *r = start_on_terminal(
		       "dash -mc 'stty -g >before; " TOP
		       "--method sample --pid %d; stty -g >stopped; echo resuming; fg'",
		       target->pid);

	await_frame(r);
	type(r, "\032");
	await(r, ERASE);
	await(r, "resuming");
	await_frame(r);
	type(r, "q");
	ck_assert_int_eq(finish(r), 0);
	shell("test -s before; cmp before stopped");
	end_python(target);
}

TEST(small_window_counts_the_rest_and_a_command_keeps_its_keys)
{
	struct run *r = start_on_terminal(
		"sh -c 'stty rows 6; exec " TOP "-o t " PYTHON
		" -c \"import threading, time\nfor i in range(5): threading.Thread(target=time.sleep, args=(99,), daemon=True).start()\nprint(input().upper())\"'");

	await(r, "Ctrl-C stops");
	await(r, "and 4 more threads");
	type(r, "quiz\n");
	await(r, "QUIZ");
	ck_assert_int_eq(finish(r), 0);
	assert_same(shell("jq '.traceEvents | length > 0' t"), "true");
}

TEST(without_a_terminal_it_is_refused)
{
	assert_refused(TOP, &(struct refusal){
				    "", 2, "needs stderr to be a terminal" });
}
