/*
 * What the first release, commit 1b84d54, promised: its command lines, exit
 * statuses, file names and JSON keys, and that the files it stored still open.
 *
 * That release wrote everything in tests/data/released but describe.jq and
 * app.js, and the .tracyrec files that are used here. Never regenerate them
 * with a later one. To add a row, run this suite with $PROFBOX_LINKS on that
 * release and $SAVE_OUTCOMES set.
 *
 * d8-node is a recording of its app.js on node 20, in the folder /tmp/app:
 *
 *	d8-perf --backend builtin --freq 99 --perf-data-dir out \
 *		node --perf-basic-prof-only-functions app.js
 *
 * That node flag keeps V8's builtins, over 4 MB, out of the jitdump. results is
 * what gather_all made of a launcher that ran tests/workloads/retime.awk.
 */
#include "tests/gil-trace/helpers.h"

#define RELEASED "$TESTS/data/released"

#define NEVER "^$"
#define WORKLOAD "workload.*(_s|_bytes|pid)$"
#define PROFILED WORKLOAD "|command|report|samples|ticks|throttles|recovered"
#define MEASURED "machine|rss|anonymous|wall|cpu|doubts"

#define NODE "cp " RELEASED "/d8-node/app.js ."
#define RECORDING(version) "cp $TESTS/data/tracy-" version ".tracyrec rec"
#define RESULTS "cp -R " RELEASED "/results ."
#define GATHERING "touch cube kmsg; echo cube >list"
#define ROW "puppet append %MESA_GPU_TRACEFILE 0,0,0,start_x,"
#define EVENTS " --results results --event-start start_render_pass --json j "
#define PERFETTO                                                                                                                       \
	"mkdir new; cp $TESTS/fakes/perfetto/* new; cp $TESTS/../build/tests/workloads/libempty.so new/libheapprofd_glibc_preload.so;" \
	"cp -R new old; echo \"warn 'Trace loaded: 1 MB in 2.00s' read\" >trace"

const char *suite_prepare(void)
{
	const char *missing = suite_need_perf();

	suite_use_fakes();
	return missing ? missing : isolate_with_python();
}

static const struct {
	const char *name, *inputs;
	const char *command; /* any JSON goes to the file j */
	/* A regular expression for the keys whose values vary between runs. */
	const char *varies;
} commands[] = {
	{ "profbox-install", ":", "profbox --install bin", NEVER },
	{ "profbox-list", ":", "profbox --list", NEVER },
	{ "profbox-completion", ":", "profbox --completion zsh", NEVER },
	{ "profbox-doctor", ":", "profbox --doctor --json j",
	  "json.(?!schema|applet$|exit)" },
	{ "profbox-usage", ":", "profbox --doctor --list", NEVER },

	{ "d8-perf-stored", "cp -R " RELEASED "/d8-node old",
	  "d8-perf --report old --folded f --json j", NEVER },
	{ "d8-perf-tiers", "cp -R " RELEASED "/d8-node old",
	  "d8-perf --report old --split-tiers --perf-data-dir out --quiet --json j",
	  "functions" },
	{ "d8-perf-perf", NODE,
	  "d8-perf --perf-data-dir out --skip-pprof --freq 500 --event cpu-clock --call-graph fp --clockid mono --raw-samples --no-inherit "
	  "--perf-prof-annotate-wasm --no-interpreted-frames-native-stack --json j -- --sample-cpu node app.js",
	  PROFILED },
	{ "d8-perf-builtin", ":",
	  "d8-perf --backend builtin --skip-pprof --count 2000000 --event cpu-clock --timeout 0.5 --json j node -e 'for (;;);'",
	  PROFILED },
	{ "d8-perf-marks", ":",
	  "d8-perf --perf-data out --skip --freq=500 --scope-to-mark-measure --no-inject d8 app.js",
	  NEVER },
	{ "d8-perf-status", ":",
	  "d8-perf --backend builtin --skip-pprof --freq 500 node -e 'process.exit(7)'",
	  NEVER },
	{ "d8-perf-not-found", ":", "d8-perf --freq 500 nothing", NEVER },
	{ "d8-perf-usage", ":", "d8-perf --freq 500 --count 9 node", NEVER },

	{ "gil-trace-exact", "cp $TESTS/workloads/gil.py .",
	  "gil-trace --backend builtin --method breakpoint --output t --json j -- " PYTHON
	  " gil.py planted",
	  WORKLOAD "|processes|pids|wall" },
	{ "gil-trace-sampled", "cp $TESTS/workloads/gil.py .",
	  "gil-trace --method sample --no-names --timeout 0.5 --quiet --json j -- " PYTHON
	  " gil.py rivals",
	  WORKLOAD "|processes|pids|wall" },
	{ "gil-trace-status", ":",
	  "gil-trace --method uprobe --no-timeline -- " PYTHON " -c 'exit(7)'",
	  NEVER },
	{ "gil-trace-systrace", ":",
	  "gil-trace --pid 1 --duration 0.1 --json j", "wall" },
	{ "gil-trace-usage", ":", "gil-trace --pid 1 -o t puppet", NEVER },

	{ "tp-bench-heap", PERFETTO,
	  "tp-bench --out new --result out --result-prefix p- --ftrace-raw --kill-existing --verbose --heap-interval 4096 --json j trace",
	  MEASURED },
	{ "tp-bench-compare", PERFETTO,
	  "tp-bench --out new --baseline old --no-heap --runs 2 --warmup 0 --fail-over 900 --timeout 60 --quiet --csv c --markdown m --json j trace",
	  MEASURED },
	{ "tp-bench-failure", PERFETTO "; echo exit 1 >trace",
	  "tp-bench --out new --no-heap --json j trace", MEASURED },

	{ "tracy-stored-0.11.0", RECORDING("0.11.0"),
	  "tracy-capture-run --report rec --json j", NEVER },
	{ "tracy-stored-0.14.0", RECORDING("0.14.0"),
	  "tracy-capture-run --report rec --json j", NEVER },
	{ "tracy-convert", RECORDING("0.12.2"),
	  "tracy-capture-run --convert rec --to t.json --json j", NEVER },
	{ "tracy-convert-short", RECORDING("0.11.1"),
	  "tracy-capture-run --convert rec -o t.json --json j", NEVER },
	{ "tracy-capture", ":",
	  "tracy-capture-run --output-dir out --name n --port 8087 --address 127.0.0.1 --capture-tool tracy-capture --capture-exit-timeout 60 "
	  "--json j -- puppet connect 76 zone z exit 7",
	  WORKLOAD },
	{ "tracy-builtin", RECORDING("0.13.1"),
	  "tracy-capture-run --backend builtin --port 8086 --timeout 60 --quiet --json j tracy-capture-run --replay rec",
	  WORKLOAD "|bytes|report" },
	{ "tracy-attach", RECORDING("0.13.1"),
	  "tracy-capture-run --replay rec & tracy-capture-run --attach --json j && wait $!",
	  "bytes|report" },
	{ "tracy-no-client", ":", "tracy-capture-run --backend builtin puppet",
	  NEVER },

	{ "utrace-gather-all", GATHERING,
	  "utrace-gather gather_all --traces-list list --traces-dir . --launcher '" ROW
	  " say' --loops 2 --results out --alias a "
	  "--timeout 60 --retries 1 --settle 0 --fault-pattern oops --kmsg kmsg --quiet --json j",
	  "_s$" },
	{ "utrace-resume-all", GATHERING ";" RESULTS,
	  "utrace-gather gather_all --traces-list list --traces-dir . --launcher '" ROW
	  " say' --loops 6 --results results --alias old "
	  "--resume --settle 0 --kmsg kmsg --json j",
	  "_s$" },
	{ "utrace-gather-failure", GATHERING,
	  "utrace-gather gather --name n --loops 1 --results out --alias a --timeout 60 --retries 1 --resume --settle 0 "
	  "--fault-pattern oops --kmsg kmsg --quiet --json j -- " ROW " exit 7",
	  "_s$" },
	{ "utrace-compare", RESULTS,
	  "utrace-gather compare" EVENTS
	  "--alias-a old --alias-b new --event-end end_render_pass --loops-merged false "
	  "--filter 'width > 0' --csv c --html h --all --fail-over 1 --quiet",
	  NEVER },
	{ "utrace-details", RESULTS,
	  "utrace-gather details" EVENTS
	  "--trace-name cube --alias old --event-end end_render_pass --loops-merged false "
	  "--filter 'width > 0' --quiet",
	  NEVER },
};

