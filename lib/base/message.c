#include "lib/base/message.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/staging.h"
#include "lib/base/text.h"

enum {
	MESSAGE_MAX = 16384,
	REASONS_MAX = 100,
};

/* This state is global because the process has only one stderr. */
static struct {
	const char *applet;
	bool quiet;
	const char *erase; /* what erases the progress, if any is shown */
	bool partial, memory_muted, memory_warned;
	const char *reasons[REASONS_MAX + 1];
	size_t reason_count;
	struct problem_line problems[REASONS_MAX + 1];
	size_t problem_count;
} console = { .applet = "profbox" };

void message_set_applet(const char *name)
{
	console.applet = name;
}

const char *message_applet(void)
{
	return console.applet;
}

void message_set_quiet(bool quiet)
{
	console.quiet = quiet;
}

enum line_kind {
	LINE_REPORT,
	LINE_NOTE,
	LINE_WARNING,
	LINE_ERROR,
};

/* If this fails, a warning about memory may have been added meanwhile. */
static char *copy_if_room(const char *text, size_t count)
{
	return count < REASONS_MAX ? strdup(text) : NULL;
}

static void remember_problem(const char *text, bool is_error)
{
	const char *copy = copy_if_room(text, console.problem_count);

	if (copy)
		console.problems[console.problem_count++] =
			(struct problem_line){ copy, is_error };
}

const struct problem_line *message_problems(void)
{
	return console.problems;
}

PRINTF(3, 0)
static void print_line(FILE *out, enum line_kind kind, const char *format,
		       va_list args)
{
	char text[MESSAGE_MAX];

	/* Format first, while errno is still the caller's, for the sake of %m.
	 */
	vsnprintf(text, sizeof text, format, args);
	staging_remove_roots(text);
	progress_erase();
	if (kind >= LINE_WARNING)
		remember_problem(text, kind == LINE_ERROR);
	if (kind != LINE_REPORT)
		fprintf(out, "%s: %s", console.applet,
			kind == LINE_WARNING ? "warning: " : "");
	text_print(out, text);
	putc('\n', out);
	fflush(out);
}

#define PRINT_LINE(out, kind, format)                                          \
	do {                                                                   \
		va_list args;                                                  \
		va_start(args, format);                                        \
		print_line(out, kind, format, args);                           \
		va_end(args);                                                  \
	} while (0)

void note(const char *format, ...)
{
	if (!console.quiet)
		PRINT_LINE(stderr, LINE_NOTE, format);
}

void result(const char *format, ...)
{
	PRINT_LINE(stderr, LINE_NOTE, format);
}

void warning(const char *format, ...)
{
	PRINT_LINE(stderr, LINE_WARNING, format);
}

void warning_partial(const char *format, ...)
{
	char text[MESSAGE_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	staging_remove_roots(text);
	va_end(args);
	warning("%s", text);
	console.partial = true;

	const char *copy = copy_if_room(text, console.reason_count);

	if (copy)
		console.reasons[console.reason_count++] = copy;
}

void warning_memory(void)
{
	if (console.memory_muted || console.memory_warned)
		return;
	console.memory_warned = true; /* first, because warning allocates */
	warning_partial("memory ran out, so results may be incomplete");
}

void warning_memory_mute(bool muted)
{
	console.memory_muted = muted;
}

bool message_is_partial(void)
{
	return console.partial;
}

const char *const *message_partial_reasons(void)
{
	return console.reasons;
}

int fail(const char *format, ...)
{
	PRINT_LINE(stderr, LINE_ERROR, format);
	return STATUS_FAILURE;
}

int fail_usage(const char *format, ...)
{
	PRINT_LINE(stderr, LINE_ERROR, format);
	return STATUS_USAGE;
}

int fail_memory(void)
{
	return fail("out of memory");
}

void report(FILE *out, const char *format, ...)
{
	PRINT_LINE(out, LINE_REPORT, format);
}

/* Whether stderr is a terminal and we are in its foreground. */
static bool can_draw(void)
{
	const char *term = getenv("TERM");

	return tcgetpgrp(STDERR_FILENO) == getpgrp() &&
	       !(term && !strcmp(term, "dumb"));
}

void progress(const char *format, ...)
{
	char text[MESSAGE_MAX];
	va_list args;

	if (console.quiet || !can_draw())
		return;
	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	staging_remove_roots(text);
	va_end(args);

	/* A line that wrapped could not be erased, so turn wrapping off. */
	fputs("\r\033[K\033[?7l", stderr);
	text_print(stderr, text);
	fputs("\033[?7h", stderr);
	fflush(stderr);
	console.erase = "\r\033[K";
}

void progress_lines(const char *const *lines, size_t count)
{
	if (!count || !can_draw())
		return;
	for (size_t i = 0; i < count; i++) {
		fputs(i ? "\n\r\033[K\033[?7l" : "\r\033[K\n\r\033[K\033[?7l",
		      stderr);
		text_print(stderr, lines[i]);
		fputs("\033[?7h", stderr);
	}
	fprintf(stderr, "\033[J\033[%zuA\r", count);
	fflush(stderr);
	console.erase = "\r\033[J";
}

void progress_erase(void)
{
	if (!console.erase)
		return;
	fputs(console.erase, stderr);
	fflush(stderr);
	console.erase = NULL;
}
