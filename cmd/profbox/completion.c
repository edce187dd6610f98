#include "cmd/profbox/completion.h"

#include <stdio.h>
#include <string.h>

#define RELEASED_NAMES "profbox-x86_64 profbox-aarch64 profbox-armv7"

static const char bash_functions[] = {
#include "cmd/profbox/completion.bash.inc"
};

/* Visit the program, its applets, and the applets' subcommands. */
static void visit_all(const struct usage *program,
		      void (*visit)(const struct usage *))
{
	visit(program);
	for (const struct usage *const *applet = program->subcommands; *applet;
	     applet++) {
		visit(*applet);
		for (const struct usage *const *s = (*applet)->subcommands;
		     s && *s; s++)
			visit(*s);
	}
}

static void print_subcommands(const struct usage *usage)
{
	for (const struct usage *const *s = usage->subcommands; s && *s; s++)
		printf(" %s", usage_word(*s));
}

static void describe_to_bash(const struct usage *usage)
{
	printf("\t'%s')\n\t\toptions='", usage->name);
	for (const struct option *o = usage->options; o && o->name; o++)
		printf(" --%s%s%s", o->name, o->value ? "=" : "",
		       o->value ? o->value : "");
	for (const struct option *o = usage->options; o && o->name; o++)
		if (o->letter)
			printf(" -%c=%s", o->letter, o->value);
	printf("'\n\t\tsubcommands='");
	print_subcommands(usage);
	printf("'\n\t\twraps=%s\n\t\t;;\n", usage->takes_command ? "yes" : "");
}

void completion_print_bash(const struct usage *program)
{
	fwrite(bash_functions, 1, sizeof bash_functions, stdout);
	puts("\n_profbox_describe() {\n\tcase $1 in");
	visit_all(program, describe_to_bash);
	printf("\t*) return 1 ;;\n\tesac\n}\n\ncomplete -F _profbox %s " RELEASED_NAMES,
	       program->name);
	print_subcommands(program);
	putchar('\n');
}

/* Inside single quotes, and inside a specification for _arguments. */
static void print_zsh_text(const char *text)
{
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\'", stdout);
		else if (strchr("[]:\\", *text))
			putchar('\\');
		putchar(*text);
	}
}

static void print_zsh_action(const char *value)
{
	printf(":%s:", value);
	if (strchr(value, '|')) {
		putchar('(');
		for (; *value; value++)
			putchar(*value == '|' ? ' ' : *value);
		putchar(')');
	} else {
		fputs(!strcmp(value, "DIR")	  ? "_files -/"
		      : !strcmp(value, "FILE")	  ? "_files"
		      : !strcmp(value, "COMMAND") ? "_cmdstring"
						  : " ",
		      stdout);
	}
}

static void describe_to_zsh(const struct usage *usage)
{
	printf("\t'%s')\n\t\t_arguments -S%s --help --version \\\n",
	       usage->name, usage->takes_command ? " -A '-*'" : "");
	for (const struct option *o = usage->options; o && o->name; o++) {
		if (o->letter)
			printf("\t\t\t{-%c+,--%s=}'[", o->letter, o->name);
		else
			printf("\t\t\t'%s--%s%s[",
			       o->type == OPTION_WORDS ? "*" : "", o->name,
			       o->value ? "=" : "");
		print_zsh_text(o->help);
		putchar(']');
		if (o->value)
			print_zsh_action(o->value);
		puts("' \\");
	}
	if (usage->subcommands) {
		printf("\t\t\t':subcommand:(");
		print_subcommands(usage);
		printf(")' \\\n\t\t\t'*::argument:{_profbox_as \"%s $words[1]\"}'\n",
		       usage->name);
	} else if (usage->takes_command) {
		puts("\t\t\t'*::command:{[[ $words[1] != -- ]] || { shift words; (( CURRENT-- )) }; _normal}'");
	} else {
		puts("\t\t\t'*:file:_files'");
	}
	puts("\t\t;;");
}

void completion_print_zsh(const struct usage *program)
{
	printf("#compdef %s " RELEASED_NAMES, program->name);
	print_subcommands(program);
	puts("\n\n_profbox_as() {\n\tcase ${1#profbox } in");
	visit_all(program, describe_to_zsh);
	puts("\tesac\n}\n\n_profbox_as ${service/#profbox-*/profbox}");
}
