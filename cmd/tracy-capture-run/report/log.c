#include "cmd/tracy-capture-run/report/log.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/message.h"

enum {
	PLOTS_SHOWN = 10,
	MESSAGES_SHOWN = 5,
};

struct plot_sums {
	uint64_t name, count;
	double least, most, sum, last;
	int64_t last_time;
};

/* The sum is NULL if its row could not be added. */
static bool merge_plot(struct plot_sums *sum, const struct plot_sums *part)
{
	if (!sum)
		return false;
	if (!sum->count || part->least < sum->least)
		sum->least = part->least;
	if (!sum->count || part->most > sum->most)
		sum->most = part->most;
	if (part->last_time >= sum->last_time) {
		sum->last = part->last;
		sum->last_time = part->last_time;
	}
	sum->name = part->name;
	sum->sum += part->sum;
	sum->count += part->count;
	return true;
}

bool log_add_plot(struct program_log *log, const struct tracy_event *event)
{
	const double value = event->value;

	return merge_plot(rows_find(&log->plots, event->key),
			  &(struct plot_sums){ event->key, 1, value, value,
					       value, value, event->start });
}

bool log_finish(struct program_log *log, const struct decoder *decoder)
{
	struct program_log parts = { .plots = log->plots };
	bool ok = true;

	memset(&log->plots, 0, sizeof log->plots);
	for (size_t i = 0; ok && i < parts.plots.count; i++) {
		const struct plot_sums *part = &parts.plots.list[i];
		const char *name =
			answers_name(&decoder->answers, QUERY_PLOT, part->name);
		const uint64_t key =
			name ? hash_bytes(0, name, strlen(name)) : part->name;

		ok = merge_plot(rows_find(&log->plots, key), part);
	}
	rows_free(&parts.plots);
	return ok;
}

/* The messages of different threads do not arrive in order of time. */
bool log_add_message(struct program_log *log, const struct tracy_event *event)
{
	struct logged_message *const all = log->messages;

	if (log->message_count == MESSAGES_KEPT) {
		if (event->start < all->time)
			return true;
		free(all->text);
		memmove(all, all + 1, --log->message_count * sizeof *all);
	}

	size_t at = log->message_count++;

	for (; at && all[at - 1].time > event->start; at--)
		all[at] = all[at - 1];
	all[at] = (struct logged_message){ event->start, event->track,
					   event->key, strdup(event->text) };
	return all[at].text;
}

static const char *text_of(const struct logged_message *message,
			   const struct decoder *decoder)
{
	return message->literal
		       ? decoder_name(decoder, QUERY_STRING, message->literal)
		       : message->text;
}

void log_print(FILE *out, const struct program_log *log,
	       const struct decoder *decoder)
{
	const size_t count = log->message_count;

	if (log->plots.count)
		print_heading(
			out,
			"     Count       Min      Mean       Max      Last  Plot");
	for (size_t i = 0; i < log->plots.count && i < PLOTS_SHOWN; i++) {
		const struct plot_sums *p = &log->plots.list[i];

		report(out, "%10" PRIu64 " %9.4g %9.4g %9.4g %9.4g  %.80s",
		       p->count, p->least, p->sum / (double)p->count, p->most,
		       p->last, decoder_name(decoder, QUERY_PLOT, p->name));
	}
	print_rest(out, log->plots.count, PLOTS_SHOWN);
	if (count)
		print_heading(out, "The last messages:");
	for (size_t i = count > MESSAGES_SHOWN ? count - MESSAGES_SHOWN : 0;
	     i < count; i++)
		report(out, "%8.3f s  %s: %.160s",
		       seconds_between(0, log->messages[i].time),
		       label_track(decoder, log->messages[i].track).text,
		       text_of(&log->messages[i], decoder));
}

void log_write(struct json *json, const struct program_log *log,
	       const struct decoder *decoder)
{
	json_array(json, "plots");
	for (size_t i = 0; i < log->plots.count; i++) {
		const struct plot_sums *p = &log->plots.list[i];

		json_object(json, NULL);
		json_string(json, "name",
			    decoder_name(decoder, QUERY_PLOT, p->name));
		write_count(json, "count", p->count);
		json_number(json, "min", p->least);
		json_number(json, "mean", p->sum / (double)p->count);
		json_number(json, "max", p->most);
		json_number(json, "last", p->last);
		json_end(json);
	}
	json_end(json);
	json_array(json, "last_messages");
	for (size_t i = 0; i < log->message_count; i++) {
		json_object(json, NULL);
		write_time(json, "time_s", (uint64_t)log->messages[i].time);
		write_track(json, decoder, log->messages[i].track);
		json_string(json, "text", text_of(&log->messages[i], decoder));
		json_end(json);
	}
	json_end(json);
}

void log_free(struct program_log *log)
{
	while (log->message_count)
		free(log->messages[--log->message_count].text);
	rows_free(&log->plots);
}
