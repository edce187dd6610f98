/*
 * A web page in one file that works offline: a stylesheet for light and dark,
 * the page's data as JSON, and scripts that show the data.
 *
 * Untrusted text belongs in the data, where it stays text whatever bytes it
 * holds. Errors stay in the stream.
 */
#ifndef HTML_H
#define HTML_H

#include "lib/format/json.h"

/*
 * All but the title are our own embedded files, and are written unchanged. The
 * scripts run in order and share their globals with html.js, which runs first.
 */
struct html_page {
	const char *title;
	const char *style; /* adds to html.css */
	const char *body;
	const char *const *scripts; /* ends with NULL */
};

/*
 * Between these two calls, write the members of the data with json_string()
 * and the like. Scripts find them, and "title", in pageData.
 */
void html_begin(struct json *data, FILE *out, const struct html_page *page);
void html_finish(struct json *data, const struct html_page *page);

/*
 * A long list of numbers as one string, which unpackNumbers() in html.js reads.
 * A number takes a character for every five bits. Numbers above 2^53 are
 * rounded when they are read.
 */
void html_begin_packed(struct json *data, const char *key);
void html_pack(struct json *data, uint64_t number);
void html_end_packed(struct json *data);

#endif
