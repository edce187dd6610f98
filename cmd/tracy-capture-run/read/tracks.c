#include "cmd/tracy-capture-run/read/tracks.h"

#include <stdlib.h>

#include "lib/base/message.h"

enum {
	TRACKS_MAX = 1 << 18,
};

uint32_t tracks_find(struct tracks *tracks, struct recording *r,
		     enum query kind, uint64_t key)
{
	const uint32_t next = (uint32_t)tracks->count;
	const uint32_t known = hash_get(&tracks->index[kind], key);

	if (known || r->failed)
		return known;
	if (next == TRACKS_MAX)
		r->failed = fail(
			"%s has over %d threads, fibers and sets of frames",
			r->path, TRACKS_MAX);
	else if (!array_push(tracks, (struct track){ kind, key }) ||
		 !hash_set(&tracks->index[kind], key, next))
		r->failed = fail_memory();
	return r->failed ? 0 : next;
}

void tracks_rewind(struct tracks *tracks)
{
	for (size_t i = 0; i < tracks->count; i++) {
		struct track *t = &tracks->list[i];

		while (t->stack.count)
			annotations_free(
				t->stack.list[--t->stack.count].annotations);
		free(t->stack.list);
		*t = (struct track){ t->kind, t->key, t->is_used };
	}
}

void tracks_free(struct tracks *tracks)
{
	tracks_rewind(tracks);
	for (size_t i = 0; i < LENGTH(tracks->index); i++)
		hash_free(&tracks->index[i]);
	free(tracks->list);
}
