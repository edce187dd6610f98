/* What the program logged: the sums of its plots, and its last messages. */
#ifndef TRACY_LOG_H
#define TRACY_LOG_H

#include "cmd/tracy-capture-run/report/format.h"
#include "cmd/tracy-capture-run/report/rows.h"

enum {
	MESSAGES_KEPT = 20,
};

struct logged_message {
	int64_t time;
	uint32_t track;
	uint64_t literal; /* the client's pointer to the text, or 0 */
	char *text;
};

/* A zeroed log is empty. */
struct program_log {
	ROWS(struct plot_sums) plots;
	struct logged_message messages[MESSAGES_KEPT]; /* the oldest first */
	size_t message_count;
};

/* Add a plot's point or a message. Both return false if memory runs out. */
bool log_add_plot(struct program_log *log, const struct tracy_event *event);
bool log_add_message(struct program_log *log, const struct tracy_event *event);

/* Join the plots that have one name at several addresses, as Tracy does. */
bool log_finish(struct program_log *log, const struct decoder *decoder);

void log_print(FILE *out, const struct program_log *log,
	       const struct decoder *decoder);
void log_write(struct json *json, const struct program_log *log,
	       const struct decoder *decoder);
void log_free(struct program_log *log);

#endif
