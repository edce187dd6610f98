/* The loops of one trace: which of them count, and when to try again. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/utrace-gather/gather/gather-cmd.h"
#include "lib/base/message.h"

struct attempt {
	int64_t ended; /* 0 for a loop that was resumed */
	int64_t failures;
};

struct job {
	struct gather *g;
	size_t index, loops;
	const struct trace *trace;
	struct trace_result *result;
	struct loopset set;
	struct attempt *attempts; /* one for each loop */
	size_t loops_timed;
	double seconds_timed;
};

/* This trace by its own pace, and those to come by the pace of all so far. */
static double estimate_seconds_left(const struct job *job)
{
	const struct gather *g = job->g;
	double usual = g->seconds_timed / (double)g->loops_timed;
	double own = job->loops_timed
			     ? job->seconds_timed / (double)job->loops_timed
			     : usual;
	double settle = g->kmsg.source == KMSG_NONE ? 0 : g->settings.settle;

	return own * (double)(job->loops - job->set.count) + settle +
	       (usual * (double)job->loops + settle) *
		       (double)(g->list.count - job->index - 1);
}

static void show_progress(const struct job *job)
{
	char left[64] = "";

	if (job->g->loops_timed)
		snprintf(left, sizeof left, ", about %s left",
			 stamp_duration(estimate_seconds_left(job)).text);
	progress("[%zu/%zu] loop %zu/%zu%s: %s", job->index + 1,
		 job->g->list.count, job->set.count + 1, job->loops, left,
		 job->trace->name);
}

static bool run_next_loop(struct job *job, struct loop *loop)
{
	struct gather *g = job->g;
	const int64_t start = clock_now();

	show_progress(job);
	if (!loop_run(loop, g, job->trace, &job->set)) {
		loopset_drop(&job->set, !g->sv.stop_signal);
		return false;
	}
	job->attempts[job->set.count].ended = loop->ended;
	job->seconds_timed += seconds_between(start, loop->ended);
	job->loops_timed++;
	g->seconds_timed += seconds_between(start, loop->ended);
	g->loops_timed++;
	if (!loopset_keep(&job->set, g->command))
		return true;
	snprintf(loop->error, sizeof loop->error, "its CSV could not be kept");
	loopset_drop(&job->set, true);
	return false;
}

/* A hang timer fires after its process has gone, perhaps in the next loop. */
static void take_back_suspects(struct job *job)
{
	const struct gather *g = job->g;

	while (job->set.count) {
		int64_t ended = job->attempts[job->set.count - 1].ended;

		if (!ended || seconds_between(ended, g->fault.time) >
				      g->settings.settle + 1e-6)
			break;
		loopset_take_back(&job->set);
	}
}

static void note_failure(struct job *job, size_t number,
			 const struct loop *loop)
{
	const struct fault *fault = &job->g->fault;
	char **error = &job->result->error;

	free(*error);
	if (asprintf(error, "loop %zu: %s%s", number,
		     fault->time ? "GPU fault: " : "",
		     fault->time ? fault->message : loop->error) < 0)
		*error = NULL;
}

static void show_log(const char *path)
{
	struct child_output log = { .fd = open(path, O_RDONLY | O_CLOEXEC) };

	if (log.fd < 0)
		return;
	lseek(log.fd, -OUTPUT_TAIL, SEEK_END);
	if (child_output_read(&log)) {
		child_output_print_tail(&log);
		note("the whole log is %s", path);
	}
	child_output_close(&log);
}

/* False when there is no point in going on. */
static bool attempt_loop(struct job *job)
{
	struct gather *g = job->g;
	const size_t number = job->set.count;
	const struct loop_path log = loopset_failed_log(&job->set);
	struct loop loop;
	bool good = run_next_loop(job, &loop);

	if (!good || job->set.count == job->loops)
		loop_settle(g, loop.ended);
	if (g->fault.time)
		take_back_suspects(job);
	else if (good || g->sv.stop_signal)
		return !g->sv.stop_signal;
	note_failure(job, number, &loop);
	g->fault.time = 0;
	if (loop.lost_folder) {
		job->set.count = 0;
		job->set.staging = false;
	}

	bool again = !g->sv.stop_signal && !loop.lost_folder &&
		     job->attempts[number].failures++ < g->settings.retries;
	const char *error = job->result->error ? job->result->error : "failed";

	if (again)
		warning("%s: %s; trying again", job->trace->name, error);
	else
		fail("%s: %s", job->trace->name, error);
	if (!again)
		show_log(log.text);
	job->result->retries += again;
	return again;
}

static enum trace_state run_loops(struct job *job)
{
	struct gather *g = job->g;

	if (job->set.count >= job->loops && !job->set.staging)
		return TRACE_SKIPPED;
	job->attempts = calloc(job->loops, sizeof *job->attempts);
	if (!job->attempts) {
		fail_memory();
		return TRACE_FAILED;
	}
	while (job->set.count < job->loops && attempt_loop(job))
		;
	free(job->attempts);
	/* Loops that have not settled are not sure enough to replace others. */
	if (g->sv.stop_signal &&
	    (job->set.count < job->loops || job->set.staging))
		return TRACE_INTERRUPTED;
	if (job->set.count < job->loops ||
	    loopset_publish(&job->set, job->loops))
		return TRACE_FAILED;
	return TRACE_GATHERED;
}

void gather_trace(struct gather *g, size_t index, struct trace_result *result)
{
	const struct gather_settings *settings = &g->settings;
	struct job job = {
		.g = g,
		.index = index,
		.loops = (size_t)settings->loops,
		.trace = &g->list.traces[index],
		.result = result,
	};

	result->state = TRACE_FAILED;
	if (job.trace->path && access(job.trace->path, F_OK)) {
		if (asprintf(&result->error, "cannot find the trace %s: %m",
			     job.trace->path) < 0)
			result->error = NULL;
		fail("%s", result->error ? result->error : job.trace->path);
		return;
	}
	if (!loopset_open(&job.set, g->results, job.trace->name,
			  settings->alias, settings->resume))
		result->state = run_loops(&job);
	result->loops = job.set.count;
	result->earlier_set_kept = job.set.staging;
	loopset_close(&job.set);
}

void gather_check_kept(const struct gather *g, size_t index,
		       struct trace_result *result)
{
	const char *name = g->list.traces[index].name;
	char *error;

	if (!result->loops || result->earlier_set_kept ||
	    loopset_has_file(g->results, name, g->settings.alias, LOOP_CSV, 0))
		return;
	if (asprintf(&error,
		     "its files in %s were deleted or moved during the run",
		     g->results) < 0)
		error = NULL;
	fail("%s: %s", name, error ? error : "its files are gone");
	free(result->error);
	*result = (struct trace_result){ .state = TRACE_FAILED,
					 .retries = result->retries,
					 .error = error };
}
