/* The page is flame.html, then the profile as JSON, then flame.js. */
#include <inttypes.h>
#include <stdlib.h>

#include "cmd/d8-perf/report/exports.h"
#include "lib/base/message.h"
#include "lib/base/text.h"
#include "lib/format/json.h"

enum {
	NODES_MAX = 400000, /* a browser takes these in within a moment */
};

static const char page[] = {
#include "cmd/d8-perf/report/flame.html.inc"
};

static const char script[] = {
#include "cmd/d8-perf/report/flame.js.inc"
};

static uint64_t find_threshold(const uint64_t *totals, size_t count)
{
	for (uint64_t threshold = 2;; threshold += threshold / 2) {
		size_t kept = 0;

		for (size_t i = 0; i < count; i++)
			kept += totals[i] >= threshold;
		if (kept <= NODES_MAX / 2)
			return threshold;
	}
}

/*
 * Keep the calls with the most samples. Of the others keep the leaf, so that
 * self time stays exact.
 */
static void copy_pruned(struct tree *small, const struct tree *tree,
			uint64_t *totals, uint32_t *places)
{
	const struct node *nodes = tree->nodes.list;
	const size_t count = tree->nodes.count;

	for (size_t i = count; --i;) {
		totals[i] += nodes[i].self.samples;
		totals[nodes[i].parent] += totals[i];
	}

	const uint64_t threshold = find_threshold(totals, count);

	for (size_t i = 1; i < count; i++) {
		const struct node *node = &nodes[i];
		uint32_t place = places[node->parent];

		if (totals[i] >= threshold) {
			place = places[i] =
				tree_child(small, place, node->function);
		} else {
			if (totals[node->parent] >= threshold)
				place = tree_child(small, place,
						   FUNCTION_ELIDED);
			places[i] = place;
			if (node->self.samples)
				place = tree_child(small, place,
						   node->function);
		}
		small->nodes.list[place].self.weight += node->self.weight;
	}
}

static bool prune(struct tree *small, const struct tree *tree)
{
	uint64_t *totals = calloc(tree->nodes.count, sizeof *totals);
	uint32_t *places = calloc(tree->nodes.count, sizeof *places);
	const bool has_room = tree_open(small) && totals && places;

	if (has_room)
		copy_pruned(small, tree, totals, places);
	free(totals);
	free(places);
	return has_room && !small->failed;
}

static void print_functions(FILE *out, const struct profile *profile)
{
	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct function *f = &profile->functions.list[i];

		fprintf(out, "%s[%u,%u,%u,%u]", i ? ",\n" : "", f->name,
			f->file, f->line, (unsigned)f->kind);
	}
}

static void print_tree(FILE *out, const struct tree *tree, uint64_t period)
{
	for (size_t i = 0; i < tree->nodes.count; i++) {
		const struct node *node = &tree->nodes.list[i];
		char text[80], *end = text;

		if (i)
			*end++ = ',';
		end = put_number(end, i - node->parent);
		*end++ = ',';
		end = put_number(end, node->function);
		*end++ = ',';
		end = put_number(end, node->self.weight / period);
		fwrite(text, 1, (size_t)(end - text), out);
	}
}

static void print_data(FILE *out, const struct profile *profile,
		       const struct tree *tree, const char *title)
{
	fputs("{\"title\":", out);
	json_print_in_page(out, title);
	fprintf(out,
		",\"event\":\"%s\",\"samples\":%" PRIu64
		",\"nanoseconds\":%" PRIu64 ",\"kinds\":[",
		profile->event, profile->all.samples,
		profile->in_nanoseconds ? profile->period : 0);
	for (int kind = 0; kind < KINDS; kind++)
		fprintf(out, "%s\"%s\"", kind ? "," : "",
			kind_names[kind].full);
	fputs("],\n\"names\":[\"\"", out);
	for (uint32_t i = 1; i <= profile->names.texts.count; i++) {
		fputs(",\n", out);
		json_print_in_page(out, profile_text(profile, i));
	}
	fputs("],\n\"functions\":[", out);
	print_functions(out, profile);
	fputs("],\n\"tree\":[", out);
	print_tree(out, tree, profile->period);
	fputs("]}", out);
}

int write_flame_graph(FILE *out, const struct profile *profile,
		      const char *title)
{
	const bool is_large = profile->tree.nodes.count > NODES_MAX;
	struct tree small = { 0 };

	if (is_large && !prune(&small, &profile->tree)) {
		tree_free(&small);
		return fail_memory();
	}
	fwrite(page, 1, sizeof page, out);
	fputs("<script id=\"data\" type=\"application/json\">", out);
	print_data(out, profile, is_large ? &small : &profile->tree, title);
	fputs("</script>\n<script>\n", out);
	fwrite(script, 1, sizeof script, out);
	fputs("</script>\n", out);
	tree_free(&small);
	return 0;
}
