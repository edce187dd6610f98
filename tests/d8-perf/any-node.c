/*
 * What d8-perf must do on every release of node, with either backend. The suite
 * uses the node at $TEST_NODE, or else the one on PATH.
 */
#include "tests/d8-perf/node.h"

static const char *const backends[] = { "perf", "builtin" };

const char *suite_prepare(void)
{
	const char *node = getenv("TEST_NODE");

	if (node && access(node, X_OK))
		return "there is no node at $TEST_NODE; make test-all fetches node 18, 22, 24 and 26 with micromamba";
	return suite_need_perf();
}

TEST_STRINGS(hot_function_is_named_even_if_the_script_fails, backends)
{
	const struct run *r =
		run("%s" PROFILE NODE_HOT_JS "throws", env_for(backends[row]));

	assert_status(r, 7);
	assert_same(r->out, "");
	assert_has(r->err, "JS      hotFunction  ");
	assert_complete_profile(backends[row]);
	assert_same(
		shell("jq -r '.report.functions[].name' out/j | grep hotFunction"),
		"hotFunction");
	assert_same(
		shell("jq -c '[.engine, .samples > 100, .recovered_names, .exit_status, .report.kinds.javascript.share > 0.5]' out/j"),
		"[\"node\",true,0,7,true]");
}

TEST_STRINGS(timeout_keeps_the_names, backends)
{
	assert_status(run("%s" PROFILE "--timeout 2" NODE_HOT_JS "endless",
			  env_for(backends[row])),
		      0);
	assert_complete_profile(backends[row]);
	assert_same(
		shell("jq -c '[.workload.timed_out, .recovered_names > 0]' out/j"),
		"[true,true]");
}

TEST_STRINGS(ctrl_c_finishes_the_profile, backends)
{
	struct run *r = start_on_terminal("%s" PROFILE NODE_HOT_JS "endless",
					  env_for(backends[row]));

	await(r, "warm");
	type(r, "\003");
	finish(r);
	assert_status(r, -SIGINT);
	assert_complete_profile(backends[row]);
}

TEST_STRINGS(deleted_folder_loses_neither_samples_nor_names, backends)
{
	struct run *r = start("%s" PROFILE NODE_HOT_JS "endless",
			      env_for(backends[row]));

	await(r, "warm");

	const long pid =
		strtol(shell("ls out | sed -n 's/^jit-//p'"), NULL, 10);

	ck_assert_int_gt(pid, 0);
	shell("rm -r out");
	kill(r->pid, SIGTERM);
	ck_assert_int_eq(finish(r), -SIGTERM);
	assert_has(r->err, ".perf.data.part was deleted or moved");
	assert_same(
		shell("test ! -e /tmp/perf-%ld.map; test -s d8_*.html; jq -r '.report.functions[0].name' j;"
		      "d8-perf --report . --json - | jq -r '.report.functions[0].name'",
		      pid),
		"hotFunction\nhotFunction");
}

TEST_STRINGS(ordinary_user_gets_a_profile, backends)
{
	assert_status(run("%s %s" PROFILE NODE_HOT_JS "plain", unprivileged(),
			  env_for(backends[row])),
		      0);
	assert_complete_profile(backends[row]);
}

TEST_STRINGS(functions_of_a_forked_child_are_named, backends)
{
	assert_status(
		run("%s" PROFILE NODE_HOT_JS "forks", env_for(backends[row])),
		0);
	assert_complete_profile(backends[row]);
	assert_same(shell("ls out/*.dump | wc -l"), "2");
}

TEST_STRINGS(scope_keeps_only_the_marked_part, backends)
{
	assert_status(run("%s" PROFILE "--scope-to-mark-measure" NODE_HOT_JS
			  "marks",
			  env_for(backends[row])),
		      0);
	assert_complete_profile(backends[row]);
	assert_lacks(hottest_symbols(500), "otherFunction");
	assert_same(
		shell("grep -c otherFunction out/j || :; jq '.report.unnamed.share < 0.2' out/j"),
		"0\ntrue");
}

