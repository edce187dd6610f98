/*
 * The workload is our own child, held until perf has attached to it. Where
 * attaching cannot serve, perf becomes the workload and starts the engine.
 */
#include "cmd/d8-perf/perf.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/cmdline.h"
#include "cmd/d8-perf/dumps.h"
#include "cmd/d8-perf/needs.h"
#include "lib/message.h"
#include "lib/outcome.h"
#include "lib/path.h"
#include "lib/text.h"

/* Seconds for perf to start sampling. */
#define PATIENCE 60

enum {
	DEFAULT_FREQUENCY = 10000,
	ACK_SIZE = sizeof "ack\n",
};

struct recorder {
	struct d8_run *run;
	struct child perf;
	bool lacks_control; /* it is older than 5.9 */
};

static void add_record_options(struct words *argv, const struct d8_run *run,
			       const char *perf)
{
	const struct d8_settings *settings = &run->settings;

	words_add_all(argv, WORDS(perf, "record", "--no-buildid-cache"));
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
	words_add_all(argv, run->perf_args.list);
}

static void add_control_options(struct words *argv,
				const struct control *control)
{
	words_add(argv, "--control=fd:%d,%d", control->command[0],
		  control->ack[1]);
	words_add(argv, "--delay=-1");
}

static struct event next_perf_event(struct recorder *r, int64_t deadline)
{
	struct event ev = supervisor_next(&r->run->sv, deadline);

	if (ev.kind == EVENT_LINE && strstr(ev.line, "unknown option `control"))
		r->lacks_control = true;
	if (ev.kind == EVENT_LINE && starts_with(ev.line, "warning: "))
		warning("perf: %s", ev.line + strlen("warning: "));
	return ev;
}

static int start_perf(struct recorder *r, const char *perf)
{
	struct d8_run *run = r->run;
	struct words argv = { 0 };

	add_record_options(&argv, run, perf);
	add_control_options(&argv, &run->control);
	words_add(&argv, "--pid=%d", run->workload.pid);

	const struct command command = {
		.argv = argv.list,
		.tool = true,
		.pass = { run->control.command[0], run->control.ack[1] },
	};
	int status =
		words_check(&argv) || child_start(&run->sv, &r->perf, &command);

	r->perf.name = "perf record";
	words_free(&argv);
	return status;
}

/* Our remedy comes last: perf's knows nothing of Android or Docker. */
static int fail_to_start(const struct child *perf)
{
	struct lack lack;

	if (may_sample(&lack))
		return child_fail(perf, "before the program started");
	output_print_tail(&perf->output);
	return lack_fail(&lack);
}

/* perf answers a command only once its events are open. */
static int await_sampling(struct recorder *r)
{
	struct d8_run *run = r->run;
	const int ack_fd = run->control.ack[0];
	const int64_t deadline = deadline_in(PATIENCE);
	struct event ev = { .kind = EVENT_OUTPUT };
	char ack[ACK_SIZE];

	dprintf(run->control.command[1], "%sable\n",
		run->settings.scoped ? "dis" : "en");
	if (supervisor_watch(&run->sv, ack_fd))
		return STATUS_FAILURE;
	while (r->perf.running && !run->sv.stop_signal &&
	       ev.kind != EVENT_READABLE && ev.kind != EVENT_DEADLINE)
		ev = next_perf_event(r, deadline);
	supervisor_unwatch(&run->sv, ack_fd);

	if (run->sv.stop_signal || r->lacks_control)
		return STATUS_FAILURE;
	if (!r->perf.running)
		return fail_to_start(&r->perf);
	if (ev.kind == EVENT_DEADLINE || read(ack_fd, ack, sizeof ack) <= 0)
		return fail("perf record did not start sampling within %d s",
			    PATIENCE);
	return 0;
}

static int wait_for_workload(struct recorder *r)
{
	struct d8_run *run = r->run;

	while (run->workload.running) {
		struct event ev = next_perf_event(r, NO_DEADLINE);

		if (ev.kind == EVENT_STOP_REQUEST) {
			child_pass_on(&run->workload, &ev);
		} else if (ev.kind == EVENT_EXIT && ev.child == &r->perf &&
			   child_failed(&r->perf)) {
			child_fail(&r->perf, "while the program ran");
			run->cut_short = true;
			child_end(&run->sv, &run->workload);
			return STATUS_FAILURE;
		}
	}
	return 0;
}

/* On SIGINT perf saves, and then dies of it. */
static int stop_perf(struct recorder *r)
{
	progress("saving the samples");
	child_signal(&r->perf, SIGINT);
	child_wait_saving(&r->run->sv, &r->perf);
	if (child_failed(&r->perf) && !child_died_of(&r->perf, SIGINT))
		return child_fail(&r->perf, "while saving");
	return 0;
}

