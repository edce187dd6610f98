/* Why the results of a trace may not be what they seem. */
#ifndef TP_DOUBTS_H
#define TP_DOUBTS_H

#include "cmd/tp-bench/measurements.h"
#include "lib/words.h"

/* Add a sentence for each. */
void doubts_find(struct words *doubts, const struct trial *trial);

#endif
