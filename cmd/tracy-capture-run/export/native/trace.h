/*
 * What all sections of a .tracy file share while a recording is converted: the
 * clock, the strings, the source locations and the count of what is left out.
 */
#ifndef TRACY_TRACE_H
#define TRACY_TRACE_H

#include "cmd/tracy-capture-run/export/native/output.h"
#include "cmd/tracy-capture-run/read/sites.h"

/* The time of an end that never came. */
#define NEVER INT64_C(-1)

/* Tracy keeps times in 48 signed bits, which is 39 hours. */
#define TIME_MAX ((INT64_C(1) << 47) - 1)

enum omission {
	OMITTED_OVER_LIMIT,
	OMITTED_TEXT,
	OMITTED_STACK,
	OMITTED_LOCATION,
	OMITTED_LOCK_EVENT,
	OMITTED_UNMATCHED,
	OMITTED_NOT_FINITE,
	OMITTED_IMAGE,
	OMITTED_GPU_NOTE,
	OMITTED_SECTION,
	OMISSIONS,
};

/* Rows that are found by a key. They never move, and start as zeros. */
struct rows {
	ARRAY(void *) all; /* in the order of their first use */
	struct hash index;
};

struct PACKED string_ref {
	uint64_t value; /* an index or a pointer */
	uint8_t flags;
};

struct trace {
	const struct recording *recording;
	/* A name comes after its first use, so names are looked up at the end.
	 */
	const struct answers *answers;
	bool has_all_answers; /* already, because this is a second pass */
	int64_t from, to;     /* the span of time that is written */
	int64_t last_time;
	uint64_t omitted[OMISSIONS];

	/* The data that came ahead of the current item. */
	byte_array text;
	uint32_t dynamic_site;

	/* The rest is private, but for the spill. */
	struct hash string_index;
	uint32_t string_count, string_limit;
	struct spool strings, locations[2];
	struct rows names;
	struct sites sites;
	ARRAY(struct site_use) uses; /* by site */
	struct spill spill;
};

/* Call this when the recording and the answers are set. */
void trace_open(struct trace *t);

/*
 * Look up the names and source locations. Returns false if two plots or sets of
 * frames turn out to have one name, which takes a second pass to merge.
 */
bool trace_finish(struct trace *t);

/* Frees every spool too, so call it before the rows that hold one are freed. */
void trace_close(struct trace *t);

/* Make a time of nanoseconds since the client's start, and update last_time. */
static inline int64_t trace_note_time(struct trace *t, int64_t ns)
{
	const int64_t time = ns > TIME_MAX ? TIME_MAX : ns > 0 ? ns : 0;

	if (time > t->last_time)
		t->last_time = time;
	return time;
}

int64_t trace_time(struct trace *t, uint64_t ticks);

static inline bool trace_has_time(const struct trace *t, int64_t time)
{
	return time >= t->from && time <= t->to;
}

/* Move a time into the span that is written. */
static inline int64_t trace_clip(const struct trace *t, int64_t time)
{
	return time < t->from ? t->from : time > t->to ? t->to : time;
}

/*
 * Clip a start and an end, which may be NEVER. Returns false if they lie wholly
 * outside the span that is written.
 */
bool trace_clip_span(const struct trace *t, int64_t *start, int64_t *end);

/* Returns NULL if there is no such row. */
void *rows_get(const struct rows *rows, uint64_t key);

/* Add the row if it is missing. Past the limit, count that and return NULL. */
void *rows_find(struct trace *t, struct rows *rows, uint64_t key, size_t size,
		size_t limit);
void rows_free(struct rows *rows);

/* Write a count and the rows that are wanted; all, if is_wanted is NULL. */
void output_rows(struct output *out, const struct rows *rows,
		 bool (*is_wanted)(const void *row),
		 void (*write_row)(struct output *out, const void *row));

/*
 * Remember the number of a hash, so that the same data is stored once. A full
 * index starts afresh: the file may then repeat data, but memory stays bounded.
 */
void trace_remember(struct trace *t, struct hash *index, uint64_t hash,
		    uint32_t number);

enum {
	STRING_UNKNOWN = 1, /* the number of "???" */
};

/* Strings are numbered from 1. A text ends at the length, or an earlier NUL. */
uint32_t trace_string(struct trace *t, const char *text, size_t length);

/* The string that came ahead of the current item. */
uint32_t trace_text(struct trace *t);

/* The string that the client gave as its answer to a query. */
uint32_t trace_answer(struct trace *t, enum query query, uint64_t pointer);

/* Have the file map a pointer to the text that a query for it gives. */
void trace_add_name(struct trace *t, enum query query, uint64_t pointer);

/* The pointer or, in a second pass, a key that all pointers to its name share.
 */
uint64_t trace_name_key(const struct trace *t, enum query query,
			uint64_t pointer);

/* A client sends the bytes of a colour in the opposite order to a file's. */
static inline uint32_t read_color(const uint8_t *at)
{
	return (uint32_t)(at[0] << 16 | at[1] << 8 | at[2]);
}

struct string_ref string_ref(uint32_t string);
struct string_ref literal_ref(struct trace *t, uint64_t pointer);

/* The items of one answer. */
struct answer {
	const uint8_t *next;
	size_t size;
};

struct answer answer_find(const struct trace *t, enum query query,
			  uint64_t pointer);
bool answer_next(const struct trace *t, struct answer *answer,
		 struct item *item);

/* The string in an item's tail. */
uint32_t trace_tail(struct trace *t, const struct item *item);

void trace_note_dynamic_location(struct trace *t, const struct item *item);

/* The number of the source location of a zone, GPU zone, lock or lock mark. */
int16_t trace_location(struct trace *t, const struct item *item);
void trace_count_zone(struct trace *t, int16_t location, bool on_gpu);

void trace_write_strings(struct output *out, const struct trace *t);
void trace_write_locations(struct output *out, const struct trace *t);

#endif