static int run_released(struct recorder *r)
{
	struct d8_run *run = r->run;

	dumps_link(run);
	words_note(run->argv.list);

	int status =
		child_release(&run->sv, &run->workload) || wait_for_workload(r);

	outcome_tidy_up(&run->sv, &run->workload);
	dumps_unlink(run);
	return status || stop_perf(r);
}

static int record_attached(struct recorder *r, const char *perf)
{
	struct d8_run *run = r->run;
	struct command command = {
		.argv = run->argv.list,
		.held = true,
		.timeout = run->settings.timeout,
	};

	if (run->settings.scoped) {
		command.pass[0] = run->control.command[1];
		command.pass[1] = run->control.ack[0];
	}
	if (child_start(&run->sv, &run->workload, &command))
		return STATUS_FAILURE;
	if (!start_perf(r, perf) && !await_sampling(r))
		return run_released(r);

	/* It never ran, so it has no status to speak of. */
	child_kill(&run->workload);
	child_wait(&run->sv, &run->workload);
	run->workload = (struct child){ 0 };
	return STATUS_FAILURE;
}

/* perf passes a stop on to the engine as TERM, and its status back to us. */
static int record_as_parent(struct d8_run *run, const char *perf)
{
	const struct control *control = &run->control;
	struct command command = { .timeout = run->settings.timeout };
	struct words argv = { 0 };

	add_record_options(&argv, run, perf);
	if (run->settings.scoped) {
		add_control_options(&argv, control);
		memcpy(command.pass, control->command, sizeof control->command);
		memcpy(command.pass + 2, control->ack, sizeof control->ack);
	}
	words_add(&argv, "--");
	words_add_all(&argv, run->argv.list);
	command.argv = argv.list;

	int status = words_check(&argv);

	if (!status) {
		words_note(argv.list);
		status = child_start(&run->sv, &run->workload, &command);
	}
	run->workload.name = path_base(run->argv.list[0]);
	child_wait(&run->sv, &run->workload);
	outcome_tidy_up(&run->sv, &run->workload);
	words_free(&argv);
	return status;
}

int perf_record(struct d8_run *run, const char *perf)
{
	struct recorder r = { .run = run };

	/* As perf would have it: samples can hold pieces of the stack. */
	fchmod(fileno(run->data.stream), S_IRUSR | S_IWUSR);
	if (cmdline_traits(run->perf_args.list) & PERF_NEEDS_PARENT)
		return record_as_parent(run, perf);

	int status = record_attached(&r, perf);

	child_kill(&r.perf);
	child_wait(&run->sv, &r.perf);
	if (!r.lacks_control || run->sv.stop_signal)
		return status;
	if (run->settings.scoped)
		return fail(
			"--scope-to-mark-measure needs perf 5.9 or later, for its --control");
	return record_as_parent(run, perf);
}

static int run_inject(struct d8_run *run, const char *perf, const char *output)
{
	struct words argv = { 0 };
	struct child inject;

	/* A cache that cannot be written keeps perf out of ~/.debug. */
	words_add_all(&argv, WORDS(perf, "--buildid-dir", "/dev/null", "inject",
				   "--jit"));
	words_add(&argv, "--input=%s", run->data.path);
	words_add(&argv, "--output=%s", output);

	const struct command command = { .argv = argv.list, .tool = true };
	int status =
		words_check(&argv) || child_start(&run->sv, &inject, &command);

	if (!status) {
		inject.name = "perf inject";
		progress("naming the JavaScript functions");
		child_wait_saving(&run->sv, &inject);
		if (child_failed(&inject))
			status = child_fail(&inject,
					    "while naming the functions");
	}
	words_free(&argv);
	return status;
}

int perf_inject(struct d8_run *run, const char *perf, struct outfile *jitted)
{
	char path[PATH_MAX];
	struct perfdata summary = { 0 };

	if (path_format(path, "%s.jitted", run->data.path) ||
	    outfile_create(jitted, path))
		return STATUS_FAILURE;
	fchmod(fileno(jitted->stream), S_IRUSR | S_IWUSR);

	int status = run_inject(run, perf, jitted->part);
	const char *fault =
		status ? NULL : perfdata_scan(jitted->part, &summary);

	perfdata_free(&summary);
	if (fault)
		status = fail(
			"perf inject ended, but %s is %s; is the disk full?",
			path, fault);
	if (!status)
		return outfile_commit(jitted);
	outfile_discard(jitted);
	return status;
}
