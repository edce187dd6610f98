#include "cmd/d8-perf/read/inlined.h"

#define SEVERAL_FILES UINT32_MAX

static uint64_t key_of_place(const struct line_start *start)
{
	return key_of_pair(start->line, start->column);
}

static uint64_t key_of_position(const struct line_start *start)
{
	return key_of_place(start) + start->file * GOLDEN_RATIO;
}

bool inlined_learn(struct known_positions *known, const line_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct line_start *start = &table->list[i];
		const uint32_t file =
			hash_get(&known->files, key_of_place(start));

		if (start->file && file != start->file &&
		    !(hash_set(&known->files, key_of_place(start),
			       file ? SEVERAL_FILES : start->file) &&
		      hash_set(&known->exact, key_of_position(start), true)))
			return false;
	}
	return true;
}

static bool is_known(const struct known_positions *known,
		     const struct line_start *start)
{
	return hash_get(&known->exact, key_of_position(start));
}

/*
 * If a function was optimised without baseline code, none of its positions is
 * known, and one that matches another script's does so by chance. The first
 * entry is the function's start, which no baseline table lists.
 */
void inlined_correct(const struct known_positions *known, line_table *table)
{
	bool has_baseline = false;

	for (size_t i = 1; i < table->count && !has_baseline; i++)
		has_baseline = is_known(known, &table->list[i]);
	for (size_t i = 1; i < table->count && has_baseline; i++) {
		struct line_start *start = &table->list[i];
		const uint32_t file =
			hash_get(&known->files, key_of_place(start));

		if (file && !is_known(known, start) &&
		    key_of_place(start) != key_of_place(table->list))
			start->file = file == SEVERAL_FILES ? 0 : file;
	}
}

void inlined_free(struct known_positions *known)
{
	hash_free(&known->files);
	hash_free(&known->exact);
}
