#include "cmd/gil-trace/top/view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/gil-trace/record/stacks.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/strvec.h"
#include "lib/profile/totals.h"

enum {
	/* The cursor's line, two of headings, and one for the rows left out. */
	OTHER_LINES = 4,
	NAME_WIDTH_MAX =
		40, /* a longer name pushes its own row's place aside */
};

static int by_thread(const void *first, const void *second)
{
	const struct view_row *a = first, *b = second;

	return a->thread != b->thread
		       ? ORDER((uintptr_t)a->thread, (uintptr_t)b->thread)
		       : ORDER(a->tid, b->tid);
}

static int by_falling_shares(const void *first, const void *second)
{
	const struct view_row *a = first, *b = second;

	if (a->held_now != b->held_now)
		return ORDER(b->held_now, a->held_now);
	return a->waited_now != b->waited_now
		       ? ORDER(b->waited_now, a->waited_now)
		       : ORDER(a->tid, b->tid);
}

/* The hold or the wait that is in progress counts too: it may never end. */
static struct view_row measure(const struct thread_stats *thread, int64_t now)
{
	const struct process_stats *process = thread->process;
	struct view_row row = { thread, thread->tid, thread->holds.total,
				thread->waits.total };

	for (size_t i = 0; i < process->gil_count; i++)
		if (process->gils[i].holder == thread)
			row.held += now - process->gils[i].since;
	if (thread->waits_for)
		row.waited += now - thread->waiting_since;
	return row;
}

/* Lost events can take back a span that the last frame has counted. */
static int share_of(int64_t time, int64_t period)
{
	return time <= 0 ? 0 : (int)(1000 * earlier_of(time, period) / period);
}

static void update_rows(struct view *view, const struct gil_stats *stats)
{
	static const struct view_row nothing;
	struct view next = { clock_now() };
	const int64_t period = next.time - view->time + 1;

	array_sort(&view->rows, by_thread);
	for (size_t i = 0; i < stats->threads.rows.count; i++) {
		struct view_row row =
			measure(stats->threads.rows.list[i], next.time);
		const struct view_row *old =
			view->rows.count ? bsearch(&row, view->rows.list,
						   view->rows.count, sizeof row,
						   by_thread)
					 : NULL;

		old = old ? old : &nothing;
		row.held_now = share_of(row.held - old->held, period);
		row.waited_now = share_of(row.waited - old->waited, period);
		if (!array_push(&next.rows, row))
			break;
	}
	array_sort(&next.rows, by_falling_shares);
	free(view->rows.list);
	view->time = next.time;
	view->rows.list = next.rows.list;
	view->rows.count = next.rows.count;
	view->rows.room = next.rows.room;
}

static bool is_shown(const struct view_row *row)
{
	return !row->thread->ended || row->held_now || row->waited_now;
}

static int find_name_width(const struct view *view)
{
	size_t width = strlen("THREAD");

	for (size_t i = 0; i < view->rows.count; i++) {
		const size_t length = strlen(view->rows.list[i].thread->name);

		if (is_shown(&view->rows.list[i]) && length > width &&
		    length <= NAME_WIDTH_MAX)
			width = length;
	}
	return (int)width;
}

struct place {
	char text[2 * sizeof(struct frame_text) + 8];
};

/* The line that is charged with a stack, and the library code that it runs. */
static struct place describe_stack(const struct stack_table *table,
				   uint32_t stack)
{
	const struct profile_stack *stacks = table->profile.stacks.list;
	const struct profile_frame *frames = table->profile.frames.list;
	struct place place = { "" };
	char *end = place.text;
	const uint32_t charged = totals_charged_frame(&table->profile, stack);

	if (charged != stacks[stack].frame)
		end = stpcpy(
			stpcpy(end, stack_table_describe(table, frames[charged])
					    .text),
			" > ");
	if (stack)
		stpcpy(end,
		       stack_table_describe(table, frames[stacks[stack].frame])
			       .text);
	return place;
}

/* A stack that changes too fast to be read gives way to the last one seen. */
static struct place locate(const struct targets *targets,
			   const struct thread_stats *thread)
{
	if (thread->ended)
		return (struct place){ "(ended)" };

	const uint32_t stack =
		stacks_read_thread(targets, thread->process->pid, thread->tid);

	return describe_stack(&targets->stats->paths.table,
			      stack ? stack : thread->hold_stack);
}

static void add_row(struct strvec *lines, const struct targets *targets,
		    const struct view_row *row, int name_width)
{
	const struct thread_stats *thread = row->thread;
	const struct process_stats *process = thread->process;
	char waited[16] = "?";

	if (process->info.waits != WAITS_UNSEEN)
		snprintf(waited, sizeof waited, "%.1f%%",
			 row->waited_now / 10.0);
	strvec_add(lines, "%7d %7d %5.1f%% %6s  %-*s  %s", process->pid,
		   row->tid, row->held_now / 10.0, waited, name_width,
		   thread->name, locate(targets, thread).text);
}

void view_draw(struct view *view, const struct targets *targets, size_t height,
	       const char *quit_key)
{
	const struct gil_stats *stats = targets->stats;
	const int64_t start = view->time;
	struct strvec lines = { 0 };
	size_t count = 0;

	update_rows(view, stats);

	const int name_width = find_name_width(view);
	const size_t room = height > OTHER_LINES ? height - OTHER_LINES : 0;

	strvec_add(&lines,
		   "The GIL in the last %.1f s, by method %s%s; %" PRId64
		   " events lost; %s stops",
		   seconds_between(start, view->time),
		   method_names[targets->method],
		   stats->sampled ? " (estimated)" : "", stats->lost, quit_key);
	strvec_add(&lines, "%7s %7s %6s %6s  %-*s  %s", "PID", "TID", "HELD",
		   "WAITED", name_width, "THREAD", "WHERE");
	for (size_t i = 0; i < view->rows.count; i++)
		if (is_shown(&view->rows.list[i]) && count++ < room)
			add_row(&lines, targets, &view->rows.list[i],
				name_width);
	if (count > room)
		strvec_add(&lines, "and %zu more threads", count - room);
	if (!lines.failed)
		progress_lines(lines.list,
			       lines.count < height ? lines.count : height - 1);
	strvec_free(&lines);
}
