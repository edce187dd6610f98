#include "cmd/gil-trace/builtin.h"

#include <string.h>

#include "cmd/gil-trace/cpython/examine.h"
#include "cmd/gil-trace/record/children.h"
#include "cmd/gil-trace/record/setup.h"
#include "cmd/gil-trace/record/tracer.h"
#include "cmd/gil-trace/report/results.h"
#include "cmd/gil-trace/report/text.h"
#include "cmd/gil-trace/top/top.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/proc/outcome.h"

/* Seconds between updates of the progress line. */
#define PROGRESS_INTERVAL 0.25

struct builtin {
	struct supervisor *sv;
	const struct gil_settings *settings;
	struct pids found; /* every Python, if the user named none */
	struct child workload;
	struct tracer tracer;
	struct gil_stats stats;
	struct timeline timeline;
	struct writer writer;
	struct results results;
	struct top top;
	struct trace_summary summary;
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
	const struct gil_settings *settings = b->settings;
	char path[PATH_MAX];
	struct image image;
	struct problem problem;

	if (!has_own_proc(b->sv, &problem))
		return problem_fail(&problem);
	if (settings->command)
		return program_find(path, settings->command[0], NULL)
			       ? 0
			       : program_fail(settings->command[0]);
	for (size_t i = 0; i < settings->pids.count; i++) {
		const pid_t pid = settings->pids.list[i];

		if (!examine_process(pid, &image, &problem) &&
		    (settings->no_children ||
		     !examine_found_other_program(&image) ||
		     !children_include_python(pid)))
			return problem_fail(&problem);
	}
	return settings->pids.count ? 0 : find_pythons(&b->found);
}

static const struct pids *chosen_pids(const struct builtin *b)
{
	return b->found.count ? &b->found : &b->settings->pids;
}

static void begin_recording(struct builtin *b, enum method method)
{
	const struct origin *origin = &b->settings->origin;
	struct gilrec_header header = { .sampled = b->stats.sampled,
					.rank = origin->placement.rank };

	snprintf(header.method, sizeof header.method, "%s",
		 method_names[method]);
	memcpy(header.host, origin->host, sizeof header.host);
	b->stats.host = profile_intern_string(&b->stats.paths.table.profile,
					      origin->host);
	b->stats.paths.keeps_times = b->settings->html;
	b->tracer.targets.writer = &b->writer;
	gilrec_writer_begin(&b->writer, &b->stats, header);
}

/*
 * Every pid that the user named must work; of those that we found, one will do.
 */
static bool try_method(struct builtin *b, enum method method,
		       struct problem *problem)
{
	const struct pids *pids = chosen_pids(b);
	struct targets *targets = &b->tracer.targets;
	struct probes *probes = &b->tracer.probes;
	size_t attached = 0;

	gil_stats_init(&b->stats, &b->timeline, method_samples_holds(method),
		       clock_now());
	if (!tracer_open(&b->tracer, method, !b->settings->no_names, &b->stats,
			 problem))
		return false;
	begin_recording(b, method);
	if (b->settings->command)
		return setup_child(targets, probes, b->workload.pid, problem);
	for (size_t i = 0; i < pids->count; i++) {
		if (setup_running(targets, probes, pids->list[i], true,
				  problem))
			attached++;
		else if (!b->found.count)
			return false;
	}
	targets->untraced = (int64_t)(pids->count - attached);
	if (b->found.count || b->settings->no_children)
		return attached;
	return children_attach(targets, probes, problem);
}

static int choose_method(struct builtin *b)
{
	const char *wanted = b->settings->method;
	struct problem problem, previous = { .remedy = NULL };

	for (enum method method = 0; method < METHODS; method++) {
		if (wanted && strcmp(wanted, "auto") != 0 &&
		    strcmp(wanted, method_names[method]) != 0)
			continue;
		if (try_method(b, method, &problem)) {
			note("backend: builtin, method %s",
			     method_names[method]);
			if (method_samples_holds(method) && previous.remedy)
				problem_warn(&previous);
			return 0;
		}
		tracer_close(&b->tracer);
		gil_stats_free(&b->stats);
		/* Advise on breakpoints, which need fewer rights than futex. */
		if (method != METHOD_FUTEX || !previous.remedy)
			previous = problem;
	}
	return problem_fail(&previous);
}

static void list_targets(const struct gil_stats *stats)
{
	for (size_t i = 0; i < stats->processes.rows.count; i++) {
		const struct process_stats *p = stats->processes.rows.list[i];

		note("tracing %d, Python 3.%d: %s", p->pid, p->info.minor,
		     p->info.command);
	}
}

/* Why tracing is over, or NULL if it goes on. */
static const char *find_stop_reason(const struct builtin *b, int64_t deadline)
{
	if (b->settings->command)
		return b->workload.running     ? NULL
		       : b->workload.timed_out ? "duration"
		       : b->sv->stop_signal    ? "signal"
					       : "exit";
	if (b->sv->stop_signal || b->top.quit)
		return "signal";
	if (clock_now() >= deadline)
		return "duration";
	return tracer_is_idle(&b->tracer) ? "exit" : NULL;
}

