#include "cmd/gil-trace/timeline.h"

#include <string.h>

#include "lib/clock.h"
#include "lib/json.h"
#include "lib/path.h"
#include "lib/text.h"

int timeline_open(struct timeline *timeline, const char *path)
{
	struct outfile *file = &timeline->file;
	char stem[PATH_MAX];

	if (path ? outfile_create(file, path)
		 : path_absolute(stem,
				 stamp_now("gil-trace-%Y%m%d-%H%M%S").text) ||
			    outfile_create_new(file, stem, ".json"))
		return STATUS_FAILURE;

	const int64_t before = clock_now(), date = clock_read(CLOCK_REALTIME);

	timeline->epoch = date - before - (clock_now() - before) / 2;

	fputs("{\"traceEvents\":[", file->stream);
	return 0;
}

int timeline_commit(struct timeline *timeline)
{
	if (!timeline->file.stream)
		return 0;
	fputs("\n]}\n", timeline->file.stream);
	return outfile_commit(&timeline->file);
}

/* printf would be most of what a busy trace costs us. */
static char *put_member(char *out, const char *key, int64_t number)
{
	return put_number(stpcpy(out, key), number < 0 ? 0 : (uint64_t)number);
}

static char *start_event(struct timeline *timeline, char *out, const char *name,
			 pid_t pid, pid_t tid)
{
	out = stpcpy(stpcpy(stpcpy(out, timeline->has_events ? "," : ""),
			    "\n{\"name\":\""),
		     name);
	timeline->has_events = true;
	return put_member(put_member(out, "\",\"pid\":", pid),
			  ",\"tid\":", tid);
}

static void end_event(struct timeline *timeline, char *text, char *end,
		      const char *key, const char *value)
{
	FILE *out = timeline->file.stream;

	if (!value)
		*end++ = '}';
	fwrite(text, 1, (size_t)(end - text), out);
	if (value) {
		fprintf(out, ",\"args\":{\"%s\":", key);
		json_print_string(out, value);
		fputs("}}", out);
	}
}

/* Whole ones: a reader's doubles have too few digits for a date and a fraction.
 */
static int64_t microseconds(const struct timeline *timeline, int64_t time)
{
	return (time + timeline->epoch + 500) / 1000;
}

void timeline_add_span(struct timeline *timeline, const char *name, pid_t pid,
		       pid_t tid, int64_t start, int64_t end,
		       const char *function)
{
	if (!timeline->file.stream)
		return;

	const int64_t from = microseconds(timeline, start);
	char text[192], *next = start_event(timeline, text, name, pid, tid);

	next = put_member(next, ",\"ph\":\"X\",\"ts\":", from);
	next = put_member(next,
			  ",\"dur\":", microseconds(timeline, end) - from);
	end_event(timeline, text, next, "function", function);
}

void timeline_add_name(struct timeline *timeline, const char *kind, pid_t pid,
		       pid_t tid, const char *name)
{
	char text[192] = "";

	if (timeline->file.stream)
		end_event(timeline, text,
			  stpcpy(start_event(timeline, text, kind, pid, tid),
				 ",\"ph\":\"M\""),
			  "name", name);
}
