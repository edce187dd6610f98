/*
 * What the samples come to: functions, and the tree of their calls. The
 * analysis fills a profile in, and all reports are made from it alone.
 *
 * A sample weighs as much as the events that it stands for. Running out of
 * memory is remembered, and profile_finish() tells of it.
 */
#ifndef D8_PROFILE_H
#define D8_PROFILE_H

#include "lib/base/hash.h"

enum kind {
	KIND_JAVASCRIPT,
	KIND_V8,
	KIND_GC,
	KIND_NATIVE,
	KIND_KERNEL,
	KIND_UNKNOWN,
	KINDS,
};

extern const struct kind_name {
	char key[12], brief[8], full[20];
} kind_names[KINDS];

struct tally {
	uint64_t samples, weight;
};

/* Its texts are numbers in the profile's names. */
struct function {
	uint32_t name, file, line, column;
	enum kind kind;
	bool unnamed;	/* it stands for all that has no name in its file */
	uint32_t label; /* the name, and the place if others have that name */
	struct tally self, total;
	uint64_t last_sample; /* so that recursion counts once */
};

/* The functions that every profile starts with. */
enum {
	FUNCTION_ROOT,
	FUNCTION_CUT,	 /* stands for the callers that the kernel left out */
	FUNCTION_ELIDED, /* and for those that a report did */
	FUNCTION_UNKNOWN,
};

struct node {
	uint32_t parent, function;
	struct tally self;
};

/* Node 0 is the root, and every node comes after its parent. */
struct tree {
	ARRAY(struct node) nodes;
	struct hash children;
	bool failed;
};

bool tree_open(struct tree *tree);
void tree_free(struct tree *tree);

/* Find the child, or add it. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t function);

enum {
	DEPTH_MAX = 8192, /* more than a record has room for */
};

struct profile {
	struct names names;
	ARRAY(struct function) functions;
	struct tree tree;

	const char *event;
	bool in_nanoseconds; /* the weights */
	uint64_t period;     /* every weight is a multiple of it */
	double rate_hz;	     /* NAN if samples came every so many events */
	uint32_t stack_limit;
	bool lacks_kernel;
	struct tally all, kinds[KINDS], unnamed, cut;

	/* The rest is the profile's own. */
	struct hash index;
	uint32_t path[DEPTH_MAX]; /* the nodes of the last sample */
	bool failed;
};

int profile_open(struct profile *profile);
int profile_finish(struct profile *profile);
void profile_free(struct profile *profile);

/* The number of the function with this name and place, which may be new. */
uint32_t profile_add_function(struct profile *profile,
			      struct function function);

/* The stack starts at the leaf. */
void profile_add_sample(struct profile *profile, const uint32_t *stack,
			size_t depth, uint64_t weight);

/* Fill the stack of a node, from the leaf, and return its depth. */
size_t profile_get_stack(const struct profile *profile, size_t node,
			 uint32_t stack[DEPTH_MAX]);

const char *profile_text(const struct profile *profile, uint32_t number);

/* From 0 to 1. */
double profile_share(const struct profile *profile, struct tally tally);

#endif
