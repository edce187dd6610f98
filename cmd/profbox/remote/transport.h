/* The programs through which --on reaches a target, and their command lines. */
#ifndef REMOTE_TRANSPORT_H
#define REMOTE_TRANSPORT_H

#include <limits.h>

#include "lib/base/strvec.h"

/*
 * In the lists of arguments, "$name" and "$container" stand for those parts of
 * the target. If a part was not given, the option before it is dropped too.
 */
struct transport {
	const char *program; /* also what a target starts with */
	const char *syntax;
	const char *const *run;	 /* runs the words that follow on the target */
	const char *const *copy; /* copies FROM to TO; if NULL, use stdin */
	/* Prints the architecture. It is set if the target may lack a shell. */
	const char *const *machine;
	bool joins_words; /* the command is joined for a shell to read */
	bool name_is_optional, has_container;
};

struct target {
	const char *text; /* as the user wrote it */
	const struct transport *transport;
	char name[NAME_MAX + 1], container[NAME_MAX + 1];
};

/* Fails with STATUS_USAGE. */
int target_parse(struct target *target, const char *text);

/* Append the transport's program and one of its lists of arguments. */
void target_add_command(struct strvec *argv, const struct target *target,
			const char *const *arguments);

#endif
