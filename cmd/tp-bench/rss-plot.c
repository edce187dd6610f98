#include "cmd/tp-bench/rss-plot.h"

#include "lib/clock.h"
#include "lib/message.h"
#include "lib/text.h"

enum {
	HEIGHT = 4,
	WIDTH_MIN = 5,
	EIGHTHS = 8,
	LOWEST_BLOCK = 0x2581,
};

static int64_t larger(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

void curve_add(struct curve *c, double seconds, int64_t bytes)
{
	const uint64_t step = (uint64_t)(seconds / CURVE_STEP);

	for (; step >> c->doublings >= CURVE_WIDTH; c->doublings++) {
		for (size_t i = 0; i < c->count; i++)
			c->bytes[i / 2] = larger(c->bytes[i],
						 i % 2 ? c->bytes[i / 2] : 0);
		c->count = (c->count + 1) / 2;
	}

	const size_t place = (size_t)(step >> c->doublings);

	for (; c->count <= place; c->count++)
		c->bytes[c->count] = c->count < place ? c->last : 0;
	c->bytes[place] = larger(c->bytes[place], bytes);
	c->last = bytes;
	c->seconds = seconds;
}

int64_t curve_peak(const struct curve *c)
{
	int64_t peak = 0;

	for (size_t i = 0; i < c->count; i++)
		peak = larger(peak, c->bytes[i]);
	return peak;
}

void curve_print(FILE *out, const struct curve *c, const char *title,
		 int64_t top)
{
	if (c->count < WIDTH_MIN)
		return;
	top = larger(top, curve_peak(c));
	report(out, "%s", "");
	report(out, "%s", title);
	for (int64_t row = HEIGHT - 1; row >= 0; row--) {
		char line[3 * CURVE_WIDTH + 1], *end = line;

		for (size_t i = 0; i < c->count; i++) {
			const int64_t height =
				(c->bytes[i] * HEIGHT * EIGHTHS + top / 2) /
					(top + 1) -
				row * EIGHTHS;

			end = utf8_put(
				end,
				height <= 0
					? ' '
					: LOWEST_BLOCK - 1 +
						  (uint32_t)(height < EIGHTHS
								     ? height
								     : EIGHTHS));
		}
		*end = '\0';
		report(out, "%7.1f MiB |%s",
		       (double)(top * (row + 1)) / HEIGHT / (1 << 20), line);
	}
	report(out, "%13s0%*s", "", (int)c->count < 9 ? 8 : (int)c->count - 1,
	       stamp_nanoseconds(c->seconds * 1e9).text);
}
