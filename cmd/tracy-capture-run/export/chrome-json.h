/* A recording as Chrome trace JSON. */
#ifndef TRACY_TIMELINE_H
#define TRACY_TIMELINE_H

#include "cmd/tracy-capture-run/recording.h"

/* Errors of writing stay in the stream. */
int convert_to_json(FILE *out, struct recording *recording);

#endif
