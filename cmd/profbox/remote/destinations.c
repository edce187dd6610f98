#include "cmd/profbox/remote/destinations.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	NAME_DEPTH_MAX = 8,
};

/* Resolve the links and dots in as much of an absolute path as exists. */
static int resolve(char out[PATH_MAX], const char *path)
{
	char copy[PATH_MAX], joined[PATH_MAX], *state;

	if (path_format(copy, "%s", path))
		return STATUS_FAILURE;
	memcpy(out, "/", sizeof "/");
	for (const char *name = strtok_r(copy, "/", &state); name;
	     name = strtok_r(NULL, "/", &state)) {
		if (!strcmp(name, "."))
			continue;
		if (path_join(joined, out, name))
			return STATUS_FAILURE;
		if (realpath(joined, out))
			continue;
		if (errno != ENOENT || !strcmp(name, ".."))
			return fail("%s: %m", path);
		memcpy(out, joined, sizeof joined);
	}
	return 0;
}

/* A file may be a link, such as /dev/stdout, so only its folder is resolved. */
static int add(struct destinations *outputs, struct destination *output,
	       const char *name)
{
	char path[PATH_MAX], folder[PATH_MAX];
	struct stat st;

	if (*name == '/' ? path_format(path, "%s", name)
			 : path_join(path, outputs->base, name))
		return STATUS_FAILURE;
	if (output->is_folder
		    ? resolve(output->path, path)
		    : resolve(folder, dirname(path)) ||
			      path_join(output->path, folder, path_base(name)))
		return STATUS_FAILURE;
	output->is_special = starts_with(output->path, "/dev/std") ||
			     (!stat(output->path, &st) &&
			      !S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode));
	return array_push(&outputs->all, *output) ? 0 : fail_memory();
}

/* The extension either replaces the file's own or follows it. */
static int add_siblings(struct destinations *outputs, const char *name,
			const char *extension)
{
	const char *dot = strrchr(path_base(name), '.');
	char path[PATH_MAX];

	return path_format(path, "%s%s", name, extension) ||
	       add(outputs, &(struct destination){ 0 }, path) ||
	       (dot && (path_format(path, "%.*s%s", (int)(dot - name), name,
				    extension) ||
			add(outputs, &(struct destination){ 0 }, path)));
}

/* Of an option that is repeated, the last value counts. */
static int add_selector(struct destinations *outputs, struct selector selector)
{
	for (size_t i = 0; i < outputs->selectors.count; i++)
		if (outputs->selectors.list[i].option == selector.option) {
			outputs->selectors.list[i] = selector;
			return 0;
		}
	return array_push(&outputs->selectors, selector) ? 0 : fail_memory();
}

static int take_option(void *context, const struct option *option,
		       const char *const *word, const char *value)
{
	struct destinations *outputs = context;
	struct destination output = { .is_folder = option->output_folder,
				      .word = word,
				      .value = value };

	outputs->last_option = word;
	outputs->no_siblings |= option->no_siblings;
	if (option->selects)
		return add_selector(outputs,
				    (struct selector){ option, value });
	if (option->output_folder)
		return add(outputs, &output, value);
	if (!option->output || !*value || !strcmp(value, "/dev/null"))
		return 0;
	if (means_stdout(value)) {
		outputs->uses_stdout = true;
		return 0;
	}
	if (add(outputs, &output, value))
		return STATUS_FAILURE;
	if (option->sibling && output.is_special)
		return fail_usage(
			"with --on, --%s cannot be a pipe or a device, because a %s file is written beside it",
			option->name, option->sibling);
	return option->sibling ? add_siblings(outputs, value, option->sibling)
			       : 0;
}

int destinations_find(struct destinations *outputs, const struct usage *usage,
		      const char *const *arguments, const char *base)
{
	*outputs =
		(struct destinations){ .base = base, .last_option = arguments };

	const int status =
		options_visit(&usage, arguments, take_option, outputs);
	const char *name = usage->default_output;

	if (status != OPTIONS_PROCEED || !name)
		return status;

	struct destination output = { .is_folder = true,
				      .pattern =
					      strchr(name, '*') ? name : NULL };

	return add(outputs, &output, output.pattern ? "" : name)
		       ? STATUS_FAILURE
		       : OPTIONS_PROCEED;
}

void destinations_free(struct destinations *outputs)
{
	free(outputs->all.list);
	free(outputs->selectors.list);
}

/* Folders that are missing will be created. */
static bool is_writable(const struct destination *output)
{
	char copy[PATH_MAX];
	struct stat st;

	if (!stat(output->path, &st) && !S_ISREG(st.st_mode)) {
		errno = EISDIR;
		return (output->is_folder || !S_ISDIR(st.st_mode)) &&
		       !access(output->path, W_OK);
	}
	errno = ENOTDIR;
	if (output->is_folder && !access(output->path, F_OK))
		return false;
	memcpy(copy, output->path, sizeof copy);
	while (access(dirname(copy), W_OK))
		if (errno != ENOENT)
			return false;
	return true;
}

int destinations_check(const struct destinations *outputs)
{
	for (size_t i = 0; i < outputs->all.count; i++) {
		const struct destination *output = &outputs->all.list[i];

		if (output->word && !is_writable(output))
			return fail("cannot write to %s: %m", output->path);
	}
	return 0;
}

const struct destination *
destinations_named_by(const struct destinations *outputs,
		      const char *const *word)
{
	for (size_t i = 0; i < outputs->all.count; i++)
		if (outputs->all.list[i].word == word)
			return &outputs->all.list[i];
	return NULL;
}

/* A hidden name is refused because the folder may be the user's home. */
static bool is_plain_name(const char *name, bool may_be_hidden)
{
	for (unsigned depth = 0; depth < NAME_DEPTH_MAX; depth++) {
		const size_t length = strcspn(name, "/");
		const size_t dots = strspn(name, ".");

		if (length == dots || length > NAME_MAX ||
		    (dots && !may_be_hidden))
			return false;
		if (!name[length])
			return true;
		name += length + 1;
	}
	return false;
}

static bool is_selected(const struct destinations *outputs, const char *name)
{
	for (size_t i = 0; i < outputs->selectors.count; i++) {
		const struct selector *selector = &outputs->selectors.list[i];

		if (!selector->option->selects(selector->value, name))
			return false;
	}
	return true;
}

const char *destination_name_within(const struct destinations *outputs,
				    const struct destination *output,
				    const char *path)
{
	const size_t length = output->path[1] ? strlen(output->path) : 0;

	if (!output->is_folder || strncmp(path, output->path, length) != 0 ||
	    path[length] != '/')
		return NULL;

	const char *name = path + length + 1;

	if (!is_plain_name(name, outputs->selectors.count) ||
	    (output->pattern && fnmatch(output->pattern, name, 0)) ||
	    !is_selected(outputs, name))
		return NULL;
	return name;
}

/* A file that was named wins over a folder that holds it. */
const struct destination *destinations_match(const struct destinations *outputs,
					     const char *path)
{
	const struct destination *folder = NULL;

	for (size_t i = 0; i < outputs->all.count; i++) {
		const struct destination *output = &outputs->all.list[i];
		const size_t length = strlen(output->path);
		const bool is_sibling = !output->is_folder && !output->word;

		if (is_sibling && outputs->no_siblings)
			continue;
		if (!output->is_folder && starts_with(path, output->path) &&
		    (!path[length] || !strcmp(path + length, ".part")))
			return output;
		if (!folder && destination_name_within(outputs, output, path))
			folder = output;
	}
	return folder;
}
