#include "cmd/d8-perf/attach/protocol.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/format/json-reader.h"

/* Sessions and scripts are numbered, but the protocol quotes their numbers. */
static uint32_t read_quoted_number(struct json_reader *r)
{
	const char *text = json_read_string(r);
	uint64_t number;

	if (scan_number(&text, INT32_MAX, &number) && !*text)
		return (uint32_t)number;
	return json_read_fail(r, "an id is not a number");
}

/* Read an object, and return the string that it has under one key, or "". */
static const char *read_string_member(struct json_reader *r, const char *wanted)
{
	const char *key, *value = "";

	json_read_open(r, '{');
	while (json_read_member(r, &key))
		if (!strcmp(key, wanted))
			value = json_read_string(r);
		else
			json_read_skip(r);
	return value;
}

static struct script_location read_location(struct json_reader *r)
{
	struct script_location at = { 0 };
	const char *key;

	json_read_open(r, '{');
	while (json_read_member(r, &key))
		if (!strcmp(key, "scriptId"))
			at.script = read_quoted_number(r);
		else if (!strcmp(key, "lineNumber"))
			at.line = (uint32_t)json_read_integer(r, -1, INT32_MAX);
		else if (!strcmp(key, "columnNumber"))
			at.column =
				(uint32_t)json_read_integer(r, -1, INT32_MAX);
		else
			json_read_skip(r);
	return at;
}

static void read_frames(struct json_reader *r, struct protocol_message *m)
{
	const char *key;

	json_read_open(r, '[');
	while (json_read_element(r)) {
		json_read_open(r, '{');
		while (json_read_member(r, &key))
			if (!strcmp(key, "location") &&
			    m->frame_count < LENGTH(m->frames))
				m->frames[m->frame_count++] = read_location(r);
			else
				json_read_skip(r);
	}
}

static void read_params(struct json_reader *r, struct protocol_message *m)
{
	const char *key;

	json_read_open(r, '{');
	while (json_read_member(r, &key))
		if (!strcmp(key, "sessionId"))
			m->session = read_quoted_number(r);
		else if (!strcmp(key, "workerInfo"))
			m->title = read_string_member(r, "title");
		else if (!strcmp(key, "message"))
			m->inner = (char *)json_read_string(r);
		else if (!strcmp(key, "callFrames"))
			read_frames(r, m);
		else
			json_read_skip(r);
}

/*
 * A profile is the last thing in its message, and is left as text: parsing it
 * would overwrite it, and is the report's job.
 */
static void read_result(struct json_reader *r, struct protocol_message *m)
{
	const char *key;

	json_read_open(r, '{');
	while (!m->profile && json_read_member(r, &key))
		if (strcmp(key, "profile") != 0) {
			json_read_skip(r);
		} else if (ends_with(r->at, "}}}") && !strchr(r->at, '\n')) {
			m->profile = r->at;
			m->profile[strlen(m->profile) - strlen("}}")] = '\0';
		} else {
			json_read_fail(r, "a profile does not end its message");
		}
}

const char *protocol_decode(struct protocol_message *m, char *text)
{
	struct json_reader r = json_reader_open(text);
	const char *key;

	*m = (struct protocol_message){ .error = "",
					.method = "",
					.title = "" };
	json_read_open(&r, '{');
	while (!m->profile && json_read_member(&r, &key))
		if (!strcmp(key, "id"))
			m->id = (int)json_read_integer(&r, 0, INT32_MAX);
		else if (!strcmp(key, "method"))
			m->method = json_read_string(&r);
		else if (!strcmp(key, "error"))
			m->error = read_string_member(&r, "message");
		else if (!strcmp(key, "params"))
			read_params(&r, m);
		else if (!strcmp(key, "result"))
			read_result(&r, m);
		else
			json_read_skip(&r);
	return r.fault;
}

bool protocol_find_uuid(char uuid[UUID_LENGTH + 1], const char *list)
{
	static const char key[] = "\"id\": \"";
	const char *id = strstr(list, key);

	snprintf(uuid, UUID_LENGTH + 1, "%s", id ? id + strlen(key) : "");
	return strspn(uuid, "0123456789abcdef-") == UUID_LENGTH;
}
