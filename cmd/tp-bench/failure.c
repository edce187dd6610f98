#include "cmd/tp-bench/failure.h"

#include <stdarg.h>
#include <sys/wait.h>

#include "lib/base/message.h"

int failure_set(struct failure *failure, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(failure->reason, sizeof failure->reason, format, arguments);
	va_end(arguments);
	return fail("%s", failure->reason);
}

int failure_set_child(struct failure *failure, struct child *child,
		      const char *when)
{
	const char *last_line = child_output_last_line(&child->output);

	snprintf(failure->last_output, sizeof failure->last_output, "%s",
		 last_line ? last_line : "");
	snprintf(failure->reason, sizeof failure->reason, "%s %s %s",
		 child->name, child_ending(child).text, when);
	return child_fail(child, when);
}

struct memory_sentence failure_describe_memory(const struct failure *failure)
{
	const struct shell_exit *shell = &failure->shell;
	struct memory_sentence sentence = { "" };
	char last_seen[64] = "";

	if (!shell->is_known || !WIFSIGNALED(shell->wait_status))
		return sentence;
	if (shell->last_rss_bytes)
		snprintf(last_seen, sizeof last_seen,
			 "%.1f MiB resident when last seen, and ",
			 (double)shell->last_rss_bytes / (1 << 20));
	snprintf(sentence.text, sizeof sentence.text,
		 "the shell had %s%.1f MiB at its peak%s", last_seen,
		 (double)shell->peak_rss_bytes / (1 << 20),
		 !shell->timed_out && WTERMSIG(shell->wait_status) == SIGKILL
			 ? "; unless someone killed it, it ran out of memory"
			 : "");
	return sentence;
}
