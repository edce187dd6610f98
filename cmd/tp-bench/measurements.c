#include "cmd/tp-bench/measurements.h"

#include <stdlib.h>

#include "lib/base/message.h"

const struct run_name run_names[RUN_KINDS] = {
	[RUN_HEAP_MAX] = { "heap_max", "Heap profile dump at max" },
	[RUN_HEAP_REST] = { "heap_rest", "Heap profile dump at resting" },
	[RUN_REGULAR] = { "regular", "Regular run" },
	[RUN_SORT_ONLY] = { "sort_only", "Only sort run" },
};

int measurements_init(struct measurements *all, const struct inputs *inputs)
{
	*all = (struct measurements){ .inputs = inputs };
	all->traces = calloc(inputs->trace_count, sizeof *all->traces);
	if (!all->traces)
		return fail_memory();
	for (size_t i = 0; i < inputs->trace_count; i++)
		all->traces[i].file = &inputs->traces[i];
	return 0;
}

void measurements_free(struct measurements *all)
{
	for (size_t i = 0; all->traces && i < all->inputs->trace_count; i++)
		for (enum run_kind kind = 0; kind < RUN_KINDS; kind++)
			for (enum build_role build = 0; build < BUILDS; build++)
				free(all->traces[i]
					     .series[kind][build]
					     .runs.list);
	free(all->traces);
}

bool is_heap_run(enum run_kind kind)
{
	return kind < HEAP_RUN_KINDS;
}

bool trace_failed(const struct trace_runs *trace)
{
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++)
		for (enum build_role build = 0; build < BUILDS; build++)
			if (trace->series[kind][build].failed)
				return true;
	return !trace->file->is_readable;
}

bool trace_is_unusable(const struct trace_runs *trace)
{
	for (enum run_kind kind = 0; kind < RUN_KINDS; kind++)
		for (enum build_role build = 0; build < BUILDS; build++)
			if (trace->series[kind][build].failure.is_permanent)
				return true;
	return !trace->file->is_readable;
}
