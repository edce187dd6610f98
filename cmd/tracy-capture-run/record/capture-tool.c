#include "cmd/tracy-capture-run/record/capture-tool.h"

#include <elf.h>
#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	MAGIC_SIZE = 4,
};

/*
 * The headers of a .tracy. Blocks follow, each preceded by its 32-bit length.
 */
static const struct header {
	char magic[MAGIC_SIZE];
	int64_t size;
} headers[] = {
	{ "tr\375P", MAGIC_SIZE + 2 }, /* with a codec and a stream count */
	{ "tlZ\4", MAGIC_SIZE },
	{ "tZst", MAGIC_SIZE },
};

static bool blocks_are_whole(FILE *file, int64_t offset, int64_t size)
{
	do {
		uint32_t length;

		if (fseeko(file, offset, SEEK_SET) ||
		    !fread(&length, sizeof length, 1, file))
			return false;
		offset += (int64_t)sizeof length + le32toh(length);
	} while (offset < size);
	return offset == size;
}

static bool is_whole(FILE *file, int64_t size)
{
	char magic[MAGIC_SIZE];
	size_t length = fread(magic, 1, sizeof magic, file);

	for (size_t i = 0; i < LENGTH(headers); i++)
		if (!memcmp(magic, headers[i].magic, length))
			return blocks_are_whole(file, headers[i].size, size);
	return true;
}

const char *capture_file_problem(const char *path)
{
	int64_t size = path_size(path);
	FILE *file = fopen(path, "re");

	if (!file)
		return errno == ENOENT ? "missing" : "unreadable";

	bool whole = is_whole(file, size);

	fclose(file);
	return !size ? "empty" : !whole ? "cut short" : NULL;
}

static bool is_elf(const char *path)
{
	char magic[SELFMAG] = "";
	const int fd = open_plain(path);

	if (fd < 0)
		return false;

	const bool matches =
		read(fd, magic, SELFMAG) > 0 && !memcmp(magic, ELFMAG, SELFMAG);

	close(fd);
	return matches;
}

/*
 * The tool opens its file only to save, and loses the trace if the folder has
 * been deleted by then. So name the file by a descriptor that the tool
 * inherits. A wrapper script may run the tool in a container, and needs an
 * ordinary name.
 */
static bool name_by_descriptor(char file[PATH_MAX], const struct outfile *trace,
			       const char *tool)
{
	snprintf(file, PATH_MAX, "/proc/self/fd/%d", fileno(trace->stream));
	return is_elf(tool) && path_is_same(file, trace->part);
}

int capture_tool_start(struct supervisor *sv, struct child *tool,
		       const char *path, const char *address, uint16_t port,
		       const struct outfile *trace, char file[PATH_MAX])
{
	char port_text[8];
	struct command command = {
		.argv = STRINGS(path, "-o", file, "-f", "-a", address, "-p",
				port_text),
		.tool = true,
		.out = STREAM_TERMINAL,
	};

	snprintf(port_text, sizeof port_text, "%u", port);
	if (name_by_descriptor(file, trace, path))
		command.pass[0] = fileno(trace->stream);
	else if (path_format(file, "%s.capture.part", trace->path))
		return STATUS_FAILURE;
	return child_start(sv, tool, &command);
}

/* The tool exits with 0 even after a failed save, so check the file too. */
int capture_tool_collect(const struct outfile *trace, const struct child *tool,
			 const char *file)
{
	if (child_failed(tool))
		return child_fail(tool, "and saved no trace");

	const char *problem = capture_file_problem(file);

	if (problem) {
		fail("%s ended, but the trace %s is %s; %s", tool->name,
		     trace->path, problem,
		     path_size(trace->part) < 0 ? "its folder was deleted"
						: "is the disk full?");
		child_output_print_tail(&tool->output);
		return STATUS_FAILURE;
	}
	return ends_with(file, ".part") && rename(file, trace->part)
		       ? fail("cannot rename %s: %m", file)
		       : 0;
}
