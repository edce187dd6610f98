#include "cmd/d8-perf/v8/engine.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/v8/jitdump.h"
#include "lib/base/message.h"
#include "lib/base/outfile.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* Seconds for the program to print its version or its flags. */
#define PROBE_TIMEOUT 20

static const char scope_script[] = {
#include "cmd/d8-perf/v8/scope.js.inc"
};

static void read_version(struct engine *engine, const char *line)
{
	engine->is_node |= line[0] == 'v' && isdigit((uint8_t)line[1]);
}

/* Whether the text starts with this flag. V8 takes "_" for "-" in its flags. */
static bool is_flag(const char *text, const char *flag)
{
	for (; *flag; text++, flag++)
		if (*text != *flag && (*text != '_' || *flag != '-'))
			return false;
	return !*text || *text == ' ';
}

/* d8 only warns about an unknown flag, so read its list of flags. */
static void read_help(struct engine *engine, const char *line)
{
	line += strspn(line, " ");
	engine->has_dump |= is_flag(line, "--perf-prof");
	engine->has_dump_path |= is_flag(line, "--perf-prof-path");
	engine->has_map |= is_flag(line, "--perf-basic-prof");
	engine->has_map_path |= is_flag(line, "--perf-basic-prof-path");
	engine->has_logfile |= is_flag(line, "--logfile");
}

static int run_probe(struct engine *engine, struct supervisor *sv,
		     const char *flag,
		     void (*read_line)(struct engine *, const char *))
{
	const struct command command = {
		.argv = STRINGS(engine->launch.program, flag),
		/*
		 * Unset NODE_OPTIONS, whose flags could make even --version
		 * write V8's files.
		 */
		.env = STRINGS("NODE_OPTIONS"),
		.tool = true,
		.timeout = PROBE_TIMEOUT,
	};
	struct child child;
	const int status = child_start(sv, &child, &command);

	if (status)
		return status;
	for (const char *line; (line = child_next_line(sv, &child, false));)
		read_line(engine, line);
	if (child.timed_out)
		return fail("%s does not answer to %s; is it d8 or node?",
			    engine->launch.program, flag);
	return !!sv->stop_signal;
}

int engine_probe(struct engine *engine, struct supervisor *sv,
		 const char *const *command, bool must_be_engine)
{
	*engine = (struct engine){ 0 };

	int status = launch_resolve(&engine->launch, command);

	if (status || !(must_be_engine || engine->launch.may_be_probed))
		return status;
	status = run_probe(engine, sv, "--version", read_version);
	if (!status)
		status = run_probe(engine, sv,
				   engine->is_node ? "--v8-options" : "--help",
				   read_help);
	return status;
}

void engine_free(struct engine *engine)
{
	launch_free(&engine->launch);
}

const char *engine_name(const struct engine *engine)
{
	return !engine->has_dump ? NULL : engine->is_node ? "node" : "d8";
}

/* If the user turns V8's log on, do not redirect it. */
static bool wants_log(const char *const *args)
{
	for (; args && *args && **args == '-'; args++)
		if (!strcmp(*args, "--prof") || starts_with(*args, "--log"))
			return true;
	return false;
}

/* V8 expands %p and %t in a log's name. Only those in the suffix are meant. */
static void add_logfile(struct strvec *flags, const char *path,
			const char *suffix)
{
	char pattern[2 * PATH_MAX], *end = pattern;

	for (const char *c = path; *c; *end++ = *c++)
		if (*c == '%')
			*end++ = '%';
	*end = '\0';
	strvec_add(flags, "--logfile=%s%s", pattern, suffix);
}

/*
 * --perf-prof makes V8 open a log. If the log's path is /dev/null, V8 writes it
 * to stdout, so use a scratch file.
 */
static int divert_log(struct engine_command *command, const char *stem)
{
	if (path_format(command->log, "%s.v8.log", stem))
		return STATUS_FAILURE;
	add_logfile(&command->argv, command->log, "");
	strvec_add(&command->argv, "--no-logfile-per-isolate");
	return 0;
}

/*
 * V8 puts "isolate-ADDRESS-PID-" before the name. %t is the date in
 * milliseconds, from which the log's times count.
 */
static void add_tick_flags(struct strvec *flags,
			   const struct engine_request *request)
{
	strvec_add(flags, "--prof");
	strvec_add(flags, "--prof-sampling-interval=%u",
		   request->tick_interval_us);
	strvec_add(flags, "--logfile-per-isolate");
	add_logfile(flags, request->dump_folder, "/%t.log");
}

static void add_naming_flags(struct engine_command *command,
			     const struct engine *engine,
			     const struct engine_request *request)
{
	struct strvec *argv = &command->argv;

	/*
	 * Always join a value with "=": node would run a separate word as its
	 * script.
	 */
	strvec_add(argv, "--perf-prof");
	if (engine->has_dump_path)
		strvec_add(argv, "--perf-prof-path=%s", request->dump_folder);
	command->dumps_to_cwd = !engine->has_dump_path;
	if (!request->settings->no_interpreted_frames)
		strvec_add(argv, "--interpreted-frames-native-stack");
	if (request->settings->annotate_wasm)
		strvec_add(argv, "--perf-prof-annotate-wasm");

	command->has_map_path = engine->has_map_path;
	/*
	 * Unlike the jitdump, the perf map is complete after a fatal signal. V8
	 * aborts if it cannot create the map.
	 */
	if (engine->has_map_path) {
		strvec_add(argv, "--perf-basic-prof");
		strvec_add(argv, "--perf-basic-prof-path=%s",
			   request->dump_folder);
	} else if (engine->has_map && !access(PERF_MAP_FOLDER, W_OK)) {
		strvec_add(argv, "--perf-basic-prof");
	}
}

