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

/* What the program prints for --version. "v1.2.3" looks like node's answer. */
static const char *const versions[] = { "1.2.3", "v1.2.3" };

TEST_STRINGS(other_program_runs_unchanged_and_the_report_says_so, versions)
{
	shell("printf '#!/bin/sh\\necho %s; echo \"$*\"' >tool; chmod +x tool",
	      versions[row]);

	const struct run *r = run(PROFILE "--quiet ./tool start");

	assert_status(r, 0);
	assert_same(strchr(r->out, '\n'), "\nstart\n");
	assert_has(r->err, "tool is not d8 or node");
	assert_same(shell("jq -c '[.engine, .partial]' j"), "[null,true]");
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
