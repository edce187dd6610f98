/* Plots trace_processor_shell's resident memory over time, in block characters.
 */
#ifndef TP_RSS_PLOT_H
#define TP_RSS_PLOT_H

#include <stdio.h>

#include "cmd/tp-bench/measurements.h"

/*
 * Plot each build's last regular run, all on one scale. A run that was too
 * short to give a few readings is left out.
 */
void rss_plot_print(FILE *out, const struct trace_runs *trace);

#endif
