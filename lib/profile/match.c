/*
 * Files are paired first: by the longest common end of their paths, and then by
 * the function names that they share. In a pair of files, a name that each has
 * once is a match. Namesakes, such as anonymous functions, are aligned in
 * order.
 */
#include "lib/profile/match.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	OLD,
	NEW,
};

enum {
	PATH_PARTS_MAX = 32, /* folders compared, from the end of a path */
	ALIGN_CELLS_MAX = 1 << 22, /* old namesakes times new namesakes */
};

/* A sampled function. Names and files are numbers that both profiles share. */
struct entry {
	uint32_t function, name, file, line, column;
	double share;
	struct entry *partner;
	/* The nearest functions before and after it that matched by name. */
	const struct entry *anchors[2];
};

struct matcher {
	ARRAY(struct entry) sides[2];
	struct names texts;
	struct hash files[2]; /* from a file to its partner on the other side */
	bool failed;
};

static void list_entries(struct matcher *m, int side,
			 const struct totals *totals)
{
	const struct profile *p = totals->profile;

	for (uint32_t i = 1; i < p->functions.count; i++) {
		const struct profile_function *f = &p->functions.list[i];
		const struct function_totals *sums = &totals->functions[i];

		if (!sums->total.samples)
			continue;

		const struct entry entry = {
			i,
			names_add(&m->texts, profile_string(p, f->name),
				  SIZE_MAX),
			names_add(&m->texts, profile_string(p, f->file),
				  SIZE_MAX),
			f->line,
			f->column,
			totals_share(totals, sums->charged)
		};

		m->failed |= !array_push(&m->sides[side], entry);
	}
}

static bool file_is_free(const struct matcher *m, int side, uint32_t file)
{
	return file && !hash_get(&m->files[side], file);
}

static void pair_files(struct matcher *m, uint32_t old, uint32_t new)
{
	if (file_is_free(m, OLD, old) && file_is_free(m, NEW, new))
		m->failed |= !hash_set(&m->files[OLD], old, new) ||
			     !hash_set(&m->files[NEW], new, old);
}

/* The last few parts of a path; all of it, if it has no more than those. */
static uint32_t path_end(struct matcher *m, uint32_t file, int parts)
{
	const char *path = names_get(&m->texts, file);
	const char *end = path + strlen(path);

	while (end > path && (end[-1] != '/' || --parts))
		end--;
	return names_add(&m->texts, end, SIZE_MAX);
}

static void pair_files_by_path(struct matcher *m, int parts)
{
	struct hash old_files = { 0 }; /* by the end of their path */

	for (int side = OLD; side <= NEW; side++)
		for (size_t i = 0; i < m->sides[side].count; i++) {
			const uint32_t file = m->sides[side].list[i].file;

			if (!file_is_free(m, side, file))
				continue;

			const uint32_t end = path_end(m, file, parts);

			if (side == OLD)
				m->failed |= !hash_set(&old_files, end, file);
			else
				pair_files(m, hash_get(&old_files, end), file);
		}
	hash_free(&old_files);
}

static int by_place(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	return a->file != b->file   ? ORDER(a->file, b->file)
	       : a->line != b->line ? ORDER(a->line, b->line)
				    : ORDER(a->column, b->column);
}

/* The unmatched entries of both sides that have one name, and maybe one file.
 */
struct namesakes {
	struct entry **lists[2];
	size_t counts[2];
};

struct member {
	uint64_t key;
	uint32_t side, index;
};

static int by_key(const void *first, const void *second)
{
	const struct member *a = first, *b = second;

	return a->key != b->key	    ? ORDER(a->key, b->key)
	       : a->side != b->side ? ORDER(a->side, b->side)
				    : ORDER(a->index, b->index);
}

/* Each list of a group keeps the order of its side. */
static void visit_namesakes(struct matcher *m, bool in_one_file,
			    void (*visit)(struct matcher *, struct namesakes))
{
	const size_t room = m->sides[OLD].count + m->sides[NEW].count + 1;
	struct member *members = calloc(room, sizeof *members);
	struct entry **entries = calloc(room, sizeof(struct entry *));
	size_t count = 0;

	m->failed |= !members || !entries;
	for (uint32_t side = OLD; members && entries && side <= NEW; side++)
		for (uint32_t i = 0; i < m->sides[side].count; i++) {
			const struct entry *e = &m->sides[side].list[i];
			const uint32_t file = in_one_file ? e->file : 0;

			if (!e->partner)
				members[count++] = (struct member){
					key_of_pair(e->name, file), side, i
				};
		}
	sort(members, count, sizeof *members, by_key);
	for (size_t start = 0, end = 0; start < count; start = end) {
		struct namesakes group = { { entries } };

		for (; end < count && members[end].key == members[start].key;
		     end++) {
			const struct member *member = &members[end];

			entries[end - start] =
				&m->sides[member->side].list[member->index];
			group.counts[member->side]++;
		}
		group.lists[NEW] = entries + group.counts[OLD];
		if (group.counts[OLD] && group.counts[NEW])
			visit(m, group);
	}
	free(members);
	free(entries);
}

static bool is_unique(struct namesakes group)
{
	return group.counts[OLD] == 1 && group.counts[NEW] == 1;
}

