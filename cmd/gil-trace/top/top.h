/* --top: a live view of the threads, drawn each second below the cursor. */
#ifndef GIL_TOP_H
#define GIL_TOP_H

#include "cmd/gil-trace/top/terminal.h"
#include "cmd/gil-trace/top/view.h"

/* A zeroed top is closed. */
struct top {
	struct terminal terminal;
	struct view view;
	bool quit; /* the user has pressed q */
};

/* Fails with a usage error unless stderr is a terminal that can show it. */
int top_check_terminal(void);

/* Pass false for `wants_keys` if a command has stdin. */
int top_open(struct top *top, struct supervisor *sv, bool wants_keys);
void top_close(struct top *top);

/* Call this with every event of the supervisor. It draws when a frame is due.
 */
void top_update(struct top *top, const struct event *event,
		const struct targets *targets);

#endif
