/*
 * A program for a real Tracy client: zones COUNT ENDING [all]
 *
 * It makes COUNT zones called "work", and with "all" every other kind of event
 * too. Then it returns ("return"); or waits for INT or TERM, and makes COUNT
 * called "late" ("wait"); or makes a "late" one now and then ("forever"); or,
 * inside a zone, crashes ("crash") or calls exit() ("exit"), also with handlers
 * that do nothing ("deaf"); or deadlocks with a second thread ("deadlock"); or
 * makes COUNT with different ZoneName()s ("names"); or runs the shell command
 * in $CHILD ("spawn"); or forks a copy of itself that lasts 2 s ("fork"); or
 * makes COUNT allocations of 16 bytes, and frees none ("leak").
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tracy.h"

#define HERE(name)                                                             \
	(&(const struct location){ name, "main", "zones.c", __LINE__ })

static const struct location *const work = HERE("work");
static const struct location *const late = HERE("late");
static const struct location *const unfinished = HERE("open");
static const struct location *const outer = HERE("outer");
static const struct location *const inner = HERE("inner");
static const struct location *const timed = HERE("timed");
static const struct location *const in_fiber = HERE("in-fiber");
static const struct location *const on_gpu = HERE("on-gpu");
static const struct location *const mutex = HERE("mutex");
static const struct location *const blocked = HERE("blocked");
static const struct location *const task = HERE("task");
static const struct location *const nameless = HERE(NULL);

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

static void *nest(void *name)
{
	name_thread(name);
	for (int i = 0; i < 100; i++) {
		const struct zone zone = zone_begin(outer, 1);

		make_zones(inner, 2);
		zone_end(zone);
	}
	return NULL;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Say what its length lies between. Other events in it must not upset that. */
static void make_timed_zone(void)
{
	const double before = now();
	const struct zone zone = zone_begin_stack(timed, 8, 1);
	const double start = now();

	gpu_new_context((struct gpu_context){ .period = 1, .type = 2 });
	gpu_zone_begin((struct gpu_begin){ on_gpu, 0 });
	plot_integer("level", 1);
	while (now() < start + 0.05)
		;
	gpu_zone_end((struct gpu_end){ 1 });
	plot_float("level", 2.5F);
	plot_double("level", -3.25);

	const double end = now();

	zone_end(zone);
	printf("timed %.9f %.9f\n", end - start, now() - before);
	gpu_tell_time((struct gpu_time){ 1000, 0 });
	gpu_tell_time((struct gpu_time){ 2000, 1 });
}

static void make_odd_zones(void)
{
	struct zone zone = zone_begin(nameless, 1);

	zone_name(zone, "\"renamed\"", 9);
	zone_text(zone, "one", 3);
	zone_text(zone, "two", 3);
	zone_value(zone, 42);
	zone_end(zone);
	for (int i = 0; i < 3; i++)
		zone_end(zone_begin_made(
			make_location(7, "a.lua", 5, "f", 1, "made", 4, 0), 1));
	if (!fiber_enter)
		return;
	fiber_enter("fiber");
	zone = zone_begin(in_fiber, 1);
	fiber_leave();
	fiber_enter("fiber");
	zone_end(zone);
	fiber_leave();
}

static void make_messages(void)
{
	char text[300];

	memset(text, 'x', sizeof text);
	if (old_message) {
		old_message(text, sizeof text, 0);
		old_literal("literal", 0xff, 4);
	} else {
		new_message(2, 0, 0, sizeof text, text);
		new_literal(2, 0xff, 4, "literal");
	}
}

static void make_everything(void)
{
	static char names[][4] = { "one", "two" }, pixels[4 * 4 * 4];
	void *lock = lock_announce(mutex);
	pthread_t threads[2];

	for (size_t i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, nest, names[i]);
	for (int i = 0; i < 5; i++) {
		frame_mark(NULL);
		frame_start("load");
		usleep(2000);
		frame_end("load");
	}
	frame_image(pixels, 4, 4, 0, 0);
	lock_wait(lock);
	lock_obtain(lock);
	note_alloc(names, sizeof names, 0);
	note_free(names, 0);
	lock_release(lock);
	make_timed_zone();
	make_odd_zones();
	make_messages();
	for (size_t i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

static void *block(void *lock)
{
	name_thread("loader");
	zone_begin(outer, 1);
	zone_begin(blocked, 1);
	pthread_mutex_lock(lock);
	return NULL;
}

static void deadlock(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_t thread;

	zone_begin(unfinished, 1);
	pthread_mutex_lock(&lock);
	pthread_create(&thread, NULL, block, &lock);
	pthread_join(thread, NULL);
}

/* Each name is given to two zones, and replaces an earlier name. */
static void make_named_zones(long count)
{
	char name[32];

	for (long i = 0; i < 2 * count; i++) {
		const struct zone zone = zone_begin(task, 1);

		zone_name(zone, "early", 5);
		zone_name(zone, name, (size_t)sprintf(name, "task %ld", i / 2));
		zone_end(zone);
	}
	make_zones(task, 1);
}

/* The client never reads the blocks, so untouched memory will do. */
static void leak(long count)
{
	static const char *blocks;

	blocks = malloc((size_t)count);
	while (count--)
		note_alloc(blocks + count, 16, 0);
}

/* With no command, the child is a copy of this program. */
static void run_child(const char *command)
{
	if (fork()) {
		wait(NULL);
		return;
	}
	if (command)
		execlp("sh", "sh", "-c", command, NULL);
	sleep(2);
	_exit(0);
}

static void end(const char *ending, long count)
{
	if (!strcmp(ending, "wait")) {
		/* Any of the client's threads may take the signal. */
		while (!stopped)
			usleep(1000);
		make_zones(late, count);
	} else if (!strcmp(ending, "forever")) {
		for (; !stopped; usleep(1000))
			make_zones(late, 1);
	} else if (!strcmp(ending, "deadlock")) {
		deadlock();
	} else if (!strcmp(ending, "names")) {
		make_named_zones(count);
	} else if (!strcmp(ending, "leak")) {
		leak(count);
	} else if (!strcmp(ending, "spawn")) {
		run_child(getenv("CHILD"));
	} else if (!strcmp(ending, "fork")) {
		run_child(NULL);
	} else if (strcmp(ending, "return") != 0) {
		zone_begin(unfinished, 1);
	}
	if (!strcmp(ending, "crash"))
		raise(SIGSEGV);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;

	const long count = strtol(argv[1], NULL, 10);
	const char *ending = argv[2];

	if (!strcmp(ending, "wait") || !strcmp(ending, "deaf") ||
	    !strcmp(ending, "forever")) {
		signal(SIGINT, on_signal);
		signal(SIGTERM, on_signal);
	}
	/* Before that, a crash is not reported, and on demand nothing is. */
	while (argc > 3 && !is_connected())
		usleep(1000);
	if (argc > 3)
		make_everything();
	make_zones(work, count);
	puts("ready");
	fflush(stdout);
	end(ending, count);
	return 0;
}
