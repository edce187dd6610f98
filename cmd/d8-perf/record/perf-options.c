#include "cmd/d8-perf/record/perf-options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/record/perf-args.h"
#include "cmd/d8-perf/record/rate.h"
#include "lib/base/text.h"

/* Whether perf samples a clock for the event named at the start of text. */
static bool starts_with_clock(const char *text)
{
	/* perf falls back to cpu-clock even if the user asked for cycles. */
	if (starts_with(text, "cycles") || starts_with(text, "cpu-cycles"))
		return !can_sample_cycles();
	return starts_with(text, "cpu-clock") ||
	       starts_with(text, "task-clock") ||
	       starts_with(text, "software/");
}

static bool lists_clock(const char *events)
{
	for (; *events; events += strcspn(events, "{, ")) {
		events += strspn(events, "{, ");
		if (starts_with_clock(events))
			return true;
	}
	return false;
}

static bool samples_clock(const struct sampling_settings *settings)
{
	const char *const *args = settings->perf_args.list;
	const char *events = settings->event;
	bool is_named = events && *events;

	if (is_named && lists_clock(events))
		return true;
	while ((events = perf_args_next_value(&args, 'e'))) {
		if (lists_clock(events))
			return true;
		is_named = true;
	}
	return !is_named && !can_sample_cycles();
}

/* -F or -c among the user's arguments for perf overrides our own options. */
static struct rate find_request(const struct sampling_settings *settings)
{
	const char *const *args = settings->perf_args.list;
	struct rate request = rate_requested(settings);
	const char *value;

	while ((value = perf_args_next_value(&args, 'F')))
		request = rate_of_frequency(value);
	args = settings->perf_args.list;
	while ((value = perf_args_next_value(&args, 'c')))
		request = (struct rate){ .count = strtoull(value, NULL, 10) };
	return request;
}

static void add_rate(struct strvec *argv,
		     const struct sampling_settings *settings)
{
	const bool is_clock = samples_clock(settings);
	const struct rate request = find_request(settings);
	const struct rate rate = rate_choose(request, is_clock);

	if (is_clock)
		rate_warn_of_limit(request);
	if (rate.count)
		strvec_add(argv, "--count=%" PRIu64, rate.count);
	else if (rate.hertz == HERTZ_MAX)
		strvec_add(argv, "--freq=max");
	else
		strvec_add(argv, "--freq=%" PRIu64, rate.hertz);
}

/*
 * Copy a clock's "freq=N" or "period=N" term, with the rate limit applied.
 * Returns the end of the term.
 */
static const char *copy_rate_term(FILE *out, const char *term)
{
	const bool is_period = starts_with(term, "period=");
	char *end;
	const uint64_t value = strtoull(strchr(term, '=') + 1, &end, 0);
	const struct rate request = { .count = is_period ? value : 0,
				      .hertz = is_period ? 0 : value };
	const struct rate rate = rate_choose(request, true);

	rate_warn_of_limit(request);
	fprintf(out, "%s=%" PRIu64, rate.count ? "period" : "freq",
		rate.count ? rate.count : rate.hertz);
	return end;
}

/*
 * Add an argument, and apply the rate limit to any clock event in it. An
 * event's own terms, as in cpu-clock/freq=99/, override --freq.
 */
static void add_with_limited_terms(struct strvec *argv, const char *prefix,
				   const char *text)
{
	char *copy = NULL;
	size_t size;
	FILE *out = open_memstream(&copy, &size);
	bool in_terms = false, is_clock = false;

	while (out && *text) {
		if (in_terms && is_clock &&
		    (starts_with(text, "freq=") ||
		     starts_with(text, "period="))) {
			text = copy_rate_term(out, text);
			continue;
		}
		if (!in_terms)
			is_clock = *text != ',' &&
				   (is_clock || starts_with_clock(text));
		in_terms ^= *text == '/';
		putc(*text++, out);
	}
	if (out && !fclose(out))
		strvec_add(argv, "%s%s", prefix, copy);
	else
		argv->failed = true;
	free(copy);
}

void perf_options_add_record(struct strvec *argv,
			     const struct perf_request *request, bool is_old)
{
	const struct sampling_settings *settings = request->sampling;

	strvec_add_all(argv,
		       STRINGS(request->perf, "record", "--no-buildid-cache"));
	strvec_add(argv, "--call-graph=%s", settings->call_graph);
	strvec_add(argv, "--clockid=%s", settings->clockid);
	strvec_add(argv, "--output=%s", request->output);
	if (settings->raw_samples)
		strvec_add(argv, "--raw-samples");
	if (settings->event && *settings->event)
		add_with_limited_terms(argv, "--event=", settings->event);
	if (settings->no_inherit)
		strvec_add(argv, "--no-inherit");
	/* Otherwise perf asks for kernel frames, and the kernel refuses. */
	if (!is_old && may_sample_user_only())
		strvec_add(argv, "--user-callchains");
	for (size_t i = 0; i < settings->perf_args.count; i++)
		add_with_limited_terms(argv, "", settings->perf_args.list[i]);
	/* perf obeys the last rate that it is given, so ours has to be last. */
	add_rate(argv, settings);
}

void perf_options_add_control(struct strvec *argv,
			      const struct control *control)
{
	strvec_add(argv, "--control=fd:%d,%d", control->command[0],
		   control->ack[1]);
	strvec_add(argv, "--delay=-1");
	/* Context switches show when the event loop goes idle. */
	strvec_add(argv, "--switch-events");
}
