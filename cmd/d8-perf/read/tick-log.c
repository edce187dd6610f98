/*
 * A first pass over the log lists the code and measures the time between ticks.
 * A second looks up the addresses of each tick.
 */
#include "cmd/d8-perf/read/tick-log.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/v8/log-code.h"
#include "cmd/d8-perf/v8/log-line.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

#define MICROSECONDS_MAX (INT64_MAX / 8000)

enum {
	STACK_LIMIT = 255, /* V8 records no more frames */
	INTERVAL_MAX_US = 1000000,
};

/* What V8 was doing at a tick; its enum StateTag. */
enum {
	STATE_JAVASCRIPT = 0,
	STATE_GC = 1,
	STATE_EXTERNAL = 6,
	STATE_IDLE = 8,
};

struct reader {
	struct analysis *analysis;
	const struct tick_log *log;
	struct log_code code;
	uint64_t line_number;
	uint32_t interval_us; /* as V8 was told, and then as it was measured */
	ARRAY(uint32_t) gaps; /* microseconds between ticks */
	int64_t last_time;    /* of the tick before */
};

static int64_t read_time(char **text)
{
	const uint64_t time = log_decimal(text);

	return time < MICROSECONDS_MAX ? (int64_t)time : 0;
}

static void survey_line(struct reader *r, const char *event, char *text)
{
	if (!strcmp(event, "tick")) {
		log_field(&text);

		const int64_t time = read_time(&text);
		const uint64_t gap = (uint64_t)(time - r->last_time);

		r->last_time = time;
		if (gap < 2 * (uint64_t)r->interval_us)
			r->analysis->profile.failed |=
				!array_push(&r->gaps, (uint32_t)gap);
	} else if (!strcmp(event, "profiler")) {
		log_field(&text);

		const uint64_t interval = log_decimal(&text);

		if (interval && interval <= INTERVAL_MAX_US) {
			r->interval_us = (uint32_t)interval;
			r->analysis->rate_hz = 1e6 / (double)interval;
		}
	} else {
		log_code_add(&r->code, event, text, r->line_number);
	}
}

static int by_value(const void *a, const void *b)
{
	return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/*
 * V8 sleeps for the interval between ticks, so they come somewhat less often. A
 * single gap cannot be a tick's weight: it may span a wait, and the time is
 * that at which another thread wrote the tick down. So take the median.
 */
static void measure_interval(struct reader *r)
{
	array_sort(&r->gaps, by_value);
	if (r->gaps.count && r->gaps.list[r->gaps.count / 2] > r->interval_us)
		r->interval_us = r->gaps.list[r->gaps.count / 2];
}

/* The frame that stands for code which the log does not list. */
static uint32_t frame_of_state(struct profile *profile, uint64_t state)
{
	const char *name =
		state == STATE_GC ? "(garbage collector)"
		: state == STATE_JAVASCRIPT || state == STATE_EXTERNAL
			? "(native code)"
			: "(program)";

	return profile_intern_frame(
		profile,
		function_of_call_frame(profile,
				       (struct call_frame){ name, "" }),
		0);
}

/* Add the callers to the frames, and return the number of frames. */
static size_t read_callers(struct reader *r, char *text,
			   uint32_t frames[STACK_LIMIT + 2])
{
	struct profile *profile = &r->analysis->profile;
	size_t depth = 1, count = 0;

	for (; *text && count < STACK_LIMIT; count++) {
		frames[depth] = log_code_find(&r->code, log_address(&text),
					      r->line_number, true);
		depth += !!frames[depth];
	}
	if (count == STACK_LIMIT)
		frames[depth++] = profile_intern_frame(
			profile, function_of_placeholder(profile, CUT_FUNCTION),
			0);
	return depth;
}

/* ADDRESS,TIME,IS_CALLBACK,CALLBACK,STATE[,overflow] and the callers. */
static void read_tick(struct reader *r, const char *event, char *text)
{
	if (strcmp(event, "tick") != 0)
		return;

	struct analysis *analysis = r->analysis;
	struct profile *profile = &analysis->profile;
	uint32_t frames[STACK_LIMIT + 2], stack = 0;
	const uint64_t address = log_address(&text);
	const int64_t time = r->log->start + 1000 * read_time(&text);
	const int64_t before = r->last_time;

	log_field(&text);
	log_field(&text);

	const uint64_t state = log_decimal(&text);

	r->last_time = time;
	if (starts_with(text, "overflow")) {
		log_field(&text);
		analysis->counts.lost++;
	}
	/* node takes no ticks while it waits, so this one ends a whole wait. */
	if (!*text && (state == STATE_IDLE || state == STATE_EXTERNAL)) {
		analysis_add_idle(analysis, r->log->thread, before + 1);
		analysis_add_idle(analysis, r->log->thread, time);
		return;
	}
	frames[0] = log_code_find(&r->code, address, r->line_number, false);
	if (!frames[0])
		frames[0] = frame_of_state(profile, state);
	for (size_t depth = read_callers(r, text, frames); depth--;)
		stack = profile_intern_stack(profile, stack, frames[depth]);
	profile_append_sample(
		profile,
		(struct profile_sample){ time, UINT64_C(1000) * r->interval_us,
					 r->log->thread, stack });
}

static void read_lines(struct reader *r, FILE *in, struct task *task,
		       void (*read_line)(struct reader *, const char *, char *))
{
	const double size = (double)path_size(r->log->path);
	log_line line = { 0 };
	double done = read_line == read_tick ? size : 0;

	rewind(in);
	r->line_number = 0;
	for (char *text;
	     !r->analysis->profile.failed &&
	     task_step(task, "reading the ticks", done / size / 2) &&
	     (text = log_line_read(&line, in));
	     r->line_number++) {
		const char *event = log_field(&text);

		done += (double)line.count;
		read_line(r, event, text);
	}
	r->analysis->profile.failed |=
		!feof(in) && !ferror(in) && !task_is_cancelled(task);
	free(line.list);
}

int tick_log_begin_run(struct analysis *analysis, const char *path)
{
	analysis->lacks_kernel = analysis->counts.is_known = true;
	analysis->stack_limit = STACK_LIMIT;
	return analysis_begin_run(analysis,
				  (struct run_description){ path, FORMAT_TICKS,
							    "V8's timer",
							    UNIT_NANOSECONDS });
}

int tick_log_read(struct analysis *analysis, const struct tick_log *log,
		  struct task *task)
{
	struct reader r = { analysis,
			    log,
			    { analysis, log->split_tiers },
			    .interval_us = 1000 };
	FILE *in = fdopen(open_plain(log->path), "r");

	if (!in)
		return fail("cannot read %s: %m", log->path);
	read_lines(&r, in, task, survey_line);
	log_code_seal(&r.code);
	measure_interval(&r);
	r.last_time = log->start;
	if (!ferror(in))
		read_lines(&r, in, task, read_tick);

	const int status = ferror(in) ? fail("cannot read %s: %m", log->path)
			   : task_is_cancelled(task)
				   ? fail("the report was called off")
				   : profile_check(&analysis->profile);

	fclose(in);
	log_code_free(&r.code);
	free(r.gaps.list);
	return status;
}
