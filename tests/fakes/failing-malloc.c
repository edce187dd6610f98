/*
 * In a copy of profbox, cmd/profbox/out-of-memory.c calls these functions in
 * place of the C library's. One allocation fails: the one whose number, from 1,
 * is in $FAILING_ALLOCATION. With a "+" after the number, all later ones fail
 * too. At exit, each process appends its number of allocations to the file
 * "allocations".
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *old, size_t size) __asm__("__real_realloc");
void *failing_malloc(size_t size);
void *failing_calloc(size_t count, size_t size);
void *failing_realloc(void *old, size_t size);

static long allocations, failing = -1;
static bool later_ones_fail;

/* The variable is removed, because a workload may be profbox too. */
__attribute__((constructor)) static void read_variable(void)
{
	const char *text = getenv("FAILING_ALLOCATION");
	char *end;

	if (!text)
		return;
	failing = strtol(text, &end, 10);
	later_ones_fail = *end == '+';
	unsetenv("FAILING_ALLOCATION");
}

__attribute__((destructor)) static void write_count(void)
{
	if (failing < 0)
		return;

	const int fd = open("allocations", O_WRONLY | O_CREAT | O_APPEND, 0666);

	if (fd >= 0) {
		dprintf(fd, "%ld\n", allocations);
		close(fd);
	}
}

static bool should_fail(void)
{
	if (++allocations < failing ||
	    (allocations > failing && !later_ones_fail))
		return false;
	errno = ENOMEM;
	return true;
}

void *failing_malloc(size_t size)
{
	return should_fail() ? NULL : real_malloc(size);
}

void *failing_calloc(size_t count, size_t size)
{
	return should_fail() ? NULL : real_calloc(count, size);
}

void *failing_realloc(void *old, size_t size)
{
	return should_fail() ? NULL : real_realloc(old, size);
}
