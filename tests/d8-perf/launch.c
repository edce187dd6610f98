/* d8-perf on commands that do not start with d8 or node. */
#include "tests/support/test.h"

#define PROFILE "d8-perf --no-inject --perf-data-dir out --json j" LOW_RATE

const char *suite_prepare(void)
{
	return suite_need_perf();
}

static const struct {
	const char *interpreter, *output;
} shebangs[] = {
	{ "/usr/bin/env node", "undefined a b\n" },
	{ " $(command -v node) \\r", "undefined a b\n" },
	{ "/usr/bin/env -S node --expose-gc", "function a b\n" },
};

TEST_ROWS_BY(node_script_gets_only_its_own_arguments, shebangs, interpreter)
{
	shell("printf \"#!%s\\n\" >tool; chmod +x tool;"
	      "echo \"console.log(typeof gc, ...process.argv.splice(2)); require('$TESTS/workloads/hot.js')\" >>tool",
	      shebangs[row].interpreter);

	const struct run *r = run(PROFILE "./tool a b");

	assert_status(r, 0);
	assert_same(r->out, shebangs[row].output);
	assert_same(shell("jq -r '.engine, .report.functions[0].name' j"),
		    "node\nhotFunction");
}

TEST(other_script_runs_once_and_unchanged_and_the_report_says_so)
{
	shell("printf '#!/bin/sh\\necho \"$*\" >>calls' >tool; chmod +x tool");

	const struct run *r = run(PROFILE "--quiet ./tool start");

	assert_status(r, 0);
	assert_same(shell("cat calls"), "start");
	assert_has(r->err, "tool is not d8 or node");
	assert_same(shell("jq -c '[.engine, .partial]' j"), "[null,true]");
}

TEST(wrapper_around_d8_is_an_engine)
{
	shell("printf '#!/bin/sh\\nexec $TESTS/fakes/d8 \"$@\"' >tool; chmod +x tool; FAKE_LOG=flags " PROFILE
	      "./tool");
	assert_same(shell("jq -r .engine j; head -n 1 flags"),
		    "d8\n--perf-prof");
}

static const char *const backends[] = { "builtin", "engine" };

/* Each runs app/hot.js, in the folder app and with NODE_OPTIONS of its own. */
static const struct {
	const char *name, *command;
} launchers[] = {
	{ "npm start", "npm start" },
	{ "npx", "npx --offline hot" },
	{ "test runner", "node --test hot.js" },
	{ "cluster",
	  "node -e 'cluster.setupPrimary({exec: \"hot.js\", execArgv: [], args: [\"throws\"]}); cluster.fork()'" },
	{ "script that replaces NODE_OPTIONS",
	  "sh -c 'NODE_OPTIONS=--no-deprecation node hot.js; :'" },
	{ "node by its path", "sh -c \"$(command -v node) hot.js; :\"" },
	{ "spawn without an environment",
	  "node -e 'child_process.spawn(process.execPath, [\"--no-deprecation\", \"hot.js\", \"crashes\"], {env: {}})'" },
};

#define LIST_APP "find app | sort"

static void make_app(void)
{
	shell("mkdir -p app/node_modules/.bin tmp; cd app;"
	      "{ echo '#!/usr/bin/env node'; echo 'require(\"assert\")(process.noDeprecation);'; cat $TESTS/workloads/hot.js; } >hot.js;"
	      "chmod +x hot.js; ln -s ../../hot.js node_modules/.bin/hot;"
	      "echo '{\"scripts\": {\"start\": \"node hot.js\"}}' >package.json; cd ..;" LIST_APP
	      ">before");
}

static void check_launcher(const char *backend, const char *command)
{
	make_app();
	shell("top=$PWD; cd app; HOME=$top TMPDIR=$top/tmp npm_config_update_notifier=false NODE_OPTIONS=--no-deprecation "
	      "d8-perf --backend %s --perf-data-dir \"$top/o \\\"%%p'\" --json ../j" LOW_RATE
	      "%s >../stdout",
	      backend, command);
	assert_has(
		shell("jq -r '.report | (.functions[] | select(.self.samples > 50).name), .threads[].process' j"),
		"hotFunction\n");
	assert_has(
		shell("jq -r '.report.threads[].process' j | grep '^node .*hot'"),
		"hot");
	assert_same(shell("jq -c '[.engine, .partial]' j"), "[\"node\",false]");
	shell(LIST_APP
	      "| diff before - >&2; ! grep v8-version stdout && ! ls -d tmp/d8-perf* && ! ls -d o*/*.bin");
}

TEST_LABELLED(node_below_a_launcher_is_named_and_leaves_nothing,
	      LENGTH(launchers) * LENGTH(backends),
	      launchers[row / (int)LENGTH(backends)].name)
{
	check_launcher(backends[row % (int)LENGTH(backends)],
		       launchers[row / (int)LENGTH(backends)].command);
}

TEST(perf_report_names_a_node_below_a_launcher)
{
	make_app();
	shell("cd app; d8-perf --backend perf --perf-data-dir ../out" LOW_RATE
	      "sh -c 'node --no-deprecation hot.js; :'; cd ..;" LIST_APP
	      "| diff before - >&2");
	assert_has(
		shell("perf --buildid-dir /dev/null report -i out/*.jitted --stdio --no-children -g none | grep -m 5 '\\[\\.\\]'"),
		"hotFunction");
}

TEST(node_that_samples_itself_and_is_killed_makes_the_report_partial)
{
	const struct run *r = run(
		PROFILE
		"--backend engine sh -c \"$(command -v node) $TESTS/workloads/hot.js crashes; :\"");

	assert_has(r->err, "ended before it saved its last samples");
	assert_same(shell("jq .partial j"), "true");
}

TEST(command_may_delete_the_output_folder_before_it_starts_a_node)
{
	assert_same(
		run(PROFILE "--backend engine sh -c 'rm -r out; node -p 42'")
			->out,
		"42\n");
}

/* Only root can become another user, so others lose the folder by deleting it.
 */
TEST_STRINGS(program_that_gives_up_root_gets_no_log_in_its_output, backends)
{
	assert_same(
		run(PROFILE
		    "--backend %s node -e 'try { process.setuid(65534) } catch {"
		    "fs.rmSync(\"out\", {recursive: true}); process.setuid(process.getuid()) }"
		    "new worker_threads.Worker(\"console.log(42)\", {eval: true});"
		    "child_process.spawn(process.execPath, [\"-p\", \"42\"], {stdio: \"inherit\"})'",
		    backends[row])
			->out,
		"42\n42\n");
}

TEST(wrapper_around_node_is_an_engine)
{
	shell("printf '#!/bin/sh\\nexec node \"$@\"' >tool; chmod +x tool;" PROFILE
	      "./tool $TESTS/workloads/hot.js");
	assert_same(shell("jq -r '.engine, .report.functions[0].name' j"),
		    "node\nhotFunction");
}

static const struct refusal refusals[] = {
	{ "tiny.js", 126, "as in: d8-perf node tiny.js" },
	{ "./executable.mjs", 126, "as in: d8-perf node ./executable.mjs" },
	{ "missing.js", 127, "cannot run missing.js" },
	{ "./no-engine", 127, "cannot run /nowhere/node" },
	{ "--scope-to-mark-measure spin", 1, "and spin is neither" },
};

TEST_ROWS_BY(command_without_an_engine_is_refused, refusals, arguments)
{
	shell("echo 1 | tee tiny.js >executable.mjs; echo '#!/nowhere/node' >no-engine; chmod +x executable.mjs no-engine");
	assert_refused("d8-perf" LOW_RATE, &refusals[row]);
}
