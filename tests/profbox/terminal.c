/* Supervision on a real pseudo-terminal: job control, Ctrl-C and hang-ups. */
#include "tests/support/test.h"

#define WRAP "tracy-capture-run --quiet -- puppet connect 76 zone z "
#define CTRL_C "\003"
#define CTRL_Z "\032"

const char *suite_prepare(void)
{
	suite_use_fakes();
	return NULL;
}

/*
 * Start an interactive shell. The terminal echoes what is typed, so commands
 * split an awaited word with quotes (as''king) to keep the echo from matching.
 */
static struct run *log_in(void)
{
	struct run *r = start_on_terminal(
		"env HISTFILE= PS1=ready: bash --norc --noediting -i");

	await(r, "ready:");
	return r;
}

static void log_out(struct run *r)
{
	await(r, "ready:");
	type(r, "exit\n");
	finish(r);
}

TEST(workload_reads_the_terminal_across_ctrl_z_and_fg)
{
	struct run *r = log_in();

	type(r, WRAP "say as''king read exit 3\n");
	await(r, "asking");
	type(r, CTRL_Z);
	await(r, "Stopped");
	await(r, "ready:");
	/*
	 * Wait until the workload has really stopped. While it is still in
	 * read(), it would take the line that is meant for the shell.
	 */
	shell("children() { cat /proc/$1/task/$1/children; };"
	      "until for pid in $(children $(children %d)); do cat /proc/$pid/stat; done | grep '(puppet) T'; do :; done",
	      r->pid);
	type(r, "fg\nhello\n");
	await(r, "read: hello");
	log_out(r);
	assert_status(r, 3);
}

TEST(pager_further_down_reads_the_terminal)
{
	struct run *r = log_in();

	type(r, WRAP
	     "say o''ne ignore PIPE exec sh -c 'until [ -e quit ]; do sleep 0.01; done' | "
	     "{ head -n 1; puppet read append quit 1 </dev/tty; }\n");
	await(r, "one");
	type(r, "q\n");
	await(r, "read: q");
	await(r, "trace: ");
	log_out(r);
	assert_status(r, 0);
}

TEST(ctrl_c_reaches_the_workload_once_and_the_tool_never)
{
	struct run *r = start_on_terminal(
		WRAP
		"block INT say waiting await INT sleep 300 signals zone late");

	await(r, "waiting");
	type(r, CTRL_C);
	ck_assert_int_eq(finish(r), 0);
	assert_has(r->out, "INT from the terminal");
	assert_has(r->out, "signals: blocked INT.");
	assert_same(shell("grep -ao '\\[.*' .tracy/*.tracy"), "[z][late]");
}

TEST(ctrl_c_is_passed_to_a_workload_that_left_our_group)
{
	struct run *r = start_on_terminal(
		"tracy-capture-run setsid puppet connect 76 block INT warn wai''ting await INT");

	await(r, "\nwaiting");
	type(r, CTRL_C);
	ck_assert_int_eq(finish(r), 0);
	assert_has(r->out, "INT from a process");
}

TEST(ctrl_c_ends_a_shell_loop)
{
	struct run *r = start_on_terminal("bash -c 'for i in 1 2; do " WRAP
					  "say waiting pause; done'");

	await(r, "waiting");
	type(r, CTRL_C);
	ck_assert_int_eq(finish(r), -SIGINT);
	assert_same(shell("ls .tracy/*.tracy | wc -l"), "1");
}

TEST(hang_up_of_our_terminal_saves)
{
	struct run *r = start_on_terminal(WRAP "say waiting pause");

	await(r, "waiting");
	close(r->out_fd);
	r->out_fd = -1;
	ck_assert_int_eq(finish(r), -SIGHUP);
	assert_same(shell("grep -ao '\\[.*' .tracy/*.tracy"), "[z]");
}

#define GATHER                                                                                       \
	"utrace-gather gather --name n --results r --alias a --loops 3 --kmsg /dev/null --settle 0 " \
	"-- puppet append %%MESA_GPU_TRACEFILE 0,0,0,start_x,"

TEST(progress_is_for_terminals_only)
{
	struct run *r = start_on_terminal(GATHER);

	ck_assert_int_eq(finish(r), 0);
	assert_has(r->out, "[1/1] loop 3/3, about ");
	assert_has(r->out, "\r\033[K[1/1] n: gathered");
	r = run(GATHER);
	assert_status(r, 0);
	assert_same(r->err, "");
}
