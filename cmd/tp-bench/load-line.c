#include "cmd/tp-bench/load-line.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

/* Read a plain decimal number and the words that must follow it. */
static bool scan_decimal(const char **text, const char *after, double *number)
{
	size_t length = strspn(*text, "0123456789.");
	char *end;

	*number = strtod(*text, &end);
	if (!length || end != *text + length || !starts_with(end, after))
		return false;
	*text = end + strlen(after);
	return true;
}

/*
 * The line reads "Trace loaded: 30.00 MB in 25.07s (1.2 MB/s)" after a prefix
 * that varies. The rate is ignored, because it may be -nan or inf.
 */
enum load_line load_line_parse(const char *line, struct load *load)
{
	static const char label[] = "Trace loaded: ";
	const char *rest = strstr(line, label);

	if (!rest)
		return LOAD_LINE_NONE;
	rest += strlen(label);
	if (!scan_decimal(&rest, " MB in ", &load->megabytes))
		return LOAD_LINE_UNTIMED;

	const char *seconds = rest;
	size_t length = strcspn(seconds, "s");

	if (!scan_decimal(&rest, "s", &load->seconds) ||
	    length >= sizeof load->seconds_text)
		return LOAD_LINE_UNTIMED;
	memcpy(load->seconds_text, seconds, length);
	load->seconds_text[length] = '\0';
	return LOAD_LINE_TIMED;
}
