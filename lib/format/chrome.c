#include "lib/format/chrome.h"

#include <math.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/format/json.h"

void chrome_begin(struct chrome *chrome, FILE *out)
{
	*chrome = (struct chrome){ out };
	fputs("{\"traceEvents\":[", out);
}

static const char *closing(const struct chrome *chrome)
{
	return chrome->has_args ? "}}" : chrome->has_events ? "}" : "";
}

void chrome_finish(struct chrome *chrome)
{
	fprintf(chrome->out, "%s\n]}\n", closing(chrome));
}

/* printf would be most of what a busy trace costs us. */
static char *put_time(char *out, const char *key, int64_t time)
{
	const uint64_t ns = time < 0 ? 0 : (uint64_t)time;
	char *const point = put_number(stpcpy(out, key), ns / 1000);

	if (ns % 1000 == 0)
		return point;
	out = put_number(point, 1000 + ns % 1000);
	*point = '.';
	return out;
}

void chrome_add(struct chrome *chrome, const struct chrome_event *event)
{
	char text[160], *end = stpcpy(text, closing(chrome));

	end = stpcpy(end, chrome->has_events ? ",\n{" : "\n{");
	end = put_number(stpcpy(end, "\"pid\":"), event->pid);
	end = put_number(stpcpy(end, ",\"tid\":"), event->tid);
	end = stpcpy(end, ",\"ph\":\"?\"");
	end[-2] = (char)event->phase;
	if (event->phase != PHASE_METADATA)
		end = put_time(end, ",\"ts\":", event->start);
	if (event->phase == PHASE_SPAN)
		end = put_time(end, ",\"dur\":", event->end - event->start);
	end = stpcpy(end, ",\"name\":");
	fwrite(text, 1, (size_t)(end - text), chrome->out);
	json_print_string(chrome->out, event->name);
	chrome->has_events = true;
	chrome->has_args = false;
}

static void start_argument(struct chrome *chrome, const char *key)
{
	fprintf(chrome->out, ",%s\"%s\":", chrome->has_args ? "" : "\"args\":{",
		key);
	chrome->has_args = true;
}

void chrome_text(struct chrome *chrome, const char *key, const char *text)
{
	if (!text)
		return;
	start_argument(chrome, key);
	json_print_string(chrome->out, text);
}

void chrome_number(struct chrome *chrome, const char *key, double number)
{
	if (!isfinite(number))
		return;
	start_argument(chrome, key);
	fprintf(chrome->out, "%.16g", number);
}

void chrome_name(struct chrome *chrome, const char *kind, uint32_t pid,
		 uint32_t tid, const char *name)
{
	chrome_add(chrome,
		   &(struct chrome_event){ PHASE_METADATA, kind, pid, tid });
	chrome_text(chrome, "name", name);
}
