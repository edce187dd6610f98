/* A recording as Chrome trace JSON. */
#ifndef TRACY_CHROME_JSON_H
#define TRACY_CHROME_JSON_H

#include "cmd/tracy-capture-run/read/recording.h"

/* Errors of writing stay in the stream. */
int export_chrome_json(FILE *out, struct recording *recording);

#endif
