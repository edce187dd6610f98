/* Opening and closing the supervisor. */
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/proc/supervisor/internal.h"

int supervisor_open(struct supervisor *sv)
{
	*sv = (struct supervisor){ .signal_fd = -1 };
	descriptors_fill_standard();
	if (signals_open(sv) || reserve_poll_slot(sv)) {
		supervisor_close(sv);
		return STATUS_FAILURE;
	}
	/* A shell that execs us leaves us its children, as in 2> >(tee log). */
	process_list_children(&sv->ignored);
	/* qemu-user refuses this. Strays then go to init. */
	sv->subreaper = !prctl(PR_SET_CHILD_SUBREAPER, 1);
	return 0;
}

static void end_children(struct supervisor *sv)
{
	for (struct child *c = sv->children, *next; c; c = next) {
		next = c->next;
		if (c->spared)
			child_delist(sv, c);
		else if (c->stage == CHILD_LEFT_ALONE)
			child_stop(c, SIGTERM);
	}
	while (sv->children)
		child_wait_saving(sv, sv->children);
}

void supervisor_close(struct supervisor *sv)
{
	if (sv->polled.list) {
		end_children(sv);
		supervisor_end_strays(sv);
		signals_read(sv);
	}
	if (sv->signal_fd >= 0)
		close(sv->signal_fd);
	pids_free(&sv->ignored);
	free(sv->watched.list);
	free(sv->polled.list);
	sv->signal_fd = -1;
	sv->watched.list = NULL;
	sv->polled.list = NULL;
}
