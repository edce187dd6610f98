#include "lib/base/options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

enum {
	HELP_COLUMN = 28,
	SECONDS_MAX = 1000000000,
};

static const struct option help_option = { .name = "help", .script = true };
static const struct option version_option = { .name = "version" };

const char *usage_word(const struct usage *usage)
{
	const char *space = strrchr(usage->name, ' ');

	return space ? space + 1 : usage->name;
}

static void print_option(const struct option *option)
{
	int width = printf("  --%s", option->name);

	if (option->letter)
		width += printf(", -%c", option->letter);
	if (option->value)
		width += printf(" %s", option->value);

	if (width >= HELP_COLUMN) {
		putchar('\n');
		width = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_subcommand(const struct usage *usage)
{
	printf("  %s %s\n      %s\n", usage_word(usage), usage->operands,
	       usage->summary);
}

static void print_help(const struct usage *usage)
{
	printf("usage: %s %s\n\n%s\n\n", usage->name, usage->operands,
	       usage->summary);
	for (const struct option *o = usage->options; o && o->name; o++)
		print_option(o);
	for (size_t i = 0; usage->subcommands && usage->subcommands[i]; i++)
		print_subcommand(usage->subcommands[i]);
	printf("\nexample:\n  %s\n", usage->example);
}

static bool has_prefix(const struct option *option, const char *name,
		       size_t length)
{
	return length && !strncmp(option->name, name, length);
}

static bool has_name(const struct option *option, const char *name,
		     size_t length)
{
	return has_prefix(option, name, length) && !option->name[length];
}

/* Only the scripts' options may be abbreviated, so a new option breaks no
 * prefix. */
static const struct option *find_option(const struct usage *usage,
					const char *name, size_t length)
{
	const struct option *found = NULL, *rival = NULL;

	if (has_name(&version_option, name, length))
		return &version_option;
	if (has_prefix(&help_option, name, length))
		found = &help_option;
	for (const struct option *o = usage->options; o && o->name; o++) {
		if (has_name(o, name, length))
			return o;
		if (o->script && has_prefix(o, name, length)) {
			rival = found;
			found = o;
		}
	}
	if (!found)
		fail("unknown option --%.*s; see %s --help", (int)length, name,
		     usage->name);
	else if (rival)
		fail("--%.*s could be --%s or --%s", (int)length, name,
		     rival->name, found->name);
	return rival ? NULL : found;
}

static const struct option *find_letter(const struct usage *usage,
					const char *word)
{
	for (const struct option *o = usage->options; o && o->name; o++)
		if (o->letter == word[1])
			return o;
	fail("unknown option %s; see %s --help", word, usage->name);
	return NULL;
}

static bool is_choice(const char *choices, const char *word)
{
	do {
		size_t length = strcspn(choices, "|");

		if (length == strlen(word) && !memcmp(choices, word, length))
			return true;
		choices += length;
	} while (*choices++);
	return false;
}

static int check_word(const struct option *option, const char *word)
{
	if (!*word && !option->may_be_empty)
		return fail_usage("--%s is empty", option->name);
	if (strchr(option->value, '|') && !is_choice(option->value, word))
		return fail_usage("--%s takes %s, not '%s'", option->name,
				  option->value, word);
	return 0;
}

static bool ends_number(const char *word, const char *end)
{
	return end != word && !end[strspn(end, " \t\r\n")];
}

static int store_integer(const struct option *option, const char *word,
			 int64_t *field)
{
	char *end;

	errno = 0;
	*field = strtoll(word, &end, 10);
	if (!errno && ends_number(word, end) && *field >= option->min &&
	    *field <= option->max)
		return 0;
	return fail_usage("--%s takes a whole number from %" PRId64
			  " to %" PRId64 ", not '%s'",
			  option->name, option->min, option->max, word);
}

static int store_amount(const struct option *option, const char *word,
			double *field)
{
	const bool is_percent = !strcmp(option->value, "PERCENT");
	char *end;

	*field = strtod(word, &end);
	if (end > word &&
	    ends_number(word, end + (is_percent && *end == '%')) &&
	    *field >= (double)option->min && *field <= (double)SECONDS_MAX)
		return 0;
	return fail_usage("--%s takes a %s%s, not '%s'", option->name,
			  is_percent ? "percentage" : "number of seconds",
			  option->min ? "" : " from 0", word);
}

static int store(const struct option *option, const char *word, void *field)
{
	switch (option->type) {
	case OPTION_SWITCH:
		if (word && !option->ignores_value)
			return fail_usage("--%s takes no value", option->name);
		*(bool *)field = true;
		return 0;
	case OPTION_WORD:
		*(const char **)field = word;
		return check_word(option, word);
	case OPTION_WORDS:
		strvec_add(field, "%s", word);
		return strvec_check(field) ? STATUS_FAILURE
					   : check_word(option, word);
	case OPTION_INTEGER:
		return store_integer(option, word, field);
	case OPTION_AMOUNT:
		return store_amount(option, word, field);
	}
	return STATUS_FAILURE;
}

struct parser {
	const struct usage *usage;
	const char *const *next;
	void *settings;
	uint64_t seen;	       /* a bit for each row of the table */
	option_visitor *visit; /* takes the place of storing */
};

static int parse_option(struct parser *parser)
{
	const char *word = *parser->next++;

	if (!strcmp(word, "-h"))
		word = "--help";

	const bool is_long = word[1] == '-';
	const char *value = is_long   ? strchr(word, '=')
			    : word[2] ? word + 1
				      : NULL;
	const struct option *option =
		is_long ? find_option(parser->usage, word + 2,
				      strcspn(word + 2, "="))
			: find_letter(parser->usage, word);

	if (!option)
		return STATUS_USAGE;
	if (option == &help_option) {
		print_help(parser->usage);
		return 0;
	}
	if (option == &version_option) {
		puts("profbox " VERSION);
		return 0;
	}
	if (value) {
		value++;
	} else if (option->type != OPTION_SWITCH) {
		value = *parser->next;
		if (!value || !strcmp(value, "--"))
			return fail_usage("--%s needs a value: %s",
					  option->name, option->value);
		parser->next++;
	}
	parser->seen |= UINT64_C(1) << (option - parser->usage->options) % 64;

	const int status =
		parser->visit
			? parser->visit(parser->settings, option,
					parser->next - 1, value)
			: store(option, value,
				(char *)parser->settings + option->offset);

	return status ? status : OPTIONS_PROCEED;
}

static bool was_given(const struct parser *parser, const struct option *option)
{
	return parser->seen >> (option - parser->usage->options) & 1;
}

/* Rows that store into one field are names for one option. */
static bool was_set(const struct parser *parser, const struct option *option)
{
	for (const struct option *o = parser->usage->options; o->name; o++)
		if (o->offset == option->offset && was_given(parser, o))
			return true;
	return false;
}

static int check_given(const struct parser *parser)
{
	const struct option *options = parser->usage->options;

	for (const struct option *o = options; o && o->name; o++) {
		if (o->required && !was_set(parser, o))
			return fail_usage("--%s is required; see %s --help",
					  o->name, parser->usage->name);
		for (const struct option *m = options; m->name; m++)
			if (o->not_in & m->mode && was_given(parser, o) &&
			    was_given(parser, m))
				return fail_usage(
					"--%s has no effect with --%s", o->name,
					m->name);
	}
	return OPTIONS_PROCEED;
}

int options_parse(const struct usage *usage, const char **argv, void *settings)
{
	struct parser parser = { usage, argv + 1, settings, 0 };
	bool operands_only = false;

	while (*parser.next) {
		const char *word = *parser.next;

		if (operands_only || word[0] != '-' || !word[1]) {
			*argv++ = *parser.next++;
			operands_only |= usage->takes_command;
		} else if (!strcmp(word, "--")) {
			parser.next++;
			operands_only = true;
		} else {
			int status = parse_option(&parser);

			if (status != OPTIONS_PROCEED)
				return status;
		}
	}
	*argv = NULL;
	return check_given(&parser);
}

static const struct usage *find_subcommand(const struct usage *usage,
					   const char *word)
{
	for (size_t i = 0; usage->subcommands && usage->subcommands[i]; i++)
		if (!strcmp(usage_word(usage->subcommands[i]), word))
			return usage->subcommands[i];
	return NULL;
}

/* Operands after an option such as "--report FILE..." are more of its files. */
static bool is_in_list(const struct parser *parser)
{
	for (const struct option *o = parser->usage->options; o && o->name; o++)
		if (o->type == OPTION_WORDS && ends_with(o->value, "...") &&
		    was_given(parser, o))
			return true;
	return false;
}

int options_visit(const struct usage **usage, const char *const *words,
		  option_visitor *visit, void *context)
{
	struct parser parser = { *usage, words, context, 0, visit };
	int status = OPTIONS_PROCEED;

	while (status == OPTIONS_PROCEED && *parser.next) {
		const char *word = *parser.next;
		const struct usage *inner = find_subcommand(*usage, word);
		const bool is_separator = !strcmp(word, "--");

		if (inner)
			parser = (struct parser){ *usage = inner,
						  parser.next + 1, context, 0,
						  visit };
		else if (word[0] == '-' && word[1] && !is_separator)
			status = parse_option(&parser);
		else if (is_separator
				 ? !(*usage)->subcommands
				 : word[0] != '-' && (*usage)->takes_command &&
					   !is_in_list(&parser))
			break;
		else
			parser.next++;
	}
	return status;
}

int options_refuse_stdout(const char *json_path)
{
	if (json_path && !strcmp(json_path, "-"))
		return fail_usage("--json needs a file here: stdout belongs to "
				  "the command");
	return 0;
}
