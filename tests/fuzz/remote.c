/* What profbox --on does with the replies and frames of a hostile target. */
#include <stdlib.h>
#include <string.h>

#include "cmd/profbox/remote/download.h"
#include "cmd/profbox/remote/tree.h"
#include "cmd/utrace-gather/loopset.h"
#include "lib/base/path.h"
#include "tests/fuzz/fuzz.h"

#define PARENT "received"

static const struct option options[] = {
	{ "file", "FILE", "", .type = OPTION_WORD, .output = true,
	  .sibling = ".rec" },
	{ "folder", "DIR", "", .type = OPTION_WORD, .output_folder = true },
	{ "alias", "NAME", "", .type = OPTION_WORD,
	  .selects = loopset_has_name },
	{ 0 },
};

static const struct usage usage = { .options = options,
				    .default_output = "made-*" };

/* The input has '@' for the user's folder, which it cannot know. */
static int take(struct download *download, struct frame frame, const char *base)
{
	char path[PATH_MAX];

	if (*frame_text(&frame) == '@' &&
	    !path_format(path, "%s%s", base, frame.bytes + 1))
		frame = (struct frame){ frame.type, (uint32_t)strlen(path) + 1,
					path };
	return download_take(download, &frame);
}

static void take_all(struct channel *channel,
		     const struct destinations *outputs)
{
	struct download download;
	struct frame frame;
	int status = download_open(&download, outputs, "run", INT64_MAX);

	while (!status && channel_take(channel, &frame))
		status = take(&download, frame, outputs->base);
	if (!status)
		download_commit(&download);
	download_close(&download);
}

/* The parent of the user's folder is listed too, for a name with "..". */
static void check_nothing_else_was_written(const char *base)
{
	struct strvec paths = { 0 };

	tree_list(&paths, PARENT, 1);
	if (paths.count != 1)
		abort();
	tree_list(&paths, base, 1);
	for (size_t i = 1; i < paths.count; i++) {
		const char *name = path_base(paths.list[i]);

		if (strncmp(name, "a.", 2) != 0 &&
		    strncmp(name, "made-", 5) != 0 && strcmp(name, "out") != 0)
			abort();
	}
	strvec_free(&paths);
}

void fuzz_remote_frames(const struct input *in)
{
	struct channel channel = { .received = { in->text, in->size,
						 in->size } };
	const char *greeting = channel_take_reply(&channel);
	char base[PATH_MAX];
	struct destinations outputs;

	if (!greeting || folder_make(base, PARENT "/user"))
		return;
	if (destinations_find(
		    &outputs, &usage,
		    STRINGS("--file=a.json", "--folder=out",
			    strcmp(greeting, "alias") ? NULL : "--alias=a"),
		    base) == OPTIONS_PROCEED)
		take_all(&channel, &outputs);
	check_nothing_else_was_written(base);
	tree_remove(PARENT);
	destinations_free(&outputs);
}
