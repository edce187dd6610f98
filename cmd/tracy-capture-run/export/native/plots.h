/* The plots of a .tracy file: the program's own, CPU usage and power. */
#ifndef TRACY_NATIVE_PLOTS_H
#define TRACY_NATIVE_PLOTS_H

#include "cmd/tracy-capture-run/export/native/trace.h"

/* Add a point, a ROLE_PLOT_CONFIG, a ROLE_CLOCK or a ROLE_POWER. */
void native_plots_add(struct trace *t, struct rows *plots,
		      const struct item *item, int64_t time);
void native_plots_write(struct output *out, const struct rows *plots);

#endif
