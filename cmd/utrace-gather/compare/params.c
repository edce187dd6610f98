#include "cmd/utrace-gather/compare/params.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/utrace-gather/word.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

#define BLANKS " \t\r\n"
#define FREE_TEXT "text" /* the key for any text before the first key */

static void set(struct params *params, const char *key, const char *value)
{
	size_t i = 0;

	while (i < params->count && strcmp(params->list[i].key, key) != 0)
		i++;
	if (i == PARAMS_MAX)
		return;
	params->list[i] = (struct param){ key, value };
	params->count += i == params->count;
}

const char *params_get(const struct params *params, const char *key)
{
	for (size_t i = 0; i < params->count; i++)
		if (!strcmp(params->list[i].key, key))
			return params->list[i].value;
	return NULL;
}

/* The "=" after a key that starts here, or NULL. */
static char *find_key_end(char *text)
{
	char *end = text;

	while (is_word_character(*end))
		end++;
	return end > text && *end == '=' ? end : NULL;
}

static void trim(const char *start, char *end, const char *padding)
{
	while (end > start && strchr(padding, end[-1]))
		end--;
	*end = '\0';
}

/*
 * Terminate a value, and return the next key or NULL. A value may hold commas,
 * so only ", KEY=" ends it.
 */
static char *cut_value(char *value)
{
	for (char *comma = value; (comma = strchr(comma, ',')); comma++) {
		char *key = comma + 1 + strspn(comma + 1, BLANKS);

		if (key > comma + 1 && find_key_end(key)) {
			trim(value, comma, BLANKS);
			return key;
		}
	}
	/* A spreadsheet pads a row with more commas. */
	trim(value, strchr(value, '\0'), "," BLANKS);
	return NULL;
}

/* Turn each CRLF, and each CR alone, into a line feed. */
static void unify_line_ends(char *text)
{
	char *out = text = strchrnul(text, '\r');

	for (; *text; text++)
		if (*text != '\r')
			*out++ = *text;
		else if (text[1] != '\n')
			*out++ = '\n';
	*out = '\0';
}

void params_parse(struct params *params, char *text)
{
	unify_line_ends(text);
	for (text += strspn(text, BLANKS); text && *text;) {
		char *const equals = find_key_end(text);
		char *const value = equals ? equals + 1 : text;
		const char *key = equals ? text : FREE_TEXT;

		if (equals)
			*equals = '\0';
		text = cut_value(value);
		if (equals || *value)
			set(params, key, value);
	}
}

bool params_load(struct params *params, int fd, const struct extent rows[2])
{
	params->count = 0;
	if (!array_reserve(&params->text,
			   (size_t)rows[0].size + rows[1].size + 2))
		return false;

	char *text = params->text.list;

	for (int i = 0; i < 2; text += rows[i++].size + 1) {
		const ssize_t count = rows[i].size
					      ? pread(fd, text, rows[i].size,
						      (off_t)rows[i].offset)
					      : 0;

		if (count < 0)
			return false;
		text[count] = '\0';
		params_parse(params, text);
	}
	return true;
}

void params_free(struct params *params)
{
	free(params->text.list);
}

void params_write_json(struct json *json, const char *key,
		       const struct params *params)
{
	json_object(json, key);
	for (size_t i = 0; i < params->count; i++)
		json_string(json, params->list[i].key, params->list[i].value);
	json_end(json);
}

void params_print(FILE *out, const char *label, const struct params *params,
		  const struct params *others)
{
	char text[4096];
	size_t length = 0;

	for (size_t i = 0; i < params->count && length < sizeof text; i++) {
		const struct param *param = &params->list[i];
		const char *other =
			others ? params_get(others, param->key) : NULL;

		/*
		 * Handles are addresses, which differ in every run, so ignore
		 * them.
		 */
		if (!other || (strcmp(other, param->value) != 0 &&
			       !ends_with(param->key, "_handle")))
			length += (size_t)snprintf(
				text + length, sizeof text - length, "%s%s=%s",
				length ? ", " : "", param->key, param->value);
	}
	if (length)
		report(out, "    %s%s%s", label, *label ? ": " : "", text);
}