/* Pids, dates and the test's folder differ between runs. */
#define MASK                                                                   \
	"sed -E \"s|$PWD|HERE|g; s/(jit|jitted|perf)-[-0-9]+/\\1-PID/;"        \
	"s/[0-9]{4}-..-.._[0-9]{6}/YYYY-MM-DD_HHMMSS/g; s/[0-9]{8}-[0-9]{6}/YYYYMMDD-HHMMSS/g\""

/* A zone that calls ZoneName() is now listed under that name, on purpose. */
#define CHANGED "^json.report.zones...\\.name \"main\"$"

/*
 * Whether tp-bench has any doubts depends on what it happened to measure, and
 * whether a new profile has columns depends on the release of node.
 */
#define OPTIONAL                                                               \
	"^json.traces...doubts\\[\\|^json.report.functions...column number$"

/* New files and keys may be added, so only what is gone or changed counts. */
TEST_ROWS(command_keeps_its_status_files_and_json, commands)
{
	const char *name = commands[row].name;

	write_file("command", commands[row].command,
		   strlen(commands[row].command));
	shell("mkdir run; cd run; %s; find . ! -type d | sort >../before",
	      commands[row].inputs);
	shell("cd run; { sh ../command >../said 2>&1 && echo status 0 || echo status $?;"
	      "find . ! -type d | sort | comm -13 ../before - | sed 's/^../file /'; [ ! -e j ] ||"
	      "jq -rf " RELEASED
	      "/describe.jq --arg varies '^json.version|%s' j; } >../facts;" MASK
	      " ../facts | sort -u >../outcome",
	      commands[row].varies);
	await_orphans();
	if (getenv("SAVE_OUTCOMES"))
		shell("cp -n outcome " RELEASED "/outcomes/%s", name);

	const char *lost =
		shell("grep -ve '" CHANGED "' -e '" OPTIONAL "' " RELEASED
		      "/outcomes/%s >released; comm -23 released outcome",
		      name);

	ck_assert_msg(!*lost, "no longer true:\n%.900s\n%.600s", lost,
		      shell("tail -n 5 said"));
}

/* A line of the file "flags" is a command and the flags that its --help had. */
TEST(commands_use_every_released_flag)
{
	FILE *list = fopen("commands", "we");

	for (size_t i = 0; i < LENGTH(commands); i++)
		fprintf(list, "%s \n", commands[i].command);
	fclose(list);
	assert_same(
		shell("while IFS=: read -r command flags; do for flag in $flags; do"
		      " grep \"^$command \" commands | grep -qe \" $flag[ =]\" && echo used || echo $command $flag;"
		      " done; done <" RELEASED "/flags | sort -u"),
		"used");
}
