#include "cmd/d8-perf/v8/launch.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define BLANKS " \t\r"

enum {
	SHEBANG_SIZE = 256, /* as much of the first line as the kernel reads */
};

static bool has_script_extension(const char *name)
{
	static const char *const extensions[] = { ".js", ".mjs", ".cjs",
						  ".ts" };

	for (size_t i = 0; i < LENGTH(extensions); i++)
		if (ends_with(name, extensions[i]))
			return true;
	return false;
}

static int fail_without_engine(const char *script, int error)
{
	fail("cannot run %s: %s; name its engine too, as in: d8-perf node %s",
	     script, strerror(error), script);
	return STATUS_CANNOT_RUN;
}

/* Read the file's first line, and return whether it starts with "#!". */
static bool read_shebang(char line[SHEBANG_SIZE], const char *path)
{
	const int fd = open_plain(path);

	if (fd < 0)
		return false;

	const ssize_t length = read(fd, line, SHEBANG_SIZE - 1);

	close(fd);
	line[length > 0 ? length : 0] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return starts_with(line, "#!");
}

static bool is_engine_name(const char *name)
{
	return !strcmp(name, "node") || !strcmp(name, "nodejs") ||
	       !strcmp(name, "d8");
}

/*
 * Whether a script is named as an engine, has the word d8 near its start, or
 * hands its arguments straight to node.
 */
static bool may_wrap_engine(const char *path)
{
	char text[4096] = " ";

	file_read(path, text + 1, sizeof text - 1);
	for (const char *at = text; (at = strstr(at + 1, "d8"));)
		if (strchr(" \t\n/=\"'", at[-1]) && strchr(" \t\n\"'", at[2]))
			return true;
	return strstr(text, "node \"$@\"") || is_engine_name(path_base(path)) ||
	       starts_with(path_base(path), "d8");
}

/*
 * Returns the engine that a "#!" line names, or NULL. The engine's arguments on
 * that line are added to args.
 */
static const char *parse_shebang(char *line, struct strvec *args)
{
	char *rest;
	const char *engine = strtok_r(line + strlen("#!"), BLANKS, &rest);

	while (engine &&
	       (!strcmp(path_base(engine), "env") || !strcmp(engine, "-S")))
		engine = strtok_r(NULL, BLANKS, &rest);
	if (!engine || !is_engine_name(path_base(engine)))
		return NULL;
	for (const char *word; (word = strtok_r(NULL, BLANKS, &rest));)
		strvec_add(args, "%s", word);
	return engine;
}

int launch_resolve(struct launch *launch, const char *const *command)
{
	const char *name = command[0];
	char found[PATH_MAX], line[SHEBANG_SIZE];

	*launch = (struct launch){ 0 };
	if (!program_find_here_first(found, name))
		return errno == EACCES && has_script_extension(name)
			       ? fail_without_engine(name, EACCES)
			       : program_fail(name);
	if (path_absolute(launch->program, found))
		return STATUS_FAILURE;

	const bool has_shebang = read_shebang(line, found);
	const char *engine =
		has_shebang ? parse_shebang(line, &launch->args) : NULL;

	if (!has_shebang && has_script_extension(name))
		return fail_without_engine(name, ENOEXEC);
	launch->is_script = has_shebang && !engine;
	launch->may_be_probed = !launch->is_script || may_wrap_engine(found);
	if (engine) {
		strvec_add(&launch->args, "%s", launch->program);
		if (!program_find(found, engine, NULL))
			return program_fail(engine);
		if (path_absolute(launch->program, found))
			return STATUS_FAILURE;
	}
	strvec_add_all(&launch->args, command + 1);
	return strvec_check(&launch->args);
}

void launch_free(struct launch *launch)
{
	strvec_free(&launch->args);
}