static void record(struct builtin *b)
{
	const struct gil_settings *settings = b->settings;
	const int64_t start = clock_now();
	const int64_t deadline = settings->duration > 0 && !settings->command
					 ? deadline_in(settings->duration)
					 : NO_DEADLINE;
	int64_t next_progress = deadline_in(PROGRESS_INTERVAL);

	while (!(b->summary.stopped_by = find_stop_reason(b, deadline))) {
		struct event ev = supervisor_next(
			b->sv, earlier_of(deadline, tracer_tick(&b->tracer)));

		if (ev.kind == EVENT_STOP_REQUEST && settings->command)
			child_pass_on(&b->workload, &ev);
		gilrec_writer_tick(&b->writer);
		if (settings->top) {
			top_update(&b->top, &ev, &b->tracer.targets);
		} else if (clock_now() >= next_progress) {
			gil_report_progress(&b->stats, clock_now());
			next_progress = deadline_in(PROGRESS_INTERVAL);
		}
	}
	top_close(&b->top);
	tracer_finish(&b->tracer);
	b->summary.wall_s = seconds_between(start, clock_now());
}

/* Closing may warn that the result is partial, so it precedes the report. */
static struct findings close_tracer(struct tracer *tracer,
				    struct gil_stats *stats)
{
	struct findings findings = { stats,
				     method_names[tracer->targets.method],
				     tracer->targets.untraced,
				     tracer->overhead.event_cost };

	tracer_close(tracer);
	gil_stats_sort(stats);
	return findings;
}

static int save_recording(struct builtin *b, const struct findings *findings)
{
	struct gilrec_end end = { (int64_t)(1e9 * b->summary.wall_s),
				  findings->untraced, findings->event_cost };

	snprintf(end.stopped_by, sizeof end.stopped_by, "%s",
		 b->summary.stopped_by);
	return gilrec_writer_commit(&b->writer, chosen_pids(b), end);
}

static int write_reports(struct builtin *b, struct json *json)
{
	const char *const *command = b->settings->command;
	const bool traced = b->stats.processes.rows.count;
	bool saved =
		traced && !timeline_commit(&b->timeline, &b->summary.files);
	struct results_subject subject = {
		&b->stats,
		close_tracer(&b->tracer, &b->stats),
		&b->summary,
		chosen_pids(b),
		.date = b->stats.start + b->timeline.epoch,
	};

	if (traced && !save_recording(b, &subject.findings))
		subject.recording = b->writer.out.path;
	else if (!traced && command)
		fail("%s ran no CPython that could be traced%s",
		     b->workload.name,
		     b->stats.sampled
			     ? ", or none that a sample found holding the GIL"
			     : "");
	else if (!traced)
		fail("the process ended before any use of its GIL was seen");
	if (traced && command && b->settings->baselines.count &&
	    !b->sv->stop_signal &&
	    outcome_of_workload(b->sv, &b->workload, true))
		verdict_add_failed_run(&b->results.verdict);
	saved &= !gil_results_write(&b->results, &subject, json) &&
		 subject.recording;
	if (!command)
		return gil_results_finish(&b->results, json, !saved);
	json_workload(json, outcome_summarize(command, &b->workload));
	return gil_results_finish(
		&b->results, json,
		outcome_of_workload(b->sv, &b->workload, saved));
}

static int open_files(struct builtin *b)
{
	const struct gil_settings *settings = b->settings;

	if (gil_results_open(&b->results, settings, b->sv) ||
	    (!settings->no_timeline &&
	     open_timeline(&b->timeline.file, settings->output,
			   &settings->origin)))
		return STATUS_FAILURE;
	timeline_begin(&b->timeline);
	return open_recording(&b->writer.out, settings->record,
			      &b->timeline.file, settings->output) ||
	       gil_results_protect(&b->results.baseline.paths,
				   b->writer.out.path);
}

static int trace(struct builtin *b, struct json *json)
{
	const struct gil_settings *settings = b->settings;
	const struct command command = {
		.argv = settings->command,
		.held = true,
		.takes_descriptors = true,
		.timeout = settings->duration,
	};
	int status = check_targets(b);

	if (status)
		return status;
	if (open_files(b) ||
	    (command.argv && child_start(b->sv, &b->workload, &command)))
		return STATUS_FAILURE;
	ring_raise_descriptor_limit();
	if (choose_method(b))
		return STATUS_FAILURE;
	list_targets(&b->stats);
	if (settings->top && top_open(&b->top, b->sv, !command.argv))
		return STATUS_FAILURE;
	if (command.argv && (status = child_release(b->sv, &b->workload)))
		return status;
	record(b);
	if (command.argv)
		outcome_tidy_up(b->sv, &b->workload);
	return write_reports(b, json);
}

int builtin_trace(struct supervisor *sv, const struct gil_settings *settings,
		  struct json *json)
{
	struct builtin b = { .sv = sv, .settings = settings };
	const int status = trace(&b, json);

	top_close(&b.top);
	/* If setting up failed, the workload is still held before its exec. */
	child_kill(&b.workload);
	child_wait(sv, &b.workload);
	tracer_close(&b.tracer);
	gil_stats_free(&b.stats);
	timeline_free(&b.timeline);
	gilrec_writer_close(&b.writer);
	gil_results_close(&b.results);
	strvec_free(&b.summary.files);
	pids_free(&b.found);
	return status;
}
