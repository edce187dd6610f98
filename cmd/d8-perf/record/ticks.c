#include "cmd/d8-perf/record/ticks.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "cmd/d8-perf/read/tick-input.h"
#include "cmd/d8-perf/record/rate.h"
#include "cmd/d8-perf/record/sampler.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

enum {
	DEFAULT_HZ = 1000, /* that of V8 itself */
};

bool ticks_find_unsupported(const struct sampling_settings *settings,
			    const struct engine_settings *engine, char *text,
			    size_t size)
{
	const char *option = settings->event && *settings->event ? "--event"
			     : settings->count			 ? "--count"
			     : settings->no_inherit ? "--no-inherit"
			     : engine->annotate_wasm
				     ? "--perf-prof-annotate-wasm"
				     : NULL;

	return option ? snprintf(text, size, "%s", option)
		      : sampler_find_unsupported(settings, text, size);
}

unsigned ticks_interval(const struct sampling_settings *settings)
{
	const uint64_t hertz =
		settings->freq && *settings->freq
			? rate_choose(rate_requested(settings), true).hertz
			: DEFAULT_HZ;

	return (unsigned)(1000000 / hertz);
}

static int flush(const struct outfile *data)
{
	return fflush(data->stream) ? fail("cannot write %s: %m", data->path)
				    : 0;
}

static int note_control_commands(const struct control *control,
				 const struct outfile *data)
{
	const struct control_commands commands = control_read(control);

	if (commands.count)
		fprintf(data->stream, "%sable %" PRId64 "\n",
			commands.enable ? "en" : "dis", clock_now());
	control_acknowledge(control, commands);
	return flush(data);
}

static int wait_for_exit(struct workload *workload, const struct outfile *data)
{
	int status =
		supervisor_watch(workload->sv, workload->control.command[0]);

	while (!status && workload->child.running) {
		const struct event ev =
			supervisor_next(workload->sv, NO_DEADLINE);

		if (ev.kind == EVENT_STOP_REQUEST)
			child_pass_on(&workload->child, &ev);
		else if (ev.kind == EVENT_READABLE)
			status =
				note_control_commands(&workload->control, data);
	}
	return status;
}

int ticks_record(const struct sampling_settings *settings,
		 struct workload *workload, struct outfile *data)
{
	rate_warn_of_limit(rate_requested(settings));
	if (workload_hold(workload))
		return STATUS_FAILURE;
	fprintf(data->stream,
		TICKS_FORMAT TICKS_VERSION "\nprogram %s\ndate %" PRId64
					   "\ntime %" PRId64 "\n%s",
		path_base(workload->argv[0]), clock_read(CLOCK_REALTIME),
		clock_now(), workload->is_scoped ? "disable 0\n" : "");
	if (flush(data) || supervisor_stopping(workload->sv))
		return workload_cancel(workload);

	const int status =
		workload_release(workload) || wait_for_exit(workload, data);

	workload_finish(workload);
	/* A report takes the date of the file for the end of the run. */
	futimens(fileno(data->stream), NULL);
	return status;
}
