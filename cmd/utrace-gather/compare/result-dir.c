#include "cmd/utrace-gather/compare/result-dir.h"

#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/utrace-gather/loopset.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	CHOICES_SIZE = 8192,
};

static const char *keep(struct shelf *shelf, const char *text, size_t size)
{
	return names_get(&shelf->names, names_add(&shelf->names, text, size));
}

static bool note_file(struct shelf *shelf, const char *workload,
		      const char *name)
{
	const char *mark = strrchr(name, '_'), *rest = mark ? mark + 1 : "";
	const size_t length = strlen("trace_") + strlen(workload) + 1;
	uint64_t loop;

	if (!mark || mark <= name + length || !starts_with(name, "trace_") ||
	    !starts_with(name + strlen("trace_"), workload) ||
	    name[length - 1] != '_' || !scan_number(&rest, UINT32_MAX, &loop) ||
	    strcmp(rest, ".csv") != 0 || (mark[1] == '0' && rest > mark + 2))
		return true;
	return array_push(
		       &shelf->files,
		       (struct shelved){ keep(shelf, workload, SIZE_MAX),
					 keep(shelf, name + length,
					      (size_t)(mark - name) - length),
					 (uint32_t)loop }) &&
	       !shelf->names.failed;
}

static int note_workload(struct shelf *shelf, const char *workload)
{
	char path[PATH_MAX];
	DIR *folder = path_format(path, "%s/%s", shelf->folder, workload)
			      ? NULL
			      : opendir(path);

	if (!folder && errno == EACCES) {
		warning_partial("cannot read %s: %m", path);
		/* The root of a file system has this, and it is no workload. */
		shelf->unreadable += strcmp(workload, "lost+found") != 0;
	}
	if (!folder)
		return 0;

	bool has_room = array_push(&shelf->workloads,
				   keep(shelf, workload, SIZE_MAX)) &&
			!shelf->names.failed;

	for (const struct dirent *entry; has_room && (entry = readdir(folder));)
		has_room = note_file(shelf, workload, entry->d_name);
	closedir(folder);
	return has_room ? 0 : fail_memory();
}

static int by_name(const void *first, const void *second)
{
	const struct shelved *a = first, *b = second;
	int order = strcmp(a->workload, b->workload);

	if (!order)
		order = strcmp(a->alias, b->alias);
	return order ? order : ORDER(a->loop, b->loop);
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int shelf_open(struct shelf *shelf, const char *name)
{
	DIR *folder = opendir(name);
	int status = 0;

	*shelf = (struct shelf){ name };
	if (!folder)
		return fail("cannot read --results %s: %m", name);
	for (const struct dirent *entry; !status && (entry = readdir(folder));)
		status = note_workload(shelf, entry->d_name);
	closedir(folder);
	if (status)
		return status;
	array_sort(&shelf->files, by_name);
	array_sort(&shelf->workloads, by_text);
	if (!shelf->files.count)
		return fail(
			"%s has no NAME/trace_NAME_ALIAS_LOOP.csv; name the folder that was --results of the gathering",
			name);
	return 0;
}

void shelf_close(struct shelf *shelf)
{
	names_free(&shelf->names);
	free(shelf->files.list);
	free(shelf->workloads.list);
}

int shelf_path(const struct shelf *shelf, const struct shelved *file,
	       char path[PATH_MAX])
{
	return path_format(path, "%s/%s/trace_%s_%s_%u.csv", shelf->folder,
			   file->workload, file->workload, file->alias,
			   file->loop);
}

/* A NULL is any. */
static bool is_of(const struct shelved *file, const char *workload,
		  const char *alias)
{
	return (!workload || !strcmp(file->workload, workload)) &&
	       (!alias || !strcmp(file->alias, alias));
}

/* Where such files are, or would be. */
static const struct shelved *seek(const struct shelf *shelf,
				  const char *workload, const char *alias)
{
	const struct shelved wanted = { workload, alias ? alias : "" };
	size_t low = 0, high = shelf->files.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (by_name(&shelf->files.list[middle], &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return shelf->files.list + low;
}

struct loops shelf_find(const struct shelf *shelf, const char *workload,
			const char *alias)
{
	const struct shelved *const end =
		shelf->files.list + shelf->files.count;
	struct loops loops = { workload ? seek(shelf, workload, alias)
					: shelf->files.list };

	while (!workload && loops.first < end &&
	       !is_of(loops.first, NULL, alias))
		loops.first++;
	while (loops.first + loops.count < end &&
	       is_of(loops.first + loops.count, workload, alias))
		loops.count++;
	return loops;
}

/* Each workload is checked at its first file, so that all of them are named. */
static int check_current(const struct shelf *shelf, const char *workload,
			 const char *alias)
{
	const char *checked = NULL;
	int status = 0;

	for (size_t i = 0; i < shelf->files.count; i++) {
		const struct shelved *file = &shelf->files.list[i];

		if (file->workload == checked || !is_of(file, workload, alias))
			continue;
		checked = file->workload;
		status |= loopset_check_current(shelf->folder, checked, alias);
	}
	return status;
}

int shelf_check_alias(const struct shelf *shelf, const char *workload,
		      const char *alias)
{
	struct names aliases = { 0 };

	if (shelf_find(shelf, workload, alias).count)
		return check_current(shelf, workload, alias);
	for (size_t i = 0; i < shelf->files.count; i++)
		if (is_of(&shelf->files.list[i], workload, NULL))
			names_add(&aliases, shelf->files.list[i].alias,
				  SIZE_MAX);
	return fail_with_choices(&aliases, "%s has no alias '%s'",
				 workload ? workload : shelf->folder, alias);
}

int shelf_check_workload(const struct shelf *shelf, const char *workload)
{
	struct names workloads = { 0 };

	if (shelf_find(shelf, workload, NULL).count)
		return 0;
	for (size_t i = 0; i < shelf->files.count; i++)
		names_add(&workloads, shelf->files.list[i].workload, SIZE_MAX);
	return fail_with_choices(&workloads, "%s has no trace '%s'",
				 shelf->folder, workload);
}

int fail_with_choices(struct names *choices, const char *format, ...)
{
	char problem[PATH_MAX], list[CHOICES_SIZE] = "none";
	size_t length = 0;
	va_list args;

	va_start(args, format);
	vsnprintf(problem, sizeof problem, format, args);
	va_end(args);
	for (uint32_t i = 1; i <= choices->texts.count && length < sizeof list;
	     i++)
		length += (size_t)snprintf(list + length, sizeof list - length,
					   "%s%s", i > 1 ? ", " : "",
					   names_get(choices, i));
	names_free(choices);
	return fail("%s; there are: %s%s", problem, list,
		    length < sizeof list ? "" : "...");
}
