#include "cmd/utrace-gather/loopset.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "cmd/utrace-gather/csv.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* The suffixes that show the state of a loop's files. */
#define FINAL ""
#define STAGED ".new"
#define PART ".part"
#define FAILED ".failed"

/*
 * The suffixes of a set's hidden files, after ".ALIAS". The lock file's is
 * PART.
 */
#define OUTDATED ".outdated"
#define COMMAND ".command"

enum {
	COMMAND_MAX = 16 << 20, /* bytes */
};

static const struct {
	const char *prefix, *extension;
} kinds[] = {
	[LOOP_CSV] = { "trace_", ".csv" },
	[LOOP_LOG] = { "", ".log" },
};

static struct loop_path path_of(const struct loopset *set, enum loop_file file,
				size_t loop, const char *state)
{
	struct loop_path path;

	snprintf(path.text, sizeof path.text, "%s/%s%s%zu%s%s", set->folder,
		 kinds[file].prefix, set->stem, loop, kinds[file].extension,
		 state);
	return path;
}

static const char *good_state(const struct loopset *set)
{
	return set->staging ? STAGED : FINAL;
}

static bool skip_text(const char **text, const char *expected)
{
	if (!starts_with(*text, expected))
		return false;
	*text += strlen(expected);
	return true;
}

/* Match the whole name, so that alias "a" leaves the files of "a_1" alone. */
static bool parse_name(const struct loopset *set, const char *name,
		       enum loop_file file, const char *state, uint64_t *loop)
{
	return skip_text(&name, kinds[file].prefix) &&
	       skip_text(&name, set->stem) &&
	       scan_number(&name, UINT32_MAX, loop) &&
	       skip_text(&name, kinds[file].extension) && !strcmp(name, state);
}

/*
 * Count the CSV files that are in a state, from loop number first on. If asked,
 * remove them and their logs.
 */
static size_t scan_files(const struct loopset *set, const char *state,
			 size_t first, bool remove)
{
	DIR *folder = opendir(set->folder);
	size_t count = 0;

	if (!folder)
		return 0;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		for (enum loop_file file = 0; file < LENGTH(kinds); file++) {
			uint64_t loop;

			if (!parse_name(set, entry->d_name, file, state,
					&loop) ||
			    loop < first)
				continue;
			count += file == LOOP_CSV;
			if (remove)
				unlinkat(dirfd(folder), entry->d_name, 0);
		}
	}
	closedir(folder);
	return count;
}

static void remove_files(const struct loopset *set, const char *state,
			 size_t first)
{
	scan_files(set, state, first, true);
}

/*
 * Count the loops up to the first whose CSV is missing or has no events. After
 * a hard reset, a file may have kept its name and lost its data.
 */
static size_t count_good(const struct loopset *set, const char *state)
{
	struct csv_stats stats;
	size_t count = 0;

	while (count < LOOPS_MAX &&
	       csv_scan(path_of(set, LOOP_CSV, count, state).text, &stats) &&
	       stats.events)
		count++;
	return count;
}

static struct loop_path hidden_path(const struct loopset *set,
				    const char *suffix)
{
	struct loop_path path;

	snprintf(path.text, sizeof path.text, "%s/.%s%s", set->folder,
		 set->alias, suffix);
	return path;
}

/* Fill in a set's names, touching no file. False if they are too long. */
static bool name_set(struct loopset *set, const char *results, const char *name,
		     const char *alias)
{
	*set = (struct loopset){ .alias = alias };
	return snprintf(set->folder, sizeof set->folder, "%s/%s", results,
			name) < PATH_MAX &&
	       snprintf(set->stem, sizeof set->stem, "%s_%s_", name, alias) <=
		       NAME_MAX;
}

static bool is_outdated(const struct loopset *set)
{
	return !access(hidden_path(set, OUTDATED).text, F_OK);
}

