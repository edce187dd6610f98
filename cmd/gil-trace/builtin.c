/* The built-in backend: choose a method, trace until the end, and report. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cmd/gil-trace/needs.h"
#include "cmd/gil-trace/record/tracer.h"
#include "cmd/gil-trace/report/text.h"
#include "cmd/gil-trace/settings.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

/* Seconds between updates of the live line. */
#define LIVE_INTERVAL 0.25

struct builtin {
	struct gil_run *run;
	struct tracer tracer;
	struct timeline timeline;
	struct child workload;
	bool any_will_do; /* the targets are all the Pythons that we found */
};

static int find_pythons(struct pids *found)
{
	struct pids all = { 0 };
	struct image image;
	struct problem ignored;

	process_list(&all);
	for (size_t i = 0; i < all.count; i++)
		if (examine_process(all.list[i], &image, &ignored))
			pids_add(found, all.list[i]);
	pids_free(&all);
	return found->count
		       ? 0
		       : fail("found no CPython of 3.7 or later that this user may trace; name a command to run, after --");
}

static int check_targets(struct builtin *b)
{
	struct gil_run *run = b->run;
	char path[PATH_MAX];
	struct image image;
	struct problem problem;

	if (!has_own_proc(&run->sv, &problem))
		return problem_fail(&problem);
	if (run->command)
		return program_find(path, run->command[0], NULL)
			       ? 0
			       : program_fail(run->command[0]);
	for (size_t i = 0; i < run->targets.count; i++)
		if (!examine_process(run->targets.list[i], &image, &problem))
			return problem_fail(&problem);
	b->any_will_do = !run->targets.count;
	return b->any_will_do ? find_pythons(&run->targets) : 0;
}

/* Threads times processors times three. The workload keeps the old limit. */
static void allow_more_descriptors(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static bool try_method(struct builtin *b, enum method method,
		       struct problem *problem)
{
	const struct gil_run *run = b->run;
	size_t attached = 0;

	if (!tracer_open(&b->tracer, method, !run->settings.no_names,
			 &b->timeline, problem))
		return false;
	if (run->command)
		return tracer_adopt(&b->tracer, b->workload.pid, problem);
	for (size_t i = 0; i < run->targets.count; i++) {
		if (tracer_attach(&b->tracer, run->targets.list[i], problem))
			attached++;
		else if (!b->any_will_do)
			return false;
	}
	b->tracer.missed = (int64_t)(run->targets.count - attached);
	return attached;
}

static int choose_method(struct builtin *b)
{
	const char *wanted = b->run->settings.method;
	struct problem problem, better = { .remedy = NULL };

	for (enum method method = 0; method < METHODS; method++) {
		if (wanted && strcmp(wanted, "auto") != 0 &&
		    strcmp(wanted, method_names[method]) != 0)
			continue;
		if (try_method(b, method, &problem)) {
			note("backend: builtin, method %s",
			     method_names[method]);
			if (method == METHOD_SAMPLE && better.remedy)
				problem_warn(&better);
			return 0;
		}
		tracer_close(&b->tracer);
		better = problem;
	}
	return problem_fail(&better);
}

static void list_targets(const struct builtin *b)
{
	for (const struct account *a = b->tracer.ledger.accounts; a;
	     a = a->next)
		note("tracing %d, Python 3.%d: %s", a->pid, a->minor,
		     a->command);
}

/* Why tracing is over, or NULL. */
static const char *find_ending(struct builtin *b, int64_t deadline)
{
	if (b->run->command)
		return b->workload.running	? NULL
		       : b->workload.timed_out	? "duration"
		       : b->run->sv.stop_signal ? "signal"
						: "exit";
	if (b->run->sv.stop_signal)
		return "signal";
	if (clock_now() >= deadline)
		return "duration";
	return tracer_is_idle(&b->tracer) ? "exit" : NULL;
}

static void follow(struct builtin *b)
{
	struct gil_run *run = b->run;
	const int64_t start = clock_now();
	const int64_t deadline = run->settings.duration > 0 && !run->command
					 ? deadline_in(run->settings.duration)
					 : NO_DEADLINE;
	int64_t next_line = deadline_in(LIVE_INTERVAL);

	while (!(run->stopped_by = find_ending(b, deadline))) {
		struct event ev = supervisor_next(
			&run->sv,
			earlier_of(deadline, tracer_tick(&b->tracer)));

		if (ev.kind == EVENT_STOP_REQUEST && run->command)
			child_pass_on(&b->workload, &ev);
		if (clock_now() >= next_line) {
			report_progress(&b->tracer.ledger, clock_now());
			next_line = deadline_in(LIVE_INTERVAL);
		}
	}
	tracer_finish(&b->tracer);
	run->wall_s = seconds_between(start, clock_now());
}

static int save_timeline(struct builtin *b)
{
	if (!b->timeline.file.stream)
		return 0;
	if (timeline_commit(&b->timeline))
		return STATUS_FAILURE;
	strvec_add(&b->run->files, "%s", b->timeline.file.path);
	return 0;
}

static int conclude(struct builtin *b)
{
	struct gil_run *run = b->run;
	struct tracer *tracer = &b->tracer;
	FILE *out = run->command ? stderr : json_report_stream(&run->json);
	struct findings findings = { &tracer->ledger,
				     method_names[tracer->method],
				     tracer->missed };
	bool captured = tracer->ledger.accounts;

	report_warn_of_gaps(&findings);
	if (captured) {
		captured = !save_timeline(b);
		if (tracer->method != METHOD_SAMPLE)
			findings.event_cost =
				probes_measure_cost(&tracer->probes);
		ledger_sort(&tracer->ledger);
		report_print(out, &findings);
	} else if (run->command) {
		fail("%s ran no CPython that we could trace", b->workload.name);
	} else {
		fail("the process ended before anything was seen of it");
	}
	if (run->files.count)
		report(out, "trace: %s", run->files.list[0]);
	run_begin_json(run, "builtin");
	report_write_json(&run->json, &findings);
	if (!run->command)
		return json_finish(&run->json, !captured);
	json_workload(&run->json,
		      outcome_summarize(run->command, &b->workload));
	return json_finish(
		&run->json,
		outcome_of_workload(&run->sv, &b->workload, captured));
}

static int trace(struct builtin *b)
{
	struct gil_run *run = b->run;
	const struct command command = {
		.argv = run->command,
		.held = true,
		.takes_descriptors = true,
		.timeout = run->settings.duration,
	};
	int status = check_targets(b);

	if (status)
		return status;
	if ((!run->settings.no_timeline &&
	     timeline_open(&b->timeline, run->settings.output)) ||
	    (run->command && child_start(&run->sv, &b->workload, &command)))
		return STATUS_FAILURE;
	allow_more_descriptors();
	if (choose_method(b))
		return STATUS_FAILURE;
	list_targets(b);
	if (run->command && (status = child_release(&run->sv, &b->workload)))
		return status;
	follow(b);
	if (run->command)
		outcome_tidy_up(&run->sv, &b->workload);
	return conclude(b);
}

int builtin_trace(struct gil_run *run)
{
	struct builtin b = { .run = run };
	int status = trace(&b);

	/* After a failure it is still held. */
	child_kill(&b.workload);
	child_wait(&run->sv, &b.workload);
	tracer_close(&b.tracer);
	outfile_discard(&b.timeline.file);
	return status;
}