static void pair_files_of_unique(struct matcher *m, struct namesakes group)
{
	if (is_unique(group))
		pair_files(m, group.lists[OLD][0]->file,
			   group.lists[NEW][0]->file);
}

static void pair(struct entry *old, struct entry *new)
{
	old->partner = new;
	new->partner = old;
}

static void pair_unique(struct matcher *m, struct namesakes group)
{
	(void)m;
	if (is_unique(group))
		pair(group.lists[OLD][0], group.lists[NEW][0]);
}

/* A file's top level is at 1:1 whatever was inserted, so it anchors nothing. */
static void find_anchors(struct entry *list, size_t count)
{
	for (int after = 0; after <= 1; after++) {
		const struct entry *anchor = NULL;

		for (size_t i = 0; i < count; i++) {
			struct entry *e = &list[after ? count - 1 - i : i];

			if (anchor && anchor->file == e->file)
				e->anchors[after] = anchor;
			if (e->partner && (e->line > 1 || e->column > 1))
				anchor = e;
		}
	}
}

/* Whether the function has moved by just as much as its anchor has. */
static bool moved_with(const struct entry *old, const struct entry *new,
		       const struct entry *anchor)
{
	if (!anchor ||
	    new->line - old->line != anchor->line - anchor->partner->line)
		return false;
	return new->column - old->column ==
	       (anchor->line == new->line
			? anchor->column - anchor->partner->column
			: 0);
}

/* How much speaks for two namesakes being one function. */
static float likeness(const struct entry *old, const struct entry *new)
{
	const bool in_step = moved_with(old, new, new->anchors[0]) ||
			     moved_with(old, new, new->anchors[1]);
	const double larger = fmax(old->share, new->share);

	return (float)(0.1 + (in_step ? 4 : 0) +
		       (old->column == new->column ? 1 : 0) +
		       (old->line == new->line ? 0.25 : 0) +
		       (larger > 0 ? fmin(old->share, new->share) / larger
				   : 0));
}

/* Too many to align: pair those that stand where they stood. */
static void pair_unmoved(struct namesakes group)
{
	for (size_t i = 0, j = 0;
	     i < group.counts[OLD] && j < group.counts[NEW];) {
		const int order =
			by_place(group.lists[OLD][i], group.lists[NEW][j]);

		if (!order)
			pair(group.lists[OLD][i], group.lists[NEW][j]);
		i += order <= 0;
		j += order >= 0;
	}
}

/* The pairs, in order, with the most likeness: a weighted common subsequence.
 */
static void align(struct matcher *m, struct namesakes group)
{
	struct entry **old = group.lists[OLD], **new = group.lists[NEW];
	const size_t rows = group.counts[OLD], width = group.counts[NEW] + 1;

	if (rows > ALIGN_CELLS_MAX / width) {
		pair_unmoved(group);
		return;
	}

	/* The cell of i and j holds the best sum for old[i...] and new[j...].
	 */
	float *best = calloc((rows + 1) * width, sizeof *best);

	m->failed |= !best;
	for (size_t i = rows; best && i--;)
		for (size_t j = width - 1; j--;) {
			float *cell = &best[i * width + j];

			*cell = fmaxf(fmaxf(cell[1], cell[width]),
				      cell[width + 1] +
					      likeness(old[i], new[j]));
		}
	for (size_t i = 0, j = 0; best && i < rows && j + 1 < width;) {
		const float *cell = &best[i * width + j];

		if (*cell == cell[width])
			i++;
		else if (*cell == cell[1])
			j++;
		else
			pair(old[i++], new[j++]);
	}
	free(best);
}

/* From here on, an old file goes by the number of its new partner. */
static void rename_old_files(struct matcher *m)
{
	for (size_t i = 0; i < m->sides[OLD].count; i++) {
		uint32_t *file = &m->sides[OLD].list[i].file;
		const uint32_t partner = hash_get(&m->files[OLD], *file);

		if (partner)
			*file = partner;
	}
}

uint32_t *match_functions(const struct totals *old, const struct totals *new)
{
	struct matcher m = { 0 };

	list_entries(&m, OLD, old);
	list_entries(&m, NEW, new);
	pair_files_by_path(&m, INT32_MAX);
	for (int parts = PATH_PARTS_MAX; parts; parts--)
		pair_files_by_path(&m, parts);
	visit_namesakes(&m, false, pair_files_of_unique);
	rename_old_files(&m);
	array_sort(&m.sides[OLD], by_place);
	array_sort(&m.sides[NEW], by_place);

	visit_namesakes(&m, true, pair_unique);
	find_anchors(m.sides[NEW].list, m.sides[NEW].count);
	visit_namesakes(&m, true, align);
	/* What is left may have moved to another file. */
	visit_namesakes(&m, false, pair_unique);

	uint32_t *matches = m.failed || m.texts.failed
				    ? NULL
				    : calloc(new->profile->functions.count,
					     sizeof *matches);

	for (size_t i = 0; matches && i < m.sides[NEW].count; i++) {
		const struct entry *e = &m.sides[NEW].list[i];

		matches[e->function] = e->partner ? e->partner->function : 0;
	}
	for (int side = OLD; side <= NEW; side++) {
		free(m.sides[side].list);
		hash_free(&m.files[side]);
	}
	names_free(&m.texts);
	return matches;
}
