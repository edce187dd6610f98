#include "cmd/tracy-capture-run/export/native/trace.h"

#include <math.h>
#include <stdlib.h>

enum {
	STRINGS_MAX = (1 << 24) - 1,
	NAMES_MAX = 1 << 19, /* so many strings are kept free for the names */
	REMEMBERED_MAX = 3 << 17,
	REF_IS_INDEX = 1,
	REF_IS_ACTIVE = 2,

	/*
	 * Tracy numbers static locations from 1 and dynamic ones from -1, in 16
	 * bits. A file treats both alike, so sites fill one list and then the
	 * other, whichever kind they are.
	 */
	LIST_MAX = INT16_MAX - 1,
	AT_LOCATION_COLOR = 29,
};

struct site_use {
	uint64_t zones[2]; /* on the CPU and on the GPU */
	uint32_t color;	   /* of a dynamic site */
};

struct name {
	enum query query;
	uint64_t pointer;
	uint32_t string;
};

struct PACKED location_record {
	struct string_ref name, function, file;
	uint32_t line, color;
};

struct PACKED pair {
	uint64_t first, second;
};

int64_t trace_time(struct trace *t, uint64_t ticks)
{
	const struct welcome *welcome = &t->recording->welcome;
	const double ns = (double)(int64_t)(ticks - welcome->start) *
			  welcome->ns_per_tick;

	return trace_note_time(t, fabs(ns) < 0x1p62 ? (int64_t)ns : 0);
}

bool trace_clip_span(const struct trace *t, int64_t *start, int64_t *end)
{
	const int64_t last = *end == NEVER ? t->last_time : *end;

	if (*start > t->to || last < t->from)
		return false;
	*start = trace_clip(t, *start);
	if (last > t->to)
		*end = t->to;
	return true;
}

void *rows_get(const struct rows *rows, uint64_t key)
{
	const uint32_t number = hash_get(&rows->index, key);

	return number ? rows->all.list[number - 1] : NULL;
}

void *rows_find(struct trace *t, struct rows *rows, uint64_t key, size_t size,
		size_t limit)
{
	void *row = rows_get(rows, key);

	if (row)
		return row;
	if (rows->all.count == limit) {
		t->omitted[OMITTED_OVER_LIMIT]++;
		return NULL;
	}
	row = calloc(1, size);
	if (!row || !array_push(&rows->all, row)) {
		spill_check(&t->spill, false);
		free(row);
		return NULL;
	}
	spill_check(&t->spill,
		    hash_set(&rows->index, key, (uint32_t)rows->all.count));
	return row;
}

void rows_free(struct rows *rows)
{
	while (rows->all.count)
		free(rows->all.list[--rows->all.count]);
	free(rows->all.list);
	hash_free(&rows->index);
}

void output_rows(struct output *out, const struct rows *rows,
		 bool (*is_wanted)(const void *row),
		 void (*write_row)(struct output *out, const void *row))
{
	size_t count = 0;

	for (size_t i = 0; i < rows->all.count; i++)
		count += !is_wanted || is_wanted(rows->all.list[i]);
	output64(out, count);
	for (size_t i = 0; i < rows->all.count; i++)
		if (!is_wanted || is_wanted(rows->all.list[i]))
			write_row(out, rows->all.list[i]);
}

void trace_remember(struct trace *t, struct hash *index, uint64_t hash,
		    uint32_t number)
{
	if (index->count == REMEMBERED_MAX)
		hash_free(index);
	spill_check(&t->spill, hash_set(index, hash, number));
}

uint32_t trace_string(struct trace *t, const char *text, size_t length)
{
	length = length ? strnlen(text, length) : 0;

	const uint64_t hash = hash_bytes(0, text, length);
	const uint32_t known = hash_get(&t->string_index, hash);

	if (known)
		return known;
	if (t->string_count == t->string_limit) {
		t->omitted[OMITTED_TEXT]++;
		return STRING_UNKNOWN;
	}
	/* Where Tracy writes a string's address, any unique number will do. */
	spool_push(&t->spill, &t->strings, struct pair, ++t->string_count,
		   length);
	spool_write(&t->spill, &t->strings, text, length);
	trace_remember(t, &t->string_index, hash, t->string_count);
	return t->string_count;
}

static uint32_t add_string(struct trace *t, const char *text)
{
	return text ? trace_string(t, text, strlen(text)) : STRING_UNKNOWN;
}

uint32_t trace_text(struct trace *t)
{
	return trace_string(t, (const char *)t->text.list, t->text.count);
}

uint32_t trace_tail(struct trace *t, const struct item *item)
{
	const struct tail tail = item_tail(item);

	return trace_string(t, tail.bytes, tail.size);
}

uint32_t trace_answer(struct trace *t, enum query query, uint64_t pointer)
{
	return add_string(t, answers_name(t->answers, query, pointer));
}

void trace_add_name(struct trace *t, enum query query, uint64_t pointer)
{
	/* One literal may name both a message and a plot. */
	struct name *name = rows_find(t, &t->names, pointer * QUERIES + query,
				      sizeof *name, NAMES_MAX);

	if (name)
		*name = (struct name){ query, pointer };
}

uint64_t trace_name_key(const struct trace *t, enum query query,
			uint64_t pointer)
{
	const char *name = answers_name(t->answers, query, pointer);

	return t->has_all_answers && name ? hash_bytes(1, name, strlen(name))
					  : pointer;
}

struct string_ref string_ref(uint32_t string)
{
	return (struct string_ref){ string - 1, REF_IS_INDEX | REF_IS_ACTIVE };
}

struct string_ref literal_ref(struct trace *t, uint64_t pointer)
{
	trace_add_name(t, QUERY_STRING, pointer);
	return (struct string_ref){ pointer, REF_IS_ACTIVE };
}

