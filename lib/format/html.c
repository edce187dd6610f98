#include "lib/format/html.h"

/* clang-format off */
static const char shared_style[] = {
#include "lib/format/html.css.inc"
	0 };
static const char shared_script[] = {
#include "lib/format/html.js.inc"
	0 };
/* clang-format on */

/* The policy makes the browser refuse any request to the network. */
static const char head[] =
	"<!DOCTYPE html>\n"
	"<html lang=\"en\">\n"
	"<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
	"<title>profbox</title>\n";

void html_begin(struct json *data, FILE *out, const struct html_page *page)
{
	fprintf(out,
		"%s<style>\n%s%s</style>\n"
		"<body>\n<noscript>This page needs JavaScript.</noscript>\n%s"
		"<script id=\"data\" type=\"application/json\">",
		head, shared_style, page->style, page->body);
	*data = (struct json){ .out = out, .in_page = true };
	json_object(data, NULL);
	json_string(data, "title", page->title);
}

static void print_script(FILE *out, const char *script)
{
	fprintf(out, "<script>\n%s</script>\n", script);
}

void html_finish(struct json *data, const struct html_page *page)
{
	json_end(data);
	fputs("</script>\n", data->out);
	print_script(data->out, shared_script);
	for (const char *const *script = page->scripts; *script; script++)
		print_script(data->out, *script);
}

/* An array around the string lets the JSON writer place the key and commas. */
void html_begin_packed(struct json *data, const char *key)
{
	json_array(data, key);
	putc('"', data->out);
}

/* Base 32, lowest digit first. The last digit has an alphabet of its own. */
void html_pack(struct json *data, uint64_t number)
{
	static const char last[] = "0123456789abcdefghijklmnopqrstuv";
	static const char more[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZwxyz+-";

	for (; number >= 32; number /= 32)
		putc_unlocked(more[number % 32], data->out);
	putc_unlocked(last[number], data->out);
}

void html_end_packed(struct json *data)
{
	putc('"', data->out);
	json_end(data);
}
