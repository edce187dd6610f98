#include "cmd/gil-trace/top/top.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"

int top_check_terminal(void)
{
	const char *term = getenv("TERM");

	if (tcgetpgrp(STDERR_FILENO) > 0 && !(term && !strcmp(term, "dumb")))
		return 0;
	return fail_usage(
		"--top needs stderr to be a terminal that can move its cursor; with ssh or docker, give -t");
}

int top_open(struct top *top, struct supervisor *sv, bool wants_keys)
{
	*top = (struct top){ .view.time = clock_now() };
	if (terminal_open(&top->terminal, sv, wants_keys))
		return STATUS_FAILURE;
	terminal_claim(&top->terminal);
	return 0;
}

void top_close(struct top *top)
{
	terminal_close(&top->terminal);
	free(top->view.rows.list);
	top->view = (struct view){ 0 };
}

void top_update(struct top *top, const struct event *event,
		const struct targets *targets)
{
	if (event->kind == EVENT_READABLE) {
		top->quit |= terminal_read(&top->terminal, event->fd);
		terminal_claim(&top->terminal);
	}
	if (clock_now() - top->view.time < NS_PER_SECOND)
		return;
	/* A shell sends no signal when it brings a running job to the front. */
	terminal_claim(&top->terminal);
	view_draw(&top->view, targets, terminal_height(),
		  top->terminal.reads_keys ? "q" : "Ctrl-C");
}
