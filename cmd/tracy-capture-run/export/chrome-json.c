#include "cmd/tracy-capture-run/export/chrome-json.h"

#include "cmd/tracy-capture-run/read/decoder.h"
#include "lib/format/chrome.h"

enum {
	FIRST_MADE_UP_TID = 1 << 30, /* for fibers and sets of frames */
};

static uint32_t tid_of(const struct story *story, uint32_t number)
{
	const struct track *track = &story->tracks.list[number];

	return track->kind == QUERY_THREAD ? (uint32_t)track->key
					   : FIRST_MADE_UP_TID + number;
}

static const char *name_of(const struct story *story, const struct happening *h)
{
	const char *name = h->text;

	if (h->kind == HAPPENED_ZONE)
		return h->remarks && h->remarks->name
			       ? h->remarks->name
			       : story_place(story, h->site).name;
	if (h->kind == HAPPENED_FRAME)
		name = story_track_name(story, h->track);
	return h->kind == HAPPENED_CRASH ? "crash" : name ? name : "Frame";
}

static void add(struct chrome *chrome, const struct story *story,
		const struct happening *h)
{
	static const uint8_t phases[] = {
		[HAPPENED_ZONE] = PHASE_SPAN,
		[HAPPENED_FRAME] = PHASE_SPAN,
		[HAPPENED_PLOT] = PHASE_COUNTER,
		[HAPPENED_MESSAGE] = PHASE_INSTANT,
		[HAPPENED_CRASH] = PHASE_INSTANT,
	};

	chrome_add(chrome, &(struct chrome_event){
				   phases[h->kind], name_of(story, h),
				   story->recording->welcome.pid,
				   tid_of(story, h->track), h->start, h->end });
	if (h->kind == HAPPENED_PLOT)
		chrome_number(chrome, "value", h->value);
	if (h->kind == HAPPENED_CRASH)
		chrome_text(chrome, "report", h->text);
	if (h->remarks) {
		chrome_text(chrome, "text", h->remarks->text);
		chrome_number(chrome, "value", h->remarks->value);
	}
	if (h->unfinished)
		chrome_number(chrome, "unfinished", 1);
}

int convert_to_json(FILE *out, struct recording *recording)
{
	const struct welcome *welcome = &recording->welcome;
	struct story *story = story_open(recording, true);
	struct chrome chrome;

	if (!story)
		return STATUS_FAILURE;
	chrome_begin(&chrome, out);
	chrome_name(&chrome, "process_name", welcome->pid, welcome->pid,
		    welcome->program);
	for (struct happening h = { 0 }; !ferror(out) && story_next(story, &h);)
		add(&chrome, story, &h);
	for (uint32_t i = 0; i < story->tracks.count; i++)
		if (story->tracks.list[i].is_used && story_track_name(story, i))
			chrome_name(&chrome, "thread_name", welcome->pid,
				    tid_of(story, i),
				    story_track_name(story, i));
	chrome_finish(&chrome);
	story_close(story);
	return recording->failed;
}
