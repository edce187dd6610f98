#include "lib/format/trace-writer.h"

#include "lib/base/text.h"

void trace_writer_begin(struct trace_writer *writer, FILE *out,
			const char *path)
{
	*writer = (struct trace_writer){ 0 };
	if (ends_with(path, PFTRACE_EXTENSION))
		writer->pftrace.out = out;
	else
		chrome_begin(&writer->chrome, out);
}

void trace_writer_add(struct trace_writer *writer,
		      const struct trace_event *event)
{
	if (writer->pftrace.out)
		pftrace_add(&writer->pftrace, event);
	else
		chrome_add(&writer->chrome, event);
}

int trace_writer_finish(struct trace_writer *writer)
{
	if (writer->pftrace.out)
		return pftrace_finish(&writer->pftrace);
	chrome_finish(&writer->chrome);
	return 0;
}

void trace_writer_free(struct trace_writer *writer)
{
	pftrace_free(&writer->pftrace);
}
