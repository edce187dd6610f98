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

void outcome_write_json(struct json *json, const char *const *argv,
			const struct child *workload)
{
	json_object(json, "workload");
	json_strings(json, "command", argv);
	json_integer(json, "exit_status", child_exit_code(workload));
	json_bool(json, "timed_out", workload->timed_out);
	json_number(json, "wall_s",
		    seconds_between(workload->started, workload->ended));
	json_number(json, "user_s", seconds_of(workload->usage.ru_utime));
	json_number(json, "system_s", seconds_of(workload->usage.ru_stime));
	json_integer(json, "peak_rss_bytes",
		     (int64_t)workload->usage.ru_maxrss * 1024);
	json_end(json);
}

static int die_of(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	/* PID 1 is immune to that. */
	return STATUS_SIGNAL + number;
}

int outcome_exit(int outcome)
{
	progress_erase();
	if ((fflush(stdout) || ferror(stdout)) && !outcome)
		outcome = fail("cannot write to stdout");
	return outcome < 0 ? die_of(-outcome) : outcome;
}
