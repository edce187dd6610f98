/* Fuzz targets for the parsers of utrace-gather. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/utrace-gather/compare/filter/filter.h"
#include "cmd/utrace-gather/compare/pairs.h"
#include "cmd/utrace-gather/gather/faults.h"
#include "cmd/utrace-gather/gather/kmsg-parse.h"
#include "cmd/utrace-gather/gather/kmsg.h"
#include "cmd/utrace-gather/gather/launcher.h"
#include "cmd/utrace-gather/gather/pattern.h"
#include "cmd/utrace-gather/trace-list.h"
#include "lib/base/path.h"
#include "tests/fuzz/fuzz.h"

void fuzz_csv(const struct input *in)
{
	struct pairing pairing = { "start_render_pass", "end_render_pass",
				   in->size % 2 };
	struct params params = { 0 };
	const int fd = open_plain(in->path);

	pairs_read(&pairing, in->path, &(struct defects){ 0 });
	for (size_t i = 0; i < pairing.pairs.count; i++)
		params_load(&params, fd, pairing.pairs.list[i].rows);
	params_free(&params);
	free(pairing.pairs.list);
	close(fd);
}

void fuzz_filter(const struct input *in)
{
	char text[] = "n=12, x=-0.5, t=true, s=a b, h=0xff, e=, ";
	struct params params = { 0 };

	params_parse(&params, text);
	if (!filter_apply(in->text, NULL).column)
		filter_apply(in->text, &params);
}

void fuzz_pattern(const struct input *in)
{
	char *respelled = malloc(3 * strlen(in->text) + 1);

	if (respelled)
		pattern_respell(respelled, in->text);
	free(respelled);
}

void fuzz_trace_list(const struct input *in)
{
	struct trace_list list = { 0 };

	trace_list_read(&list, in->path, "/nowhere");
	trace_list_free(&list);
}

void fuzz_launcher(const struct input *in)
{
	struct launcher launcher;

	launcher_split(&launcher, in->text);
	launcher_free(&launcher);
}

void fuzz_kernel_record(const struct input *in)
{
	static struct faults faults;
	const char *message = kmsg_parse_line(in->text);

	if (message)
		faults_match(&faults, message);
}

/* The input is added to the file of --kmsg after that has been opened. */
void fuzz_kernel_log(const struct input *in)
{
	struct kmsg kmsg;

	refill("", 0);
	if (kmsg_open(&kmsg, in->path))
		abort();
	refill(in->bytes, in->size);
	for (const char *message; (message = kmsg_next(&kmsg));)
		fputs(message, in->sink);
	kmsg_close(&kmsg);
}
