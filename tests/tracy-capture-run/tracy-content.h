/*
 * Read a .tracy file of version 0.11.0 back, for the suites and the fuzzer. The
 * sizes here are those that Tracy's reader takes, and share no code with ours.
 */
#ifndef TRACY_CONTENT_H
#define TRACY_CONTENT_H

#include <stdlib.h>

#include "cmd/tracy-capture-run/read/answers.h"

/* Returns the content of the blocks, or an empty array if one is invalid. */
static inline byte_array tracy_content(FILE *file)
{
	enum {
		BLOCK = 1 << 16
	};
	static uint8_t packed[2 * BLOCK], plain[BLOCK + LZ4_SLACK];
	byte_array content = { 0 };
	bool is_valid =
		fread(packed, 6, 1, file) && !memcmp(packed, "tr\375P\0\1", 6);

	for (uint32_t size; is_valid && fread(&size, sizeof size, 1, file);) {
		const uint8_t *end =
			size < sizeof packed - LZ4_SLACK &&
					fread(packed, size, 1, file)
				? lz4_decode(packed, size, plain, plain,
					     plain + BLOCK)
				: NULL;

		is_valid = end && content.count % BLOCK == 0 &&
			   bytes_append(&content, plain, (size_t)(end - plain));
	}
	content.count *= is_valid;
	return content;
}

struct walk {
	const byte_array *content;
	size_t at; /* past the content's end once that has been overrun */
	uint64_t zones, parents;
};

static inline bool walk_is_inside(const struct walk *w)
{
	return w->at <= w->content->count;
}

static inline void walk_skip(struct walk *w, uint64_t count, size_t size)
{
	w->at = count <= w->content->count && walk_is_inside(w)
			? w->at + (size_t)count * size
			: SIZE_MAX;
}

static inline uint64_t walk_number(struct walk *w, size_t size)
{
	uint64_t number = 0;

	walk_skip(w, 1, size);
	if (walk_is_inside(w))
		memcpy(&number, w->content->list + w->at - size, size);
	return number;
}

/* A count, and a tree of zones in which each has a count of its children. */
static inline void walk_tree(struct walk *w, size_t head, size_t count_size,
			     size_t tail)
{
	ARRAY(uint64_t) left = { 0 };

	for (uint64_t count = walk_number(w, count_size); walk_is_inside(w);) {
		if (count) {
			if (!array_push(&left, count - 1))
				abort();
			walk_skip(w, 1, head);
			count = walk_number(w, count_size);
			w->zones++;
			w->parents += !!count;
		} else if (left.count) {
			walk_skip(w, 1, tail);
			count = left.list[--left.count];
		} else {
			break;
		}
	}
	free(left.list);
}

/* NOLINTBEGIN(misc-no-recursion): it is only as deep as the layout's lists. */
static inline const char *walk_layout(struct walk *w, const char *layout);

/* The layout is what follows a "[". Returns what follows its "]". */
static inline const char *walk_list(struct walk *w, const char *layout)
{
	const size_t count_size = *layout == 'b' ? 1 : *layout == 'h' ? 2 : 8;
	uint64_t count = walk_number(w, count_size);
	char *rest;

	layout += count_size < 8;
	walk_skip(w, 1,
		  strtoul(layout + (*layout == '+'), &rest, 10) *
			  (*layout == '+'));
	for (layout = *layout == '+' ? rest : layout;
	     count-- && walk_is_inside(w);)
		walk_layout(w, layout);
	for (int depth = 1; depth; layout++)
		depth += (*layout == '[') - (*layout == ']');
	return layout;
}

static inline void walk_special(struct walk *w, char kind)
{
	if (kind == 'Z') {
		walk_tree(w, 14, 4, 8);
	} else if (kind == 'G') {
		walk_tree(w, 23, 8, 16);
	} else if (kind == 'F') {
		walk_layout(w, walk_number(w, 1) ? "[12]" : "[20]");
	} else if (kind == 'I') {
		const uint64_t width = walk_number(w, 2);

		walk_skip(w, 1 + width * walk_number(w, 2) / 2, 1);
	} else if (kind == 'C') {
		for (int cpu = 0; cpu < 256; cpu++)
			walk_layout(w, "[18]");
	} else if (kind == 'T') {
		/* Tracy sizes its tables by these totals of the next list. */
		w->zones -= walk_number(w, 8);
		w->parents -= walk_number(w, 8);
	}
}

/*
 * In a layout, a number is so many bytes, and a capital is a special case. A
 * list in brackets starts with its count: 64 bits, or 8 after "b", or 16 after
 * "h". After "+" come the bytes between the count and the first element.
 */
static inline const char *walk_layout(struct walk *w, const char *layout)
{
	while (*layout && *layout != ']') {
		char *rest;

		if (*layout == '[') {
			layout = walk_list(w, layout + 1);
		} else if (*layout >= '0' && *layout <= '9') {
			walk_skip(w, 1, strtoul(layout, &rest, 10));
			layout = rest;
		} else {
			walk_special(w, *layout++);
		}
	}
	return layout;
}
/* NOLINTEND(misc-no-recursion) */

/* Whether every section is there, and the last one ends where the content does.
 */
static inline bool tracy_content_is_whole(const byte_array *content)
{
	struct walk w = { content };

	walk_layout(&w,
		    "82 [1] [1] 16 [1] [4 [4 [4]]] 28" /* machine and crash */
		    "[8 F] [8 [1]] [16] [16] [24] [8] [8]" /* frames, names */
		    "[43] [8] [35] [10] [10]" /* source locations */
		    "[27 [8] [12]] [32] [12]" /* locks, messages, annotations */
		    "T [25 Z [8] [11] [11]] T [33 [8 G]]" /* threads, GPUs */
		    "[40 [16]] [+8 8 [+16 42] 32]"	  /* plots, memory */
		    "[[h 8]] [8 [b+3 18]] [9] 4 [I]" /* stacks, texts, images */
		    "[8 [35]] 8 C [16] [24]"	     /* context switches */
		    "16 [32] 8 [16] [8 [8] [8] [8] [8] [8] [8]] 8"); /* code */
	return w.at == content->count && !w.zones && !w.parents;
}

#endif
