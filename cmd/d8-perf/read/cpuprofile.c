/*
 * The file has a tree of nodes, and for each sample a node's id and the time
 * since the sample before. A node counts its samples by line, but does not say
 * which sample was on which line, so its samples are given the lines in turn.
 */
#include "cmd/d8-perf/read/cpuprofile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/format/json-reader.h"

#define MICROSECONDS_MAX (INT64_MAX / 4000)

struct line_ticks {
	uint32_t line, ticks;
};

struct node {
	uint32_t id;
	uint32_t parent_id; /* 0 if the parent lists this node as a child
			       instead */
	uint32_t function;  /* 0 for the root */
	bool is_idle;
	uint32_t stack, depth;	     /* 0 until they are needed */
	size_t next_line, lines_end; /* in reader.lines */
};

struct reader {
	struct json_reader json;
	struct analysis *analysis;
	struct profile *profile; /* the analysis's */
	ARRAY(struct node) nodes;
	ARRAY(struct line_ticks) lines;
	ARRAY(uint32_t) samples;
	ARRAY(int64_t) deltas; /* in microseconds, as the two below */
	int64_t start, end;
	struct hash places;  /* from an id to a place in nodes, from 1 */
	struct hash parents; /* from a child's id to its parent's place */
};

static void check_memory(struct reader *r, bool ok)
{
	if (!ok)
		json_read_fail(&r->json, "it is too large for the memory");
}

static uint32_t read_count(struct reader *r)
{
	return (uint32_t)json_read_integer(&r->json, 0, INT32_MAX);
}

static int64_t read_time(struct reader *r)
{
	return json_read_integer(&r->json, -MICROSECONDS_MAX, MICROSECONDS_MAX);
}

/* The file counts lines and columns from 0, and has -1 for an unknown one. */
static uint32_t read_position(struct reader *r)
{
	return (uint32_t)(json_read_integer(&r->json, -1, INT32_MAX) + 1);
}

static void read_call_frame(struct reader *r, struct node *node)
{
	struct call_frame frame = { "", "" };
	const char *key;

	json_read_open(&r->json, '{');
	while (json_read_member(&r->json, &key))
		if (!strcmp(key, "functionName"))
			frame.name = json_read_string(&r->json);
		else if (!strcmp(key, "url"))
			frame.url = json_read_string(&r->json);
		else if (!strcmp(key, "lineNumber"))
			frame.line = read_position(r);
		else if (!strcmp(key, "columnNumber"))
			frame.column = read_position(r);
		else
			json_read_skip(&r->json);
	node->is_idle = !*frame.url && !strcmp(frame.name, "(idle)");
	if (!node->is_idle && (*frame.url || strcmp(frame.name, "(root)") != 0))
		node->function = function_of_call_frame(r->profile, frame);
}

static void read_line_ticks(struct reader *r)
{
	struct line_ticks line = { 0 };
	const char *key;

	json_read_open(&r->json, '{');
	while (json_read_member(&r->json, &key))
		if (!strcmp(key, "line"))
			line.line = read_count(r);
		else if (!strcmp(key, "ticks"))
			line.ticks = read_count(r);
		else
			json_read_skip(&r->json);
	check_memory(r, !line.ticks || array_push(&r->lines, line));
}

static void read_children(struct reader *r, uint32_t place)
{
	json_read_open(&r->json, '[');
	while (json_read_element(&r->json))
		check_memory(r, hash_set(&r->parents, read_count(r), place));
}

static void read_node(struct reader *r)
{
	const uint32_t place = (uint32_t)r->nodes.count + 1;
	struct node node = { .next_line = r->lines.count };
	const char *key;

	json_read_open(&r->json, '{');
	while (json_read_member(&r->json, &key)) {
		if (!strcmp(key, "id")) {
			node.id = read_count(r);
		} else if (!strcmp(key, "callFrame")) {
			read_call_frame(r, &node);
		} else if (!strcmp(key, "children")) {
			read_children(r, place);
		} else if (!strcmp(key, "parent")) {
			node.parent_id = read_count(r);
		} else if (!strcmp(key, "positionTicks")) {
			json_read_open(&r->json, '[');
			while (json_read_element(&r->json))
				read_line_ticks(r);
		} else {
			json_read_skip(&r->json);
		}
	}
	node.lines_end = r->lines.count;
	if (hash_get(&r->places, node.id))
		json_read_fail(&r->json, "two nodes have one id");
	check_memory(r, array_push(&r->nodes, node) &&
				hash_set(&r->places, node.id, place));
}

static void read_sample(struct reader *r)
{
	const uint32_t id = read_count(r);

	check_memory(r, array_push(&r->samples, id));
}

static void read_delta(struct reader *r)
{
	const int64_t delta = read_time(r);

	check_memory(r, array_push(&r->deltas, delta));
}

static void read_list(struct reader *r, void (*read_element)(struct reader *))
{
	json_read_open(&r->json, '[');
	while (json_read_element(&r->json))
		read_element(r);
}

