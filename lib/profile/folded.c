#include "lib/profile/folded.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

/* The format has no way to quote. */
static void print_label(FILE *out, const char *text)
{
	for (;;) {
		const size_t length = strcspn(text, ";\r\n");

		fwrite(text, 1, length, out);
		text += length;
		if (!*text)
			return;
		putc(*text++ == ';' ? ',' : ' ', out);
	}
}

/* A call stack without line numbers. Stacks of the profile that differ only in
 * their lines share one path.
 */
struct path {
	uint32_t caller, function;
	uint64_t weight;
};

static bool merge_stacks(struct path *paths, const struct totals *totals)
{
	const struct profile *profile = totals->profile;
	uint32_t *merged = calloc(profile->stacks.count, sizeof *merged);
	struct hash index = { 0 };
	bool ok = merged;

	for (uint32_t i = 1; ok && i < profile->stacks.count; i++) {
		const struct path path = {
			merged[profile->stacks.list[i].caller],
			profile_leaf_function(profile, i)
		};
		const uint64_t key = key_of_pair(path.caller, path.function);

		merged[i] = hash_get(&index, key);
		if (!merged[i]) {
			paths[merged[i] = i] = path;
			ok = hash_set(&index, key, i);
		}
		paths[merged[i]].weight += totals->stacks[i].weight;
	}
	hash_free(&index);
	free(merged);
	return ok;
}

int folded_write(FILE *out, const struct totals *totals)
{
	const size_t count = totals->profile->stacks.count;
	struct path *paths = calloc(count, sizeof *paths);
	uint32_t *functions = calloc(count, sizeof *functions);
	const bool ok = paths && functions && merge_stacks(paths, totals);

	for (uint32_t i = 1; ok && i < count && !ferror(out); i++) {
		size_t depth = 0;

		if (!paths[i].weight)
			continue;
		for (uint32_t at = i; at; at = paths[at].caller)
			functions[depth++] = paths[at].function;
		while (depth--) {
			print_label(out,
				    totals_label(totals, functions[depth]));
			putc(depth ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", paths[i].weight / totals->period);
	}
	free(paths);
	free(functions);
	return ok ? 0 : fail_memory();
}

struct reader {
	struct profile *profile;
	folded_namer *namer;
	void *context;
	struct names labels;
	struct hash frames; /* by the number of the label */
};

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((uint8_t)end[-1]))
		*--end = '\0';
	return text + strspn(text, " \t");
}

/* A label comes up on many lines, and is parsed once. */
static uint32_t frame_of_label(struct reader *r, char *label)
{
	const uint32_t number = names_add(&r->labels, label, SIZE_MAX);
	uint32_t frame = hash_get(&r->frames, number);

	if (!frame) {
		frame = profile_intern_frame(r->profile,
					     r->namer(r->context, label), 0);
		r->profile->failed |= !hash_set(&r->frames, number, frame) ||
				      r->labels.failed;
	}
	return frame;
}

/* Returns NULL, or what is wrong with the line. */
static const char *read_stack(struct reader *r, uint32_t thread, char *line)
{
	char *number = line + strlen(line);
	struct profile_sample sample = { .thread = thread };

	while (number > line && !isspace((uint8_t)number[-1]))
		number--;

	const char *rest = number;

	if (number == line ||
	    !scan_number(&rest, INT64_MAX - r->profile->weight,
			 &sample.weight) ||
	    *rest)
		return "it does not end in a space and a whole number";
	number[-1] = '\0';
	for (char *label; (label = strsep(&line, ";"));) {
		label = trim(label);
		if (*label)
			sample.stack =
				profile_intern_stack(r->profile, sample.stack,
						     frame_of_label(r, label));
	}
	if (!sample.stack && !r->profile->failed)
		return "it names no function";
	if (r->profile->stacks.count > FOLDED_STACKS_MAX)
		return "there are over 16,777,216 distinct stacks";
	if (sample.weight)
		profile_append_sample(r->profile, sample);
	return NULL;
}

int folded_read(struct profile *profile, uint32_t thread, FILE *in,
		const char *path, folded_namer *namer, void *context)
{
	struct reader r = { profile, namer, context };
	char *buffer = malloc(FOLDED_LINE_MAX);
	const char *fault = NULL;
	size_t number = 0;

	if (!buffer)
		return fail_memory();
	while (!fault && !profile->failed &&
	       fgets(buffer, FOLDED_LINE_MAX, in)) {
		const bool is_whole = strchr(buffer, '\n') || feof(in);
		char *rest = number++ ? buffer : skip_byte_order_mark(buffer);

		if (!is_whole)
			fault = "it has NUL bytes or is over 1 MiB long; the file must be UTF-8 text";
		/* A carriage return ends a stack too. */
		while (rest && !fault) {
			char *line = trim(strsep(&rest, "\r"));

			if (*line && *line != '#')
				fault = read_stack(&r, thread, line);
		}
	}
	free(buffer);
	names_free(&r.labels);
	hash_free(&r.frames);
	if (ferror(in))
		return fail("cannot read %s: %m", path);
	if (fault)
		return fail("%s, line %zu, is no folded stack: %s", path,
			    number, fault);
	return profile_check(profile);
}
