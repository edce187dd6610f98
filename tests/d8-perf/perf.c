/* The perf backend: the real perf with a fake d8, and with staged failures. */
#include "tests/support/test.h"

#define PROFILE_NO_RATE "d8-perf --perf-data-dir out --json j"
#define PROFILE PROFILE_NO_RATE LOW_RATE
#define WITH_FAILING_PERF                                                      \
	"env REAL_PERF=$(command -v perf) FAKE_PERF_LOG=calls PATH=$TESTS/fakes/failing-perf:$PATH "
#define WITH_UPLOAD_TOOLS "env PATH=$TESTS/fakes/google:$PATH "

const char *suite_prepare(void)
{
	suite_use_fakes();
	return suite_need_perf();
}

static const struct {
	const char *name, *command, *flags;
} engines[] = {
	{ "current d8", "d8-perf",
	  "--perf-prof --perf-prof-path=OUT --interpreted-frames-native-stack --perf-basic-prof --perf-basic-prof-path=OUT --logfile=OUT/d8.v8.log --no-logfile-per-isolate a.js -- x" },
	{ "old d8", "FAKE_OLD=1 d8-perf --no-interp --perf-prof-annotate-wasm",
	  "--perf-prof --perf-prof-annotate-wasm --perf-basic-prof --logfile=OUT/d8.v8.log --no-logfile-per-isolate a.js -- x" },
};

TEST_ROWS(d8_gets_only_the_flags_that_it_supports, engines)
{
	assert_status(run("env FAKE_LOG=flags %s --perf-data-dir out" LOW_RATE
			  "d8 a.js -- x",
			  engines[row].command),
		      0);
	assert_same(
		shell("sed \"s|$PWD/out|OUT|; s/d8_[-_0-9]*/d8/\" flags | xargs"),
		engines[row].flags);
	assert_same(shell("ls -A | xargs"), "flags out");
}

TEST(engine_that_is_not_executable_is_told_from_a_missing_one)
{
	shell("touch engine");
	assert_refused("d8-perf",
		       &(struct refusal){ "engine", 126, "Permission denied" });
}

TEST(scoping_keeps_androids_rules)
{
	assert_keeps_android_rules(PROFILE "--scope-to-mark-measure d8");
}

TEST(refusal_comes_with_the_doctors_remedy)
{
	const char *remedy = shell(
		"puppet filter docker exec profbox --doctor | grep -A 1 perf_event_open | sed -n 's/.*remedy: //p' | uniq");
	const struct run *r =
		run("puppet filter docker exec " PROFILE "--backend perf d8");

	assert_status(r, 1);
	assert_has(remedy, "--cap-add PERFMON");
	assert_has(r->err, remedy);
}

TEST(hup_with_closed_output_saves_the_profile)
{
	struct run *r = start(PROFILE "d8 --stay");

	shell("until [ -e started ]; do sleep 0.01; done");
	hang_up(r);
	ck_assert_int_eq(finish(r), -SIGHUP);
	shell("test -s out/*.jitted");
}

TEST(logfile_is_not_redirected_when_the_user_asks_for_a_v8_log)
{
	assert_status(run("env FAKE_LOG=flags " PROFILE "d8 --prof a.js"), 0);
	assert_lacks(shell("cat flags"), "logfile");
}

static const struct {
	const char *name, *options;
} modes[] = {
	{ "perf attaches to d8", "" },
	{ "perf starts d8", "-- --delay=-1" },
};

TEST_ROWS(d8_starts_and_stops_perf_at_its_marks, modes)
{
	assert_status(run("env FAKE_LOG=flags " PROFILE
			  "--scope-to-mark-measure %s d8",
			  modes[row].options),
		      0);
	assert_has(shell("cat flags"), "--scope-linux-perf-to-mark-measure");
	assert_same(shell("jq -c '[.engine, .samples > 0]' j"),
		    "[\"d8\",true]");
}

static const struct {
	const char *given, *passed_to_perf;
} options[] = {
	{ "--freq 500 --call-graph dwarf --clockid monotonic",
	  "--call-graph=dwarf --clockid=monotonic --freq=500" },
	/* High rates use page faults: a clock that fast can freeze a VM. */
	{ "--event page-faults",
	  "--call-graph=fp --clockid=mono --event=page-faults --freq=10000" },
	{ "--freq max --event page-faults",
	  "--call-graph=fp --clockid=mono --event=page-faults --freq=max" },
	{ "--count 500000 --event cpu-clock --no-inherit",
	  "--call-graph=fp --clockid=mono --event=cpu-clock --no-inherit --count=500000" },
	{ "--freq= --count=500000 --raw-samples=yes",
	  "--call-graph=fp --clockid=mono --raw-samples --count=500000" },
	{ "--freq 99 --raw-samples -- -m 64 --sample-cpu",
	  "--call-graph=fp --clockid=mono --raw-samples -m 64 --sample-cpu --freq=99" },
};

TEST_ROWS_BY(perf_gets_and_accepts_the_options, options, given)
{
	assert_status(run(WITH_FAILING_PERF PROFILE_NO_RATE " %s d8",
			  options[row].given),
		      0);
	assert_same(
		shell("sed -n '/^record/{s/.*cache //; s/--output=[^ ]* //; s/ --user-callchains//; s/ --control.*//p}' calls"),
		options[row].passed_to_perf);
}

