#include "cmd/tp-bench/rss-plot.h"

#include "cmd/tp-bench/results.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

enum {
	ROWS = 4,
	COLUMNS_MIN = 5,
	EIGHTHS = 8,
	LOWER_ONE_EIGHTH_BLOCK = 0x2581, /* the taller blocks follow it */
	BLOCK_UTF8_SIZE = 3,
};

/* The character that fills this many eighths of a cell from the bottom. */
static uint32_t block_of_height(int64_t eighths)
{
	if (eighths <= 0)
		return ' ';
	return LOWER_ONE_EIGHTH_BLOCK - 1 +
	       (uint32_t)(eighths < EIGHTHS ? eighths : EIGHTHS);
}

static void print_plot(FILE *out, const struct rss_history *history,
		       const char *title, int64_t top)
{
	const int columns = (int)history->count;

	if (columns < COLUMNS_MIN)
		return;
	report(out, "%s", "");
	report(out, "%s", title);
	for (int64_t row = ROWS - 1; row >= 0; row--) {
		char line[BLOCK_UTF8_SIZE * RSS_BUCKETS + 1], *end = line;

		for (int i = 0; i < columns; i++) {
			const int64_t height =
				(history->bytes[i] * ROWS * EIGHTHS + top / 2) /
				(top + 1);

			end = utf8_put(end,
				       block_of_height(height - row * EIGHTHS));
		}
		*end = '\0';
		report(out, "%7.1f MiB |%s",
		       (double)(top * (row + 1)) / ROWS / (1 << 20), line);
	}
	report(out, "%13s0%*s", "", columns < 9 ? 8 : columns - 1,
	       stamp_nanoseconds(history->last_seconds * 1e9).text);
}

void rss_plot_print(FILE *out, const struct trace_runs *trace)
{
	static const char *const titles[BUILDS] = {
		"Resident memory during a regular load",
		"Resident memory during a regular load by the baseline",
	};
	int64_t top = 0;

	for (enum build_role build = 0; build < BUILDS; build++) {
		const double peak =
			summarise(trace, RUN_REGULAR, build, METRIC_PEAK).max;

		if (peak > (double)top)
			top = (int64_t)peak;
	}
	for (enum build_role build = 0; build < BUILDS && top; build++)
		print_plot(out, &trace->series[RUN_REGULAR][build].rss,
			   titles[build], top);
}
