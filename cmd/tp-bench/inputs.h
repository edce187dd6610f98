/* The builds, the traces and the names of the profiles, checked beforehand. */
#ifndef TP_INPUTS_H
#define TP_INPUTS_H

#include "cmd/tp-bench/measurements.h"

/* A trace that cannot be read is marked as refused; it fails only if all are.
 */
int inputs_check(struct bench *bench, const char *const *traces);
void inputs_free(struct bench *bench);

#endif
