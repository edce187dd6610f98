#include "cmd/utrace-gather/compare/reader.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	NAMES_MAX = 1000,
};

int reader_read(struct reader *reader, const struct csv_file *file,
		struct defects *defects)
{
	const struct csv_stats *stats = &reader->pairing.stats;
	char path[PATH_MAX];

	progress("reading %s, %s, loop %u", file->workload, file->alias,
		 file->loop);
	if (supervisor_stopping(reader->sv) ||
	    result_dir_path(&reader->dir, file, path) ||
	    pairs_read(&reader->pairing, path, defects))
		return STATUS_FAILURE;
	if (!stats->events)
		warning_partial("%s has no events: %s", path,
				csv_explain(stats));
	return 0;
}

static void close_file(struct open_file *slot_file)
{
	if (slot_file->file && slot_file->fd >= 0)
		close(slot_file->fd);
}

const struct params *reader_params(struct reader *reader, int slot,
				   const struct csv_file *file,
				   const struct extent rows[2])
{
	struct open_file *slot_file = &reader->open_files[slot];
	char path[PATH_MAX];

	if (slot_file->file != file) {
		close_file(slot_file);
		slot_file->file = file;
		slot_file->fd = result_dir_path(&reader->dir, file, path)
					? -1
					: open_plain(path);
	}
	if (slot_file->fd >= 0 &&
	    params_load(&slot_file->params, slot_file->fd, rows))
		return &slot_file->params;
	fail("cannot read the parameters of %s: %m", file->workload);
	return NULL;
}

static void list_events(struct names *names, const char *path)
{
	struct csv csv;

	if (!csv_open(&csv, path))
		return;
	while (names->texts.count < NAMES_MAX && csv_next(&csv))
		if (!csv.row.is_continued)
			names_add(names, csv.row.name, csv.row.name_size);
	csv_close(&csv);
}

int reader_check_events(struct reader *reader, const char *workload,
			const char *alias)
{
	const struct pairing *p = &reader->pairing;
	const struct result_dir *dir = &reader->dir;
	struct names names = { 0 };
	char path[PATH_MAX];

	if (p->saw_start && p->saw_end)
		return 0;
	if (p->saw_start && !*p->end)
		return fail(
			"cannot tell the end event of '%s' from its name; give --event-end",
			p->start);
	for (size_t i = 0;
	     i < dir->files.count && !supervisor_stopping(reader->sv);) {
		const char *name = dir->files.list[i].workload;
		const struct loops loops = result_dir_find(dir, name, alias);

		if (loops.count && (!workload || !strcmp(name, workload)) &&
		    !result_dir_path(dir, loops.first, path))
			list_events(&names, path);
		i += result_dir_find(dir, name, NULL).count;
	}
	return fail_with_choices(&names, "--event-%s: no event is called '%s'",
				 p->saw_start ? "end" : "start",
				 p->saw_start ? p->end : p->start);
}

const char *reader_explain_no_events(const struct reader *reader)
{
	return reader->pairing.loops_merged
		       ? "no such event between its first and last frames"
		       : "no such event";
}

void reader_close(struct reader *reader)
{
	for (size_t i = 0; i < LENGTH(reader->open_files); i++) {
		close_file(&reader->open_files[i]);
		params_free(&reader->open_files[i].params);
	}
	free(reader->pairing.pairs.list);
	result_dir_close(&reader->dir);
}
