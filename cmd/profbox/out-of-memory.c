/*
 * The linker's --wrap sends every allocation here, also those inside the C
 * library. Code that can go on without its memory, such as a table of names or
 * a memory stream, leaves something out; the first failure therefore marks the
 * results as partial, whatever its caller does next.
 */
#include <errno.h>
#include <stddef.h>

#include "lib/base/message.h"

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *old, size_t size) __asm__("__real_realloc");

/* Link-time optimisation cannot see their callers, and would drop them. */
#define WRAPPER(name) __asm__("__wrap_" name) __attribute__((used))

void *wrap_malloc(size_t size) WRAPPER("malloc");
void *wrap_calloc(size_t count, size_t size) WRAPPER("calloc");
void *wrap_realloc(void *old, size_t size) WRAPPER("realloc");

static void *warn_if_null(void *memory)
{
	if (!memory) {
		warning_memory();
		errno = ENOMEM;
	}
	return memory;
}

void *wrap_malloc(size_t size)
{
	return warn_if_null(real_malloc(size));
}

void *wrap_calloc(size_t count, size_t size)
{
	return warn_if_null(real_calloc(count, size));
}

void *wrap_realloc(void *old, size_t size)
{
	return warn_if_null(real_realloc(old, size));
}
