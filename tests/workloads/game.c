/*
 * A game loop for a real Tracy client: game FRAMES [MICROSECONDS [ZONES]]
 *
 * A frame sleeps for so long in "update" (1000 by default), leaks 1000 bytes in
 * "spawn", and makes ZONES empty zones. Frame 12 stalls in "load", and in frame
 * 17 the main thread waits for a lock that the thread "saver" holds. The least
 * and the most that the stall and the wait can have taken are printed.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "tracy.h"

#define HERE(name)                                                             \
	(&(const struct location){ name, "main", "game.c", __LINE__ })

static const struct location *const tick = HERE("tick");
static const struct location *const update = HERE("update");
static const struct location *const spawn = HERE("spawn");
static const struct location *const load = HERE("load");
static const struct location *const save = HERE("save");
static const struct location *const empty = HERE("empty");
static const struct location *const draw = HERE("draw");
static const struct location *const world = HERE("world");

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_held, is_wanted;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void take(void *lock, sem_t *asked)
{
	lock_wait(lock);
	if (asked)
		sem_post(asked);
	pthread_mutex_lock(&mutex);
	lock_obtain(lock);
}

static void give(void *lock)
{
	pthread_mutex_unlock(&mutex);
	lock_release(lock);
}

static void *hold(void *lock)
{
	name_thread("saver");
	take(lock, NULL);
	sem_post(&is_held);
	sem_wait(&is_wanted);
	usleep(60000);
	give(lock);
	return NULL;
}

static void contend(void *lock)
{
	const struct zone zone = zone_begin(save, 1);
	pthread_t saver;

	pthread_create(&saver, NULL, hold, lock);
	sem_wait(&is_held);

	const double start = now();

	take(lock, &is_wanted);
	printf("\"wait\": [0.06, %.6f]}\n", now() - start);
	give(lock);
	pthread_join(saver, NULL);
	zone_end(zone);
}

static void stall(void)
{
	static char texture;
	const double start = now();
	const struct zone zone = zone_begin(load, 1);

	note_alloc(&texture, 5000000, 0);
	usleep(200000);
	note_free(&texture, 0);
	zone_end(zone);
	printf("{\"stall\": [0.2, %.6f], ", now() - start);
}

static __attribute__((noinline)) void leak(long frame)
{
	static char addresses[1 << 16];
	const struct zone zone = zone_begin(spawn, 1);

	note_alloc_stack(addresses + frame % (1 << 16), 1000, 8, 0);
	zone_end(zone);
}

/* The GPU's tick is 2 ns, so the zone lasts 0.5 ms. */
static void render(long frame)
{
	gpu_zone_begin((struct gpu_begin){ draw, 0 });
	gpu_zone_end((struct gpu_end){ 1 });
	gpu_tell_time((struct gpu_time){ frame * 500000, 0 });
	gpu_tell_time((struct gpu_time){ frame * 500000 + 250000, 1 });
}

static long argument(int argc, char **argv, int number, long otherwise)
{
	return number < argc ? strtol(argv[number], NULL, 10) : otherwise;
}

int main(int argc, char **argv)
{
	const long frames = argument(argc, argv, 1, 30);
	void *lock = lock_announce(world);

	sem_init(&is_held, 0, 0);
	sem_init(&is_wanted, 0, 0);
	gpu_new_context((struct gpu_context){ .period = 2, .type = 2 });
	note_pool_alloc(&mutex, 64, 0, "static");
	for (long frame = 1; frame <= frames; frame++) {
		const struct zone outer = zone_begin(tick, 1);
		const struct zone inner = zone_begin(update, 1);

		usleep((useconds_t)argument(argc, argv, 2, 1000));
		zone_end(inner);
		for (long i = argument(argc, argv, 3, 0); i; i--)
			zone_end(zone_begin(empty, 1));
		leak(frame);
		if (frame == 12)
			stall();
		if (frame == 17)
			contend(lock);
		render(frame);
		plot_integer("enemies", frame);
		zone_end(outer);
		frame_mark(NULL);
	}
	return 0;
}
