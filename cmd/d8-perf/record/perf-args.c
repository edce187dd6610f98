#include "cmd/d8-perf/record/perf-args.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"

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

/* These short options take the rest of their word as an optional value. */
#define OPTIONAL_VALUE_LETTERS "ISz"

static const struct perf_option *find_by_name(const char *name)
{
	const size_t length = strcspn(name, "=");

	for (size_t i = 0; i < LENGTH(perf_options); i++)
		if (!strncmp(perf_options[i].name, name, length) &&
		    !perf_options[i].name[length])
			return &perf_options[i];
	return NULL;
}

static const struct perf_option *find_by_letter(char letter)
{
	for (size_t i = 0; i < LENGTH(perf_options); i++)
		if (perf_options[i].letter == letter)
			return &perf_options[i];
	return NULL;
}

static unsigned traits_of_name(const char *name)
{
	const struct perf_option *option = find_by_name(name);
	const unsigned traits = option ? option->traits : 0;

	return strchr(name, '=') ? traits & ~(unsigned)VALUE : traits;
}

static unsigned traits_of_letters(const char *letters)
{
	unsigned traits = 0;

	for (; *letters && !strchr(OPTIONAL_VALUE_LETTERS, *letters);
	     letters++) {
		const struct perf_option *option = find_by_letter(*letters);

		traits |= option ? option->traits : 0;
		if (traits & VALUE)
			return letters[1] ? traits & ~(unsigned)VALUE : traits;
	}
	return traits;
}

/* In the result, VALUE means that the next word is this option's value. */
static unsigned traits_of(const char *word)
{
	if (word[0] != '-')
		return 0;
	return word[1] == '-' ? traits_of_name(word + 2)
			      : traits_of_letters(word + 1);
}

unsigned perf_args_traits(const char *const *perf_args)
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

/*
 * Find the option in this word that takes a value. *end is set to just after
 * the option's name.
 */
static const struct perf_option *find_valued_option(const char *word,
						    const char **end)
{
	if (starts_with(word, "--")) {
		*end = strchrnul(word, '=');
		return find_by_name(word + 2);
	}
	if (*word != '-')
		return NULL;
	for (word++; *word && !strchr(OPTIONAL_VALUE_LETTERS, *word); word++) {
		const struct perf_option *option = find_by_letter(*word);

		*end = word + 1;
		if (option && option->traits & VALUE)
			return option;
	}
	return NULL;
}

const char *perf_args_next_value(const char *const **perf_args, char letter)
{
	while (*perf_args && **perf_args) {
		const char *word = *(*perf_args)++, *value;
		const struct perf_option *option =
			find_valued_option(word, &value);

		if (!option || !(option->traits & VALUE))
			continue;
		if (*value)
			value += starts_with(word, "--");
		else if ((value = **perf_args))
			++*perf_args;
		if (option->letter == letter)
			return value;
	}
	return NULL;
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
 * Whether only perf's arguments lie between this word and a second "--" that a
 * program follows. d8 accepts "--" too, but only after its script, and a word
 * that follows no option is taken for that script.
 */
static bool leads_to_separator(const char *const *word)
{
	for (; *word && !is_separator(*word); word++)
		if (**word != '-' && *word[-1] != '-')
			return false;
	return *word && word[1] && names_program(word[1]);
}

/*
 * Guess whether a word is the value of the long option before it, because a
 * newer perf may have options that perf_options[] lacks.
 */
static bool is_value_of_unknown_option(const char *before,
				       const char *const *word)
{
	return starts_with(before, "--") && !strchr(before, '=') && word[1] &&
	       (leads_to_separator(word) ||
		(!names_program(*word) && !strchr(*word, '/')));
}

const char *const *perf_args_split(const char *const *words,
				   struct strvec *perf_args)
{
	for (const char *before = ""; *words && !is_separator(*words);
	     before = *words++) {
		if (**words != '-' &&
		    !is_value_of_unknown_option(before, words))
			return words;
		strvec_add(perf_args, "%s", *words);
		if (traits_of(*words) & VALUE && words[1])
			strvec_add(perf_args, "%s", *++words);
	}
	return *words ? words + 1 : words;
}
