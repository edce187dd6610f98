#include "cmd/utrace-gather/gather/trace.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/message.h"

struct attempt {
	int64_t ended; /* 0 for a loop that an earlier run made */
	int64_t failures;
};

struct job {
	const struct trace *trace;
	const struct plan *plan;
	const struct runner *runner;
	struct position *position;
	struct trace_result result;
	struct loopset set;
	struct attempt *attempts; /* one for each loop */
	struct timing timing;	  /* of this trace's good loops */
};

static bool is_stopping(const struct job *job)
{
	return job->runner->sv->stop_signal;
}

static void add_loop_time(struct timing *timing, double seconds)
{
	timing->loops++;
	timing->seconds += seconds;
}

static double mean_loop_time(const struct timing *timing)
{
	return timing->seconds / (double)timing->loops;
}

/* Estimate this trace from its own loops, and later traces from all loops. */
static double estimate_seconds_left(const struct job *job)
{
	const struct position *position = job->position;
	const struct monitor *monitor = job->runner->monitor;
	const size_t loops = job->plan->loops;
	const double usual = mean_loop_time(&position->timing);
	const double own =
		job->timing.loops ? mean_loop_time(&job->timing) : usual;
	const double settle =
		monitor->kmsg.source == KMSG_NONE ? 0 : monitor->settle;

	return own * (double)(loops - job->set.count) + settle +
	       (usual * (double)loops + settle) *
		       (double)(position->count - position->index - 1);
}

static void show_progress(const struct job *job)
{
	const struct position *position = job->position;
	char left[64] = "";

	if (position->timing.loops)
		snprintf(left, sizeof left, ", about %s left",
			 stamp_duration(estimate_seconds_left(job)).text);
	progress("[%zu/%zu] loop %zu/%zu%s: %s", position->index + 1,
		 position->count, job->set.count + 1, job->plan->loops, left,
		 job->trace->name);
}

static bool run_next_loop(struct job *job, struct loop *loop)
{
	const int64_t start = clock_now();

	show_progress(job);
	if (!loop_run(loop, job->runner, job->trace->path, &job->set)) {
		loopset_drop(&job->set, !is_stopping(job));
		return false;
	}
	job->attempts[job->set.count].ended = loop->ended;
	add_loop_time(&job->timing, seconds_between(start, loop->ended));
	add_loop_time(&job->position->timing,
		      seconds_between(start, loop->ended));
	if (!loopset_keep(&job->set, job->plan->command))
		return true;
	snprintf(loop->error, sizeof loop->error, "its CSV could not be kept");
	loopset_drop(&job->set, true);
	return false;
}

/*
 * A driver's hang timer fires after the guilty process has exited, perhaps
 * during the next loop. Discard every loop that ended within the settle time
 * before the fault.
 */
static void discard_recent_loops(struct job *job)
{
	const struct monitor *monitor = job->runner->monitor;

	while (job->set.count) {
		int64_t ended = job->attempts[job->set.count - 1].ended;

		if (!ended || seconds_between(ended, monitor->fault_time) >
				      monitor->settle + 1e-6)
			break;
		loopset_discard_last(&job->set);
	}
}

static void record_failure(struct job *job, size_t number,
			   const struct loop *loop)
{
	const struct monitor *monitor = job->runner->monitor;
	char **error = &job->result.error;

	free(*error);
	if (asprintf(error, "loop %zu: %s%s", number,
		     monitor->fault_time ? "GPU fault: " : "",
		     monitor->fault_time ? monitor->fault_message
					 : loop->error) < 0)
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

/* Run one loop. Returns false if this trace must not get another. */
static bool attempt_loop(struct job *job)
{
	struct monitor *monitor = job->runner->monitor;
	const size_t number = job->set.count;
	const struct loop_path log = loopset_failed_log(&job->set);
	struct loop loop;
	bool good = run_next_loop(job, &loop);

	if (!good || job->set.count == job->plan->loops)
		monitor_settle(monitor, loop.ended);
	if (monitor->fault_time)
		discard_recent_loops(job);
	else if (good || is_stopping(job))
		return !is_stopping(job);
	record_failure(job, number, &loop);
	monitor->fault_time = 0;
	if (loop.lost_folder) {
		job->set.count = 0;
		job->set.staging = false;
	}

	bool again = !is_stopping(job) && !loop.lost_folder &&
		     job->attempts[number].failures++ < job->plan->retries;
	const char *error = job->result.error ? job->result.error : "failed";

	if (again)
		warning("%s: %s; trying again", job->trace->name, error);
	else
		fail("%s: %s", job->trace->name, error);
	if (!again)
		show_log(log.text);
	job->result.retries += again;
	return again;
}

static enum trace_state run_loops(struct job *job)
{
	const size_t wanted = job->plan->loops;

	if (job->set.count >= wanted && !job->set.staging)
		return TRACE_SKIPPED;
	job->attempts = calloc(wanted, sizeof *job->attempts);
	if (!job->attempts) {
		fail_memory();
		return TRACE_FAILED;
	}
	while (job->set.count < wanted && attempt_loop(job))
		;
	free(job->attempts);
	/*
	 * A stop request cuts the settle time short, so a fault may have been
	 * missed. Such loops must not replace an earlier set.
	 */
	if (is_stopping(job) && (job->set.count < wanted || job->set.staging))
		return TRACE_INTERRUPTED;
	if (job->set.count < wanted || loopset_publish(&job->set, wanted))
		return TRACE_FAILED;
	return TRACE_GATHERED;
}

struct trace_result trace_gather(const struct trace *trace,
				 const struct plan *plan,
				 const struct runner *runner,
				 struct position *position)
{
	struct job job = { trace, plan, runner, position, { TRACE_FAILED } };
	struct trace_result *result = &job.result;

	if (trace->path && access(trace->path, F_OK)) {
		if (asprintf(&result->error, "cannot find the trace %s: %m",
			     trace->path) < 0)
			result->error = NULL;
		fail("%s", result->error ? result->error : trace->path);
		return *result;
	}
	if (!loopset_open(&job.set, plan->results, trace->name, plan->alias,
			  plan->resume))
		result->state = run_loops(&job);
	result->loops = job.set.count;
	result->earlier_set_kept = job.set.staging;
	loopset_close(&job.set);
	return *result;
}

void trace_check_kept(const struct trace *trace, const struct plan *plan,
		      struct trace_result *result)
{
	char *error;

	if (!result->loops || result->earlier_set_kept ||
	    loopset_has_file(plan->results, trace->name, plan->alias, LOOP_CSV,
			     0))
		return;
	if (asprintf(&error,
		     "its files in %s were deleted or moved during the run",
		     plan->results) < 0)
		error = NULL;
	fail("%s: %s", trace->name, error ? error : "its files are gone");
	free(result->error);
	*result = (struct trace_result){ .state = TRACE_FAILED,
					 .retries = result->retries,
					 .error = error };
}
