#include "cmd/utrace-gather/gather/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

enum {
	COMPILE_MEMORY_MAX = 64 << 20,
};

/* Copy the inside of [...] and the closing bracket, and step past them. */
static char *respell_brackets(char *out, const char **pattern)
{
	const char *c = *pattern;

	if (*c == '^')
		*out++ = *c++;
	for (const char *first = c; *c && (*c != ']' || c == first);) {
		const char *class_end =
			starts_with(c, "[:") ? strstr(c, ":]") : NULL;

		if (class_end) {
			out = mempcpy(out, c, (size_t)(class_end + 2 - c));
			c = class_end + 2;
		} else if (c[1] == '-' && c[2] && c[2] != ']') {
			/* No message has a newline, so it is an empty range. */
			out = (uint8_t)c[0] > (uint8_t)c[2]
				      ? stpcpy(out, "\n-\n")
				      : mempcpy(out, c, 3);
			c += 3;
		} else {
			/* As a range, - or [ is an ordinary character anywhere.
			 */
			if (*c == '[' || (*c == '-' && c[1] != ']'))
				out = stpcpy(out, *c == '-' ? "--" : "[-");
			*out++ = *c++;
		}
	}
	if (*c)
		*out++ = *c++;
	*pattern = c;
	return out;
}

const char *pattern_respell(char *out, const char *pattern)
{
	for (bool in_count = false; *pattern;) {
		const char c = *out++ = *pattern++;

		if (c == '[') {
			out = respell_brackets(out, &pattern);
		} else if (c == '\\' && *pattern) {
			if (isdigit((uint8_t)*pattern))
				return "back-references are not supported";
			/* These stand for themselves, but musl has uses for
			 * them. */
			if (strchr("aefnrtxB<>", *pattern))
				out--;
			*out++ = *pattern++;
		} else if (c == '{') {
			in_count = true;
		} else if (strchr("*+?", c) || (c == '}' && in_count)) {
			in_count = false;
			/* musl would take the lazy a+? for (a+)?. */
			pattern += *pattern == '?';
		}
	}
	*out = '\0';
	return NULL;
}

/*
 * regcomp() copies the operand of each {N}, so that a short pattern can take
 * gigabytes. Under a memory limit it soon gives up with REG_ESPACE.
 */
static int compile_within_limit(regex_t *regex, const char *pattern)
{
	struct rlimit usual;

	getrlimit(RLIMIT_AS, &usual);
	if (usual.rlim_cur > COMPILE_MEMORY_MAX)
		setrlimit(RLIMIT_AS, &(struct rlimit){ COMPILE_MEMORY_MAX,
						       usual.rlim_max });
	warning_memory_mute(true);

	const int error = regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB);

	warning_memory_mute(false);
	setrlimit(RLIMIT_AS, &usual);
	return error;
}

const char *pattern_compile(regex_t *regex, const char *pattern)
{
	static char reason[80];
	char *respelled = malloc(3 * strlen(pattern) + 1);
	const char *problem = respelled ? pattern_respell(respelled, pattern)
					: "out of memory";
	const int error = problem ? 0 : compile_within_limit(regex, respelled);

	free(respelled);
	if (!error)
		return problem;
	if (error == REG_ESPACE)
		return "it is too involved to compile in 64 MiB; use smaller {N} counts";
	regerror(error, regex, reason, sizeof reason);
	return reason;
}
