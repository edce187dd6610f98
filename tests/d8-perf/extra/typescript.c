/* A TypeScript service, built by the real tsc and esbuild, and run by npm
 * start. */
#include "tests/support/test.h"

#define TSC                                                                    \
	"node $CACHE/typescript/lib/tsc.js --strict --target es2022 --module commonjs --outDir dist src/server.ts "
#define ESBUILD                                                                \
	"esbuild --log-level=error --bundle --platform=node --outdir=dist src/server.ts "

const char *suite_prepare(void)
{
	char tsc[4096];

	setenv("CACHE", suite_cache(), 1);
	snprintf(tsc, sizeof tsc, "%s/typescript/lib/tsc.js", suite_cache());
	return access(tsc, R_OK) ? "tsc is missing; run make fetch"
				 : suite_need_perf();
}

static const struct {
	const char *name, *build, *backend;
} builds[] = {
	{ "tsc", TSC "--sourceMap", "builtin" },
	{ "tsc, engine", TSC "--sourceMap", "engine" },
	{ "esbuild", ESBUILD "--sourcemap=inline", "perf" },
	{ "esbuild, minified", ESBUILD "--sourcemap --minify --charset=utf8",
	  "builtin" },
	{ "tsc, by V8's profiler", TSC "--inlineSourceMap", "engine" },
	{ "esbuild, by V8's profiler", ESBUILD "--sourcemap --minify",
	  "engine" },
};

/* V8 may inline countOrders, so look for the hottest line in any function. */
static void assert_original_source(const char *json, const char *page)
{
	assert_same(
		shell("jq -r '[.report.functions[] | select(.file | values | test(\"/app/\")) | {file} + .lines[]] | "
		      "max_by(.samples) | \"\\(.file | sub(\".*/app/\"; \"\")):\\(.line)\"' %s",
		      json),
		"src/orders.ts:14");
	assert_same(
		shell("jq -r '.report.functions[] | select(.name == \"countOrders\") | \"\\(.file[-9:]):\\(.line)\"' %s",
		      json),
		"orders.ts:10");
	assert_has(shell("jq -r '.report.blocked[].function.file' %s", json),
		   "/src/orders.ts");
	shell("grep -q 'orders: Order.. = JSON.parse(stored); // the slow line' %s",
	      page);
}

TEST_ROWS(service_shows_its_typescript_here_and_elsewhere, builds)
{
	shell("cp -r $TESTS/workloads/service app; cd app; %s;"
	      "echo '{\"scripts\": {\"start\": \"node dist/server.js\"}}' >package.json",
	      builds[row].build);

	const struct run *r = run(
		"env -C app HOME=$PWD npm_config_update_notifier=false d8-perf --skip-pprof --no-inject "
		"--perf-data-dir ../out --json ../j --backend %s %s npm start",
		builds[row].backend,
		strcmp(builds[row].backend, "engine") ? LOW_RATE : "");

	assert_status(r, 0);
	assert_has(r->err, "src/orders.ts:14\n");
	assert_lacks(r->err, "source map");
	assert_original_source("j", "out/*.html");

	shell("rm -r app; mv out moved; d8-perf --report moved --json later --html later.html");
	assert_original_source("later", "later.html");
	assert_has(shell("d8-perf --report moved --no-source-maps"), ".js:");
}
