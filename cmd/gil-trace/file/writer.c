#include "cmd/gil-trace/file/writer.h"

#include <stdio_ext.h>
#include <unistd.h>

#include "cmd/gil-trace/analyse/analyse.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"

/*
 * The analysis gets times that are rounded as the file's are, so that a replay
 * gives the very same figures.
 */
static int64_t round_time(const struct writer *writer, int64_t time)
{
	return time - (time + writer->epoch) % GILREC_TICK;
}

void gilrec_writer_begin(struct writer *writer, struct gil_stats *stats,
			 struct gilrec_header header)
{
	FILE *stream = writer->out.stream;

	if (!stream)
		return;
	if (writer->file.stream) {
		__fpurge(stream);
		rewind(stream);
		(void)!ftruncate(fileno(stream), 0);
	}
	hash_free(&writer->slots);
	writer->strings = 0;
	writer->functions = writer->stacks = 1;
	writer->file = (struct gilrec){ stream };
	writer->epoch = stats->timeline->epoch;
	stats->start = round_time(writer, stats->start);
	header.date = stats->start + writer->epoch;
	fputs(GILREC_MAGIC, stream);
	gilrec_header(&writer->file, &header);
}

static void put_head(struct writer *writer, enum gilrec_type type,
		     uint32_t slot)
{
	gilrec_head(&writer->file, &type, &slot);
}

static void put_index(struct writer *writer, uint32_t number)
{
	gilrec_number(&writer->file, number, UINT32_MAX);
}

static void put_text(struct writer *writer, enum gilrec_type type,
		     const char *text)
{
	char copy[GILREC_TEXT_SIZE];

	snprintf(copy, sizeof copy, "%s", text);
	put_head(writer, type, 0);
	gilrec_text(&writer->file, copy, sizeof copy);
}

/* Write what the table has gained, so that the file's indexes are the table's.
 */
static void define_stacks(struct writer *writer, const struct profile *table)
{
	while (writer->strings < table->strings.texts.count)
		put_text(writer, GILREC_STRING,
			 profile_string(table, (uint32_t)++writer->strings));
	while (writer->functions < table->functions.count) {
		const struct profile_function *f =
			&table->functions.list[writer->functions++];

		put_head(writer, GILREC_FUNCTION, 0);
		put_index(writer, f->name);
		put_index(writer, f->file);
		put_index(writer, f->line);
	}
	while (writer->stacks < table->stacks.count) {
		const struct profile_stack *stack =
			&table->stacks.list[writer->stacks++];

		put_head(writer, GILREC_STACK, 0);
		put_index(writer, stack->caller);
		put_index(writer, table->frames.list[stack->frame].function);
		put_index(writer, table->frames.list[stack->frame].line);
	}
}

/* When all slots are taken, they are given out again from the first. */
static uint32_t find_slot(struct writer *writer, struct gil_event *event)
{
	const uint64_t key = key_of_pair((uint32_t)event->pid * GILS_MAX +
						 (uint32_t)event->gil,
					 (uint32_t)event->tid);
	uint32_t number = hash_get(&writer->slots, key);

	if (number)
		return number - 1;
	if (writer->slots.count == GILREC_SLOTS)
		hash_free(&writer->slots);
	number = (uint32_t)writer->slots.count;
	hash_set(&writer->slots, key, number + 1);
	put_head(writer, GILREC_SLOT, number);
	gilrec_slot(&writer->file, event);
	return number;
}

static void put_event(struct writer *writer, struct gil_event event)
{
	const enum gilrec_type type = gilrec_type_of(&event);
	struct gilrec_details *details = &writer->details;

	if (event.info)
		details->info = *event.info;
	if (event.totals)
		details->totals = *event.totals;
	if (event.name)
		snprintf(details->name, sizeof details->name, "%s", event.name);
	event.time += writer->epoch;
	put_head(writer, type, find_slot(writer, &event));
	gilrec_event(&writer->file, type, &event, details);
}

void gilrec_writer_pass_event(struct writer *writer, struct gil_stats *stats,
			      const struct gil_event *event)
{
	struct gil_event rounded = *event;

	if (writer->file.stream) {
		if (rounded.time)
			rounded.time = later_of(
				round_time(writer, rounded.time), stats->start);
		rounded.sample.interval -=
			rounded.sample.interval % GILREC_TICK;
		if (rounded.stack >= writer->stacks)
			define_stacks(writer, &stats->paths.table.profile);
		if (analyse_condense(stats, &rounded))
			put_event(writer, rounded);
	}
	analyse_event(stats, &rounded);
}

/* A thread that never drops the GIL causes no event, so the time is recorded.
 */
void gilrec_writer_tick(struct writer *writer)
{
	int64_t date = clock_now() + writer->epoch;

	if (!writer->file.stream || clock_now() < writer->next_flush)
		return;
	writer->next_flush = deadline_in(1);
	put_head(writer, GILREC_CLOCK, 0);
	gilrec_time(&writer->file, &date);
	fflush(writer->file.stream);
}

int gilrec_writer_commit(struct writer *writer, const struct pids *pids,
			 struct gilrec_end end)
{
	if (!writer->file.stream)
		return 0;
	for (size_t i = 0; i < pids->count; i++) {
		put_head(writer, GILREC_PID, 0);
		put_index(writer, (uint32_t)pids->list[i]);
	}
	for (const char *const *text = message_partial_reasons(); text && *text;
	     text++)
		put_text(writer, GILREC_WARNING, *text);
	put_head(writer, GILREC_END, 0);
	gilrec_end(&writer->file, &end);
	writer->file.stream = NULL;
	return outfile_commit(&writer->out);
}

void gilrec_writer_close(struct writer *writer)
{
	outfile_discard(&writer->out);
	hash_free(&writer->slots);
}
