#include "cmd/d8-perf/sourcemap/origins.h"

#include <stdlib.h>
#include <string.h>

#include "lib/format/json-reader.h"
#include "lib/format/json.h"

enum {
	FORMAT_VERSION = 1,
};

static int by_position(const void *first, const void *second)
{
	const struct position *a = first, *b = second;

	return a->file != b->file ? ORDER(a->file, b->file)
				  : ORDER(key_of_pair(a->line, a->column),
					  key_of_pair(b->line, b->column));
}

static void add(struct origins *origins, struct position position,
		uint32_t name)
{
	if (position.file && position.line)
		origins->analysis->profile.failed |= !array_push(
			&origins->all,
			(struct origin){ position, .generated_name = name });
}

void origins_collect(struct origins *origins)
{
	const struct profile *profile = &origins->analysis->profile;
	size_t kept = 0;

	for (size_t i = 1; i < profile->functions.count; i++) {
		const struct profile_function *f = &profile->functions.list[i];

		add(origins, (struct position){ f->file, f->line, f->column },
		    f->name);
	}
	for (uint32_t i = 1; i < profile->frames.count; i++)
		add(origins, analysis_position(origins->analysis, i), 0);
	array_sort(&origins->all, by_position);
	for (size_t i = 0; i < origins->all.count; i++) {
		struct origin *list = origins->all.list;

		if (!kept || by_position(&list[kept - 1], &list[i]))
			list[kept++] = list[i];
		else if (list[i].generated_name)
			list[kept - 1] = list[i];
	}
	origins->all.count = kept;
}

struct origin *origins_find(const struct origins *origins,
			    struct position generated)
{
	return origins->all.count
		       ? bsearch(&generated, origins->all.list,
				 origins->all.count, sizeof *origins->all.list,
				 by_position)
		       : NULL;
}

static void step_to_field(struct json_reader *json)
{
	if (!json_read_element(json))
		json_read_fail(json, "a row is too short");
}

static uint32_t read_string(struct json_reader *json, struct profile *profile)
{
	step_to_field(json);
	return profile_intern_string(profile, json_read_string(json));
}

static uint32_t read_number(struct json_reader *json)
{
	step_to_field(json);
	return (uint32_t)json_read_integer(json, 0, UINT32_MAX);
}

static struct position read_position(struct json_reader *json,
				     struct profile *profile)
{
	struct position position = { read_string(json, profile) };

	position.line = read_number(json);
	position.column = read_number(json);
	return position;
}

static void read_origin(struct origins *origins, struct json_reader *json)
{
	struct profile *profile = &origins->analysis->profile;
	const struct position generated = read_position(json, profile);
	const struct position original = read_position(json, profile);
	const uint32_t name = read_string(json, profile);
	struct origin *origin = origins_find(origins, generated);

	if (!origin || json->fault)
		return;
	origin->original = original;
	origin->name = name;
	profile->failed |= !hash_set(&origins->scripts, generated.file, true);
}

static void read_source(struct origins *origins, struct json_reader *json)
{
	const uint32_t file = read_string(json, &origins->analysis->profile);

	step_to_field(json);
	analysis_add_original(origins->analysis, file, json_read_string(json));
}

static void read_rows(struct origins *origins, struct json_reader *json,
		      void (*read_row)(struct origins *, struct json_reader *))
{
	json_read_open(json, '[');
	while (json_read_element(json)) {
		json_read_open(json, '[');
		read_row(origins, json);
		while (json_read_element(json))
			json_read_skip(json);
	}
}

const char *origins_read(struct origins *origins, char *text)
{
	struct json_reader json = json_reader_open(text);
	const char *key;

	json_read_open(&json, '{');
	while (json_read_member(&json, &key))
		if (!strcmp(key, "positions"))
			read_rows(origins, &json, read_origin);
		else if (!strcmp(key, "sources"))
			read_rows(origins, &json, read_source);
		else if (strcmp(key, "version") != 0)
			json_read_skip(&json);
		else if (json_read_number(&json) != FORMAT_VERSION)
			json_read_fail(&json, "it needs a newer profbox");
	json_read_end(&json);
	return json.fault;
}

static void write_position(FILE *out, const struct profile *profile,
			   struct position position)
{
	json_print_string(out, profile_string(profile, position.file));
	fprintf(out, ",%u,%u,", position.line, position.column);
}

void origins_write(const struct origins *origins, FILE *out)
{
	const struct analysis *analysis = origins->analysis;
	const struct profile *profile = &analysis->profile;
	const char *comma = "";

	fprintf(out, "{\"version\":%d,\"positions\":[", FORMAT_VERSION);
	for (size_t i = 0; i < origins->all.count; i++) {
		const struct origin *origin = &origins->all.list[i];

		if (!hash_get(&origins->scripts, origin->generated.file))
			continue;
		fprintf(out, "%s\n[", comma);
		write_position(out, profile, origin->generated);
		write_position(out, profile, origin->original);
		json_print_string(out, profile_string(profile, origin->name));
		putc(']', out);
		comma = ",";
	}
	fputs("\n],\"sources\":[", out);
	comma = "";
	for (uint32_t file = 1; file <= profile->strings.texts.count; file++) {
		const char *text = analysis_original(analysis, file);

		if (!*text)
			continue;
		fprintf(out, "%s\n[", comma);
		json_print_string(out, profile_string(profile, file));
		putc(',', out);
		json_print_string(out, text);
		putc(']', out);
		comma = ",";
	}
	fputs("\n]}\n", out);
}

void origins_free(struct origins *origins)
{
	free(origins->all.list);
	hash_free(&origins->scripts);
}
