#include "cmd/tracy-capture-run/tracefile.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/path.h"

enum {
	MAGIC_SIZE = 4,
};

/* After the header come blocks, each behind its 32-bit length. */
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

const char *tracefile_fault(const char *path)
{
	int64_t size = path_size(path);
	FILE *file = fopen(path, "re");

	if (!file)
		return errno == ENOENT ? "missing" : "unreadable";

	bool whole = is_whole(file, size);

	fclose(file);
	return !size ? "empty" : !whole ? "cut short" : NULL;
}
