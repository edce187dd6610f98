/* The supervisor's functions. profbox/supervision.c tests it through applets.
 */
#include "lib/proc/supervisor.h"

#include <fcntl.h>

#include <sys/wait.h>

#include "tests/support/test.h"
#include "tests/workloads/filter.h"

static struct supervisor sv;
static struct child child;

#define PUPPET(...) .argv = STRINGS("puppet", __VA_ARGS__)

static void begin(struct command command)
{
	ck_assert(!supervisor_open(&sv));
	ck_assert(!child_start(&sv, &child, &command));
}

static struct event next_of(enum event_kind kind)
{
	for (;;) {
		struct event ev = supervisor_next(&sv, NO_DEADLINE);

		if (ev.kind == kind)
			return ev;
	}
}

static void await_zombie(pid_t pid)
{
	siginfo_t info;

	ck_assert(!waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT));
}

static void assert_still_alive(struct run *bystander)
{
	kill(bystander->pid, SIGUSR1);
	ck_assert_int_eq(finish(bystander), -SIGUSR1);
}

TEST(children_that_exit_together_are_all_reaped)
{
	static struct child children[20];
	const struct command command = { PUPPET("pause") };

	ck_assert(!supervisor_open(&sv));
	for (size_t i = 0; i < LENGTH(children); i++)
		ck_assert(!child_start(&sv, &children[i], &command));
	for (size_t i = 0; i < LENGTH(children); i++) {
		child_signal(&children[i], SIGUSR1);
		await_zombie(children[i].pid);
	}
	for (size_t i = 0; i < LENGTH(children); i++)
		ck_assert(child_died_of(next_of(EVENT_EXIT).child, SIGUSR1));
	supervisor_close(&sv);
}

TEST(reaped_pid_is_never_signalled)
{
	struct run *bystander = start("puppet pause");

	begin((struct command){ PUPPET("pause") });
	child_signal(&child, SIGUSR1);
	await_zombie(child.pid);
	/* Reaped but not yet reported, and as if the pid had been reused. */
	supervisor_stopping(&sv);
	child.pid = bystander->pid;
	child_kill(&child);
	next_of(EVENT_EXIT);
	child_kill(&child);
	supervisor_close(&sv);
	assert_still_alive(bystander);
}

TEST(tool_takes_its_group_with_it)
{
	begin((struct command){ PUPPET("child", "pause", "end"),
				.tool = true });
	next_of(EVENT_STRAY_EXIT);
	ck_assert(!supervisor_has_strays(&sv));
	supervisor_close(&sv);
}

TEST(grandchild_with_our_pipe_does_not_hold_up_the_exit)
{
	begin((struct command){ PUPPET("daemon", "pause", "end", "say", "last"),
				.tool = true });
	assert_same(next_of(EVENT_LINE).line, "last");
	ck_assert_ptr_eq(next_of(EVENT_EXIT).child, &child);
	ck_assert_uint_eq(supervisor_end_strays(&sv), 1);
	supervisor_close(&sv);
}

static const int streams[] = { STREAM_PIPE, STREAM_TERMINAL };

TEST_LABELLED(flood_arrives_whole_and_leaves_a_bounded_tail, LENGTH(streams),
	      row ? "terminal" : "pipe")
{
	int lines = 0;

	begin((struct command){ PUPPET("flood", "200000"), .tool = true,
				.out = streams[row] });
	while (child.running)
		lines += supervisor_next(&sv, NO_DEADLINE).kind == EVENT_LINE;
	ck_assert_int_eq(lines, 200000);
	ck_assert_int_eq(child.output.terminal, row);
	ck_assert_uint_lt(child.output.length, child.output.total / 100);
	assert_same(child_output_last_line(&child.output),
		    "line 0 of the flood");
	supervisor_close(&sv);
}

TEST(endless_flood_does_not_starve_a_deadline)
{
	begin((struct command){ .argv = STRINGS("yes"), .tool = true });

	const int64_t deadline = deadline_in(0.05);

	while (supervisor_next(&sv, deadline).kind != EVENT_DEADLINE)
		ck_assert(child.running);
	supervisor_close(&sv);
}

TEST(lines_lose_colours_and_overlong_starts)
{
	begin((struct command){
		.argv = STRINGS("printf",
				"a\\r\\033[1mb\\033[0m\\r\\n%20000s end\\nopen",
				"x"),
		.tool = true });
	assert_same(next_of(EVENT_LINE).line, "a");
	assert_same(next_of(EVENT_LINE).line, "b");
	assert_has(next_of(EVENT_LINE).line, " x end");
	assert_same(next_of(EVENT_LINE).line, "open");
	supervisor_close(&sv);
}

