#include "cmd/profbox/remote/request.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/profbox/remote/tree.h"
#include "lib/base/path.h"

static void put_parent(struct channel *channel, const char *path)
{
	char copy[PATH_MAX];

	snprintf(copy, sizeof copy, "%s", path);
	channel_put_text(channel, FRAME_FOLDER, dirname(copy));
}

/*
 * An empty file stands in for each earlier result, so that the applet chooses
 * the names that it would choose here.
 */
static int put_placeholders(struct channel *channel,
			    const struct destinations *outputs,
			    const struct destination *output)
{
	struct strvec paths = { 0 };

	tree_list(&paths, output->path,
		  outputs->selectors.count ? PLACEHOLDER_DEPTH : 1);
	for (size_t i = 0; i < paths.count; i++) {
		const char *path = paths.list[i];
		struct stat st;

		if (!destination_name_within(outputs, output, path) ||
		    lstat(path, &st))
			continue;
		put_parent(channel, path);
		channel_put_text(channel,
				 S_ISDIR(st.st_mode) ? FRAME_FOLDER
						     : FRAME_PLACEHOLDER,
				 path);
	}

	const int status = strvec_check(&paths);

	strvec_free(&paths);
	return status;
}

static int put_arguments(struct channel *channel,
			 const struct destinations *outputs,
			 const char *const *arguments, const char *root)
{
	char moved[PATH_MAX];

	for (const char *const *word = arguments; *word; word++) {
		const struct destination *output =
			destinations_named_by(outputs, word);

		if (output &&
		    path_format(moved, "%.*s%s%s", (int)(output->value - *word),
				*word, root, output->path))
			return STATUS_FAILURE;
		channel_put_text(channel, FRAME_ARGUMENT,
				 output ? moved : *word);
	}
	return 0;
}

static void put_variable(struct channel *channel, const char *name)
{
	char text[NAME_MAX];

	if (getenv(name)) {
		snprintf(text, sizeof text, "%s=%s", name, getenv(name));
		channel_put_text(channel, FRAME_VARIABLE, text);
	}
}

static bool are_streams_merged(void)
{
	struct stat out, err;

	return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
	       out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

static void put_start(struct channel *channel)
{
	const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
	struct streams streams = { .is_merged = are_streams_merged() };
	struct winsize size;

	if (terminal >= 0 && !ioctl(terminal, TIOCGWINSZ, &size)) {
		streams.has_terminal = true;
		streams.rows = size.ws_row;
		streams.columns = size.ws_col;
		for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
			streams.is_terminal[fd] = (uint8_t)isatty(fd);
		put_variable(channel, "TERM");
		put_variable(channel, "NO_COLOR");
	}
	close(terminal);
	channel_put(channel, FRAME_START, &streams, sizeof streams);
}

int request_put(struct channel *channel, const struct destinations *outputs,
		const char *const *arguments, const char *root,
		const char *folder)
{
	channel_put_text(channel, FRAME_FOLDER, outputs->base);
	for (size_t i = 0; i < outputs->all.count; i++) {
		const struct destination *output = &outputs->all.list[i];

		if (!output->is_folder)
			put_parent(channel, output->path);
		else if (put_placeholders(channel, outputs, output))
			return STATUS_FAILURE;
	}
	channel_put_text(channel, FRAME_ARGUMENT, outputs->base);
	channel_put_text(channel, FRAME_ARGUMENT, folder ? folder : "");
	if (put_arguments(channel, outputs, arguments, root))
		return STATUS_FAILURE;
	put_start(channel);
	return 0;
}
