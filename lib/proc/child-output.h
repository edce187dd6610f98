/*
 * A child process's output: a bounded tail of it, cut into lines. Both \n and
 * \r end a line. Of a line too long for the tail, only the end is seen.
 */
#ifndef CHILD_OUTPUT_H
#define CHILD_OUTPUT_H

#include "lib/base/base.h"

enum {
	OUTPUT_TAIL = 4096,
};

struct child_output {
	int fd;	       /* never blocks; -1 once closed */
	bool terminal; /* it is a pseudo-terminal */
	bool echo;     /* copy everything to our stderr */
	uint64_t total;
	size_t length; /* of the tail */
	size_t cut;    /* where the next line starts in it */
	char tail[2 * OUTPUT_TAIL];
	char line[2 * OUTPUT_TAIL + 1];
};

/*
 * Returns the child's end, or -1 and errno. If there is no pseudo-terminal to
 * be had, a pipe takes its place.
 */
int child_output_open(struct child_output *output, bool terminal);
void child_output_close(struct child_output *output);

/* Read once, and say whether anything came. Take all lines out first. */
bool child_output_read(struct child_output *output);

/*
 * The next line that is not empty, or NULL. An unfinished one counts once the
 * output is closed. A returned line is valid until either of these two
 * functions is called again.
 */
const char *child_output_next_line(struct child_output *output);
const char *child_output_last_line(struct child_output *output);

/* Show the last few lines, without their colours. */
void child_output_print_tail(const struct child_output *output);

#endif
