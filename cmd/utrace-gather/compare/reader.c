#include "cmd/utrace-gather/compare/reader.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	NAMES_MAX = 1000,
};

int source_read(struct source *source, const struct shelved *file,
		struct flaws *flaws)
{
	const struct csv_survey *survey = &source->pairing.survey;
	char path[PATH_MAX];

	progress("reading %s, %s, loop %u", file->workload, file->alias,
		 file->loop);
	if (supervisor_stopping(&source->sv) ||
	    shelf_path(&source->shelf, file, path) ||
	    pairs_read(&source->pairing, path, flaws))
		return STATUS_FAILURE;
	if (!survey->events)
		warning_partial("%s has no events: %s", path,
				csv_explain(survey));
	return 0;
}

static void close_opened(struct opened *opened)
{
	if (opened->file && opened->fd >= 0)
		close(opened->fd);
}

const struct params *source_params(struct source *source, int slot,
				   const struct shelved *file,
				   const struct extent rows[2])
{
	struct opened *opened = &source->opened[slot];
	char path[PATH_MAX];

	if (opened->file != file) {
		close_opened(opened);
		opened->file = file;
		opened->fd = shelf_path(&source->shelf, file, path)
				     ? -1
				     : open_plain(path);
	}
	if (opened->fd >= 0 && params_load(&opened->params, opened->fd, rows))
		return &opened->params;
	fail("cannot read the parameters of %s: %m", file->workload);
	return NULL;
}

static void list_events(struct names *names, const char *path)
{
	struct csv csv;

	if (!csv_open(&csv, path))
		return;
	while (names->texts.count < NAMES_MAX && csv_next(&csv))
		if (!csv.row.runs_on)
			names_add(names, csv.row.name, csv.row.name_size);
	csv_close(&csv);
}

int source_check_events(struct source *source, const char *workload,
			const char *alias)
{
	const struct pairing *p = &source->pairing;
	const struct shelf *shelf = &source->shelf;
	struct names names = { 0 };
	char path[PATH_MAX];

	if (p->saw_start && p->saw_end)
		return 0;
	if (p->saw_start && !*p->end)
		return fail("'%s' has no partner by its name; give --event-end",
			    p->start);
	for (size_t i = 0;
	     i < shelf->files.count && !supervisor_stopping(&source->sv);) {
		const char *name = shelf->files.list[i].workload;
		const struct loops loops = shelf_find(shelf, name, alias);

		if (loops.count && (!workload || !strcmp(name, workload)) &&
		    !shelf_path(shelf, loops.first, path))
			list_events(&names, path);
		i += shelf_find(shelf, name, NULL).count;
	}
	return fail_with_choices(&names, "--event-%s: no event is called '%s'",
				 p->saw_start ? "end" : "start",
				 p->saw_start ? p->end : p->start);
}

const char *source_explain_no_events(const struct source *source)
{
	return source->pairing.drops_outer_frames
		       ? "no such event between its first and last frames"
		       : "no such event";
}

void source_close(struct source *source)
{
	for (size_t i = 0; i < LENGTH(source->opened); i++) {
		close_opened(&source->opened[i]);
		params_free(&source->opened[i].params);
	}
	free(source->pairing.pairs.list);
	shelf_close(&source->shelf);
	supervisor_close(&source->sv);
}