static const struct {
	const char *name, *fault, *arguments;
	int status;
	const char *message, *files_left;
} failures[] = {
	{ "perf may not sample", "refuse", "d8", 1,
	  "before the program started\n  | Access to performance", "" },
	{ "unknown event", "", "--event nonsense d8", 1,
	  "before the program started", "" },
	{ "perf crashes", "crash", "d8 --stay", 1,
	  "perf record exited with status 3 while the program ran", "" },
	{ "perf is too old", "old", "--backend perf --scope d8", 1,
	  "needs perf 5.9", "" },
	{ "inject fails", "inject-fails", "d8", 1, "  | jitdump file contains",
	  "html pb perf.data symbols" },
	{ "inject writes nothing", "inject-is-lazy", "d8", 1, "is empty",
	  "html pb perf.data symbols" },
};

TEST_ROWS(failure_keeps_only_the_complete_files, failures)
{
	const struct run *r =
		run(WITH_FAILING_PERF "FAKE_PERF=%s " PROFILE "%s",
		    failures[row].fault, failures[row].arguments);

	assert_status(r, failures[row].status);
	assert_has(r->err, failures[row].message);
	assert_lacks(r->err, "profile: ");
	assert_same(shell("ls -A out | cut -d. -f2- | xargs"),
		    failures[row].files_left);
}

TEST(second_sigint_cancels_perf_inject)
{
	struct run *r =
		start(WITH_FAILING_PERF "FAKE_PERF=inject-hangs " PROFILE "d8");

	shell("until [ -e injecting ]; do sleep 0.01; done");
	kill(r->pid, SIGINT);
	signal_again(r, SIGINT);
	ck_assert_int_eq(finish(r), 1);
	assert_same(shell("ls -A out | cut -d. -f2- | xargs"),
		    "html pb perf.data symbols");
}

TEST(upload_asks_for_a_certificate_on_the_terminal)
{
	struct run *r =
		start_on_terminal(WITH_UPLOAD_TOOLS PROFILE "d8 'a b.js'");

	await(r, "Password: ");
	type(r, "sesame\n");
	ck_assert_int_eq(finish(r), 0);
	assert_has(r->out, "uploaded: https://pprof.example/42");
	assert_same(shell("sed \"s|$(jq -r .profile j)|PROFILE|\" uploaded"),
		    "-symbolize=local\n-flame\n-add_comment=" PROFILE
		    "d8 'a b.js'\nPROFILE");
	assert_same(shell("jq -r .url j"), "https://pprof.example/42");
}

TEST(upload_can_be_skipped_refused_or_fail)
{
	assert_has(run(WITH_UPLOAD_TOOLS PROFILE "d8")->err,
		   "run gcert, and then:\n  pprof -symbolize=local");
	shell("touch certificate; " WITH_UPLOAD_TOOLS PROFILE
	      "--skip-pprof d8; test ! -e uploaded");
	assert_status(run(WITH_UPLOAD_TOOLS "FAKE_PPROF=2 " PROFILE "d8"), 1);
}

TEST(without_perf_inject_the_upload_is_of_our_own_profile)
{
	shell("touch certificate;" WITH_UPLOAD_TOOLS PROFILE "--no-inject d8");
	assert_same(shell("tail -n 1 uploaded; jq .profile j"),
		    shell("jq -r .pprof j; echo null"));
}

TEST(report_is_written_before_perf_inject_runs)
{
	struct run *r =
		start(WITH_FAILING_PERF "FAKE_PERF=inject-hangs " PROFILE "d8");

	await(r, "flame graph: ");
	shell("until [ -e injecting ]; do sleep 0.01; done; test -s out/*.html");
	kill(r->pid, SIGINT);
	signal_again(r, SIGINT);
	finish(r);
}

TEST(builtin_sampler_replaces_a_broken_or_old_perf)
{
	shell("mkdir bin; ln -s /bin/false bin/perf");
	assert_has(run("env PATH=bin:$PATH " PROFILE "d8")->err,
		   "backend: builtin");
	assert_has(run(WITH_FAILING_PERF "FAKE_PERF=old " PROFILE "--scope d8")
			   ->err,
		   "backend: builtin");
	assert_has(run(PROFILE "--scope d8")->err, "backend: perf");
}

static const struct refusal refusals[] = {
	{ "d8-perf", 2, "no d8 or node to run" },
	{ "d8-perf -- -g", 2, "no d8 or node to run" },
	{ "d8-perf typo a.js", 127, "cannot run typo" },
	{ "d8-perf --freq 99 --count 5 d8", 2, "exclude each other" },
	{ "d8-perf --freq fast d8", 2, "--freq takes a number" },
	{ "d8-perf --timeout=-1 d8", 2, "--timeout takes a number of seconds" },
	{ "d8-perf --no-in d8", 2, "could be" },
	{ "d8-perf --json - d8", 2, "stdout belongs to the command" },
	{ "d8-perf --json no/j d8", 1, "cannot create no/j" },
	{ "d8-perf -- -o x d8", 2, "--perf-data-dir" },
	{ "d8-perf --perf-data-dir /dev/null d8", 1,
	  "cannot create the folder" },
	{ "PATH=/nowhere $(command -v d8-perf) --backend perf $(command -v d8)",
	  1, "perf was not found" },
	{ "PATH=/nowhere $(command -v d8-perf) --raw-samples $(command -v d8)",
	  1, "--raw-samples needs perf, which was not found" },
};

TEST_ROWS_BY(bad_input_is_refused, refusals, arguments)
{
	assert_refused("env", &refusals[row]);
	assert_same(shell("ls -A"), "");
}