TEST(resource_use_is_per_child)
{
	const struct command small = { PUPPET("exit", "0") };
	const long megabyte = 1024;

	begin((struct command){ PUPPET("allocate", "200") });
	child_wait(&sv, &child);
	ck_assert_int_gt(child.usage.ru_maxrss, 190 * megabyte);
	ck_assert(!child_start(&sv, &child, &small));
	child_wait(&sv, &child);
	ck_assert_int_lt(child.usage.ru_maxrss, 100 * megabyte);
	supervisor_close(&sv);
}

TEST(held_child_waits_for_its_release)
{
	begin((struct command){ PUPPET("append", "ran", "yes"), .held = true });
	ck_assert_int_eq(supervisor_next(&sv, deadline_in(0.2)).kind,
			 EVENT_DEADLINE);
	ck_assert(access("ran", F_OK));
	ck_assert(!child_release(&sv, &child));
	child_wait(&sv, &child);
	ck_assert(!access("ran", F_OK));
	supervisor_close(&sv);
}

TEST(only_passed_descriptors_reach_a_child)
{
	int ends[2];

	ck_assert(!pipe2(ends, O_CLOEXEC));
	ck_assert(dup3(ends[1], 40, O_CLOEXEC) == 40 &&
		  dup3(ends[1], 41, O_CLOEXEC) == 41);
	begin((struct command){ PUPPET("descriptors"), .tool = true,
				.pass = { 41 } });

	const char *line = next_of(EVENT_LINE).line;

	assert_has(line, " 41");
	assert_lacks(line, " 40");
	supervisor_close(&sv);
}

TEST(busy_descriptors_take_turns)
{
	const int fds[] = { open("/dev/zero", O_RDONLY),
			    open("/dev/zero", O_RDONLY) };

	ck_assert(!supervisor_open(&sv));
	ck_assert(!supervisor_watch(&sv, fds[0]) &&
		  !supervisor_watch(&sv, fds[1]));
	ck_assert_int_eq(next_of(EVENT_READABLE).fd, fds[0]);
	ck_assert_int_eq(next_of(EVENT_READABLE).fd, fds[1]);
	supervisor_unwatch(&sv, fds[0]);
	ck_assert_int_eq(next_of(EVENT_READABLE).fd, fds[1]);
	supervisor_close(&sv);
}

/* Any filter makes us do without pidfds. */
static const char *const filter_choices[] = { NULL, "no-subreaper" };

TEST_LABELLED(foreign_exit_is_an_event, LENGTH(filter_choices),
	      row ? "without a subreaper" : "as a subreaper")
{
	struct run *parent = start("puppet child pause end say %%CHILD wait");

	await(parent, "\n");

	const pid_t foreign = (pid_t)strtol(parent->out, NULL, 10);

	ck_assert(!row || filter_install(filter_choices[row]));
	ck_assert(!supervisor_open(&sv) &&
		  !child_follow(&sv, &child, "it", foreign));
	ck_assert_int_eq(supervisor_next(&sv, deadline_in(0.2)).kind,
			 EVENT_DEADLINE);
	kill(foreign, SIGTERM);
	ck_assert_ptr_eq(next_of(EVENT_EXIT).child, &child);
	supervisor_close(&sv);
	await_orphans();
}

TEST(followed_process_outlives_us)
{
	struct run *bystander = start("puppet pause");

	ck_assert(!supervisor_open(&sv) &&
		  !child_follow(&sv, &child, "it", bystander->pid));
	supervisor_close(&sv);
	assert_still_alive(bystander);
}

TEST(adopted_daemon_has_a_status)
{
	static struct child daemon;

	begin((struct command){
		PUPPET("daemon", "pause", "end", "say", "%CHILD"),
		.tool = true });

	const pid_t pid = (pid_t)strtol(next_of(EVENT_LINE).line, NULL, 10);

	child_wait(&sv, &child);
	ck_assert(!child_adopt(&sv, &daemon, "daemon", pid));
	ck_assert(!supervisor_has_strays(&sv));
	child_end(&sv, &daemon);
	ck_assert(child_died_of(&daemon, SIGTERM));
	supervisor_close(&sv);
}

TEST(echo_may_be_late_by_a_preemption)
{
	ck_assert(!supervisor_open(&sv));
	raise(SIGTERM);
	next_of(EVENT_STOP_REQUEST);
	sv.last_request_time = clock_now() - NS_PER_SECOND / 5;
	raise(SIGTERM);
	ck_assert_int_eq(supervisor_next(&sv, 0).kind, EVENT_DEADLINE);
	supervisor_close(&sv);
}

TEST(echoes_are_not_repeated_requests)
{
	ck_assert(!supervisor_open(&sv));
	raise(SIGTERM);
	ck_assert(!next_of(EVENT_STOP_REQUEST).repeated);
	/* However long this test was kept from running. */
	sv.last_request_time = deadline_in(60);
	raise(SIGTERM);
	raise(SIGHUP);
	ck_assert_int_eq(supervisor_next(&sv, 0).kind, EVENT_DEADLINE);
	raise(SIGINT);
	ck_assert(next_of(EVENT_STOP_REQUEST).repeated);
	supervisor_close(&sv);
}
