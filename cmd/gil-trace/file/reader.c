#include "cmd/gil-trace/file/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/gil-trace/analyse/analyse.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	DEFINITIONS_MAX =
		4 * STACKS_MAX, /* of each kind, in a file or in all */
	RUNNING_PROCESSES_MAX = 1 << 13,
	RUNNING_THREADS_MAX = 1 << 15,
	PIDS_MAX = 1 << 13,
};

/* Events are nearly in order. One that lags more than this is moved forward. */
#define LAG_MAX (3600 * NS_PER_SECOND)

struct known_stack {
	uint32_t index, depth;
};

int gilrec_reader_open(struct reader *reader, const char *path)
{
	const int fd = open_plain(path);
	struct gilrec *file = &reader->file;
	char magic[sizeof GILREC_MAGIC] = "";

	*reader = (struct reader){ path,
				   { fd < 0 ? NULL : fdopen(fd, "r"), true } };
	if (!file->stream) {
		fail("cannot read %s: %m", path);
		close(fd);
		return STATUS_FAILURE;
	}
	if (!fread(magic, sizeof magic - 1, 1, file->stream) ||
	    strcmp(magic, GILREC_MAGIC) != 0)
		return fail(
			"%s is not a recording of gil-trace; give the " GILREC_EXTENSION
			" file that lies beside the timeline",
			path);
	gilrec_header(file, &reader->header);
	if (reader->header.version > GILREC_VERSION)
		return fail("%s has version %" PRIu64
			    " of the format; use a newer profbox",
			    path, reader->header.version);
	if (file->failed || !reader->header.date)
		return fail("the header of %s is damaged", path);
	reader->latest = reader->header.date;
	reader->slots = calloc(GILREC_SLOTS, sizeof *reader->slots);
	return reader->slots && array_push(&reader->texts, 0) &&
			       array_push(&reader->functions, 0) &&
			       array_push(&reader->stacks,
					  (struct known_stack){ 0 })
		       ? 0
		       : fail_memory();
}

void gilrec_reader_close(struct reader *reader)
{
	if (reader->file.stream)
		fclose(reader->file.stream);
	free(reader->slots);
	hash_free(&reader->calls);
	names_free(&reader->strings);
	free(reader->texts.list);
	free(reader->functions.list);
	free(reader->stacks.list);
	*reader = (struct reader){ 0 };
}

static uint32_t read_index(struct reader *reader, size_t count)
{
	return (uint32_t)gilrec_number(&reader->file, 0, count - 1);
}

static const char *read_string(struct reader *reader)
{
	return names_get(
		&reader->strings,
		reader->texts.list[read_index(reader, reader->texts.count)]);
}

static bool define_function(struct reader *reader, struct stack_table *table)
{
	const char *name = read_string(reader);
	const char *file = read_string(reader);
	const uint32_t line = read_index(reader, UINT32_MAX);

	return !reader->file.failed &&
	       reader->functions.count < DEFINITIONS_MAX &&
	       array_push(&reader->functions,
			  stack_table_add_function(table, name, file, line));
}

static bool define_stack(struct reader *reader, struct profile *table)
{
	const struct known_stack caller =
		reader->stacks.list[read_index(reader, reader->stacks.count)];
	const uint32_t function =
		reader->functions
			.list[read_index(reader, reader->functions.count)];
	const uint32_t line = read_index(reader, UINT32_MAX);

	if (!function || reader->file.failed ||
	    caller.depth == STACK_DEPTH_MAX ||
	    reader->stacks.count >= DEFINITIONS_MAX ||
	    table->stacks.count >= DEFINITIONS_MAX)
		return false;

	const uint32_t index = profile_intern_stack(
		table, caller.index,
		profile_intern_frame(table, function, line));

	return array_push(&reader->stacks,
			  (struct known_stack){ index, caller.depth + 1 });
}

static bool replay_event(struct reader *reader, struct gil_stats *stats,
			 enum gilrec_type type, struct gil_event event)
{
	struct gilrec_details details;

	if (type == GILREC_PROCESS_START || type == GILREC_PROCESS_END)
		details = (struct gilrec_details){ 0 };
	gilrec_event(&reader->file, type, &event, &details);
	if (reader->file.failed || event.stack >= reader->stacks.count)
		return false;
	if (type <= GILREC_WAIT && !reader->header.sampled)
		hash_set(&reader->calls, (uint64_t)event.pid,
			 hash_get(&reader->calls, (uint64_t)event.pid) + 1);
	if (event.time)
		event.time = later_of(event.time, reader->latest - LAG_MAX);
	reader->latest = later_of(reader->latest, event.time);
	event.stack = reader->stacks.list[event.stack].index;
	event.info = &details.info;
	event.totals = &details.totals;
	event.name = details.name;
	analyse_event(stats, &event);
	return stats->processes.rows.count < RUNNING_PROCESSES_MAX &&
	       stats->threads.rows.count < RUNNING_THREADS_MAX;
}

static bool read_text(struct reader *reader, enum gilrec_type type)
{
	char text[GILREC_TEXT_SIZE];

	gilrec_text(&reader->file, text, sizeof text);
	if (type == GILREC_STRING)
		return reader->texts.count < DEFINITIONS_MAX &&
		       array_push(&reader->texts,
				  names_add(&reader->strings, text, SIZE_MAX));
	if (*text)
		warning_partial("%s", text);
	return true;
}

static bool read_record(struct reader *reader, struct gil_stats *stats,
			struct pids *pids)
{
	struct gilrec *file = &reader->file;
	enum gilrec_type type = 0;
	uint32_t slot = 0;
	int64_t time = 0;
	pid_t pid;

	gilrec_head(file, &type, &slot);
	switch (type) {
	case GILREC_SLOT:
		gilrec_slot(file, &reader->slots[slot]);
		return true;
	case GILREC_STRING:
	case GILREC_WARNING:
		return read_text(reader, type);
	case GILREC_FUNCTION:
		return define_function(reader, &stats->paths.table);
	case GILREC_STACK:
		return define_stack(reader, &stats->paths.table.profile);
	case GILREC_CLOCK:
		gilrec_time(file, &time);
		reader->latest = later_of(reader->latest, time);
		return true;
	case GILREC_PID:
		pid = (pid_t)read_index(reader, PID_LIMIT + 1);
		return !pid || pids->count >= PIDS_MAX || pids_add(pids, pid);
	case GILREC_END:
		gilrec_end(file, &reader->end);
		reader->is_whole = !file->failed;
		return false;
	default:
		return replay_event(reader, stats, type, reader->slots[slot]);
	}
}

bool gilrec_reader_step(struct reader *reader, struct gil_stats *stats,
			struct pids *pids)
{
	return read_record(reader, stats, pids) && !reader->file.failed &&
	       !stats->paths.table.profile.failed;
}

void gilrec_reader_finish(struct reader *reader, struct gil_stats *stats)
{
	while (stats->running) {
		const pid_t pid = stats->running->pid;
		const struct process_totals totals = { hash_get(&reader->calls,
								(uint64_t)pid),
						       .outlived_trace = true };

		analyse_event(stats, &(struct gil_event){ GIL_PROCESS_END,
							  reader->latest, pid,
							  .totals = &totals });
	}
	if (reader->is_whole)
		return;
	reader->end =
		(struct gilrec_end){ reader->latest - reader->header.date };
	warning_partial("%s %s; the report has its first %s", reader->path,
			feof(reader->file.stream)
				? "was cut short"
				: "is damaged, or past a limit of gilrec(5)",
			stamp_nanoseconds((double)reader->end.wall).text);
}
