#include "lib/format/chrome.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/format/json.h"

void chrome_begin(struct chrome *chrome, FILE *out)
{
	*chrome = (struct chrome){ out };
	fputs("{\"traceEvents\":[", out);
}

void chrome_finish(const struct chrome *chrome)
{
	fprintf(chrome->out, "%s\n]}\n",
		chrome->closing ? chrome->closing : "");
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

static void write_arguments(struct chrome *chrome,
			    const struct trace_argument *argument)
{
	const char *opening = "\"args\":{";

	for (; argument && argument->key; argument++) {
		if (!trace_argument_is_set(argument))
			continue;
		fprintf(chrome->out, ",%s\"%s\":", opening, argument->key);
		if (argument->text)
			json_print_string(chrome->out, argument->text);
		else
			fprintf(chrome->out, "%.16g", argument->number);
		opening = "";
		chrome->closing = "}}";
	}
}

void chrome_add(struct chrome *chrome, const struct trace_event *event)
{
	static const struct {
		char phase;
		const char *metadata;
	} kinds[] = {
		[TRACE_SPAN] = { 'X' },
		[TRACE_INSTANT] = { 'i' },
		[TRACE_COUNTER] = { 'C' },
		[TRACE_PROCESS_NAME] = { 'M', "process_name" },
		[TRACE_THREAD_NAME] = { 'M', "thread_name" },
	};
	const char *const metadata = kinds[event->kind].metadata;
	char text[160], *end = text;

	if (chrome->closing)
		end = stpcpy(stpcpy(end, chrome->closing), ",");
	end = put_number(stpcpy(end, "\n{\"pid\":"), event->pid);
	end = put_number(stpcpy(end, ",\"tid\":"), event->tid);
	end = stpcpy(end, ",\"ph\":\"?\"");
	end[-2] = kinds[event->kind].phase;
	if (!metadata)
		end = put_time(end, ",\"ts\":", event->start);
	if (event->kind == TRACE_SPAN)
		end = put_time(end, ",\"dur\":", event->end - event->start);
	end = stpcpy(end, ",\"name\":");
	fwrite(text, 1, (size_t)(end - text), chrome->out);
	json_print_string(chrome->out, metadata ? metadata : event->name);
	chrome->closing = "}";
	if (metadata)
		write_arguments(chrome,
				(const struct trace_argument[]){
					{ "name", event->name, NAN }, { 0 } });
	else
		write_arguments(chrome, event->arguments);
}
