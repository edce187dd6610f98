/* gil-trace --report: make the outputs again, from recordings. */
#ifndef GIL_REPORT_CMD_H
#define GIL_REPORT_CMD_H

#include "cmd/gil-trace/settings.h"
#include "lib/format/json.h"
#include "lib/proc/supervisor.h"

/* Returns the outcome. The JSON is finished unless no recording could be read.
 */
int gil_report_cmd(struct supervisor *sv, const struct gil_settings *settings,
		   struct json *json);

#endif