static void read_file(struct reader *r)
{
	const char *key;

	json_read_open(&r->json, '{');
	while (json_read_member(&r->json, &key))
		if (!strcmp(key, "nodes"))
			read_list(r, read_node);
		else if (!strcmp(key, "samples"))
			read_list(r, read_sample);
		else if (!strcmp(key, "timeDeltas"))
			read_list(r, read_delta);
		else if (!strcmp(key, "startTime"))
			r->start = read_time(r);
		else if (!strcmp(key, "endTime"))
			r->end = read_time(r);
		else
			json_read_skip(&r->json);
	json_read_end(&r->json);
}

static struct node *parent_of(const struct reader *r, const struct node *node)
{
	const uint32_t place = node->parent_id
				       ? hash_get(&r->places, node->parent_id)
				       : hash_get(&r->parents, node->id);

	return place ? &r->nodes.list[place - 1] : NULL;
}

static uint32_t call(struct profile *profile, uint32_t caller,
		     uint32_t function, uint32_t line)
{
	return profile_intern_stack(
		profile, caller, profile_intern_frame(profile, function, line));
}

/* Returns 0 if the node is the root, lies too deep or is its own ancestor. */
static uint32_t stack_of(struct reader *r, struct node *leaf)
{
	struct node *path[CPUPROFILE_DEPTH_MAX], *node = leaf;
	size_t depth = 0;

	while (node->function && !node->stack) {
		if (depth == LENGTH(path))
			return 0;
		path[depth++] = node;
		if (!(node = parent_of(r, node)))
			break;
	}

	uint32_t stack = node ? node->stack : 0, level = node ? node->depth : 0;

	while (depth--) {
		stack = call(r->profile, stack, path[depth]->function, 0);
		path[depth]->stack = stack;
		path[depth]->depth = ++level;
	}
	return leaf->depth <= CPUPROFILE_DEPTH_MAX ? leaf->stack : 0;
}

/* Use up one of the node's ticks, and return its stack at that tick's line. */
static uint32_t stack_at_next_line(struct reader *r, struct node *node)
{
	struct profile *profile = r->profile;

	/* A native function's ticks are on lines of some caller. */
	if (node->next_line == node->lines_end ||
	    !profile->functions.list[node->function].line)
		return node->stack;

	struct line_ticks *line = &r->lines.list[node->next_line];

	node->next_line += !--line->ticks;
	return call(profile, profile->stacks.list[node->stack].caller,
		    node->function, line->line);
}

/* A sample lasts until the next. Returns NULL, or what is wrong with the file.
 */
static const char *add_samples(struct reader *r, uint32_t thread)
{
	int64_t time = r->start, covered = r->start;

	if (!r->nodes.count)
		return "it has no \"nodes\"";
	if (r->samples.count != r->deltas.count)
		return "its \"samples\" and \"timeDeltas\" differ in length";
	for (size_t i = 0; i < r->samples.count && !r->profile->failed; i++) {
		const uint32_t place = hash_get(&r->places, r->samples.list[i]);

		time += r->deltas.list[i];
		if (!place)
			return "a sample is of a node that it does not have";
		if (llabs(time) > MICROSECONDS_MAX)
			return "its times are out of range";

		struct node *node = &r->nodes.list[place - 1];
		const int64_t next = i + 1 < r->samples.count
					     ? time + r->deltas.list[i + 1]
					     : r->end;
		/* V8's samples are not quite in order. Count no time twice. */
		const int64_t from = time > covered ? time : covered;

		covered = next > from ? next : from;
		if (node->is_idle)
			analysis_add_idle(r->analysis, thread, from * 1000);
		if (!node->function)
			continue;
		if (!stack_of(r, node) && !r->profile->failed)
			return "its nodes form a loop, or are over 4096 deep";
		profile_append_sample(
			r->profile,
			(struct profile_sample){
				from * 1000, (uint64_t)(covered - from) * 1000,
				thread, stack_at_next_line(r, node) });
	}
	return NULL;
}

int cpuprofile_read(struct analysis *analysis, uint32_t thread, char *text,
		    const char *path)
{
	struct reader r = { json_reader_open(text), analysis,
			    &analysis->profile };
	const char *fault = NULL;

	read_file(&r);
	if (!r.json.fault)
		fault = add_samples(&r, thread);
	free(r.nodes.list);
	free(r.lines.list);
	free(r.samples.list);
	free(r.deltas.list);
	hash_free(&r.places);
	hash_free(&r.parents);
	if (r.json.fault)
		return fail("%s is not a whole .cpuprofile: %s, at byte %td",
			    path, r.json.fault, r.json.at - text);
	return fault ? fail("%s is not a whole .cpuprofile: %s", path, fault)
		     : profile_check(r.profile);
}

int cpuprofile_read_file(struct analysis *analysis, uint32_t thread,
			 const char *path)
{
	size_t size;
	char *text =
		file_read_all(open_plain(path), CPUPROFILE_SIZE_MAX, &size);

	if (!text)
		return errno == EFBIG ? fail("%s is over 1 GiB", path)
				      : fail("cannot read %s: %m", path);

	const int status =
		strlen(text) < size
			? fail("%s is not a whole .cpuprofile: it has NUL bytes, and must be UTF-8 text",
			       path)
			: cpuprofile_read(analysis, thread, text, path);

	free(text);
	return status;
}
