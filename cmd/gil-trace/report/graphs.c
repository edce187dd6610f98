#include "cmd/gil-trace/report/graphs.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/strvec.h"
#include "lib/base/text.h"
#include "lib/profile/folded.h"
#include "lib/profile/page.h"

enum {
	MICROSECOND = 1000,
	SOURCE_SIZE_MAX = 4 << 20,
	SOURCES_SIZE_MAX = 64 << 20,
};

/* Folded stacks have functions only, so each line becomes a function. */
static void copy_as_lines(struct profile *lines, const struct paths *paths,
			  const struct totals *held, uint32_t *copies)
{
	const struct profile *table = &paths->table.profile;
	const uint32_t thread = profile_intern_thread(
		lines, profile_add_process(lines, 0, ""), 0, NULL);

	for (uint32_t i = 0; i < table->stacks.count; i++) {
		const struct profile_stack *stack = &table->stacks.list[i];
		const struct frame_text label =
			i ? stack_table_describe(
				    &paths->table,
				    table->frames.list[stack->frame])
			  : (struct frame_text){ "(not sampled)" };
		const struct profile_function function = {
			profile_intern_string(lines, label.text)
		};
		const uint64_t weight =
			(held->stacks[i].weight + MICROSECOND / 2) /
			MICROSECOND;

		copies[i] = profile_intern_stack(
			lines, stack->caller ? copies[stack->caller] : 0,
			profile_intern_frame(
				lines, profile_intern_function(lines, function),
				0));
		if (weight)
			profile_append_sample(
				lines, (struct profile_sample){
					       0, weight, thread, copies[i] });
	}
}

int graphs_write_folded(FILE *out, const struct paths *paths)
{
	const struct profile holding = paths_view(paths, HOLDING);
	uint32_t *copies = calloc(holding.stacks.count, sizeof *copies);
	struct profile lines = { 0 };
	struct totals held = { 0 }, totals = { 0 };
	int status = totals_compute(&held, &holding) ||
		     profile_init(&lines, holding.type);

	if (!status) {
		if (copies)
			copy_as_lines(&lines, paths, &held, copies);
		lines.failed |= !copies;
		status = profile_check(&lines) ||
			 totals_compute(&totals, &lines);
	}
	totals.period = 1;
	status = status || folded_write(out, &totals);
	totals_free(&totals);
	totals_free(&held);
	profile_destroy(&lines);
	free(copies);
	return status;
}

/* Returns the number of files that are left out because they have changed. */
static size_t add_sources(struct profile *profile, int64_t date)
{
	struct hash seen = { 0 };
	size_t total = 0, modified = 0;
	struct stat st;

	for (size_t i = 1;
	     i < profile->functions.count && total < SOURCES_SIZE_MAX; i++) {
		const uint32_t file = profile->functions.list[i].file;
		const char *path = profile_string(profile, file);
		size_t size = 0;

		/* A file of /proc has a size of 0, and reading it may block. */
		if (hash_get(&seen, file) || !hash_set(&seen, file, true) ||
		    !ends_with(path, ".py") || stat(path, &st) || !st.st_size)
			continue;
		if (seconds_between(0, date) <
		    (double)st.st_mtim.tv_sec +
			    seconds_between(0, st.st_mtim.tv_nsec)) {
			modified++;
			continue;
		}

		char *text =
			file_read_all(open_plain(path), SOURCE_SIZE_MAX, &size);

		if (text)
			profile_add_source(profile, file, text);
		total += size;
	}
	hash_free(&seen);
	return modified;
}

static int write_views(FILE *out, struct gil_stats *stats,
		       const struct strvec *notes)
{
	static const struct {
		const char *label;
		uint32_t strip_color;
	} forms[MEASURES] = {
		[BLOCKING] = { "Making others wait" },
		[HOLDING] = { "Holding", 0x40a060 },
		[WAITING] = { "Waiting", 0xe05040 },
	};
	struct paths *paths = &stats->paths;
	const struct frame_text title =
		gil_stats_title(stats->processes.rows.list[0]);
	struct profile views[MEASURES];
	struct page_profile entries[MEASURES];
	uint32_t labels[MEASURES];
	size_t count = 0;

	for (enum measure m = 0; m < MEASURES; m++)
		labels[m] = profile_intern_string(&paths->table.profile,
						  forms[m].label);
	for (enum measure m = 0; m < MEASURES; m++) {
		views[m] = paths_view(paths, m);
		views[m].label = labels[m];
		if (m != BLOCKING)
			views[m].baselines.count = 0;
		if (views[m].weight || m == HOLDING)
			entries[count++] =
				(struct page_profile){ &views[m],
						       forms[m].strip_color };
	}
	return profile_check(&paths->table.profile) ||
	       page_write(out, &(struct page){ title.text, entries, count,
					       message_partial_reasons(),
					       notes->list });
}

int graphs_write_page(FILE *out, struct gil_stats *stats,
		      const struct diff *diff, int64_t date)
{
	const size_t modified = add_sources(&stats->paths.table.profile, date);
	struct strvec notes = { 0 };

	strvec_add(
		&notes,
		"Holds are %s. Each stretch of time has the stack in which its thread was last sampled.",
		stats->sampled ? "estimated" : "exact");
	if (modified)
		strvec_add(
			&notes,
			"Files whose source is not shown, because they were modified after the trace began: %zu",
			modified);

	const int status =
		(diff && diff_annotate(diff, &stats->paths.table.profile)) ||
		strvec_check(&notes) || write_views(out, stats, &notes);

	strvec_free(&notes);
	return status;
}
