/* The command line of perf record. */
#include <inttypes.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/perf-internal.h"

void add_record_options(struct words *argv, const struct d8_run *run,
			bool is_old)
{
	const struct d8_settings *settings = &run->settings;

	words_add_all(argv, WORDS(run->perf, "record", "--no-buildid-cache"));
	words_add(argv, "--call-graph=%s", settings->call_graph);
	words_add(argv, "--clockid=%s", settings->clockid);
	words_add(argv, "--output=%s", run->data.part);
	if (settings->count)
		words_add(argv, "--count=%" PRId64, settings->count);
	else if (!settings->freq)
		words_add(argv, "--freq=%d", DEFAULT_FREQUENCY);
	else if (*settings->freq)
		words_add(argv, "--freq=%s", settings->freq);
	if (settings->raw_samples)
		words_add(argv, "--raw-samples");
	if (settings->event && *settings->event)
		words_add(argv, "--event=%s", settings->event);
	if (settings->no_inherit)
		words_add(argv, "--no-inherit");
	/* perf would still ask for the kernel's frames, and be refused. */
	if (!is_old && is_kept_from_kernel())
		words_add(argv, "--user-callchains");
	words_add_all(argv, run->perf_args.list);
}

void add_control_options(struct words *argv, const struct control *control)
{
	words_add(argv, "--control=fd:%d,%d", control->command[0],
		  control->ack[1]);
	words_add(argv, "--delay=-1");
}
