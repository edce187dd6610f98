/* The applet table, and what profbox does under its own name. */
#include <string.h>

#include "cmd/profbox/applets.h"
#include "cmd/profbox/completion.h"
#include "cmd/profbox/doctor.h"
#include "cmd/profbox/install.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

/* The Makefile defines WITHOUT_name for each applet that APPLETS leaves out. */
const struct applet applets[] = {
#ifndef WITHOUT_d8_perf
	{ &d8_perf_usage, d8_perf_main, d8_perf_needs },
#endif
#ifndef WITHOUT_gil_trace
	{ &gil_trace_usage, gil_trace_main, gil_trace_needs },
#endif
#ifndef WITHOUT_tp_bench
	{ &tp_bench_usage, tp_bench_main, tp_bench_needs },
#endif
#ifndef WITHOUT_tracy_capture_run
	{ &tracy_capture_run_usage, tracy_capture_run_main,
	  tracy_capture_run_needs },
#endif
#ifndef WITHOUT_utrace_gather
	{ &utrace_gather_usage, utrace_gather_main, utrace_gather_needs },
#endif
	{ 0 },
};

struct settings {
	const char *install, *completion, *json;
	bool list, doctor;
};

#define SET(field) STORE(struct settings, field)

static const struct option options[] = {
	{ "list", NULL, "print the applets' names", SET(list) },
	{ "install", "DIR", "make a link in DIR for each applet",
	  SET(install) },
	{ "doctor", NULL, "check what works here, and say how to fix the rest",
	  SET(doctor) },
	{ "json", "FILE", "with --doctor, also write JSON (- for stdout)",
	  SET(json) },
	{ "completion", "bash|zsh", "print the shell's completion script",
	  SET(completion) },
	{ 0 },
};

static const struct usage *subcommands[LENGTH(applets)];

static const struct usage usage = {
	.name = "profbox",
	.operands = "APPLET [ARGUMENT...] | OPTION",
	.summary = "Run a workload under a profiler and bring back the result.",
#ifndef WITHOUT_d8_perf
	.example = "profbox d8-perf node app.js",
#else
	.example = "profbox --doctor",
#endif
	.options = options,
	.subcommands = subcommands,
	.takes_command = true,
};

static const struct applet *find_applet(const char *name)
{
	for (const struct applet *applet = applets; applet->usage; applet++)
		if (!strcmp(applet->usage->name, name))
			return applet;
	return NULL;
}

static int run_applet(const struct applet *applet, const char **argv)
{
	message_set_applet(applet->usage->name);
	return applet->main(argv);
}

static int list_applets(void)
{
	for (const struct applet *applet = applets; applet->usage; applet++)
		puts(applet->usage->name);
	return 0;
}

static int print_completion(const char *shell)
{
	if (!strcmp(shell, "bash"))
		completion_print_bash(&usage);
	else
		completion_print_zsh(&usage);
	return 0;
}

static int profbox_main(const char **argv)
{
	struct settings settings = { 0 };

	for (size_t i = 0; i < LENGTH(applets); i++)
		subcommands[i] = applets[i].usage;

	int status = options_parse(&usage, argv, &settings);

	if (status != OPTIONS_PROCEED)
		return status;
	if (!!argv[0] + !!settings.install + !!settings.completion +
		    settings.list + settings.doctor !=
	    1)
		return fail_usage(
			"give one applet or one option; see profbox --help");
	if (settings.json && !settings.doctor)
		return fail_usage(
			"here --json goes with --doctor; an applet's own comes after its name");
	if (settings.doctor)
		return doctor_examine(settings.json);
	if (settings.completion)
		return print_completion(settings.completion);
	if (settings.install)
		return install_links(settings.install);
	if (settings.list)
		return list_applets();

	const struct applet *applet = find_applet(argv[0]);

	if (!applet)
		return fail_usage("no applet is called %s; see profbox --list",
				  argv[0]);
	return run_applet(applet, argv);
}

int main(int argc, char **argv)
{
	/* So that a line goes out in one write, between those of children. */
	static char stderr_buffer[BUFSIZ];

	setvbuf(stderr, stderr_buffer, _IOLBF, sizeof stderr_buffer);
	if (argc < 1)
		return STATUS_USAGE;

	const struct applet *applet = find_applet(path_base(argv[0]));
	const char **words = (const char **)argv;

	return outcome_exit(applet ? run_applet(applet, words)
				   : profbox_main(words));
}