static bool is_locked(const struct loopset *set)
{
	const int fd = open_plain(hidden_path(set, PART).text);
	const bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB);

	if (fd >= 0)
		close(fd);
	return locked;
}

void loopset_outdate(const char *results, const char *name, const char *alias)
{
	struct loopset set;

	/* Leave the set alone if another run is still writing it. */
	if (!name_set(&set, results, name, alias) || is_locked(&set))
		return;
	if (scan_files(&set, FINAL, 0, false))
		close(open(hidden_path(&set, OUTDATED).text,
			   O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
	remove_files(&set, STAGED, 0);
	unlink(hidden_path(&set, COMMAND).text);
}

int loopset_check_current(const char *results, const char *name,
			  const char *alias)
{
	struct loopset set;

	if (!name_set(&set, results, name, alias) || !is_outdated(&set))
		return 0;
	return fail(
		"the loops of %s under '%s' are from an earlier gather, because the last one failed or has not finished; complete it with --resume, or delete %s to use the earlier loops",
		name, alias, hidden_path(&set, OUTDATED).text);
}

int loopset_check_command(const char *results, const char *name,
			  const char *alias, const char *command)
{
	struct loopset set;

	if (!name_set(&set, results, name, alias) ||
	    (!scan_files(&set, STAGED, 0, false) &&
	     (is_outdated(&set) || !scan_files(&set, FINAL, 0, false))))
		return 0;

	const struct loop_path path = hidden_path(&set, COMMAND);

	if (path_size(path.text) <= 0) {
		warning("%s: there is no record of the command that made its loops; --resume assumes that it was this one",
			name);
		return 0;
	}

	size_t size;
	char *recorded =
		file_read_all(open_plain(path.text), COMMAND_MAX, &size);
	int status = recorded ? 0 : fail("cannot read %s: %m", path.text);

	if (recorded && strcmp(recorded, command) != 0)
		status = fail(
			"--resume would mix two commands: the loops of %s under '%s' were made by \"%s\", not \"%s\"; give the same command, or start again without --resume",
			name, alias, recorded, command);
	free(recorded);
	return status;
}

bool loopset_has_file(const char *results, const char *name, const char *alias,
		      enum loop_file file, size_t loop)
{
	struct loopset set;

	return name_set(&set, results, name, alias) &&
	       !access(path_of(&set, file, loop, FINAL).text, F_OK);
}

bool loopset_has_name(const char *alias, const char *path)
{
	static const char *const states[] = { FINAL, STAGED, PART, FAILED };
	const char *file = strchr(path, '/');
	char name[PATH_MAX];
	struct loopset set;
	uint64_t loop;

	if (!file)
		return false;
	snprintf(name, sizeof name, "%.*s", (int)(file++ - path), path);
	if (!name_set(&set, "", name, alias))
		return false;
	for (size_t i = 0; i < LENGTH(states); i++)
		if (parse_name(&set, file, LOOP_CSV, states[i], &loop) ||
		    parse_name(&set, file, LOOP_LOG, states[i], &loop))
			return true;
	return skip_text(&file, ".") && skip_text(&file, alias) &&
	       (!strcmp(file, OUTDATED) || !strcmp(file, COMMAND));
}

/* Find the loops that count as done, and delete what earlier runs left over. */
static void scan_and_clean(struct loopset *set, bool resume)
{
	const bool has_earlier = scan_files(set, FINAL, 0, false);

	set->count = resume ? count_good(set, STAGED) : 0;
	set->staging =
		set->count || (has_earlier && (!resume || is_outdated(set)));
	if (!set->staging) {
		set->count = count_good(set, FINAL);
		unlink(hidden_path(set, OUTDATED).text);
	}
	remove_files(set, PART, 0);
	remove_files(set, FAILED, 0);
	remove_files(set, STAGED, set->staging ? set->count : 0);
	if (!has_earlier)
		remove_files(set, FINAL, 0);
}

int loopset_open(struct loopset *set, const char *results, const char *name,
		 const char *alias, bool resume)
{
	char path[PATH_MAX];

	*set = (struct loopset){ .alias = alias };
	if (strlen(name) + strlen(alias) + sizeof "trace___99999.csv" PART >
	    NAME_MAX)
		return fail("%s and the alias make too long a file name", name);
	snprintf(set->stem, sizeof set->stem, "%s_%s_", name, alias);
	if (path_format(path, "%s/%s", results, name) ||
	    folder_make(set->folder, path) ||
	    outfile_create(&set->lock, hidden_path(set, "").text))
		return STATUS_FAILURE;
	scan_and_clean(set, resume);
	return 0;
}

void loopset_close(struct loopset *set)
{
	if (set->lock.stream && !set->count)
		unlink(hidden_path(set, COMMAND).text);
	outfile_discard(&set->lock);
	/*
	 * Remove the folder if it is empty, because Mesa's compare script fails
	 * on an empty one.
	 */
	rmdir(set->folder);
}

struct loop_path loopset_part(const struct loopset *set, enum loop_file file)
{
	return path_of(set, file, set->count, PART);
}

struct loop_path loopset_failed_log(const struct loopset *set)
{
	return path_of(set, LOOP_LOG, set->count,
		       set->staging ? FAILED : FINAL);
}

/*
 * Rename the CSV last, because its name marks the loop as complete. A missing
 * log is no error.
 */
static int move_loop(const struct loopset *set, size_t loop, const char *from,
		     const char *to)
{
	const struct loop_path csv = path_of(set, LOOP_CSV, loop, from);

	rename(path_of(set, LOOP_LOG, loop, from).text,
	       path_of(set, LOOP_LOG, loop, to).text);
	if (rename(csv.text, path_of(set, LOOP_CSV, loop, to).text))
		return fail("cannot rename %s: %m", csv.text);
	return 0;
}

static int record_command(const struct loopset *set, const char *command)
{
	struct outfile file;

	if (outfile_create(&file, hidden_path(set, COMMAND).text))
		return STATUS_FAILURE;
	fputs(command, file.stream);
	return outfile_commit(&file);
}

int loopset_keep(struct loopset *set, const char *command)
{
	if (record_command(set, command) ||
	    move_loop(set, set->count, PART, good_state(set)))
		return STATUS_FAILURE;
	set->count++;
	return 0;
}

void loopset_drop(const struct loopset *set, bool keep_log)
{
	const struct loop_path log = loopset_part(set, LOOP_LOG);

	unlink(loopset_part(set, LOOP_CSV).text);
	if (!keep_log || rename(log.text, loopset_failed_log(set).text))
		unlink(log.text);
}

void loopset_discard_last(struct loopset *set)
{
	set->count--;
	unlink(path_of(set, LOOP_CSV, set->count, good_state(set)).text);
	rename(path_of(set, LOOP_LOG, set->count, good_state(set)).text,
	       loopset_failed_log(set).text);
}

static int flush_to_disk(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int status =
		fd < 0 || fsync(fd) ? fail("cannot write %s: %m", path) : 0;

	if (fd >= 0)
		close(fd);
	return status;
}

int loopset_publish(struct loopset *set, size_t count)
{
	if (!set->staging)
		return 0;
	for (size_t loop = 0; loop < count; loop++)
		if (flush_to_disk(path_of(set, LOOP_CSV, loop, STAGED).text))
			return STATUS_FAILURE;

	/*
	 * Readers start at loop 0. Remove the old loop 0 first and rename the
	 * new one last, so that no reader mixes the two sets.
	 */
	unlink(path_of(set, LOOP_CSV, 0, FINAL).text);
	remove_files(set, FINAL, 0);
	remove_files(set, FAILED, 0);
	remove_files(set, STAGED, count);
	for (set->count = count; count--;)
		if (move_loop(set, count, STAGED, FINAL))
			return STATUS_FAILURE;
	set->staging = false;
	unlink(hidden_path(set, OUTDATED).text);
	return 0;
}
