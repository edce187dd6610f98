/*
 * The command-line parser. One table per command, of 64 rows at most, drives
 * both the parser and --help.
 *
 * An option stores into a field of the applet's settings, and the type of that
 * field says what it takes:
 *
 *	bool		nothing
 *	const char *	a word; one of a|b|c if its value is named so
 *	struct strvec	a word, as often as it is given
 *	int64_t		a whole number from min to max
 *	double		seconds, or PERCENT if its value is named so; from min
 */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "lib/base/strvec.h"

enum option_type {
	OPTION_SWITCH,
	OPTION_WORD,
	OPTION_WORDS,
	OPTION_INTEGER,
	OPTION_AMOUNT,
};

/* clang-format off */
#define STORE(settings, field)                                                 \
	.offset = offsetof(settings, field),                                   \
	.type = _Generic(((settings *)0)->field,                               \
		bool: OPTION_SWITCH,                                           \
		const char *: OPTION_WORD,                                     \
		struct strvec: OPTION_WORDS,                                    \
		int64_t: OPTION_INTEGER,                                       \
		double: OPTION_AMOUNT)
/* clang-format on */

struct option {
	const char *name;  /* without the dashes; NULL ends a table */
	const char *value; /* what --help calls its value */
	const char *help;
	size_t offset;
	enum option_type type;
	int64_t min, max;
	char letter; /* -x, for an option with a value */
	bool script; /* the Python script had it, so it may be abbreviated */
	bool required;
	bool may_be_empty;  /* an empty string is a valid value */
	bool ignores_value; /* a switch that accepts and ignores =value */
	uint8_t mode; /* a bit, if the option selects a mode such as --report */
	uint8_t not_in; /* the bits of the modes that refuse this option */

	/* These tell "profbox --on" which files a target may send back. */
	bool output;	     /* the value names a file that is written */
	bool output_folder;  /* the value names a folder for results */
	const char *sibling; /* the extension of a file beside that output */
	bool no_siblings;    /* with this option, no such file is written */
	/* Whether this value lets a name in the output folder be replaced. */
	bool (*selects)(const char *value, const char *name);
};

struct usage {
	const char *name;
	const char *operands;
	const char *summary;
	const char *example;
	const struct option *options;
	const struct usage *const *subcommands;
	bool takes_command; /* options end at the first operand */
	/* What is written to the current folder: a folder, or a pattern with
	 * '*'. */
	const char *default_output;
};

enum {
	OPTIONS_PROCEED = -1,
};

/*
 * Parse the words after argv[0] and leave only the operands in argv. Returns
 * OPTIONS_PROCEED, or the status to exit with after --help or a mistake.
 */
int options_parse(const struct usage *usage, const char **argv, void *settings);

/* The word is the one that holds the value. Returns 0, or a status to stop. */
typedef int option_visitor(void *context, const struct option *option,
			   const char *const *word, const char *value);

/*
 * Show each option among the words to a visitor, going into subcommands, and
 * store nothing. Leaves the innermost usage. Returns as options_parse() does.
 */
int options_visit(const struct usage **usage, const char *const *words,
		  option_visitor *visit, void *context);

/* The last word of a usage's name, which selects that subcommand. */
const char *usage_word(const struct usage *usage);

/* Refuse "--json -" in an applet whose stdout belongs to a wrapped command. */
int options_refuse_stdout(const char *json_path);

#endif
