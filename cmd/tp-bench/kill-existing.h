/* --kill-existing: end this user's Perfetto programs that run from --out. */
#ifndef TP_EXISTING_H
#define TP_EXISTING_H

#include "cmd/tp-bench/measurements.h"

int existing_end(struct bench *bench);

#endif