static int write_scope_script(const char *path,
			      const struct engine_request *request)
{
	struct outfile file;
	struct stat st;

	if (fstat(request->command_fd, &st))
		return fail("cannot inspect the control pipe: %m");
	if (outfile_create(&file, path))
		return STATUS_FAILURE;
	fwrite(scope_script, 1, sizeof scope_script, file.stream);
	fprintf(file.stream, "\nscope(%d, %d, %jun);\n", request->command_fd,
		request->ack_fd, (uintmax_t)st.st_ino);
	return outfile_commit(&file);
}

static int add_scope_flags(struct engine_command *command,
			   const struct engine *engine,
			   const struct engine_request *request)
{
	if (engine->is_node) {
		if (path_format(command->script, "%s.scope.cjs", request->stem))
			return STATUS_FAILURE;
		strvec_add(&command->argv, "--require=%s", command->script);
		return write_scope_script(command->script, request);
	}
	strvec_add(&command->argv, "--perf-ctl-fd=%d", request->command_fd);
	strvec_add(&command->argv, "--perf-ack-fd=%d", request->ack_fd);
	strvec_add(&command->argv, "--scope-linux-perf-to-mark-measure");
	return 0;
}

/* With this flag, V8 also leaves code out of the jitdump. */
#define ONLY_FUNCTIONS "--perf-basic-prof-only-functions"

static bool limits_dump(const struct engine *engine)
{
	const struct strvec *args = &engine->launch.args;
	const char *options = engine->is_node ? getenv("NODE_OPTIONS") : NULL;

	for (size_t i = 0; i < args->count; i++)
		if (is_flag(args->list[i], ONLY_FUNCTIONS))
			return true;
	for (; options && *options; options++)
		if (is_flag(options, ONLY_FUNCTIONS))
			return true;
	return false;
}

static int add_flags(struct engine_command *command,
		     const struct engine *engine,
		     const struct engine_request *request)
{
	if (request->tick_interval_us) {
		add_tick_flags(&command->argv, request);
	} else {
		if (limits_dump(engine))
			warning_partial(
				ONLY_FUNCTIONS
				" keeps V8 from naming some of its code, so functions can be missing; leave that flag out");
		add_naming_flags(command, engine, request);
		if (engine->has_logfile &&
		    !wants_log(engine->launch.args.list) &&
		    divert_log(command, request->stem))
			return STATUS_FAILURE;
	}
	return request->is_scoped && add_scope_flags(command, engine, request);
}

/*
 * Add the flags that name the code of any release of node, and write those that
 * NODE_OPTIONS takes into options. With these in NODE_OPTIONS, V8 opens a log
 * in the current folder, and writes that log to stdout if it cannot.
 */
static void add_child_naming_flags(struct strvec *flags, char *options,
				   const struct engine_settings *settings)
{
	const bool has_tmp = !access(PERF_MAP_FOLDER, W_OK);

	strvec_add(flags, "--perf-prof");
	if (!settings->no_interpreted_frames)
		strvec_add(flags, "--interpreted-frames-native-stack");
	if (has_tmp)
		strvec_add(flags, "--perf-basic-prof");
	for (size_t i = 0; i < flags->count && !access(".", W_OK); i++)
		options = stpcpy(stpcpy(options, flags->list[i]), " ");
	if (settings->annotate_wasm)
		strvec_add(flags, "--perf-prof-annotate-wasm");
	/* "+" is a file in /tmp that has no name. */
	if (has_tmp)
		strvec_add_all(flags, STRINGS("--logfile=+",
					      "--no-logfile-per-isolate"));
}

/* Under its permission model, node refuses to load a file of ours. */
static bool has_permission_model(const struct engine *engine)
{
	const char *const *args = engine->launch.args.list;
	const char *options = getenv("NODE_OPTIONS");

	for (; engine->is_node && args && *args; args++)
		if (**args == '-' && ends_with(*args, "-permission"))
			return true;
	return options && strstr(options, "-permission");
}

static int reach_children(struct engine_command *command,
			  const struct engine_request *request)
{
	struct strvec flags = { 0 };
	char options[128] = "";

	if (request->tick_interval_us)
		add_tick_flags(&flags, request);
	else
		add_child_naming_flags(&flags, options, request->settings);

	const int status =
		strvec_check(&flags) ||
		preload_create(&command->preload,
			       &(struct preload_request){
				       request->stem, request->dump_folder,
				       flags.list, options,
				       request->tick_interval_us });

	strvec_free(&flags);
	return status;
}

int engine_build_command(struct engine_command *command,
			 const struct engine *engine,
			 const struct engine_request *request)
{
	const struct launch *launch = &engine->launch;
	const bool is_d8 = engine->has_dump && !engine->is_node;

	*command = (struct engine_command){ 0 };
	if (request->is_scoped && !engine->has_dump)
		return fail(
			"--scope-to-mark-measure needs d8 or node, and %s is neither",
			path_base(launch->program));
	strvec_add(&command->argv, "%s", launch->program);
	if (engine->has_dump && add_flags(command, engine, request))
		return STATUS_FAILURE;
	strvec_add_all(&command->argv, launch->args.list);
	return strvec_check(&command->argv) ||
	       (request->follows_children && !is_d8 &&
		!has_permission_model(engine) &&
		reach_children(command, request));
}

void engine_command_free(struct engine_command *command)
{
	strvec_free(&command->argv);
	preload_remove(&command->preload);
	if (command->log[0])
		unlink(command->log);
	if (command->script[0])
		unlink(command->script);
}
