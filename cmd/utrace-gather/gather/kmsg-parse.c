#include "cmd/utrace-gather/gather/kmsg-parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

enum {
	/* higher values have a facility other than 0 */
	KERNEL_PRIORITY_MAX = 7,
};

/* Line breaks become spaces, so that a message stays one line. */
static const char *unescape(char *message)
{
	char *end = message;

	for (const char *c = message; *c; c++) {
		if (starts_with(c, "\\x") && isxdigit((uint8_t)c[2]) &&
		    isxdigit((uint8_t)c[3])) {
			long byte =
				strtol((char[]){ c[2], c[3], '\0' }, NULL, 16);

			*end++ = (char)(byte < ' ' ? ' ' : byte);
			c += 3;
		} else if (*c != '\r') {
			*end++ = *c;
		}
	}
	*end = '\0';
	return message;
}

const char *kmsg_parse_line(char *line)
{
	if (starts_with(line, "\ufeff"))
		line += strlen("\ufeff");

	const bool from_klogctl = line[0] == '<';
	const char *rest = line + from_klogctl;
	uint64_t priority;

	if (!scan_number(&rest, KERNEL_PRIORITY_MAX, &priority))
		return NULL;

	/* "<3>[   12.345678] text", where the time is optional. */
	if (from_klogctl) {
		const char *time_end =
			starts_with(rest, ">[") ? strstr(rest, "] ") : NULL;

		return time_end ? time_end + 2 : *rest == '>' ? rest + 1 : NULL;
	}

	/* "3,sequence,microseconds,flags;text" */
	char *separator = strchr(line, ';');

	return *rest == ',' && separator ? unescape(separator + 1) : NULL;
}
