/*
 * Linked into a copy of profbox with --wrap, this makes one allocation fail:
 * the one whose number, from 1, is in $FAILING_ALLOCATION. At exit, the number
 * of allocations is written to the file "allocations".
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The linker calls malloc __real_malloc, and sends its callers to the wrapper.
 */
void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *old, size_t size) __asm__("__real_realloc");
void *wrap_malloc(size_t size) __asm__("__wrap_malloc");
void *wrap_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *wrap_realloc(void *old, size_t size) __asm__("__wrap_realloc");

static long allocations, failing = -1;

/* The variable is removed, because a workload may be profbox too. */
__attribute__((constructor)) static void read_variable(void)
{
	const char *text = getenv("FAILING_ALLOCATION");

	if (text)
		failing = strtol(text, NULL, 10);
	unsetenv("FAILING_ALLOCATION");
}

__attribute__((destructor)) static void write_count(void)
{
	const int fd = failing < 0 ? -1 : creat("allocations", 0666);

	if (fd >= 0) {
		dprintf(fd, "%ld\n", allocations);
		close(fd);
	}
}

static bool should_fail(void)
{
	if (++allocations != failing)
		return false;
	errno = ENOMEM;
	return true;
}

void *wrap_malloc(size_t size)
{
	return should_fail() ? NULL : real_malloc(size);
}

void *wrap_calloc(size_t count, size_t size)
{
	return should_fail() ? NULL : real_calloc(count, size);
}

void *wrap_realloc(void *old, size_t size)
{
	return should_fail() ? NULL : real_realloc(old, size);
}
