/*
 * In the file a zone is its start, its children and its end. The spool has the
 * same form. A start is spooled only when the zone or one inside it ends, which
 * is when it becomes known that the zone lies in the span that is written.
 */
#include "cmd/tracy-capture-run/export/native/zones.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cmd/tracy-capture-run/read/annotations.h"
#include "lib/base/message.h"

enum {
	OPEN_ZONES_MAX = 1 << 20,
	ZONE_TEXT_MAX = 1 << 16,
};

struct PACKED extra_record {
	struct uint24 stack, text, name, color;
};

/* Few zones have any of this. */
struct zone_extra {
	struct extra_record record;
	byte_array text;
};

struct unended_zone {
	int64_t start;
	uint64_t at; /* in the spool */
	struct zone_extra *extra;
	uint32_t children;
	int16_t location;
};

/* Times are deltas from the previous start or end. */
struct PACKED start_record {
	int16_t location;
	int64_t time;
	uint32_t extra, children;
};

struct PACKED end_record {
	int64_t time;
};

static struct zone_extra *find_extra(struct trace *t, struct unended_zone *zone)
{
	if (!zone->extra)
		zone->extra = calloc(1, sizeof *zone->extra);
	spill_check(&t->spill, zone->extra);
	return zone->extra;
}

void native_zones_begin(struct trace *t, struct zones *z,
			struct zone_tree *tree, const struct item *item,
			int64_t time, uint32_t stack)
{
	if (z->open == OPEN_ZONES_MAX) {
		t->spill.failed = fail("%s has over %d zones open at once",
				       t->recording->path, OPEN_ZONES_MAX);
		return;
	}
	if (!array_reserve(&tree->open, 1)) {
		spill_check(&t->spill, false);
		return;
	}

	struct unended_zone *zone = &tree->open.list[tree->open.count++];

	z->open++;
	zone->start = time;
	zone->extra = NULL;
	zone->children = 0;
	zone->location = trace_location(t, item);
	if (stack && find_extra(t, zone))
		zone->extra->record.stack = to_uint24(stack);
}

/* A zone's texts and values are joined with newlines. */
static void append_text(struct trace *t, struct zones *z, byte_array *text,
			const void *bytes, size_t size)
{
	const size_t before = text->count;

	if (before >= ZONE_TEXT_MAX || z->open_text >= OPEN_TEXT_MAX)
		t->omitted[OMITTED_TEXT]++;
	else
		spill_check(&t->spill, bytes_append(text, "\n", !!text->list) &&
					       bytes_append(text, bytes, size));
	z->open_text += text->count - before;
}

void native_zones_annotate(struct trace *t, struct zones *z,
			   struct zone_tree *tree, const struct item *item)
{
	if (!tree->open.count) {
		t->omitted[OMITTED_UNMATCHED]++;
		return;
	}

	struct zone_extra *extra =
		find_extra(t, &tree->open.list[tree->open.count - 1]);
	const uint8_t *field = item->bytes + AT_FIRST;
	char value[48];

	if (!extra)
		return;
	switch (item->type->role) {
	case ROLE_ZONE_NAME:
		extra->record.name = to_uint24(trace_text(t));
		break;
	case ROLE_ZONE_COLOR:
		extra->record.color = to_uint24(read_color(field));
		break;
	case ROLE_ZONE_TEXT:
		append_text(t, z, &extra->text, t->text.list, t->text.count);
		break;
	default:
		snprintf(value, sizeof value, "%" PRIu64 " [0x%" PRIx64 "]",
			 read64(field), read64(field));
		append_text(t, z, &extra->text, value, strlen(value));
	}
}

/* Returns the number of the record. Number 0 is an empty one. */
static uint32_t add_extra(struct trace *t, struct zones *z,
			  struct zone_extra *extra)
{
	if (extra->text.list)
		extra->record.text = to_uint24(trace_string(
			t, (const char *)extra->text.list, extra->text.count));
	spool_write(&t->spill, &z->extras, &extra->record,
		    sizeof extra->record);
	return (uint32_t)(spool_size(&z->extras) / sizeof extra->record);
}

static void spool_starts(struct trace *t, struct zones *z,
			 struct zone_tree *tree)
{
	for (; tree->spooled < tree->open.count; tree->spooled++) {
		struct unended_zone *zone = &tree->open.list[tree->spooled];
		const int64_t start = trace_clip(t, zone->start);

		if (tree->spooled)
			z->parents += !zone[-1].children++;
		else
			tree->roots++;
		zone->at = spool_size(&tree->spool);
		/* Naming every field spares a slow rep stos under -Os. */
		spool_push(&t->spill, &tree->spool, struct start_record,
			   zone->location, start - tree->last_time, 0, 0);
		tree->last_time = start;
		tree->count++;
		trace_count_zone(t, zone->location, false);
	}
}

static void spool_zone(struct trace *t, struct zones *z, struct zone_tree *tree,
		       const struct unended_zone *zone, int64_t end)
{
	const uint32_t fields[] = { zone->extra ? add_extra(t, z, zone->extra)
						: 0,
				    zone->children };

	spool_starts(t, z, tree);
	tree->spooled--;
	if (fields[0] || fields[1])
		spool_patch(&t->spill, &tree->spool,
			    zone->at + offsetof(struct start_record, extra),
			    fields, sizeof fields);
	spool_push(&t->spill, &tree->spool, struct end_record,
		   end - tree->last_time);
	tree->last_time = end;
	z->count++;
}

void native_zones_end(struct trace *t, struct zones *z, struct zone_tree *tree,
		      int64_t time)
{
	if (!tree->open.count) {
		t->omitted[OMITTED_UNMATCHED]++;
		return;
	}

	struct unended_zone *zone = &tree->open.list[tree->open.count - 1];

	if (trace_clip_span(t, &zone->start, &time) || zone->children)
		spool_zone(t, z, tree, zone, time);
	if (zone->extra) {
		z->open_text -= zone->extra->text.count;
		free(zone->extra->text.list);
		free(zone->extra);
	}
	tree->open.count--;
	z->open--;
}

void native_zones_finish(struct trace *t, struct zones *z,
			 struct zone_tree *tree)
{
	while (tree->open.count)
		native_zones_end(t, z, tree, NEVER);
	free(tree->open.list);
}

void native_zones_write_shared(struct output *out, const struct zones *z)
{
	const struct extra_record empty = { 0 };

	output64(out, 1 + spool_size(&z->extras) / sizeof empty);
	output_bytes(out, &empty, sizeof empty);
	output_spool(out, &z->extras);
	output64(out, z->count);
	output64(out, z->parents);
}

void native_zones_write_tree(struct output *out, const struct zone_tree *tree)
{
	output_number(out, tree->roots, sizeof tree->roots);
	output_spool(out, &tree->spool);
}
