#include "cmd/d8-perf/symbol/cancel.h"

enum {
	STEPS_PER_POLL = 1 << 14,
};

bool cancel_poll(struct cancel *cancel)
{
	if (!cancel->requested && cancel->may_go_on)
		cancel->requested =
			!cancel->may_go_on(cancel->context, cancel->done);
	return cancel->requested;
}

bool cancel_step(struct cancel *cancel)
{
	return ++cancel->steps % STEPS_PER_POLL ? cancel->requested
						: cancel_poll(cancel);
}
