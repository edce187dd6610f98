#include "cmd/d8-perf/read/process-names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	FILE_SIZE_MAX = 16 << 20,
};

void process_names_read(struct process_names *names, const char *stem)
{
	char path[PATH_MAX], *rest;
	size_t size;

	if (path_format(path, "%s" PROCESSES_EXTENSION, stem))
		return;
	names->text = file_read_all(open_plain(path), FILE_SIZE_MAX, &size);
	if (!names->text) {
		if (errno != ENOENT)
			warning("cannot read %s: %m; the processes are shown without their scripts",
				path);
		return;
	}
	for (const char *line =
		     strtok_r(skip_byte_order_mark(names->text), "\r\n", &rest);
	     line; line = strtok_r(NULL, "\r\n", &rest)) {
		uint64_t pid;

		if (scan_number(&line, INT32_MAX, &pid) && *line++ == ' ' &&
		    array_push(&names->pids, (uint32_t)pid))
			hash_set(&names->offsets, pid,
				 (uint32_t)(line - names->text));
	}
}

const char *process_names_get(const struct process_names *names, uint32_t pid,
			      const char *otherwise)
{
	const uint32_t offset = hash_get(&names->offsets, pid);

	return offset ? names->text + offset : otherwise;
}

void process_names_free(struct process_names *names)
{
	free(names->text);
	free(names->pids.list);
	hash_free(&names->offsets);
}
