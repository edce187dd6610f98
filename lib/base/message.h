/*
 * Notes, warnings, errors and report lines. Each call prints one line, whatever
 * bytes its arguments hold. All but report() go to stderr after the applet's
 * name.
 */
#ifndef MESSAGE_H
#define MESSAGE_H

#include <stdio.h>

#include "lib/base/base.h"

/* The name must outlive every message. */
void message_set_applet(const char *name);
const char *message_applet(void);

/* Drop notes and progress from now on. */
void message_set_quiet(bool quiet);

/* --quiet drops a note, but not a result or a warning. */
void note(const char *format, ...) PRINTF(1, 2);
void result(const char *format, ...) PRINTF(1, 2);
void warning(const char *format, ...) PRINTF(1, 2);

/*
 * Warn that the result leaves something out. The sentence is also remembered,
 * so that the JSON report can say that it is partial, and why.
 */
void warning_partial(const char *format, ...) PRINTF(1, 2);

/*
 * Call warning_partial() about a failed allocation, the first time only. Code
 * that caps its own memory, and explains a failure itself, mutes this
 * meanwhile.
 */
void warning_memory(void);
void warning_memory_mute(bool muted);

/* Whether warning_partial() has been called, and its first sentences. */
bool message_is_partial(void);
const char *const *message_partial_reasons(void);

struct problem_line {
	const char *text;
	bool is_error;
};

/* The first warnings and errors. The list ends with a NULL text. */
const struct problem_line *message_problems(void);

/* These return STATUS_FAILURE and STATUS_USAGE. */
int fail(const char *format, ...) PRINTF(1, 2);
int fail_usage(const char *format, ...) PRINTF(1, 2);
int fail_memory(void);

/* Print and flush a report line, with no prefix. Write errors stay in the
 * stream. */
void report(FILE *out, const char *format, ...) PRINTF(2, 3);

/* One updating line, on a terminal only. Any other line erases it first. */
void progress(const char *format, ...) PRINTF(1, 2);
void progress_erase(void);

/*
 * The same with several lines, even with --quiet; they must fit on the screen
 * with one to spare. The cursor waits above them, where other output belongs.
 */
void progress_lines(const char *const *lines, size_t count);

#endif
