#include "lib/format/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/staging.h"
#include "lib/base/text.h"

enum {
	SCHEMA = 1,
};

int json_open(struct json *json, const char *path)
{
	*json = (struct json){ 0 };
	if (means_stdout(path)) {
		json->out = stdout;
	} else if (path) {
		if (outfile_create(&json->file, path))
			return STATUS_FAILURE;
		json->out = json->file.stream;
	}
	return 0;
}

FILE *json_report_stream(const struct json *json)
{
	return json->out == stdout ? stderr : stdout;
}

static void print_string(FILE *out, const char *text, char unwanted)
{
	putc('"', out);
	for (const char *run = text;; run = ++text) {
		size_t length;

		while ((uint8_t)*text >= ' ' && *text != '"' && *text != '\\' &&
		       *text != '\177' && *text != unwanted &&
		       (length = utf8_length(text)))
			text += length;
		fwrite(run, 1, (size_t)(text - run), out);
		if (!*text)
			break;
		fprintf(out, *text == '"' || *text == '\\' ? "\\%c" : "\\u%04x",
			(uint8_t)*text);
	}
	putc('"', out);
}

void json_print_string(FILE *out, const char *text)
{
	print_string(out, text, '\0');
}

void json_print_in_page(FILE *out, const char *text)
{
	print_string(out, text, '<');
}

static void print_text(const struct json *json, const char *text)
{
	char *copy = staging_is_active() ? strdup(text) : NULL;

	if (copy)
		staging_remove_roots(copy);
	print_string(json->out, copy ? copy : text, json->in_page ? '<' : '\0');
	free(copy);
}

static void break_line(const struct json *json)
{
	if (!json->in_page)
		fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

/* Print all that goes before a value. False if there is no file. */
static bool start_member(struct json *json, const char *key)
{
	if (!json->out)
		return false;
	if (json->depth && !json->empty)
		putc(',', json->out);
	if (json->depth)
		break_line(json);
	json->empty = false;
	if (key) {
		print_text(json, key);
		fputs(": ", json->out);
	}
	return true;
}

static void start_level(struct json *json, const char *key, bool array)
{
	if (!start_member(json, key))
		return;
	putc(array ? '[' : '{', json->out);
	json->arrays = json->arrays << 1 | array;
	json->depth++;
	json->empty = true;
}

void json_object(struct json *json, const char *key)
{
	start_level(json, key, false);
}

void json_array(struct json *json, const char *key)
{
	start_level(json, key, true);
}

void json_end(struct json *json)
{
	if (!json->out)
		return;
	json->depth--;
	if (!json->empty)
		break_line(json);
	putc(json->arrays & 1 ? ']' : '}', json->out);
	json->arrays >>= 1;
	json->empty = false;
}

void json_string(struct json *json, const char *key, const char *value)
{
	if (!start_member(json, key))
		return;
	if (value)
		print_text(json, value);
	else
		fputs("null", json->out);
}

void json_strings(struct json *json, const char *key, const char *const *list)
{
	json_array(json, key);
	for (; list && *list; list++)
		json_string(json, NULL, *list);
	json_end(json);
}

void json_number(struct json *json, const char *key, double value)
{
	if (!isfinite(value))
		json_string(json, key, NULL);
	else if (start_member(json, key))
		fprintf(json->out, "%.15g", value);
}

void json_numbers(struct json *json, const char *key, const double *list,
		  size_t count)
{
	if (!start_member(json, key))
		return;
	putc('[', json->out);
	for (size_t i = 0; i < count; i++)
		fprintf(json->out, isfinite(list[i]) ? "%s%.15g" : "%snull",
			i ? ", " : "", list[i]);
	putc(']', json->out);
}

void json_integer(struct json *json, const char *key, int64_t value)
{
	if (start_member(json, key))
		fprintf(json->out, "%" PRId64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	if (start_member(json, key))
		fputs(value ? "true" : "false", json->out);
}

void json_workload(struct json *json, struct workload_summary workload)
{
	json_object(json, "workload");
	json_strings(json, "command", workload.command);
	json_integer(json, "exit_status", workload.exit_status);
	json_bool(json, "timed_out", workload.timed_out);
	json_number(json, "wall_s", workload.wall_s);
	json_number(json, "user_s", workload.user_s);
	json_number(json, "system_s", workload.system_s);
	json_integer(json, "peak_rss_bytes", workload.peak_rss_bytes);
	json_end(json);
}

void json_begin(struct json *json)
{
	json_object(json, NULL);
	json_integer(json, "schema", SCHEMA);
	json_string(json, "applet", message_applet());
	json_string(json, "version", VERSION);
}

int json_finish(struct json *json, int status)
{
	if (!json->out)
		return status;
	json_bool(json, "partial", message_is_partial());
	json_strings(json, "partial_reasons", message_partial_reasons());
	json_integer(json, "exit_status",
		     status < 0 ? STATUS_SIGNAL - status : status);
	json_end(json);
	putc('\n', json->out);
	json->out = NULL;
	if (json->file.stream && outfile_commit(&json->file) && !status)
		return STATUS_FAILURE;
	return status;
}

void json_discard(struct json *json)
{
	outfile_discard(&json->file);
	json->out = NULL;
}
