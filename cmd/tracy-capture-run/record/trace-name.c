#include "cmd/tracy-capture-run/record/trace-name.h"

#include <ctype.h>
#include <string.h>

#include "lib/base/text.h"

struct trace_name trace_name_clean(const char *name)
{
	struct trace_name clean = { "" };
	size_t length = 0;
	bool in_gap = false;

	for (; *name && length < sizeof clean.text - 1; name++) {
		if (starts_with(name, "//")) {
			name++;
			continue;
		}

		/*
		 * Each of "-:/" becomes a dash, and so does each run of other
		 * unwanted characters.
		 */
		bool kept = isalnum((uint8_t)*name) || strchr("_.", *name);
		bool gap = !kept && !strchr("-:/", *name);

		if (kept)
			clean.text[length++] = *name;
		else if (length && !(gap && in_gap))
			clean.text[length++] = '-';
		in_gap = gap;
	}
	while (length && clean.text[length - 1] == '-')
		clean.text[--length] = '\0';
	return length ? clean : (struct trace_name){ "trace" };
}
