#include "cmd/d8-perf/read/tick-input.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/read/cpuprofile.h"
#include "cmd/d8-perf/read/process-names.h"
#include "cmd/d8-perf/read/recordings.h"
#include "cmd/d8-perf/read/tick-log.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* A sum of a log's date and times must not overflow. */
#define NANOSECONDS_MAX (INT64_MAX / 5 * 2)
#define NS_PER_MS 1000000

enum {
	INDEX_SIZE_MAX = 256 << 20,
	LOGS_MAX = 1 << 16,
};

/* A file named isolate-ADDRESS-PID-DATE.log, or the same with .cpuprofile. */
struct log_file {
	uint64_t isolate, pid, date_ms;
	const char *name;
};

struct reader {
	struct analysis *analysis;
	struct task *task;
	bool split_tiers;
	const char *program;
	int64_t date, time; /* of the run's start, by the two clocks */
	/* When sampling was turned off, on, off again and so on. */
	ARRAY(int64_t) switches;
	struct process_names names;
	struct names file_names;
	ARRAY(struct log_file) files;
};

static bool scan_time(const char *line, const char *key, int64_t *time)
{
	uint64_t number;

	if (!starts_with(line, key))
		return false;
	line += strlen(key);
	if (!scan_number(&line, NANOSECONDS_MAX, &number))
		return false;
	*time = (int64_t)number;
	return true;
}

static int read_index(struct reader *r, char *text, const char *path)
{
	char *rest;
	const char *line = strtok_r(skip_byte_order_mark(text), "\r\n", &rest);

	if (!line || !starts_with(line, TICKS_FORMAT))
		return fail("%s is not a recording of d8-perf's engine backend",
			    path);
	if (strcmp(line, TICKS_FORMAT TICKS_VERSION) != 0)
		return fail("%s needs a newer d8-perf", path);
	for (int64_t time; (line = strtok_r(NULL, "\r\n", &rest));) {
		if (starts_with(line, "program "))
			r->program = line + strlen("program ");
		scan_time(line, "date ", &r->date);
		scan_time(line, "time ", &r->time);
		if (scan_time(line,
			      r->switches.count % 2 ? "enable " : "disable ",
			      &time) &&
		    !array_push(&r->switches, time))
			return fail_memory();
	}
	return r->date ? 0 : fail("%s is cut short or damaged", path);
}

static bool parse_file_name(struct log_file *file, const char *name)
{
	if (!starts_with(name, "isolate-"))
		return false;
	name += strlen("isolate-");
	return scan_hex(&name, &file->isolate) && *name++ == '-' &&
	       scan_number(&name, INT32_MAX, &file->pid) && *name++ == '-' &&
	       scan_number(&name, NANOSECONDS_MAX / NS_PER_MS,
			   &file->date_ms) &&
	       (!strcmp(name, ".log") || !strcmp(name, ".cpuprofile"));
}

static int by_process_and_date(const void *first, const void *second)
{
	const struct log_file *a = first, *b = second;

	return a->pid != b->pid ? ORDER(a->pid, b->pid)
				: ORDER(a->date_ms, b->date_ms);
}

static int list_files(struct reader *r, const char *path)
{
	DIR *folder = opendir(path);
	int status = 0;

	if (!folder)
		return fail("cannot read %s, which holds the samples: %m",
			    path);
	for (const struct dirent *entry;
	     !status && (entry = readdir(folder));) {
		struct log_file file;

		if (!parse_file_name(&file, entry->d_name))
			continue;
		file.name = names_get(
			&r->file_names,
			names_add(&r->file_names, entry->d_name, SIZE_MAX));
		if (r->files.count == LOGS_MAX)
			status = fail("%s has over %d logs", path, LOGS_MAX);
		else if (!*file.name || !array_push(&r->files, file))
			status = fail_memory();
	}
	closedir(folder);
	array_sort(&r->files, by_process_and_date);
	return status;
}

