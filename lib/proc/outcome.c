#include "lib/proc/outcome.h"

#include <sys/wait.h>

#include "lib/base/message.h"

int outcome_of_workload(const struct supervisor *sv,
			const struct child *workload, bool captured)
{
	int status = workload->status;

	if (!workload->pid || workload->called_off)
		return outcome_of_batch(sv, true);
	if (WIFSIGNALED(status) &&
	    sigismember(&sv->stop_signals, WTERMSIG(status)))
		return -WTERMSIG(status);
	status = workload->timed_out ? 0 : child_exit_code(workload);
	return status ? status : !captured;
}

static bool exited_by_itself(const struct supervisor *sv,
			     const struct child *workload)
{
	return workload->pid && !workload->called_off && !workload->timed_out &&
	       !sv->stop_signal && WIFEXITED(workload->status);
}

int outcome_of_run(const struct supervisor *sv, const struct child *workload,
		   bool captured, bool ignore_failure)
{
	return ignore_failure && exited_by_itself(sv, workload)
		       ? !captured
		       : outcome_of_workload(sv, workload, captured);
}

void outcome_suggest_ignoring(const struct supervisor *sv,
			      const struct child *workload)
{
	if (exited_by_itself(sv, workload) && workload->status)
		result("if exit status %d is normal for the command, add --ignore-failure",
		       child_exit_code(workload));
}

int outcome_of_batch(const struct supervisor *sv, bool failed)
{
	return sv->stop_signal ? -sv->stop_signal : failed;
}

void outcome_tidy_up(struct supervisor *sv, const struct child *workload)
{
	size_t strays = supervisor_end_strays(sv);

	if (strays)
		note("ended %zu process%s that %s left running", strays,
		     strays == 1 ? "" : "es", workload->name);
}

struct workload_summary outcome_summarize(const char *const *argv,
					  const struct child *workload)
{
	return (struct workload_summary){
		.command = argv,
		.exit_status = child_exit_code(workload),
		.timed_out = workload->timed_out,
		.wall_s = seconds_between(workload->started, workload->ended),
		.user_s = seconds_of(workload->usage.ru_utime),
		.system_s = seconds_of(workload->usage.ru_stime),
		.peak_rss_bytes = (int64_t)workload->usage.ru_maxrss * 1024,
	};
}

static int die_of(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	/* Process 1 survives a signal that it does not handle. */
	return STATUS_SIGNAL + number;
}

int outcome_exit(int outcome)
{
	progress_erase();
	if ((fflush(stdout) || ferror(stdout)) && !outcome)
		outcome = fail("cannot write to stdout");
	return outcome < 0 ? die_of(-outcome) : outcome;
}
