/* d8-perf --report: analyse a recording that was made earlier or elsewhere. */
#ifndef D8_REPORT_CMD_H
#define D8_REPORT_CMD_H

#include "cmd/d8-perf/settings.h"
#include "lib/proc/supervisor.h"

/* Returns the applet's outcome. */
int report_cmd(struct supervisor *sv, const struct d8_settings *settings);

#endif
