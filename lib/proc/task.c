#include "lib/proc/task.h"

#include "lib/base/message.h"
#include "lib/proc/supervisor.h"

enum {
	STEPS_PER_POLL = 1 << 14,
};

bool task_continue(struct task *task, const char *activity, double share_done)
{
	struct event ev;

	if (!task)
		return true;
	progress("%s: %.0f%%", activity, 100 * share_done);
	while ((ev = supervisor_next(task->sv, 0)).kind != EVENT_DEADLINE) {
		if (ev.kind != EVENT_STOP_REQUEST)
			continue;
		if (ev.repeated || !task->follows_recording)
			task->cancelled = true;
		else
			note("finishing the report; interrupt again to skip it");
	}
	return !task->cancelled;
}

bool task_step(struct task *task, const char *activity, double share_done)
{
	if (task && ++task->steps % STEPS_PER_POLL)
		return !task->cancelled;
	return task_continue(task, activity, share_done);
}
