#include "cmd/tracy-capture-run/read/annotations.h"

#include <math.h>
#include <stdlib.h>

/* Join a zone's texts with newlines, until they reach 64 KiB. */
static void append_text(char **text, const char *more)
{
	const size_t length = *text ? strlen(*text) : 0;
	char *longer = length < UINT16_MAX
			       ? realloc(*text, length + strlen(more) + 2)
			       : NULL;

	if (!longer)
		return;
	stpcpy(stpcpy(longer + length, length ? "\n" : ""), more);
	*text = longer;
}

bool annotations_add(struct annotations **at, const struct item *item,
		     const char *text)
{
	if (!*at) {
		*at = malloc(sizeof **at);
		if (!*at)
			return false;
		**at = (struct annotations){ .value = NAN };
	}
	if (item->type->role == ROLE_ZONE_VALUE) {
		(*at)->value = (double)read64(item->bytes + AT_FIRST);
	} else if (item->type->role == ROLE_ZONE_TEXT) {
		append_text(&(*at)->text, text);
	} else {
		free((*at)->name);
		(*at)->name = strdup(text);
	}
	return true;
}

size_t annotations_text_size(const struct annotations *a)
{
	return (a && a->name ? strlen(a->name) : 0) +
	       (a && a->text ? strlen(a->text) : 0);
}

void annotations_free(struct annotations *annotations)
{
	if (!annotations)
		return;
	free(annotations->name);
	free(annotations->text);
	free(annotations);
}
