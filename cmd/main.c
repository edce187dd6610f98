/* The applet table, and what profbox does under its own name. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/profbox/applets.h"
#include "cmd/profbox/completion.h"
#include "cmd/profbox/doctor.h"
#include "cmd/profbox/install.h"
#include "cmd/profbox/on.h"
#include "cmd/profbox/remote/agent.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/staging.h"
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
	struct remote_settings remote;
};

#define SET(field) STORE(struct settings, field)

static const struct option options[] = {
	{ "on", "TARGET",
	  "ssh:HOST, adb, docker:NAME, podman:NAME, kubectl:POD",
	  SET(remote.targets) },
	{ "chdir", "DIR", "with --on, run in this folder of the target",
	  SET(remote.chdir) },
	{ "into", "DIR", "with --on, put the results here (default .)",
	  SET(remote.into) },
	{ "remote-dir", "DIR", "with --on, where profbox keeps its files there",
	  SET(remote.remote_dir) },
	{ "fetch", "RUN", "with --on, get the results of a lost connection",
	  SET(remote.fetch) },
	{ "list", NULL, "print the applets' names", SET(list) },
	{ "install", "DIR", "make a link in DIR for each applet",
	  SET(install) },
	{ "doctor", NULL, "check what works here, and say how to fix the rest",
	  SET(doctor) },
	{ "json", "FILE", "with --doctor, also write JSON (- for stdout)",
	  SET(json), .output = true },
	{ "completion", "bash|zsh", "print the shell's completion script",
	  SET(completion) },
	{ 0 },
};

static const struct usage *subcommands[LENGTH(applets)];

static const struct usage usage = {
	.name = "profbox",
	.operands = "[--on TARGET] APPLET [ARGUMENT...] | OPTION",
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

static int check_settings(const struct settings *settings, const char *applet)
{
	const struct remote_settings *remote = &settings->remote;

	if (!!applet + !!settings->install + !!settings->completion +
		    settings->list + settings->doctor !=
	    1)
		return fail_usage(
			"give one applet or one option; see profbox --help");
	if (settings->json && !settings->doctor)
		return fail_usage(
			"here --json goes with --doctor; an applet's own comes after its name");
	if (applet && !find_applet(applet))
		return fail_usage("no applet is called %s; see profbox --list",
				  applet);
	if (remote->targets.count && !applet && !settings->doctor)
		return fail_usage("--on goes with an applet or with --doctor");
	if (!remote->targets.count && (remote->chdir || remote->into ||
				       remote->remote_dir || remote->fetch))
		return fail_usage(
			"--chdir, --into, --remote-dir and --fetch need --on");
	return 0;
}

static int run(const struct settings *settings, const char **argv)
{
	const char *const doctor[] = { "--doctor",
				       settings->json ? "--json" : NULL,
				       settings->json, NULL };

	if (check_settings(settings, argv[0]))
		return STATUS_USAGE;
	if (settings->remote.targets.count)
		return on_run(&settings->remote, &usage,
			      settings->doctor ? doctor : argv);
	if (settings->doctor)
		return doctor_examine(settings->json);
	if (settings->completion)
		return print_completion(settings->completion);
	if (settings->install)
		return install_links(settings->install);
	if (settings->list)
		return list_applets();
	return run_applet(find_applet(argv[0]), argv);
}

static int profbox_main(const char **argv)
{
	struct settings settings = { 0 };

	for (size_t i = 0; i < LENGTH(applets); i++)
		subcommands[i] = applets[i].usage;

	int status = options_parse(&usage, argv, &settings);

	if (status == OPTIONS_PROCEED)
		status = run(&settings, argv);
	strvec_free(&settings.remote.targets);
	return status;
}

/*
 * How the agent of --on runs a command line. The words are the staging folder,
 * the user's folder, the folder to run in or "", and then profbox's arguments.
 */
static int staged_main(const char **words)
{
	const char *folder = words[2];
	char here[PATH_MAX];

	staging_set(words[0], words[1]);
	if (*folder && (chdir(folder) || !getcwd(here, sizeof here) ||
			setenv("PWD", here, true)))
		return fail("cannot run in %s on the target: %m", folder);
	return profbox_main(words + 2);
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

	if (!applet && argc == 3 && !strcmp(words[1], "--agent"))
		return agent_main(words[0], words[2]);
	if (!applet && argc > 5 && !strcmp(words[1], "--staged"))
		return outcome_exit(staged_main(words + 2));
	return outcome_exit(applet ? run_applet(applet, words)
				   : profbox_main(words));
}