/* V8 damages a script's name in its line tables if node made it from a relative
 * path. */
TEST(main_script_has_lines_however_it_is_named)
{
	shell("cp $TESTS/workloads/lines.js .; d8-perf --backend builtin --skip-pprof --json j" LOW_RATE
	      "\"$(command -v \"${TEST_NODE:-node}\")\" lines.js spin");
	assert_same(
		shell("jq '.report.functions[] | select(.name == \"spinInWorker\") | .lines[0].line' j"),
		shell("grep -n 'the spinning line' lines.js | cut -d: -f1"));
}

#define WITHOUT_RIGHTS "%s puppet filter docker exec %s" PROFILE

/* The recording is whole, and no file was left anywhere else. */
static void assert_complete_ticks(void)
{
	assert_same(
		shell("jq -r '[.backend, .partial, (.report.functions[0] | .name, .line, .file[-7:])] | join(\" \")' out/j"),
		"engine false hotFunction 6 /hot.js");
	assert_same(shell("ls -A . home | xargs"), ".: home out home:");
	assert_same(shell("ls -A out | sed 's/.*[.]//' | xargs"),
		    "html logs pb processes ticks j");
}

#define NODE_SHARES_JS                                                         \
	" \"$(command -v \"${TEST_NODE:-node}\")\" $TESTS/workloads/shares.js"

static double percent_in_hot_function(void)
{
	return strtod(
		shell("jq -e '.report.functions[0] | select(.name == \"hot\") | 100 * .self.share' out/j"),
		NULL);
}

TEST(engine_backend_needs_no_rights_and_agrees_with_the_sampler)
{
	const char *env = env_for("engine");

	shell("%s" PROFILE NODE_SHARES_JS, env);

	const double expected = percent_in_hot_function();
	const struct run *r =
		run(WITHOUT_RIGHTS NODE_SHARES_JS, unprivileged(), env);

	assert_status(r, 0);
	assert_has(r->err, "backend: engine, without kernel and native frames");
	assert_has(r->err, "--cap-add PERFMON");
	ck_assert_double_eq_tol(percent_in_hot_function(), expected, 5);
}

TEST(engine_backend_keeps_the_profile_of_a_crash)
{
	assert_status(run(WITHOUT_RIGHTS NODE_HOT_JS "crashes", unprivileged(),
			  env_for("engine")),
		      128 + SIGKILL);
	assert_complete_ticks();
}

TEST(engine_backend_keeps_only_the_marked_part)
{
	assert_status(run("%s" PROFILE
			  "--backend engine --scope-to-mark-measure" NODE_HOT_JS
			  "marks",
			  env_for("engine")),
		      0);
	assert_complete_ticks();
	/* The edges of the part are only as exact as the times of the ticks. */
	assert_same(
		shell("jq '[0, (.report.functions[] | select(.name == \"otherFunction\").total.share)] | add < 0.08' out/j"),
		"true");
}

/* V8 lists the inlined lines of mix.js as if they were lines of main.js. */
TEST(inlined_code_gets_no_line_of_the_wrong_file)
{
	shell("printf '\\n\\n\\n\\n\\n\\nexports.mix = x => (x * 31) %%%% 1000003;' >mix.js;"
	      "printf 'const {mix} = require(\"./mix\");\\nfunction run(x) { for (let i = 0; i < 1e5; i++) x = mix(x + i); }\\n"
	      "for (let i = 0; i < 500; i++) run(i);' >main.js;"
	      "d8-perf --backend builtin --skip-pprof --json j" LOW_RATE
	      "\"$(command -v \"${TEST_NODE:-node}\")\" --sparkplug --no-baseline-batch-compilation main.js");
	assert_same(
		shell("jq '[.report.functions[] | select(.file | values | endswith(\"/main.js\")) | .lines[]] | (map(select(.line > 3).samples) | add // 0) < 0.1 * (map(.samples) | add)' j"),
		"true");
}
