/* The zones of a .tracy file: a tree for each thread, and their annotations. */
#ifndef TRACY_NATIVE_ZONES_H
#define TRACY_NATIVE_ZONES_H

#include "cmd/tracy-capture-run/export/native/trace.h"

/* What the trees of all threads share. Zeroed, it is empty. */
struct zones {
	uint64_t count, parents;
	size_t open,
		open_text; /* the open zones, and the bytes of their texts */
	struct spool extras;
};

/* The zones of one thread or fiber. A zeroed tree is empty. */
struct zone_tree {
	uint64_t count;

	/* The rest is private. */
	ARRAY(struct unended_zone) open;
	size_t spooled; /* how many open zones have their start in the spool */
	uint32_t roots;
	int64_t last_time;
	struct spool spool;
};

void native_zones_begin(struct trace *t, struct zones *z,
			struct zone_tree *tree, const struct item *item,
			int64_t time, uint32_t stack);
void native_zones_end(struct trace *t, struct zones *z, struct zone_tree *tree,
		      int64_t time);

/* Give the innermost open zone a name, text, value or colour. */
void native_zones_annotate(struct trace *t, struct zones *z,
			   struct zone_tree *tree, const struct item *item);

/* Add the zones that never ended, and free the tree but for its spool. */
void native_zones_finish(struct trace *t, struct zones *z,
			 struct zone_tree *tree);

/* Write the annotations and totals, which come ahead of the threads. */
void native_zones_write_shared(struct output *out, const struct zones *z);
void native_zones_write_tree(struct output *out, const struct zone_tree *tree);

#endif
