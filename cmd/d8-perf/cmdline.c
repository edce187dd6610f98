#include "cmd/d8-perf/cmdline.h"

#include <string.h>

#include "lib/path.h"
#include "lib/text.h"

enum {
	VALUE = PERF_TAKES_VALUE,
	PARENT = PERF_NEEDS_PARENT,
	TARGET = PERF_NEEDS_PARENT | PERF_SEES_OTHERS,
};

/* The options of perf record that are not plain switches. */
static const struct perf_option {
	const char *name;
	char letter;
	unsigned traits;
} perf_options[] = {
	{ "affinity", 0, VALUE },
	{ "all-cpus", 'a', TARGET },
	{ "branch-filter", 'j', VALUE },
	{ "call-graph", 0, VALUE },
	{ "cgroup", 'G', VALUE | TARGET },
	{ "clang-opt", 0, VALUE },
	{ "clang-path", 0, VALUE },
	{ "clockid", 'k', VALUE },
	{ "control", 0, VALUE | PARENT },
	{ "count", 'c', VALUE },
	{ "cpu", 'C', VALUE | TARGET },
	{ "delay", 'D', VALUE | PARENT },
	{ "event", 'e', VALUE },
	{ "filter", 0, VALUE },
	{ "freq", 'F', VALUE },
	{ "max-size", 0, VALUE },
	{ "mmap-flush", 0, VALUE },
	{ "mmap-pages", 'm', VALUE },
	{ "num-thread-synthesize", 0, VALUE },
	{ "output", 'o', VALUE | PERF_SETS_OUTPUT },
	{ "pid", 'p', VALUE | TARGET },
	{ "proc-map-timeout", 0, VALUE },
	{ "realtime", 'r', VALUE },
	{ "switch-max-files", 0, VALUE },
	{ "switch-output", 0, PERF_SETS_OUTPUT },
	{ "switch-output-event", 0, VALUE | PERF_SETS_OUTPUT },
	{ "synth", 0, VALUE },
	{ "threads", 0, PERF_SETS_OUTPUT },
	{ "tid", 't', VALUE | TARGET },
	{ "timestamp-filename", 0, PERF_SETS_OUTPUT },
	{ "uid", 'u', VALUE | TARGET },
	{ "vmlinux", 0, VALUE },
};

static unsigned traits_of_name(const char *name)
{
	size_t length = strcspn(name, "=");

	for (size_t i = 0; i < LENGTH(perf_options); i++) {
		const struct perf_option *option = &perf_options[i];

		if (!strncmp(option->name, name, length) &&
		    !option->name[length])
			return name[length] ? option->traits & ~(unsigned)VALUE
					    : option->traits;
	}
	return 0;
}

static unsigned traits_of_letters(const char *letters)
{
	unsigned traits = 0;

	/* The rest of the word may be the value of -I, -S or -z. */
	for (; *letters && !strchr("ISz", *letters); letters++) {
		for (size_t i = 0; i < LENGTH(perf_options); i++)
			if (perf_options[i].letter == *letters)
				traits |= perf_options[i].traits;
		if (traits & VALUE)
			return letters[1] ? traits & ~(unsigned)VALUE : traits;
	}
	return traits;
}

/* Here VALUE means that the next word is the value. */
static unsigned traits_of(const char *word)
{
	if (word[0] != '-')
		return 0;
	return word[1] == '-' ? traits_of_name(word + 2)
			      : traits_of_letters(word + 1);
}

unsigned cmdline_traits(const char *const *perf_args)
{
	unsigned all = 0;

	for (; perf_args && *perf_args; perf_args++) {
		unsigned traits = traits_of(*perf_args);

		all |= traits;
		if (traits & VALUE && perf_args[1])
			perf_args++;
	}
	return all;
}

static bool is_separator(const char *word)
{
	return word && !strcmp(word, "--");
}

static bool names_program(const char *word)
{
	char path[PATH_MAX];

	return program_find_here_first(path, word);
}

/*
 * Whether perf's words run from here to a second "--" and a program. d8 takes
 * a "--" too, but before that comes a script, which follows no option.
 */
static bool leads_to_separator(const char *const *word)
{
	for (; *word && !is_separator(*word); word++)
		if (**word != '-' && *word[-1] != '-')
			return false;
	return *word && word[1] && names_program(word[1]);
}

/* A newer perf may have an option with a value that our table lacks. */
static bool is_unforeseen_value(const char *before, const char *const *word)
{
	return starts_with(before, "--") && !strchr(before, '=') && word[1] &&
	       (leads_to_separator(word) ||
		(!names_program(*word) && !strchr(*word, '/')));
}

const char *const *cmdline_split(const char *const *words,
				 struct words *perf_args)
{
	for (const char *before = ""; *words && !is_separator(*words);
	     before = *words++) {
		if (**words != '-' && !is_unforeseen_value(before, words))
			return words;
		words_add(perf_args, "%s", *words);
		if (traits_of(*words) & VALUE && words[1])
			words_add(perf_args, "%s", *++words);
	}
	return *words ? words + 1 : words;
}
