/*
 * Supervision in containers: as pid 1, or without /proc, /dev, loopback or disk
 * space.
 */
#include "tests/support/test.h"

#define WRAP "tracy-capture-run -- puppet connect 76 zone z "
#define AS_PID_1 "unshare --pid --fork --mount-proc "

const char *suite_prepare(void)
{
	suite_use_fakes();
	return suite_isolate();
}

static void assert_saved(void)
{
	assert_same(shell("grep -ao '\\[.*' .tracy/*.tracy"), "[z]");
}

TEST(pid_1_obeys_term_and_cannot_die_of_it)
{
	assert_status(run(AS_PID_1 WRAP "signal-parent TERM pause"),
		      STATUS_SIGNAL + SIGTERM);
	assert_saved();
}

TEST(pid_1_reaps_orphans)
{
	assert_status(
		run(AS_PID_1 WRAP
		    "child daemon end append orphan %%CHILD end wait "
		    "exec sh -c 'while [ -e /proc/$(cat orphan) ]; do sleep 0.01; done'"),
		0);
}

static const char *const procs[] = {
	"unshare --mount sh -c 'mount -t tmpfs none /proc && exec \"$@\"' - ",
	/*
	 * /proc belongs to the outer pid namespace. A shell is pid 1 of the
	 * inner one, so that the namespace outlives profbox.
	 */
	"unshare --pid --fork sh -c '\"$@\"; ! kill $(cat daemon) 2>&-' - ",
};

TEST_LABELLED(strays_are_found_without_proc, LENGTH(procs),
	      row ? "/proc of another namespace" : "no /proc")
{
	const struct run *r = run(
		"%s tracy-capture-run puppet daemon pause end append daemon %%CHILD connect 76 zone z",
		procs[row]);

	assert_status(r, 0);
	assert_has(r->err, "ended 1 process that puppet left running");
}

#define WITHOUT_PTY                                                            \
	"unshare --mount sh -c 'mount -t tmpfs none /dev && exec \"$@\"' - "

TEST(capture_needs_no_pseudo_terminal)
{
	assert_status(run(WITHOUT_PTY WRAP), 0);
	assert_saved();
}

TEST(without_a_pseudo_terminal_the_timeout_is_waited_out)
{
	const struct run *r =
		run(WITHOUT_PTY
		    "tracy-capture-run --capture-exit-timeout 0.5 puppet");

	assert_status(r, 1);
	assert_has(r->err, "made no progress for 0.5 s");
}

TEST(loopback_that_is_down_is_named)
{
	const struct run *r = run("unshare --net " WRAP);

	assert_status(r, 1);
	assert_has(r->err, "ip link set lo up");
}

#define ON_FULL_DISK                                                               \
	"unshare --mount sh -c 'mkdir full; mount -t tmpfs -o size=16k none full;" \
	"cat /dev/zero >full/ballast 2>&-; \"$@\"; s=$?; find full -type f; exit $s' - "

static const struct {
	const char *command, *message;
} fillers[] = {
	{ "tracy-capture-run --output-dir full puppet connect 76 zone z",
	  "is the disk full?" },
	{ "tracy-capture-run --json full/j puppet connect 76 zone z",
	  "cannot write full/j: No space left" },
	{ "utrace-gather gather --name n --alias a --results full --kmsg /dev/null --settle 0 --quiet -- sh -c ': >$MESA_GPU_TRACEFILE'",
	  "the disk is full" },
};

TEST_ROWS_BY(full_disk_is_a_failure, fillers, command)
{
	const struct run *r = run(ON_FULL_DISK "%s", fillers[row].command);

	assert_status(r, 1);
	assert_has(r->err, fillers[row].message);
	assert_lacks(r->out, ".tracy\n");
	assert_lacks(r->out, ".csv\n");
	assert_lacks(r->out, "full/j");
}

TEST(closed_kernel_log_is_one_warning)
{
	const struct run *r = run(
		WITHOUT_PTY
		"puppet filter docker exec "
		"utrace-gather gather --name n --alias a --results r --loops 3 --settle 0 --json j "
		"-- puppet append %%MESA_GPU_TRACEFILE 0,0,0,start_x,");

	assert_status(r, 0);
	assert_same(shell("jq .kernel_log_read j"), "false");
	assert_has(r->err, "GPU faults will go unnoticed");
	assert_same(strchr(r->err, '\n'), "\n");
}

TEST(kill_existing_ends_only_perfetto_from_out)
{
	shell("mkdir out other; cp $TESTS/fakes/perfetto/trace_processor_shell out;"
	      "for copy in out/traced out/perfetto out/unrelated other/traced; do cp $(command -v puppet) $copy; done;"
	      "echo \"warn 'Trace loaded: 1 MB in 2s' read\" >trace");

	struct run *doomed[] = { start("out/traced say up pause"),
				 start("out/perfetto say up pause") };
	struct run *spared[] = { start("out/unrelated say up pause"),
				 start("other/traced say up pause") };

	for (size_t i = 0; i < 2; i++) {
		await(doomed[i], "up");
		await(spared[i], "up");
	}
	/* A rebuild deletes the executable of a running process like this. */
	ck_assert(!unlink("out/perfetto"));

	const struct run *r =
		run("tp-bench --out out --no-heap --kill-existing trace");

	assert_status(r, 0);
	assert_has(r->err, "ending traced, pid ");
	assert_has(r->err, "ending perfetto, pid ");
	for (size_t i = 0; i < 2; i++) {
		ck_assert_int_eq(finish(doomed[i]), -SIGTERM);
		kill(spared[i]->pid, SIGUSR1);
		ck_assert_int_eq(finish(spared[i]), -SIGUSR1);
	}
}