struct answer answer_find(const struct trace *t, enum query query,
			  uint64_t pointer)
{
	struct answer answer = { 0 };

	answer.next = answers_items(t->answers, query, pointer, &answer.size);
	return answer;
}

bool answer_next(const struct trace *t, struct answer *answer,
		 struct item *item)
{
	if (!answer->size)
		return false;
	item->bytes = answer->next;
	item->type = &t->recording->stream.types[*item->bytes];
	item->size = item_measure(item->type, item->bytes, answer->size);
	answer->next += item->size;
	answer->size -= item->size;
	return true;
}

static void note_site(struct trace *t, uint32_t site, uint32_t color)
{
	if (site == t->uses.count && site < 2 * LIST_MAX)
		spill_check(&t->spill,
			    array_push(&t->uses,
				       (struct site_use){ .color = color }));
}

static int16_t number_of_site(size_t site)
{
	return (int16_t)(site < LIST_MAX ? (int)site + 1
					 : LIST_MAX - 1 - (int)site);
}

void trace_note_dynamic_location(struct trace *t, const struct item *item)
{
	const struct tail tail = item_tail(item);

	t->dynamic_site = sites_find_dynamic(&t->sites, tail);
	spill_check(&t->spill, !t->sites.failed);
	if (t->dynamic_site)
		note_site(t, t->dynamic_site,
			  read_color((const uint8_t *)tail.bytes));
}

int16_t trace_location(struct trace *t, const struct item *item)
{
	uint32_t site = item->type->query
				? sites_find(&t->sites, item_pointer(item))
				: t->dynamic_site;

	note_site(t, site, 0);
	if (!site || site >= t->uses.count) {
		spill_check(&t->spill, !t->sites.failed);
		t->omitted[OMITTED_LOCATION]++;
		site = 0;
	}
	return number_of_site(site);
}

void trace_count_zone(struct trace *t, int16_t location, bool on_gpu)
{
	const int site = location > 0 ? location - 1 : LIST_MAX - 1 - location;

	t->uses.list[site].zones[on_gpu]++;
}

void trace_open(struct trace *t)
{
	t->string_limit = STRINGS_MAX - NAMES_MAX;
	add_string(t, "???");
	if (spill_check(&t->spill, sites_open(&t->sites)))
		note_site(t, 0, 0);
}

static void add_location(struct trace *t, uint32_t site)
{
	const struct source_location l =
		sites_location(&t->sites, t->answers, site);
	const uint8_t *answer =
		answer_find(t, QUERY_LOCATION, t->sites.all.list[site].pointer)
			.next;
	struct spool *list = &t->locations[site / LIST_MAX];
	struct location_record record = {
		.line = l.line,
		.color = answer ? read_color(answer + AT_LOCATION_COLOR)
				: t->uses.list[site].color
	};

	record.function = string_ref(add_string(t, l.function));
	record.file = string_ref(add_string(t, l.file));
	if (l.name != l.function)
		record.name = string_ref(add_string(t, l.name));
	if (site < LIST_MAX)
		spool_write(&t->spill, list, &(uint64_t){ site + 1 }, 8);
	spool_write(&t->spill, list, &record, sizeof record);
}

bool trace_finish(struct trace *t)
{
	struct hash seen = { 0 };
	bool are_distinct = true;

	t->string_limit = STRINGS_MAX;
	for (uint32_t site = 0; site < t->uses.count; site++)
		add_location(t, site);
	for (size_t i = 0; i < t->names.all.count; i++) {
		struct name *name = t->names.all.list[i];

		name->string = name->pointer ? trace_answer(t, name->query,
							    name->pointer)
					     : add_string(t, "Frame");
		if (name->query == QUERY_STRING ||
		    name->string == STRING_UNKNOWN)
			continue;

		const uint64_t key = key_of_pair(name->query, name->string);

		are_distinct &= !hash_get(&seen, key);
		spill_check(&t->spill, hash_set(&seen, key, 1));
	}
	hash_free(&seen);
	return are_distinct || t->has_all_answers;
}

void trace_close(struct trace *t)
{
	spill_close(&t->spill);
	rows_free(&t->names);
	sites_free(&t->sites);
	hash_free(&t->string_index);
	free(t->text.list);
	free(t->uses.list);
}

static void write_name(struct output *out, const void *row)
{
	const struct name *name = row;

	output64(out, name->pointer);
	output64(out, name->string);
}

void trace_write_strings(struct output *out, const struct trace *t)
{
	output_list(out, t->string_count, &t->strings);
	output_rows(out, &t->names, NULL, write_name);
}

static void write_zone_counts(struct output *out, const struct trace *t,
			      bool on_gpu)
{
	const struct site_use *counts = t->uses.list;
	size_t used = 0;

	for (size_t site = 0; site < t->uses.count; site++)
		used += !!counts[site].zones[on_gpu];
	output64(out, used);
	for (size_t site = 0; site < t->uses.count; site++) {
		if (!counts[site].zones[on_gpu])
			continue;
		output_number(out, (uint16_t)number_of_site(site), 2);
		output64(out, counts[site].zones[on_gpu]);
	}
}

void trace_write_locations(struct output *out, const struct trace *t)
{
	const size_t count = t->uses.count;
	const size_t first_list = count < LIST_MAX ? count : LIST_MAX;

	output_list(out, first_list, &t->locations[0]);
	/* This maps a number to the key of its location, which is the number.
	 */
	output64(out, first_list + 1);
	for (size_t number = 0; number <= first_list; number++)
		output64(out, number);
	output_list(out, count - first_list, &t->locations[1]);
	write_zone_counts(out, t, false);
	write_zone_counts(out, t, true);
}
