#include "lib/base/strvec.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/array.h"
#include "lib/base/message.h"

void strvec_add(struct strvec *strvec, const char *format, ...)
{
	char *string;
	va_list args;

	/* The second slot is for the NULL that ends the list. */
	if (!array_reserve(strvec, 2)) {
		strvec->failed = true;
		return;
	}
	va_start(args, format);
	if (vasprintf(&string, format, args) < 0)
		strvec->failed = true;
	else
		strvec->list[strvec->count++] = string;
	va_end(args);
	strvec->list[strvec->count] = NULL;
}

void strvec_add_all(struct strvec *strvec, const char *const *list)
{
	for (; list && *list; list++)
		strvec_add(strvec, "%s", *list);
}

int strvec_check(const struct strvec *strvec)
{
	return strvec->failed ? fail_memory() : 0;
}

void strvec_free(struct strvec *strvec)
{
	for (size_t i = 0; i < strvec->count; i++)
		free((char *)strvec->list[i]);
	free(strvec->list);
	*strvec = (struct strvec){ 0 };
}

static bool needs_quotes(const char *word)
{
	for (const char *c = word; *c; c++)
		if (!isalnum((uint8_t)*c) && !strchr("%+,-./:=@_", *c))
			return true;
	return !*word;
}

static void print_quoted(FILE *out, const char *word)
{
	putc('\'', out);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", out);
		else
			putc(*word, out);
	putc('\'', out);
}

char *argv_quote(const char *const *list)
{
	char *line = NULL;
	size_t length;
	FILE *out = open_memstream(&line, &length);

	if (!out)
		return NULL;
	for (size_t i = 0; list[i]; i++) {
		if (i)
			putc(' ', out);
		if (needs_quotes(list[i]))
			print_quoted(out, list[i]);
		else
			fputs(list[i], out);
	}
	if (fclose(out)) {
		free(line);
		return NULL;
	}
	return line;
}

void argv_note(const char *const *list)
{
	char *line = argv_quote(list);

	note("%s", line ? line : list[0]);
	free(line);
}

void argv_show(const char *const *list)
{
	char *line = argv_quote(list);

	report(stderr, "  %s", line ? line : list[0]);
	free(line);
}
