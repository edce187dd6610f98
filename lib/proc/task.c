#include "lib/proc/task.h"

#include "lib/base/message.h"
#include "lib/proc/supervisor.h"

bool task_continue(struct task *task, const char *activity, double share_done)
{
	struct event ev;

	if (!task)
		return true;
	progress("%s: %.0f%%", activity, 100 * share_done);
	while ((ev = supervisor_next(task->sv, 0)).kind != EVENT_DEADLINE)
		if (ev.kind == EVENT_STOP_REQUEST &&
		    (ev.repeated || !task->follows_recording))
			task->cancelled = true;
	return !task->cancelled;
}
