/*
 * A program for a real Tracy client: zones COUNT ENDING
 *
 * It makes COUNT zones called "work". Then it returns ("return"); or waits for
 * INT or TERM, and makes COUNT called "late" ("wait"); or calls exit() inside
 * a zone ("exit"), also with handlers that do nothing ("deaf").
 */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The client's C interface, which is the same from 0.11 to 0.13. */
struct location {
	const char *name, *function, *file;
	uint32_t line, colour;
};

struct zone {
	uint32_t id;
	int32_t active;
};

struct zone zone_begin(const struct location *location,
		       int32_t active) __asm__("___tracy_emit_zone_begin");
void zone_end(struct zone zone) __asm__("___tracy_emit_zone_end");

static const struct location work = { "work", "main", "zones.c", 1, 0 };
static const struct location late = { "late", "main", "zones.c", 2, 0 };
static const struct location unfinished = { "open", "main", "zones.c", 3, 0 };

static volatile sig_atomic_t stopped;

static void on_signal(int number)
{
	stopped = number;
}

static void make_zones(const struct location *location, long count)
{
	while (count--)
		zone_end(zone_begin(location, 1));
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;

	const long count = strtol(argv[1], NULL, 10);
	const char *ending = argv[2];

	if (!strcmp(ending, "wait") || !strcmp(ending, "deaf")) {
		signal(SIGINT, on_signal);
		signal(SIGTERM, on_signal);
	}
	make_zones(&work, count);
	puts("ready");
	fflush(stdout);
	if (!strcmp(ending, "wait")) {
		/* Any of the client's threads may take the signal. */
		while (!stopped)
			usleep(1000);
		make_zones(&late, count);
	} else if (strcmp(ending, "return") != 0) {
		zone_begin(&unfinished, 1);
	}
	return 0;
}
