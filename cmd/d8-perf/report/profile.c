#include "cmd/d8-perf/report/profile.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"

const struct kind_name kind_names[KINDS] = {
	{ "javascript", "JS", "JavaScript" },
	{ "v8", "V8", "V8" },
	{ "gc", "GC", "garbage collection" },
	{ "native", "native", "other native code" },
	{ "kernel", "kernel", "kernel" },
	{ "unknown", "?", "unknown" },
};

bool tree_open(struct tree *tree)
{
	*tree = (struct tree){ 0 };
	return array_push(&tree->nodes, (struct node){ 0 });
}

void tree_free(struct tree *tree)
{
	free(tree->nodes.list);
	hash_free(&tree->children);
}

/* Most nodes come right after their parent, and need no place in the table. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t function)
{
	const uint64_t key = key_of_pair(parent, function);
	const uint32_t next = (uint32_t)tree->nodes.count;
	const struct node *neighbour = &tree->nodes.list[parent + 1];

	if (parent + 1 != next) {
		if (neighbour->parent == parent &&
		    neighbour->function == function)
			return parent + 1;

		const uint32_t known = hash_get(&tree->children, key);

		if (known)
			return known;
	}
	if (array_push(&tree->nodes, (struct node){ parent, function }) &&
	    (parent + 1 == next || hash_set(&tree->children, key, next)))
		return next;
	tree->failed = true;
	return 0;
}

int profile_open(struct profile *profile)
{
	static const char first[][16] = {
		[FUNCTION_ROOT] = "all",
		[FUNCTION_CUT] = "[cut stack]",
		[FUNCTION_ELIDED] = "[rare calls]",
		[FUNCTION_UNKNOWN] = "[unknown]",
	};

	*profile = (struct profile){ 0 };
	for (size_t i = 0; i < LENGTH(first); i++)
		profile_add_function(
			profile,
			(struct function){
				names_add(&profile->names, first[i], SIZE_MAX),
				.kind = KIND_UNKNOWN, .unnamed = true });
	return tree_open(&profile->tree) && !profile->failed ? 0
							     : fail_memory();
}

void profile_free(struct profile *profile)
{
	names_free(&profile->names);
	free(profile->functions.list);
	tree_free(&profile->tree);
	hash_free(&profile->index);
}

uint32_t profile_add_function(struct profile *profile, struct function function)
{
	uint64_t key = key_of_pair(function.name ^ function.column << 20,
				   function.file << 20 ^ function.line << 4);

	for (uint32_t place; (place = hash_get(&profile->index, key)); key++)
		if (!memcmp(&profile->functions.list[place - 1], &function,
			    offsetof(struct function, kind)))
			return place - 1;
	if (array_push(&profile->functions, function) &&
	    hash_set(&profile->index, key, (uint32_t)profile->functions.count))
		return (uint32_t)profile->functions.count - 1;
	profile->failed = true;
	return FUNCTION_UNKNOWN;
}

static void count(struct tally *tally, uint64_t weight)
{
	tally->samples++;
	tally->weight += weight;
}

/* A stack mostly starts as the one before did, which saves the search. */
static uint32_t step_down(struct profile *profile, size_t level,
			  uint32_t parent, uint32_t function)
{
	const uint32_t last = profile->path[level];
	const struct node *node = &profile->tree.nodes.list[last];

	if (last && node->parent == parent && node->function == function)
		return last;
	return profile->path[level] =
		       tree_child(&profile->tree, parent, function);
}

/* The collector does its work through much that has no telling name. */
static enum kind kind_under(enum kind caller, enum kind own)
{
	return caller == KIND_GC && own != KIND_JAVASCRIPT && own != KIND_KERNEL
		       ? KIND_GC
		       : own;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		const uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

void profile_add_sample(struct profile *profile, const uint32_t *stack,
			size_t depth, uint64_t weight)
{
	struct function *f = profile->functions.list;
	enum kind kind = KIND_UNKNOWN;
	uint32_t node = 0;

	profile->period = common_divisor(weight, profile->period);
	count(&profile->all, weight);
	for (size_t level = 0; level < depth; level++) {
		const uint32_t function = stack[depth - 1 - level];

		node = step_down(profile, level, node, function);
		f = &profile->functions.list[function];
		kind = kind_under(kind, f->kind);
		if (f->last_sample != profile->all.samples)
			count(&f->total, weight);
		f->last_sample = profile->all.samples;
	}
	count(&profile->tree.nodes.list[node].self, weight);
	count(&f->self, weight);
	count(&profile->kinds[kind], weight);
	if (f->unnamed)
		count(&profile->unnamed, weight);
}

static uint32_t label_with_place(struct profile *profile,
				 const struct function *f)
{
	char label[4096];

	snprintf(label, sizeof label, f->line ? "%s %s:%u:%u" : "%s %s",
		 profile_text(profile, f->name), profile_text(profile, f->file),
		 f->line, f->column);
	return names_add(&profile->names, label, SIZE_MAX);
}

/* Other tools know a function by its name alone. */
int profile_finish(struct profile *profile)
{
	struct function *list = profile->functions.list;
	uint32_t *bearers =
		calloc(profile->names.texts.count + 1, sizeof *bearers);

	if (!bearers)
		return fail_memory();
	for (size_t i = 0; i < profile->functions.count; i++)
		bearers[list[i].name]++;
	for (size_t i = 0; i < profile->functions.count; i++)
		list[i].label = bearers[list[i].name] > 1
					? label_with_place(profile, &list[i])
					: list[i].name;
	free(bearers);
	hash_free(&profile->tree.children);
	profile->period += !profile->period;
	return profile->failed || profile->tree.failed || profile->names.failed
		       ? fail_memory()
		       : 0;
}

size_t profile_get_stack(const struct profile *profile, size_t node,
			 uint32_t stack[DEPTH_MAX])
{
	const struct node *nodes = profile->tree.nodes.list;
	size_t depth = 0;

	for (; node; node = nodes[node].parent)
		stack[depth++] = nodes[node].function;
	return depth;
}

const char *profile_text(const struct profile *profile, uint32_t number)
{
	return names_get(&profile->names, number);
}

double profile_share(const struct profile *profile, struct tally tally)
{
	return profile->all.weight
		       ? (double)tally.weight / (double)profile->all.weight
		       : 0;
}
