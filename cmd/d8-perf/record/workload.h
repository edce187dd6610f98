/* The engine as our own child, held before exec until a backend is sampling. */
#ifndef D8_WORKLOAD_H
#define D8_WORKLOAD_H

#include "cmd/d8-perf/run.h"

int workload_hold(struct d8_run *run);

/* Follow this with workload_finish(), whatever it returns. */
int workload_release(struct d8_run *run);

/* End it if it still runs, and all that it left. */
void workload_finish(struct d8_run *run);

/* Instead of releasing it. Returns STATUS_FAILURE. */
int workload_cancel(struct d8_run *run);

/* What the engine has asked for. It waits until each is acknowledged. */
struct commands {
	unsigned count;
	bool enable; /* the last */
};

struct commands control_read(const struct control *control);
void control_acknowledge(const struct control *control,
			 struct commands commands);

#endif
