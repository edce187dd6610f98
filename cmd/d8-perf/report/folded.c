#include <inttypes.h>
#include <string.h>

#include "cmd/d8-perf/report/exports.h"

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

void write_folded(FILE *out, const struct profile *profile)
{
	uint32_t stack[DEPTH_MAX];

	for (size_t i = 1; i < profile->tree.nodes.count && !ferror(out); i++) {
		const struct tally self = profile->tree.nodes.list[i].self;

		if (!self.samples)
			continue;
		for (size_t n = profile_get_stack(profile, i, stack); n--;) {
			const struct function *f =
				&profile->functions.list[stack[n]];

			print_label(out, profile_text(profile, f->label));
			putc(n ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", self.weight / profile->period);
	}
}
