/* Export a recording as Chrome trace JSON, which Perfetto opens. */
#ifndef TRACY_CHROME_JSON_H
#define TRACY_CHROME_JSON_H

#include "cmd/tracy-capture-run/read/recording.h"

/* Write errors stay in the stream for the caller to check. */
int export_chrome_json(FILE *out, struct recording *recording);

#endif
