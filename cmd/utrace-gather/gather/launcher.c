#include "cmd/utrace-gather/gather/launcher.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

static const char blanks[] = " \t\r\n";

/*
 * Takes the text before unquoting, because a quoted NAME=value is no
 * assignment.
 */
static bool is_assignment(const char *text)
{
	size_t length = 0;

	while (isalnum((uint8_t)text[length]) || text[length] == '_')
		length++;
	return length && text[length] == '=' && !isdigit((uint8_t)text[0]);
}

static const char *skip_blanks(const char *text)
{
	for (;;) {
		text += strspn(text, blanks);
		if (!starts_with(text, "\\\n"))
			return text;
		text += 2;
	}
}

static bool is_escape(const char *text, char quote)
{
	return text[0] == '\\' && text[1] &&
	       (!quote || (quote == '"' && strchr("$`\"\\\n", text[1])));
}

/* Copy one word without its quoting. NULL if a quote is never closed. */
static const char *read_word(const char *text, char *word)
{
	char quote = 0;

	for (; *text && (quote || !strchr(blanks, *text)); text++) {
		if (is_escape(text, quote)) {
			if (*++text != '\n')
				*word++ = *text;
		} else if (*text == quote) {
			quote = 0;
		} else if (!quote && (*text == '"' || *text == '\'')) {
			quote = *text;
		} else {
			*word++ = *text;
		}
	}
	*word = '\0';
	return quote ? NULL : text;
}

int launcher_split(struct launcher *launcher, const char *text)
{
	char *word = malloc(strlen(text) + 1);

	*launcher = (struct launcher){ 0 };
	if (!word)
		return fail_memory();
	while (text && *(text = skip_blanks(text))) {
		bool sets = !launcher->argv.count && is_assignment(text);

		text = read_word(text, word);
		strvec_add(sets ? &launcher->env : &launcher->argv, "%s", word);
	}
	free(word);
	if (strvec_check(&launcher->env) || strvec_check(&launcher->argv))
		return STATUS_FAILURE;
	if (!text)
		return fail_usage(
			"--launcher has a quote that is never closed");
	return launcher->argv.count ? 0
				    : fail_usage("--launcher names no program");
}

void launcher_free(struct launcher *launcher)
{
	strvec_free(&launcher->env);
	strvec_free(&launcher->argv);
}

char *launcher_quote(const struct launcher *launcher)
{
	struct strvec all = { 0 };

	strvec_add_all(&all, launcher->env.list);
	strvec_add_all(&all, launcher->argv.list);

	char *text = all.failed ? NULL : argv_quote(all.list);

	strvec_free(&all);
	return text;
}

int launcher_check(const struct launcher *launcher)
{
	const char *program = launcher->argv.list[0], *folders = NULL;
	char path[PATH_MAX];

	for (size_t i = 0; i < launcher->env.count; i++)
		if (starts_with(launcher->env.list[i], "PATH="))
			folders = launcher->env.list[i] + strlen("PATH=");
	return !program_find(path, program, folders) && program_fail(program);
}
