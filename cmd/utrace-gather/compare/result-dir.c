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

static const char *intern(struct result_dir *dir, const char *text, size_t size)
{
	return names_get(&dir->names, names_add(&dir->names, text, size));
}

static bool add_file(struct result_dir *dir, const char *workload,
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
	return array_push(&dir->files,
			  (struct csv_file){
				  intern(dir, workload, SIZE_MAX),
				  intern(dir, name + length,
					 (size_t)(mark - name) - length),
				  (uint32_t)loop }) &&
	       !dir->names.failed;
}

static int add_workload(struct result_dir *dir, const char *workload)
{
	char path[PATH_MAX];
	DIR *folder = path_format(path, "%s/%s", dir->folder, workload)
			      ? NULL
			      : opendir(path);

	if (!folder && errno == EACCES) {
		warning_partial("cannot read %s: %m", path);
		/*
		 * lost+found, in the root of a file system, is not a workload.
		 */
		dir->unreadable += strcmp(workload, "lost+found") != 0;
	}
	if (!folder)
		return 0;

	bool has_room =
		array_push(&dir->workloads, intern(dir, workload, SIZE_MAX)) &&
		!dir->names.failed;

	for (const struct dirent *entry; has_room && (entry = readdir(folder));)
		has_room = add_file(dir, workload, entry->d_name);
	closedir(folder);
	return has_room ? 0 : fail_memory();
}

static int by_name(const void *first, const void *second)
{
	const struct csv_file *a = first, *b = second;
	int order = strcmp(a->workload, b->workload);

	if (!order)
		order = strcmp(a->alias, b->alias);
	return order ? order : ORDER(a->loop, b->loop);
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int result_dir_open(struct result_dir *dir, const char *name)
{
	DIR *folder = opendir(name);
	int status = 0;

	*dir = (struct result_dir){ name };
	if (!folder)
		return fail("cannot read --results %s: %m", name);
	for (const struct dirent *entry; !status && (entry = readdir(folder));)
		status = add_workload(dir, entry->d_name);
	closedir(folder);
	if (status)
		return status;
	array_sort(&dir->files, by_name);
	array_sort(&dir->workloads, by_text);
	if (!dir->files.count)
		return fail(
			"%s has no NAME/trace_NAME_ALIAS_LOOP.csv; give the same --results as to gather",
			name);
	return 0;
}

void result_dir_close(struct result_dir *dir)
{
	names_free(&dir->names);
	free(dir->files.list);
	free(dir->workloads.list);
}

int result_dir_path(const struct result_dir *dir, const struct csv_file *file,
		    char path[PATH_MAX])
{
	return path_format(path, "%s/%s/trace_%s_%s_%u.csv", dir->folder,
			   file->workload, file->workload, file->alias,
			   file->loop);
}

/* A NULL workload or alias matches any. */
static bool matches(const struct csv_file *file, const char *workload,
		    const char *alias)
{
	return (!workload || !strcmp(file->workload, workload)) &&
	       (!alias || !strcmp(file->alias, alias));
}

/* The first file that does not sort before this workload and alias. */
static const struct csv_file *lower_bound(const struct result_dir *dir,
					  const char *workload,
					  const char *alias)
{
	const struct csv_file wanted = { workload, alias ? alias : "" };
	size_t low = 0, high = dir->files.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (by_name(&dir->files.list[middle], &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return dir->files.list + low;
}

struct loops result_dir_find(const struct result_dir *dir, const char *workload,
			     const char *alias)
{
	const struct csv_file *const end = dir->files.list + dir->files.count;
	struct loops loops = { workload ? lower_bound(dir, workload, alias)
					: dir->files.list };

	while (!workload && loops.first < end &&
	       !matches(loops.first, NULL, alias))
		loops.first++;
	while (loops.first + loops.count < end &&
	       matches(loops.first + loops.count, workload, alias))
		loops.count++;
	return loops;
}

/* Go on after a failure, so that every outdated workload is reported. */
static int check_current(const struct result_dir *dir, const char *workload,
			 const char *alias)
{
	const char *checked = NULL;
	int status = 0;

	for (size_t i = 0; i < dir->files.count; i++) {
		const struct csv_file *file = &dir->files.list[i];

		if (file->workload == checked ||
		    !matches(file, workload, alias))
			continue;
		checked = file->workload;
		status |= loopset_check_current(dir->folder, checked, alias);
	}
	return status;
}

int result_dir_check_alias(const struct result_dir *dir, const char *workload,
			   const char *alias)
{
	struct names aliases = { 0 };

	if (result_dir_find(dir, workload, alias).count)
		return check_current(dir, workload, alias);
	for (size_t i = 0; i < dir->files.count; i++)
		if (matches(&dir->files.list[i], workload, NULL))
			names_add(&aliases, dir->files.list[i].alias, SIZE_MAX);
	return fail_with_choices(&aliases, "%s has no alias '%s'",
				 workload ? workload : dir->folder, alias);
}

int result_dir_check_workload(const struct result_dir *dir,
			      const char *workload)
{
	struct names workloads = { 0 };

	if (result_dir_find(dir, workload, NULL).count)
		return 0;
	for (size_t i = 0; i < dir->files.count; i++)
		names_add(&workloads, dir->files.list[i].workload, SIZE_MAX);
	return fail_with_choices(&workloads, "%s has no trace '%s'",
				 dir->folder, workload);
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
