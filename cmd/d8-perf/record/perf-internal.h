/* What the files of the perf backend share. */
#ifndef D8_PERF_INTERNAL_H
#define D8_PERF_INTERNAL_H

#include "cmd/d8-perf/record/perf.h"

/* perf-options.c. An old perf is one from before 5.9. */
void add_record_options(struct strvec *argv, const struct d8_run *run,
			bool is_old);
void add_control_options(struct strvec *argv, const struct control *control);

/* perf-parent.c */
int record_as_parent(struct d8_run *run, bool is_old);

#endif
