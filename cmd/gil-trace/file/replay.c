#include "cmd/gil-trace/file/replay.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/gil-trace/file/reader.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	RECORDINGS_MAX = 1 << 14,
	MERGED_PROCESSES_MAX = 4000,
	MERGED_THREADS_MAX = 16000,
	STEPS_PER_CHECK = 1 << 16, /* for a stop request */
};

static int is_recording(const struct dirent *entry)
{
	return ends_with(entry->d_name, GILREC_EXTENSION) ||
	       ends_with(entry->d_name, GILREC_EXTENSION ".part");
}

/* A run that has just started, or was killed then, leaves an empty part. */
static void add_entry(struct strvec *paths, const char *folder,
		      const char *name)
{
	char path[PATH_MAX];

	if (ends_with(name, ".part") &&
	    !path_format(path, "%s/%s", folder, name) && !path_size(path))
		warning_partial("%s is left out, because it is empty", path);
	else
		strvec_add(paths, "%s/%s", folder, name);
}

static int add_recordings(struct strvec *paths, const char *name)
{
	const size_t earlier = paths->count;
	struct dirent **entries;
	const int count = scandir(name, &entries, is_recording, versionsort);

	if (count < 0 && errno != ENOTDIR)
		return fail("cannot read %s: %m", name);
	if (count < 0) {
		strvec_add(paths, "%s", name);
		return 0;
	}
	for (int i = 0; i < count; i++) {
		add_entry(paths, name, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return paths->count > earlier || paths->failed
		       ? 0
		       : fail("there is no *" GILREC_EXTENSION " in %s", name);
}

int gil_replay_find(struct replay *replay, const struct strvec *names)
{
	for (size_t i = 0; i < names->count; i++)
		if (add_recordings(&replay->paths, names->list[i]))
			return STATUS_FAILURE;
	if (replay->paths.count > RECORDINGS_MAX)
		return fail("cannot merge more than %d recordings",
			    RECORDINGS_MAX);
	return strvec_check(names) || strvec_check(&replay->paths);
}

/* The statistics need the earliest start before their first event. */
static int read_headers(struct replay *replay, bool *has_several_hosts)
{
	for (size_t i = 0; i < replay->paths.count; i++) {
		struct reader reader;
		const int status =
			gilrec_reader_open(&reader, replay->paths.list[i]);
		const struct gilrec_header header = reader.header;

		gilrec_reader_close(&reader);
		if (status)
			return status;
		if (i && header.sampled != replay->header.sampled)
			return fail(
				"cannot merge %s, of method %s, with recordings of method %s: only one of the two is exact",
				replay->paths.list[i], header.method,
				replay->header.method);
		*has_several_hosts |=
			i && strcmp(header.host, replay->header.host) != 0;
		if (!i || header.date < replay->header.date)
			replay->header = header;
	}
	return 0;
}

/* Recordings of different ranks are one run. A rank that recurs is in the next.
 */
static uint32_t count_run(struct hash *runs, const struct rank *rank)
{
	const uint64_t key = key_of_pair(rank->is_known, rank->number);
	const uint32_t run = hash_get(runs, key) + 1;

	hash_set(runs, key, run);
	return run;
}

static int replay_file(struct replay *replay, struct reader *reader,
		       struct supervisor *sv)
{
	struct gil_stats *stats = &replay->stats;
	struct gilrec_end *end = &replay->end;

	stats->host = profile_intern_string(&stats->paths.table.profile,
					    reader->header.host);
	for (size_t i = 0; gilrec_reader_step(reader, stats, &replay->pids);
	     i++) {
		if (i % STEPS_PER_CHECK)
			continue;
		if (sv && supervisor_stopping(sv))
			return STATUS_FAILURE;
		progress("reading %s", reader->path);
	}
	gilrec_reader_finish(reader, stats);
	end->wall += reader->end.wall / (int64_t)replay->paths.count;
	end->untraced += reader->end.untraced;
	end->event_cost = later_of(end->event_cost, reader->end.event_cost);
	memcpy(end->stopped_by, reader->end.stopped_by, sizeof end->stopped_by);
	return profile_check(&stats->paths.table.profile);
}

int gil_replay_run(struct replay *replay, struct supervisor *sv,
		   bool keeps_times)
{
	struct gil_stats *stats = &replay->stats;
	struct profile *profile = &stats->paths.table.profile;
	struct hash runs = { 0 };
	uint32_t most_runs = 1;
	bool has_several_hosts = false;
	int status = read_headers(replay, &has_several_hosts);

	gil_stats_init(stats, &replay->timeline, replay->header.sampled,
		       replay->header.date);
	stats->has_several_hosts = has_several_hosts;
	stats->paths.keeps_times = keeps_times;
	replay->timeline.epoch = 0;
	if (replay->paths.count > 1) {
		stats->processes.limit = MERGED_PROCESSES_MAX;
		stats->threads.limit = MERGED_THREADS_MAX;
	}
	for (size_t i = 0; !status && i < replay->paths.count; i++) {
		struct reader reader;

		status = gilrec_reader_open(&reader, replay->paths.list[i]);
		replay->timeline.source++;
		profile->runs = count_run(&runs, &reader.header.rank);
		if (profile->runs > most_runs)
			most_runs = profile->runs;
		status = status || replay_file(replay, &reader, sv);
		gilrec_reader_close(&reader);
	}
	profile->runs = most_runs;
	hash_free(&runs);
	progress_erase();
	if (status)
		return status;
	gil_stats_sort(stats);
	return stats->processes.rows.count
		       ? 0
		       : fail("%s has no use of a GIL in it",
			      replay->paths.list[0]);
}

void gil_replay_free(struct replay *replay)
{
	gil_stats_free(&replay->stats);
	timeline_free(&replay->timeline);
	strvec_free(&replay->paths);
	pids_free(&replay->pids);
}