static int read_file(struct reader *r, const struct log_file *file,
		     const char *folder, uint32_t thread)
{
	char path[PATH_MAX];
	/* The name has whole milliseconds, so take the middle of that one. */
	const int64_t date = (int64_t)file->date_ms * NS_PER_MS + NS_PER_MS / 2;

	if (path_format(path, "%s/%s", folder, file->name))
		return STATUS_FAILURE;
	if (ends_with(path, ".log"))
		return tick_log_read(
			r->analysis,
			&(struct tick_log){ path, thread,
					    date - r->date + r->time,
					    r->split_tiers },
			r->task);
	if (path_size(path) > 0)
		return cpuprofile_read_file(r->analysis, thread, path);
	warning_partial(
		"%s (pid %u) ended before it saved its last samples; that happens to a node that is started by its path, so start it as plain \"node\"",
		process_names_get(&r->names, (uint32_t)file->pid, r->program),
		(unsigned)file->pid);
	return 0;
}

/* V8 does not log the ids of its threads, so the workers are numbered. */
static int read_files(struct reader *r, const char *folder)
{
	struct profile *profile = &r->analysis->profile;
	struct hash tids = { 0 }; /* of one process, by isolate */
	uint32_t process = 0, workers = 0;
	int status = 0;

	for (size_t i = 0; i < r->files.count && !status; i++) {
		const struct log_file *file = &r->files.list[i];
		const uint32_t pid = (uint32_t)file->pid;
		uint32_t tid = hash_get(&tids, file->isolate);

		if (!i || file[-1].pid != pid) {
			hash_free(&tids);
			process = profile_add_process(
				profile, pid,
				process_names_get(&r->names, pid, r->program));
			tid = pid;
		} else if (!tid) {
			workers += workers + 1 == pid ? 2 : 1;
			tid = workers;
		}
		profile->failed |= tid && !hash_set(&tids, file->isolate, tid);

		const uint32_t thread = profile_intern_thread(
			profile, process, tid,
			tid == pid ? "MainThread" : "WorkerThread");

		status = profile_check(profile) ||
			 read_file(r, file, folder, thread);
	}
	hash_free(&tids);
	return status;
}

static bool was_enabled(const struct reader *r, int64_t time)
{
	size_t low = 0, high = r->switches.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (r->switches.list[middle] <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low % 2 == 0;
}

/* V8 cannot pause its ticks, so drop those from outside the marked parts. */
static void apply_scope(const struct reader *r, size_t first)
{
	struct profile *profile = &r->analysis->profile;
	size_t kept = first;

	for (size_t i = first; i < profile->samples.count; i++) {
		const struct profile_sample sample = profile->samples.list[i];

		if (was_enabled(r, sample.time)) {
			profile->samples.list[kept++] = sample;
		} else {
			profile->weight -= sample.weight;
			analysis_add_idle(r->analysis, sample.thread,
					  sample.time);
		}
	}
	profile->samples.count = kept;
}

static int read_recording(struct reader *r, const char *path)
{
	struct analysis *analysis = r->analysis;
	const size_t first = analysis->profile.samples.count;
	char stem[PATH_MAX], folder[PATH_MAX];
	size_t size;
	char *text = file_read_all(open_plain(path), INDEX_SIZE_MAX, &size);

	if (!text)
		return fail("cannot read %s: %m", path);
	recording_stem(stem, path);
	process_names_read(&r->names, stem);

	const int status = read_index(r, text, path) ||
			   path_format(folder, "%s" LOGS_EXTENSION, stem) ||
			   list_files(r, folder) ||
			   tick_log_begin_run(analysis, path) ||
			   read_files(r, folder);

	if (!status) {
		apply_scope(r, first);
		analysis->date = earlier_of(analysis->date, r->date);
	}
	free(text);
	return status || profile_check(&analysis->profile);
}

static int read_single_log(const struct reader *r, const char *path)
{
	struct profile *profile = &r->analysis->profile;
	struct tick_log log = { path, .split_tiers = r->split_tiers };

	if (tick_log_begin_run(r->analysis, path))
		return STATUS_FAILURE;
	log.thread = profile_intern_thread(
		profile, profile_add_process(profile, 0, ""), 0, "main");
	return tick_log_read(r->analysis, &log, r->task);
}

int tick_input_analyse(struct analysis *analysis, const char *path,
		       bool split_tiers, struct task *task)
{
	struct reader r = { analysis, task, split_tiers, "" };
	char start[sizeof TICK_LOG_START];

	file_read(path, start, sizeof start);

	const int status = strcmp(start, TICK_LOG_START)
				   ? read_recording(&r, path)
				   : read_single_log(&r, path);

	analysis->counts.samples = analysis->profile.samples.count;
	free(r.switches.list);
	free(r.files.list);
	names_free(&r.file_names);
	process_names_free(&r.names);
	return status;
}
